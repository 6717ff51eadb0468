//! The state machine and the gate. It has no I/O, clock or randomness: an input goes in, events and effects come out.

mod batch;
mod checklist;
mod conversation;
mod event;
mod gate;
mod io;
mod moves;
mod offer;
mod state;
mod turn;

pub use batch::{read_batch, write_batch};
pub use conversation::*;
pub use event::*;
pub use gate::{Check, Permit, audit};
pub use io::*;
pub use moves::*;
pub use offer::*;
pub use state::{Receipt, State};
pub use turn::{DETAILS, STUCK};
