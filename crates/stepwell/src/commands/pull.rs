//! `stepwell pull`

use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Pull {}

impl Pull {
    pub async fn run(self) -> Outcome {
        anyhow::bail!("This command is not written yet.")
    }
}
