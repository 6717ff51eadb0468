//! The state machine and the gate.
