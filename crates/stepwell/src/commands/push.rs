//! `stepwell push`

use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Push {}

impl Push {
    pub async fn run(self) -> Outcome {
        anyhow::bail!("This command is not written yet.")
    }
}
