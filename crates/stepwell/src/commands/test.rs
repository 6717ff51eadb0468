//! `stepwell test`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use stepwell_lab::scenario::{self, Scenario, Setup};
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
    /// Print one JSON object for each scenario
    #[arg(long)]
    json: bool,
}

impl Test {
    pub async fn run(self) -> Outcome {
        let (release, files) = (self.folder.release()?, self.scenario_files()?);
        let setup = Setup { model: running::models(), live: self.live };
        let (mut passed, mut failed) = (0, 0);
        for path in &files {
            let scenarios = self.read(path);
            failed += usize::from(scenarios.is_none());
            for scenario in scenarios.unwrap_or_default() {
                let report = scenario::run(&release, &scenario, &setup).await;
                *(if report.passed { &mut passed } else { &mut failed }) += 1;
                output::report(&report, self.json);
            }
        }
        let say = if self.json { output::aside } else { output::line };
        if files.is_empty() {
            say(format!("There are no scenarios. Add .yaml files to {}.", self.folder.tests().display()));
        }
        say(format!("{passed} passed, {failed} failed"));
        fine_if(failed == 0)
    }

    fn scenario_files(&self) -> Result<Vec<PathBuf>> {
        if self.files.is_empty() {
            return Ok(yaml_files(&self.folder.tests()));
        }
        let mut files = Vec::new();
        for file in &self.files {
            let found = [file.clone(), self.folder.dir.join(file)].into_iter().find(|path| path.exists());
            let path = found.ok_or_else(|| usage(format!("There is no file {}. Check the path.", file.display())))?;
            files.extend(if path.is_dir() { yaml_files(&path) } else { vec![path] });
        }
        Ok(files)
    }

    /// Nothing if the file has errors, which are then reported as one failed scenario.
    fn read(&self, path: &Path) -> Option<Vec<Scenario>> {
        let (name, mut sources) = (self.folder.name_of(path), Sources::new());
        let text = folder::read(path, &name).map_err(|unreadable| vec![unreadable]);
        let parsed = text.and_then(|text| scenario::parse(&name, sources.entry(name.clone()).or_insert(text)));
        parsed.inspect_err(|diagnostics| self.report_broken(&name, diagnostics, &sources)).ok()
    }

    fn report_broken(&self, name: &str, diagnostics: &[Diagnostic], sources: &Sources) {
        if self.json {
            let failures: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(sources)).collect();
            return output::json(&json!({"name": name, "passed": false, "file": name, "failures": failures}));
        }
        let rendered = render(diagnostics, sources, output::has_colour(&std::io::stdout()));
        output::line(format_args!("FAILED {name}\n{}\n", rendered.trim_end()));
    }
}
