//! Ranks procedures for a message without a language model.
