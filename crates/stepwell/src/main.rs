//! The command line. Each command is a file under `commands/`, and the logic lives in the other crates.

mod chat;
mod commands;
mod exit;
mod folder;
mod local;
mod output;
mod routing;
mod running;

use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Runs customer-support agents through enforced procedures.
#[derive(Parser)]
#[command(version, after_help = "New here? Try `stepwell demo`, then `stepwell init my-support`.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    start_log();
    exit::status(run(command))
}

fn run(command: commands::Command) -> exit::Outcome {
    let tokio = tokio::runtime::Runtime::new()?;
    let outcome = tokio.block_on(command.run());
    // A model that is still loading must not hold up the exit.
    tokio.shutdown_background();
    outcome
}

/// Only Stepwell's own lines: a library's could hold an address with a secret in it.
fn start_log() {
    let level = std::env::var("STEPWELL_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::WARN);
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("stepwell", level)).init();
}
