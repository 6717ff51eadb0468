//! A project's folder on disk.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use stepwell_lang::{Diagnostic, ProjectSize, Sources, compile, count_errors, is_source, render, yaml::LARGEST_FILE};
use stepwell_runtime::Release;
use walkdir::WalkDir;

use crate::{exit::usage, output};

const SOURCE_FOLDERS: [&str; 3] = ["procedures", "agents", "knowledge"];

#[derive(clap::Args)]
pub struct Folder {
    /// The project's folder
    #[arg(default_value = ".")]
    pub dir: PathBuf,
}

/// A project as it was read. With errors among the diagnostics, its release must not be run.
pub struct Checked {
    pub release: Release,
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    pub fn errors(&self) -> usize {
        count_errors(&self.diagnostics)
    }
}

impl Folder {
    pub fn check(&self) -> Result<Checked> {
        let (sources, mut diagnostics) = self.read_sources()?;
        let compiled = compile(&sources);
        // Without its settings or tools, every other file would seem to be wrong too.
        if diagnostics.iter().all(|unreadable| unreadable.file.contains('/')) {
            let mut others = compiled.diagnostics;
            others.retain(|other| diagnostics.iter().all(|unreadable| unreadable.file != other.file));
            diagnostics.extend(others);
        }
        Ok(Checked { release: Release { sources: sources.into(), project: compiled.project.into() }, diagnostics })
    }

    /// The project, fit to run. If it has errors they are shown, and the command fails.
    pub fn release(&self) -> Result<Release> {
        let Checked { release, mut diagnostics } = self.check()?;
        diagnostics.retain(Diagnostic::is_error);
        if diagnostics.is_empty() {
            return Ok(release);
        }
        output::aside(render(&diagnostics, &release.sources, output::has_colour(&io::stderr())).trim_end());
        Err(anyhow!("The project has {}, so it cannot run.", output::count(diagnostics.len(), "error")))
    }

    /// A file that cannot be read is left empty, so that others may still refer to it.
    fn read_sources(&self) -> Result<(Sources, Vec<Diagnostic>)> {
        self.must_exist()?;
        let (mut sources, mut unreadable, mut size) = (Sources::new(), Vec::new(), ProjectSize::default());
        let nested = SOURCE_FOLDERS.iter().flat_map(|folder| files(&self.dir.join(folder), usize::MAX));
        for path in files(&self.dir, 1).into_iter().chain(nested) {
            let name = self.name_of(&path);
            if is_source(&name) {
                let text = read(&path, &name).map_err(|diagnostic| unreadable.push(diagnostic)).unwrap_or_default();
                size.add(&name, &text).map_err(|too_large| anyhow!("{name}: {}", too_large.message))?;
                sources.insert(name, text);
            }
        }
        Ok((sources, unreadable))
    }

    /// For `[DIR] [ID]`: a lone argument that is no folder is the id, if the working folder has what the command needs.
    pub fn or_here(self, id: Option<String>, here_will_do: bool) -> (Self, Option<String>) {
        let name = self.dir.to_str().filter(|name| !name.contains(std::path::is_separator));
        match name.filter(|_| here_will_do && id.is_none() && !self.dir.is_dir()) {
            Some(name) => (Self { dir: ".".into() }, Some(name.to_owned())),
            None => (self, id),
        }
    }

    pub fn is_project_here() -> bool {
        SOURCE_FOLDERS.iter().any(|folder| Path::new(folder).is_dir())
    }

    pub fn tests(&self) -> PathBuf {
        self.dir.join("tests")
    }

    pub fn must_exist(&self) -> Result<()> {
        let dir = self.dir.display();
        match fs::read_dir(&self.dir) {
            Ok(_) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(usage(format!("There is no folder {dir}. Check the path, or make a project with `stepwell init`.")))
            }
            Err(_) if self.dir.is_file() => Err(usage(format!("{dir} is a file. Give the project's folder instead."))),
            Err(error) => Err(usage(format!("The folder {dir} cannot be read: {error}."))),
        }
    }

    /// The path within the project, with `/` between folders.
    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.dir).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// The files under `folder` that are not hidden, in order. What cannot be entered is listed too, so that reading it
/// reports the cause.
fn files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let path = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
        Err(error) => error.path().filter(|path| *path != folder || path.exists()).map(Path::to_owned),
    };
    entries.filter_map(path).collect()
}

pub fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let is_yaml = |ending: &std::ffi::OsStr| ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml");
    files(folder, usize::MAX).into_iter().filter(|path| path.extension().is_some_and(is_yaml)).collect()
}

/// A source or scenario file, which diagnostics call `name`.
pub fn read(path: &Path, name: &str) -> Result<String, Diagnostic> {
    read_up_to(LARGEST_FILE, path, name)
}

pub fn read_up_to(largest: usize, path: &Path, name: &str) -> Result<String, Diagnostic> {
    let problem = |message: String, fix| Diagnostic::error(name, 0..0, message).fix(fix);
    let mut bytes = Vec::new();
    // A pipe or a device does not know its length, and may have no end.
    File::open(path).and_then(|file| file.take(largest as u64 + 1).read_to_end(&mut bytes)).map_err(|error| {
        problem(format!("{name} cannot be read: {error}."), "Check that it is there, and that you may read it.")
    })?;
    if bytes.len() > largest {
        return Err(problem(format!("{name} is larger than {} MiB.", largest >> 20), "Split it into smaller files."));
    }
    String::from_utf8(bytes).map_err(|_| problem(format!("{name} is not UTF-8 text."), "Save it again as UTF-8."))
}
