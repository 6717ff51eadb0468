#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod guards;
mod http;
#[cfg(target_os = "linux")]
mod jail;
mod knowledge;
mod limits;
mod mcp;
mod python;
mod service;
