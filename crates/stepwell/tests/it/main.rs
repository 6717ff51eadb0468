//! The real binary, against real servers on this machine.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod any_node;
mod api;
mod authoring;
mod chat;
mod commands;
mod faults;
mod integrations;
mod nodes;
mod oversight;
mod people;
mod privacy;
mod races;
mod restarts;
mod runners;
mod sources;
mod storage;
mod support;
mod widget;
