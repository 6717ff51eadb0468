//! The command line. Each command is a file under `commands/`, and the logic lives in the other crates.

mod chat;
mod commands;
mod exit;
mod folder;
mod local;
mod logging;
mod output;
mod routing;
mod running;

use std::process::ExitCode;

use clap::Parser;

/// Runs customer-support agents through enforced procedures.
#[derive(Parser)]
#[command(version, after_help = "New here? Try `stepwell demo`, then `stepwell init my-support`.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let _spans = logging::start(matches!(command, commands::Command::Serve(_)));
    exit::status(run(command))
}

fn run(command: commands::Command) -> exit::Outcome {
    let tokio = tokio::runtime::Runtime::new()?;
    let outcome = tokio.block_on(command.run());
    // A model that is still loading must not hold up the exit.
    tokio.shutdown_background();
    outcome
}
