//! Where an utterance stood in its request. This is its message's id, so the trace is all that must be remembered.

use std::fmt;

use super::History;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    /// How many messages the customer had sent before.
    pub number: usize,
    /// How many utterances of the user came before it in the request.
    pub position: usize,
    /// See [`History::context`].
    pub context: String,
    pub digest: String,
    pub size: (usize, usize),
    /// How often the same words came right before it.
    pub repeats: usize,
    /// It is a later version of the message before it, whose answer was not heard.
    pub revises: bool,
}

impl Place {
    pub fn of(history: &History, number: usize) -> Self {
        let digest = history.latest.digest();
        Self {
            number,
            position: history.earlier.len(),
            context: history.context(),
            size: history.latest.size(),
            repeats: history.repeats_of(&digest),
            digest,
            revises: false,
        }
    }

    pub fn in_id(id: &str) -> Option<Self> {
        let parts: Vec<&str> = id.split(':').collect();
        let ["chat", number, position, context, digest, words, attachments, repeats, revises] = parts[..] else {
            return None;
        };
        Some(Self {
            number: number.parse().ok()?,
            position: position.parse().ok()?,
            context: context.to_owned(),
            digest: digest.to_owned(),
            size: (words.parse().ok()?, attachments.parse().ok()?),
            repeats: repeats.parse().ok()?,
            revises: revises.parse().ok()?,
        })
    }

    /// Its request had no history: it was the first, or its client never sends one.
    pub fn is_bare(&self) -> bool {
        self.context.is_empty()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { number, position, context, digest, size: (words, attachments), repeats, revises } = self;
        write!(f, "chat:{number}:{position}:{context}:{digest}:{words}:{attachments}:{repeats}:{revises}")
    }
}
