//! One call of a model, in no provider's format.

use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    /// Instructions that stay the same from call to call, so that a provider can cache them.
    pub system: String,
    /// Instructions for this call alone. They follow `system`.
    pub situation: String,
    /// The last one is the user's.
    pub turns: Vec<Turn>,
    /// An object's schema in the form that `schema::strict` gives: closed, with every field required.
    pub schema: Option<Value>,
    /// Without it, there is room for a long answer and for reasoning.
    pub max_tokens: Option<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Turn {
    pub role: Role,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    User,
    Assistant,
}

impl Request {
    /// Adds a turn. One that follows a turn of the same role joins it, because many models need roles to alternate.
    pub fn push(&mut self, role: Role, text: impl AsRef<str>) {
        match self.turns.last_mut() {
            Some(last) if last.role == role => last.text.extend(["\n", text.as_ref()]),
            _ => self.turns.push(Turn { role, text: text.as_ref().to_owned() }),
        }
    }

    /// The same request for a service that cannot enforce this schema. The answer is checked here either way.
    pub fn with_schema_in_words(&self) -> Self {
        let mut request = self.clone();
        if let Some(schema) = request.schema.take() {
            request.situation += &format!("\nAnswer with JSON alone, to this schema: {schema}");
        }
        request
    }

    /// `system` and `situation` as one text.
    pub fn instructions(&self) -> String {
        [&self.system, "\n", &self.situation].concat().trim().to_owned()
    }
}

impl Role {
    /// `assistant` is the provider's word for the model.
    pub(super) fn name(self, assistant: &'static str) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => assistant,
        }
    }
}
