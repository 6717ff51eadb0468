//! Turns an offer into a prompt, and a model's answer into moves.
