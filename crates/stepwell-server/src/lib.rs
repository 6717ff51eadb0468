//! The HTTP API. It makes no decision about a conversation: a handler checks its input and calls the runtime.
//!
//! `routes` lists every route with who may call it. [`story`] tells a trace in sentences.

mod access;
mod address;
mod admission;
mod body;
mod connections;
mod console;
mod extract;
mod keys;
pub mod limits;
mod openapi;
mod options;
mod pace;
mod page;
mod passwords;
mod problem;
mod roles;
mod routes;
mod server;
pub mod story;
mod telemetry;

pub use keys::{KeyError, Keys, new_key};
pub use options::Options;
pub use routes::{ConversationSummary, sources};
pub use server::serve;
pub use telemetry::Spans;
