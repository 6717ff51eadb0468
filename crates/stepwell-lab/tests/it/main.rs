#![allow(clippy::unwrap_used, clippy::panic)]

mod coverage;
mod export;
mod long;
mod projects;
mod recording;
mod replay;
mod runner;
mod simulation;
mod support;
