use std::{fs, path::Path, sync::Arc};

use async_trait::async_trait;
use stepwell_engine::{Answer, Findings, Inquiry, Offer};
use stepwell_lab::scenario::{self, Report, Scenario, Setup};
use stepwell_lang::{Sources, is_source, render};
use stepwell_model::{Model, ModelError};
use stepwell_runtime::Release;

pub struct NoModel;

#[async_trait]
impl Model for NoModel {
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        panic!("the configured model was asked")
    }

    async fn check(&self, _: &Inquiry) -> Result<Findings, ModelError> {
        panic!("the configured checker was asked")
    }
}

/// Every file under a folder that is given relative to this crate.
pub fn files(folder: &str) -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let (mut folders, mut files) = (vec![root.clone()], Sources::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if let Ok(text) = fs::read_to_string(&path) {
                files.insert(path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"), text);
            }
        }
    }
    files
}

pub fn release(files: &Sources) -> Release {
    let sources = files.clone().into_iter().filter(|(path, _)| is_source(path)).collect();
    Release::compile(&sources).unwrap_or_else(|problems| panic!("{}", render(&problems, files, false)))
}

pub fn scenarios(file: &str, text: &str) -> Vec<Scenario> {
    let source = Sources::from([(file.to_owned(), text.to_owned())]);
    scenario::parse(file, text).unwrap_or_else(|problems| panic!("{}", render(&problems, &source, false)))
}

/// Those under the project's `tests/`.
pub fn own_scenarios(files: &Sources) -> Vec<Scenario> {
    let is_scenarios = |file: &str| file.starts_with("tests/") && file.ends_with(".yaml");
    files.iter().filter(|(file, _)| is_scenarios(file)).flat_map(|(file, text)| scenarios(file, text)).collect()
}

pub async fn run(release: &Release, scenario: &Scenario) -> Report {
    scenario::run(release, scenario, &Setup { model: Arc::new(NoModel), live: false }).await
}

pub async fn play(release: &Release, file: &str, text: &str) -> Vec<Report> {
    let mut reports = Vec::new();
    for scenario in scenarios(file, text) {
        reports.push(run(release, &scenario).await);
    }
    reports
}

/// Every project under `tests/projects`, and the examples.
pub fn projects() -> Vec<Sources> {
    let own = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/projects")).unwrap();
    let own = own.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    let examples = ["billing", "helpdesk", "shop"].map(|name| format!("../../examples/{name}"));
    own.chain(examples).map(|folder| files(&folder)).collect()
}
