//! Ranks procedures for a customer's message, without a language model.
//!
//! An [`Encoder`] turns texts into vectors. A [`Router`] compares a message with the texts of each [`Intent`] and
//! gives a [`Ranking`], which a threshold turns into a [`Decision`]. [`tune`] shows what each threshold costs.
//!
//! Apart from [`Encoder::load`], everything here keeps a thread busy, so async code calls it in `spawn_blocking`.

mod bert;
mod cache;
mod confidence;
mod encoder;
mod error;
mod math;
mod ranking;
mod router;
mod tuning;
mod vote;
mod words;

pub use encoder::Encoder;
pub use error::{Error, Result};
pub use ranking::{Candidate, Decision, Ranking};
pub use router::{Intent, Router};
pub use tuning::{Outcome, Tuning, tune};
