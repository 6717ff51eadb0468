//! `stepwell simulate`

use stepwell_hostile::{Options, attack};
use stepwell_lang::Sources;

use crate::{
    exit::{Outcome, fine_if},
    folder::{self, Folder},
    output,
};

#[derive(clap::Args)]
pub struct Simulate {
    #[command(flatten)]
    folder: Folder,
    /// Let a random, rule-breaking model attack the project. No real model or tool is called
    #[arg(long, required = true)]
    hostile: bool,
    /// The same seed gives the same conversations
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many conversations to play
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = clap::value_parser!(u64).range(1..))]
    conversations: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub fn run(self) -> Outcome {
        let mut sources = Sources::clone(&self.folder.release()?.sources);
        // Scenarios lend their stubs and customers, which is how the attack gets as far as a write.
        for path in folder::yaml_files(&self.folder.tests()) {
            let name = self.folder.name_of(&path);
            match folder::read(&path, &name) {
                Ok(text) => _ = sources.insert(name, text),
                Err(unreadable) => output::aside(format_args!("warning: {} It is left out.", unreadable.message)),
            }
        }
        let report = attack(&sources, Options { seed: self.seed, conversations: self.conversations });
        output::report(&report, self.json);
        fine_if(report.passed())
    }
}
