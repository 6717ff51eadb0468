use std::{fs, path::Path, sync::Arc};

use async_trait::async_trait;
use stepwell_engine::{Answer, Findings, Inquiry, Offer};
use stepwell_lab::scenario::{self, Report, Setup};
use stepwell_lang::{Sources, is_source, render};
use stepwell_model::{Model, ModelError};
use stepwell_runtime::Release;

struct NoModel;

#[async_trait]
impl Model for NoModel {
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        panic!("a scripted scenario asked the configured model")
    }

    async fn check(&self, _: &Inquiry) -> Result<Findings, ModelError> {
        panic!("a scripted scenario asked the configured checker")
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

pub async fn play(release: &Release, file: &str, text: &str) -> Vec<Report> {
    let source = Sources::from([(file.to_owned(), text.to_owned())]);
    let scenarios =
        scenario::parse(file, text).unwrap_or_else(|problems| panic!("{}", render(&problems, &source, false)));
    let mut reports = Vec::new();
    for scenario in scenarios {
        reports.push(scenario::run(release, &scenario, &Setup { model: Arc::new(NoModel), live: false }).await);
    }
    reports
}
