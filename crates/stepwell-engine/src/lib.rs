//! The state machine and the gate. It has no I/O, clock or randomness: an input goes in, events and effects come out.

mod event;
mod gate;
mod io;
mod moves;
mod offer;

pub use event::*;
pub use gate::Permit;
pub use io::*;
pub use moves::*;
pub use offer::*;
