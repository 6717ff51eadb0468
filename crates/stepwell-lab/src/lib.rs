//! Scenarios, simulations and replay. There is no second engine here: they drive the real one.

mod clock;
pub mod coverage;
pub mod export;
pub mod replay;
pub mod scenario;
pub mod simulation;
mod stored;
mod trace;

pub use stored::Selection;
pub use trace::{Ending, Write};
