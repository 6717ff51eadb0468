//! A chat as ChatML tokens, cut to fit the model.

use crate::Error;
use crate::vocabulary::Vocabulary;

/// Longer prompts would take too long on a processor, whatever the model allows.
const CONTEXT: usize = 4096;

/// What the model is asked. `system` and `examples` form the prefix, which is cached: keep them stable, and keep
/// customers' words out of them, because what the model makes of a prefix is saved to disk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chat {
    pub system: String,
    /// Earlier turns: what the user said, and what the assistant answered.
    pub examples: Vec<(String, String)>,
    /// The last user turn.
    pub input: String,
}

pub(crate) struct Template {
    pub vocabulary: Vocabulary,
    context: usize,
}

impl Template {
    pub fn new(vocabulary: Vocabulary, positions: usize) -> Self {
        Self { vocabulary, context: positions.min(CONTEXT) }
    }

    pub fn input_limit(&self) -> usize {
        self.context / 4
    }

    /// The limit of an answer, and of the words that it is made to start with.
    pub fn answer_limit(&self) -> usize {
        self.context / 16
    }

    /// The system turn and as many examples as fit. It never depends on the input, or it could not be cached.
    pub fn prefix(&self, chat: &Chat) -> Result<Vec<u32>, Error> {
        let limit = self.context * 3 / 5;
        let mut tokens = self.turn("system", &chat.system, self.context / 2)?;
        for (said, answered) in &chat.examples {
            let said = self.turn("user", said, self.input_limit())?;
            let example = [said, self.turn("assistant", answered, self.answer_limit())?].concat();
            if tokens.len() + example.len() > limit {
                tracing::warn!("Some examples were left out, because the embedded model's prompt is full.");
                break;
            }
            tokens.extend(example);
        }
        Ok(tokens)
    }

    /// The input's turn, and the assistant's turn left open after `opening`.
    pub fn question(&self, input: &str, opening: &str) -> Result<Vec<u32>, Error> {
        let asked = self.turn("user", input, self.input_limit())?;
        Ok([asked, self.open_turn("assistant", opening, self.answer_limit())?].concat())
    }

    fn open_turn(&self, role: &str, text: &str, limit: usize) -> Result<Vec<u32>, Error> {
        let words = &self.vocabulary;
        Ok([vec![words.start_of_turn], words.encode(&format!("{role}\n"))?, words.encode_within(text, limit)?].concat())
    }

    fn turn(&self, role: &str, text: &str, limit: usize) -> Result<Vec<u32>, Error> {
        let words = &self.vocabulary;
        Ok([self.open_turn(role, text, limit)?, vec![words.end_of_turn], words.encode("\n")?].concat())
    }
}
