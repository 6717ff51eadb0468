//! What code can read from a person's words, and the engine's own phrases.
