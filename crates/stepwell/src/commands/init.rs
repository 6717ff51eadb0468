//! `stepwell init`

use std::{fs, io, path::Path};

use anyhow::{anyhow, bail};

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output,
};

const STARTER: [(&str, &str); 5] = [
    ("stepwell.yaml", include_str!("../../starter/stepwell.yaml")),
    ("tools.yaml", include_str!("../../starter/tools.yaml")),
    ("procedures/return-item.yaml", include_str!("../../starter/procedures/return-item.yaml")),
    ("knowledge/opening-hours.md", include_str!("../../starter/knowledge/opening-hours.md")),
    ("tests/return-item.yaml", include_str!("../../starter/tests/return-item.yaml")),
];

#[derive(clap::Args)]
pub struct Init {
    #[command(flatten)]
    folder: Folder,
}

impl Init {
    pub fn run(self) -> Outcome {
        let files = STARTER.map(|(name, text)| (self.folder.dir.join(name), text));
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            bail!("{} exists already, so nothing was written. Name a new folder.", taken.display());
        }
        for (path, text) in &files {
            write(path, text).map_err(|error| anyhow!("{} cannot be written: {error}.", path.display()))?;
            output::line(format_args!("Wrote {}", path.display()));
        }
        output::line("\nIn that folder, try `stepwell test`, `stepwell explain` and `stepwell chat`.");
        fine_if(true)
    }
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}
