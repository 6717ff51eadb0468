//! `stepwell test`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use serde_json::json;
use stepwell_lab::{
    coverage::Coverage,
    scenario::{self, Failure, Report, Setup},
};
use stepwell_lang::{Diagnostic, Sources, render};

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::{self, Folder, yaml_files},
    output, running,
};

#[derive(clap::Args)]
pub struct Test {
    #[command(flatten)]
    folder: Folder,
    /// Scenario files or folders, from here or from DIR [default: DIR/tests]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run every scenario on the configured model, in place of its script
    #[arg(long)]
    live: bool,
    /// List the steps and branches that no scenario reached
    #[arg(long)]
    coverage: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print one JSON object for each scenario
    #[arg(long)]
    json: bool,
}

impl Test {
    pub async fn run(self) -> Outcome {
        let (release, files) = (self.folder.release()?, chosen_files(&self.folder, &self.files, &self.folder.tests())?);
        let (setup, mut reports) = (Setup { model: running::models(), live: self.live }, Vec::new());
        for path in &files {
            let scenarios = read(&self.folder, path, scenario::parse).unwrap_or_else(|broken| {
                broken.show(self.json);
                reports.push(broken.into_report());
                Vec::new()
            });
            for scenario in scenarios {
                let report = scenario::run(&release, &scenario, &setup).await;
                output::report(&report, self.json);
                reports.push(if self.coverage { report } else { Report { trace: Vec::new(), ..report } });
            }
        }
        let say = if self.json { output::aside } else { output::line };
        if files.is_empty() {
            say(format!("There are no scenarios. Add .yaml files to {}.", self.folder.tests().display()));
        }
        match self.coverage.then(|| Coverage::of(&release, reports.iter().map(|report| report.trace.as_slice()))) {
            Some(coverage) if self.json => output::json(&json!({"coverage": coverage})),
            Some(coverage) => output::report(&coverage, false),
            None => {}
        }
        let failed = reports.iter().filter(|report| !report.passed).count();
        say(format!("{} passed, {failed} failed", reports.len() - failed));
        self.junit.iter().try_for_each(|path| write_junit(path, &reports))?;
        fine_if(failed == 0)
    }
}

fn write_junit(path: &Path, reports: &[Report]) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, scenario::junit(reports)));
    written.map_err(|error| anyhow!("{} could not be written: {error}.", path.display()))
}

/// The YAML files that were named or, if none was, those under `default`.
pub(super) fn chosen_files(folder: &Folder, named: &[PathBuf], default: &Path) -> Result<Vec<PathBuf>> {
    if named.is_empty() {
        return Ok(yaml_files(default));
    }
    let mut files = Vec::new();
    for file in named {
        let found = [file.clone(), folder.dir.join(file)].into_iter().find(|path| path.exists());
        let path = found.ok_or_else(|| usage(format!("There is no file {}. Check the path.", file.display())))?;
        files.extend(if path.is_dir() { yaml_files(&path) } else { vec![path] });
    }
    Ok(files)
}

pub(super) fn read<T>(
    folder: &Folder,
    path: &Path,
    parse: impl Fn(&str, &str) -> Result<Vec<T>, Vec<Diagnostic>>,
) -> Result<Vec<T>, Broken> {
    let (name, mut sources) = (folder.name_of(path), Sources::new());
    let text = folder::read(path, &name).map_err(|unreadable| vec![unreadable]);
    let parsed = text.and_then(|text| parse(&name, sources.entry(name.clone()).or_insert(text)));
    parsed.map_err(|diagnostics| Broken { name, sources, diagnostics })
}

/// A file with errors. It counts as one failure.
pub(super) struct Broken {
    name: String,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

impl Broken {
    pub fn show(&self, as_json: bool) {
        let Self { name, sources, diagnostics } = self;
        if as_json {
            let failures: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(sources)).collect();
            return output::json(&json!({"name": name, "passed": false, "file": name, "failures": failures}));
        }
        let rendered = render(diagnostics, sources, output::has_colour(&std::io::stdout()));
        output::line(format_args!("FAILED {name}\n{}\n", rendered.trim_end()));
    }

    fn into_report(self) -> Report {
        let failure =
            |found: Diagnostic| Failure { turn: 0, line: found.position(&self.sources).0, message: found.message };
        let (failures, file) = (self.diagnostics.into_iter().map(failure).collect(), self.name.clone());
        Report { name: self.name, file, passed: false, failures, context: Vec::new(), trace: Vec::new() }
    }
}
