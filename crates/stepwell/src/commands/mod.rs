//! Every command.

mod chat;
mod check;
mod demo;
mod explain;
mod init;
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
    /// Check that no model, however wrong, can break the guarantees on a project
    Simulate(simulate::Simulate),
    /// Route labelled messages, without a language model
    Route(route::Route),
    /// Tell why each step of a stored conversation was taken
    Trace(trace::Trace),
}

impl Command {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Demo(command) => command.run().await,
            Self::Init(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Chat(command) => command.run().await,
            Self::Serve(command) => command.run().await,
            Self::Test(command) => command.run().await,
            Self::Simulate(command) => command.run(),
            Self::Route(command) => command.run().await,
            Self::Trace(command) => command.run().await,
        }
    }
}
