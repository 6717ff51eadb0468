//! The real runtime and store on a virtual clock, against servers on this machine.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod chat;
mod chatwoot;
mod support;
mod webhooks;
