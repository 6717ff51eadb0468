//! Scenarios and simulations. There is no second engine here: they drive the real runtime.

mod clock;
pub mod scenario;
