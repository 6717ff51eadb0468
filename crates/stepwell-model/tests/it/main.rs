#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod checker;
mod conversations;
mod mock;
mod offers;
mod plain;
mod providers;
mod small;
mod small_wording;
