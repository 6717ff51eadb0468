//! `stepwell pull`

use std::{fs, path::Path};

use anyhow::{Result, anyhow, ensure};

use super::push::{
    disk,
    report::Report,
    sides::{File, Sides, Standing, due},
};
use crate::{
    exit::{Outcome, fine_if},
    output,
};

#[derive(clap::Args)]
pub struct Pull {
    #[command(flatten)]
    sides: Sides,
}

impl Pull {
    pub async fn run(self) -> Outcome {
        let dir = &self.sides.folder.dir;
        if !dir.exists() {
            fs::create_dir_all(dir).map_err(|error| anyhow!("{} cannot be made: {error}.", dir.display()))?;
        }
        let mut compared = self.sides.compare(Standing::ChangedOnServer).await?;
        let taken = take(dir, &mut compared.files);
        compared.remember(&self.sides.folder).and(taken)?;
        let report = Report::of(&compared);
        output::report(&report, self.sides.json);
        fine_if(report.is_fine())
    }
}

fn take(dir: &Path, files: &mut [File]) -> Result<()> {
    let text = |file: &File| file.on_server.as_ref().filter(|source| !source.deleted)?.text.clone();
    let mut changed = due(files, Standing::ChangedOnServer);
    changed.iter().try_for_each(|file| disk::inside(dir, &file.path).map(drop))?;
    // Deletions go first: on a disk that ignores case, a renamed file may be in the way.
    changed.sort_by_key(|file| text(file).is_some());
    for file in changed {
        let is_in_the_way = file.in_folder.is_none() && dir.join(&file.path).exists();
        ensure!(!is_in_the_way, "Something else in the folder has the name {}. Move it away.", file.path);
        file.in_folder = text(file);
        disk::write(dir, &file.path, file.in_folder.as_deref())?;
        file.standing = Standing::Pulled;
    }
    Ok(())
}
