#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agents;
mod explain;
mod flows;
mod limits;
mod manual;
mod plain;
mod project;
mod support;
mod warnings;
mod yaml;
