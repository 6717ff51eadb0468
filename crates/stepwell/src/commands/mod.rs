//! Every command.

mod annotate;
mod audit;
mod backup;
mod chat;
mod check;
mod completions;
mod demo;
mod diff;
mod draft;
mod erase;
mod explain;
mod export;
mod import;
mod init;
mod pull;
mod push;
mod replay;
mod route;
mod serve;
mod simulate;
mod test;
pub mod trace;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Talk to the support agent of a built-in shop
    Demo(demo::Demo),
    /// Write a small working project
    Init(init::Init),
    /// Report a project's errors and warnings
    Check(check::Check),
    /// Show what is enforced in code, and what is left to the model
    Explain(explain::Explain),
    /// Talk to a project in the terminal
    Chat(chat::Chat),
    /// Serve the HTTP API
    Serve(serve::Serve),
    /// Run a project's scenarios
    Test(test::Test),
    /// Play customers with a model, or attack the project with a hostile one
    Simulate(simulate::Simulate),
    /// Route labelled messages, without a language model
    Route(route::Route),
    /// Tell why each step of a stored conversation was taken
    Trace(trace::Trace),
    /// Show what a change reaches, and which protections it loses
    Diff(diff::Diff),
    /// Run stored conversations against a draft
    Replay(replay::Replay),
    /// Put another agent's transcripts through a project's gates
    Audit(audit::Audit),
    /// Turn a written process into a procedure
    Draft(draft::Draft),
    /// Weave checklist steps into a prompt
    Annotate(annotate::Annotate),
    /// Send a folder's changes to a server
    Push(push::Push),
    /// Bring a server's changes into a folder
    Pull(pull::Pull),
    /// Write stored conversations as JSONL, CSV or scenarios
    Export(export::Export),
    /// Write tool definitions from an OpenAPI document or an MCP server
    Import(import::Import),
    /// Copy the database to a file, also while it is being served
    Backup(backup::Backup),
    /// Fill a database from a backup
    Restore(backup::Restore),
    /// Move a SQLite database to PostgreSQL
    Move(backup::Move),
    /// Delete a customer's conversations for good
    Erase(erase::Erase),
    /// Print the script that completes commands in a shell
    Completions(completions::Completions),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Demo(command) => command.run().await,
            Self::Init(command) => command.run(),
            Self::Check(command) => command.run().await,
            Self::Explain(command) => command.run(),
            Self::Chat(command) => command.run().await,
            Self::Serve(command) => command.run().await,
            Self::Test(command) => command.run().await,
            Self::Simulate(command) => command.run().await,
            Self::Route(command) => command.run().await,
            Self::Trace(command) => command.run().await,
            Self::Diff(command) => command.run().await,
            Self::Replay(command) => command.run().await,
            Self::Audit(command) => command.run().await,
            Self::Draft(command) => command.run().await,
            Self::Annotate(command) => command.run().await,
            Self::Push(command) => command.run().await,
            Self::Pull(command) => command.run().await,
            Self::Import(command) => command.run().await,
            Self::Export(command) => command.run().await,
            Self::Backup(command) => command.run().await,
            Self::Restore(command) => command.run().await,
            Self::Move(command) => command.run().await,
            Self::Erase(command) => command.run().await,
            Self::Completions(command) => command.run(),
        }
    }
}
