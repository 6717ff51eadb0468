#![allow(clippy::unwrap_used, clippy::panic)]

mod projects;
mod runner;
mod support;
