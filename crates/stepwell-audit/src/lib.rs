//! Puts the transcripts of another agent through the gate.
