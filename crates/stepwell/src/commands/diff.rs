//! `stepwell diff`

use std::path::PathBuf;

use anyhow::Context;
use stepwell_lang::diff;

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output,
};

#[derive(clap::Args)]
pub struct Diff {
    /// The project as it was
    old_dir: PathBuf,
    /// The project as it will be
    new_dir: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub async fn run(self) -> Outcome {
        let folders = [Folder { dir: self.old_dir }, Folder { dir: self.new_dir }];
        folders.iter().try_for_each(Folder::must_exist)?;
        let read = |folder: &Folder| {
            folder.release().with_context(|| {
                format!("The project in {} has errors, so it cannot be compared.", folder.dir.display())
            })
        };
        let (old, new) = (read(&folders[0])?, read(&folders[1])?);
        let diff = diff(&old.project, &old.sources, &new.project, &new.sources);
        if self.json {
            output::json(&diff)
        } else {
            output::line(diff.to_string().trim_end())
        }
        fine_if(!diff.loses_protection())
    }
}
