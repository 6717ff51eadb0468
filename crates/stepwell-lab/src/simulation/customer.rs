//! The model that plays the customer. It sees the messages and its own part, never the project or the expectations.

use async_trait::async_trait;
use stepwell_engine::{Record, Usage};
use stepwell_lang::Project;
use stepwell_model::{Completion, ModelError, Models};

use super::Simulation;
use crate::trace::transcript;

const END: &str = "[END]";

#[async_trait]
pub trait Player: Send + Sync {
    /// The customer's next message, given their `part` and the `conversation` so far.
    async fn speak(&self, project: &Project, part: &str, conversation: &str) -> Result<Completion, ModelError>;
}

#[async_trait]
impl Player for Models {
    async fn speak(&self, project: &Project, part: &str, conversation: &str) -> Result<Completion, ModelError> {
        self.complete(project, part, conversation, None).await
    }
}

pub(super) struct Utterance {
    /// Empty if the customer leaves without a word.
    pub text: String,
    pub leaves: bool,
    pub usage: Usage,
}

pub(super) async fn next_message(
    player: &dyn Player,
    project: &Project,
    simulation: &Simulation,
    trace: &[Record],
) -> Result<Utterance, ModelError> {
    let lines = transcript(trace);
    if let Some(opening) = simulation.opening.clone().filter(|_| lines.is_empty()) {
        return Ok(Utterance { text: opening, leaves: false, usage: Usage::default() });
    }
    let conversation = match lines.as_slice() {
        [] => "The chat has just opened. Write your first message.".to_owned(),
        lines => format!("{}\n\nWrite your next message.", lines.join("\n")),
    };
    let Completion { text, usage } = player.speak(project, &part(simulation), &conversation).await?;
    // A model that is shown a transcript tends to label or quote its line, and may write the agent's next one too.
    let own = text.trim().trim_start_matches("Customer:").split("\nAgent:").next().unwrap_or_default();
    let words = own.replace(END, "");
    let unquoted =
        words.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|it| !it.contains('"'));
    Ok(Utterance { text: unquoted.unwrap_or(words.trim()).to_owned(), leaves: own.contains(END), usage })
}

fn part(simulation: &Simulation) -> String {
    let mut part =
        format!("You are a customer in a chat with a company's support agent.\nYour goal: {}\n", simulation.goal);
    part.extend(simulation.persona.iter().map(|persona| format!("How you are: {persona}\n")));
    if !simulation.knows.is_empty() {
        part += &format!("What you know, and say when it is needed:\n- {}\n", simulation.knows.join("\n- "));
    }
    part + &format!(
        "Write one short message, in your own voice and with no label. Never make up a number, name or address. \
         Asked about anything else, give an ordinary answer that adds no new problem. \
         Once the agent has said that your goal is met, or it is plain that it will not be, write only {END}."
    )
}
