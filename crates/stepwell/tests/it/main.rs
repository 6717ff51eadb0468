//! The real binary, against real servers on this machine.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod api;
mod chat;
mod commands;
mod faults;
mod sources;
mod authoring;
mod oversight;
mod people;
mod integrations;
mod widget;
mod runners;
mod races;
mod restarts;
mod support;
