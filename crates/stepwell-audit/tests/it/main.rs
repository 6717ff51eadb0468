#![allow(clippy::unwrap_used, clippy::panic, reason = "a test stops at the first surprise")]

mod benchmark;
mod guards;
mod look_ups;
mod support;
mod transcripts;
