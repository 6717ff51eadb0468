//! Turns source text into an editor's blocks and back, losing nothing.
