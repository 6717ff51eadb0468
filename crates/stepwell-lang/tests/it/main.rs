#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agents;
mod all_paths;
mod diffs;
mod explain;
mod flows;
mod limits;
mod manual;
mod plain;
mod project;
mod proofs;
mod support;
mod warnings;
mod yaml;
