#![allow(clippy::unwrap_used)]

mod generated;
mod own_project;
mod timing;
