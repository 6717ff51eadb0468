//! A hostile model, and an independent oracle that checks the guarantees.
