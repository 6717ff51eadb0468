//! `stepwell completions`

use clap::CommandFactory;
use clap_complete::{Shell, generate};

use crate::{
    Cli,
    exit::{Outcome, fine_if},
    output,
};

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut script = Vec::new();
        generate(self.shell, &mut Cli::command(), "stepwell", &mut script);
        output::line(String::from_utf8(script)?.trim_end());
        fine_if(true)
    }
}
