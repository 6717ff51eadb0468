//! An agent's prompt as the engine writes it out for the model.

use std::sync::Arc;

use jiff::Timestamp;
use stepwell_engine::{Conversation, Effect, Input, Library, Message, Values};
use stepwell_lang::{Agent, Completion, MAIN_AGENT, Project, Starts};

/// The guidance and the prompt of the first offer that this agent would get, with every enabled checklist armed.
pub(super) fn of(project: &Project, agent: &Agent) -> Option<String> {
    let mut project = project.clone();
    project.agents.insert(MAIN_AGENT.into(), agent.clone());
    project.procedures.values_mut().for_each(|procedure| procedure.starts = Starts::Never);
    for checklist in project.checklists.values_mut() {
        checklist.applies_when = None;
        // A condition in code would have to be run before the offer is made.
        for step in checklist.steps.values_mut() {
            (step.applies_when, step.done_when) = (None, Completion::Event(String::new()));
        }
    }
    let (library, now) = (Library::new(Arc::new(project)), Timestamp::default());
    let mut conversation = Conversation::restore("prompt", []);
    conversation.handle(&library, now, Input::Open { customer: Values::new(), channel: "web".into() }).ok()?;
    let hello = Input::Message(Message { text: "Hello".into(), ..Message::default() });
    conversation.handle(&library, now, hello).ok()?.effects.into_iter().find_map(|effect| {
        let Effect::Ask(offer) = effect else { return None };
        Some([offer.guidance.as_slice(), &[offer.agent?.prompt]].concat().join("\n"))
    })
}
