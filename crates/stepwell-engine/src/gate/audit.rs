//! The gate's view of a conversation that another agent held.
//!
//! A [`Witness`] records what was said and called, and takes no turn of its own. An [`Examination`] then puts a write
//! to the gate's checks one at a time, so that one which cannot be worked out does not hide one which says no.

mod examination;
mod guards;

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use stepwell_lang::{GateTest, Parameter, Procedure, Step, Tool, ToolName};
use stepwell_rules::display;
use stepwell_words::same_identifier;

pub use examination::{Assessment, Examination, Objection, Progress};
pub use guards::Guards;

use crate::{
    Caller, Conversation, Event, Finding, Message, RunOutcome, Setter, Start, ToolOutcome, Values, Voice,
    state::Call,
    turn::{Scratch, Turn, any_text},
};

pub struct Witness<'g> {
    guards: &'g Guards,
    conversation: Conversation,
    now: Timestamp,
}

impl<'g> Witness<'g> {
    pub fn new(guards: &'g Guards, customer: Values, channel: String, now: Timestamp) -> Self {
        let mut witness = Self { guards, conversation: Conversation::restore("audit", []), now };
        witness.turn().emit(Event::Opened { customer: Arc::new(customer.into()), channel });
        witness
    }

    fn turn(&mut self) -> Turn<'_> {
        self.conversation.turn(&self.guards.library, self.now)
    }

    /// Also takes identifiers from the words. One that a completed `once` procedure holds is not replaced.
    pub fn customer_said(&mut self, text: &str) {
        let mut turn = self.turn();
        turn.emit(Event::CustomerSaid(Message { text: text.to_owned(), ..Message::default() }));
        let open = turn.live().procedures.values().flat_map(|procedure| {
            let is_over = procedure.once && turn.state.completed.contains(&procedure.id);
            let state = &*turn.state;
            guards::recognisable(procedure).filter(move |(name, _)| !is_over || state.variable(name).is_none())
        });
        let given = |(name, variable): (&String, &Parameter)| {
            let words = text.split(|c: char| !c.is_alphanumeric() && !"_-#".contains(c));
            let spellings = words.flat_map(|word| [word.to_owned(), word.to_lowercase(), word.to_uppercase()]);
            Some((name.clone(), spellings.map(Value::from).find(|word| variable.check(word).is_ok())?))
        };
        let values: Values = open.filter_map(given).collect();
        turn.emit(Event::VariablesSet { values, by: Setter::Agent });
    }

    pub fn agent_said(&mut self, text: &str) {
        self.turn().emit(Event::Replied { reply: text.to_owned().into(), by: Voice::Model });
    }

    /// Records a call, and says whether it counts as made. Without a result, its outcome is unknown.
    pub fn agent_called(&mut self, tool: &Tool, args: &Values, result: Option<Value>) -> bool {
        let mut turn = self.turn();
        *turn.scratch = Scratch::default();
        let call = turn.state.next_call();
        let started =
            |by| Event::CallStarted { call, tool: tool.name.clone(), args: args.clone(), writes: tool.writes, by };
        // The engine reads the result of a call from code like any other, and takes no step because of it.
        turn.emit(started(Caller::Code));
        result.into_iter().for_each(|result| turn.take_result(ToolOutcome::Returned(result)));
        let (finding, result) = match turn.state.calls.get(&call) {
            // An error message is no record, so a rule must not take it for one.
            Some(Call { finding: Some(Finding::Failure), result, .. }) if result.is_string() => {
                (Finding::Failure, Arc::default())
            }
            Some(Call { finding: Some(finding), result, .. }) => (*finding, result.clone()),
            _ => (Finding::Unknown, Arc::default()),
        };
        turn.emit(started(Caller::Model));
        turn.emit(Event::CallFinished { call, finding, result });
        if finding != Finding::Unknown && !is_settled(&turn, &tool.name) {
            turn.emit(Event::ResultAdopted { call, pick: None, aside: false });
        }
        if finding == Finding::Success {
            complete_procedures(&mut turn, &tool.name);
        }
        finding != Finding::Failure
    }

    /// What the agent got from this very read, unless a write has touched the record since.
    pub fn recorded(&self, tool: &str, args: &Values) -> Option<Value> {
        let about = |text: &str| args.values().any(|value| same_identifier(&display(value), text));
        for call in self.conversation.state().calls.values().rev() {
            if call.writes && call.counts() && (any_text(&call.args, &about) || any_text(&call.result, &about)) {
                return None;
            }
            let has_answer = call.by == Caller::Model && call.counts() && call.finding != Some(Finding::Unknown);
            if has_answer && call.tool.as_str() == tool && call.args.as_object() == Some(args) {
                return Some((*call.result).clone());
            }
        }
        None
    }

    /// Makes `results` hold the look-ups of the record that a write is about. An agent may read several records and
    /// then change the first, where a run would have looked that one up again.
    fn focus(&mut self, write: &Tool, args: &Values) {
        let mut turn = self.turn();
        let ids = args.iter().filter(|(name, _)| write.parameters.get(*name).is_some_and(|known| known.identifier));
        let ids: Vec<&Value> = ids.map(|(_, id)| id).collect();
        let is_ours = |field: &Value| ids.iter().any(|id| same_identifier(&display(id), &display(field)));
        let is_about = |call: &&Call| {
            let mut fields = [&call.args, &call.result].into_iter().filter_map(|part| part.as_object()).flatten();
            fields.any(|(name, field)| stepwell_lang::is_identifier_name(name) && is_ours(field))
        };
        let reads = turn.state.calls.values().filter(|call| !call.writes && call.by == Caller::Model);
        let found = reads.filter(|call| call.finding == Some(Finding::Success) && !is_settled(&turn, &call.tool));
        let calls: Vec<_> = found.filter(is_about).map(|call| call.id).collect();
        calls.into_iter().for_each(|call| turn.emit(Event::ResultAdopted { call, pick: None, aside: false }));
    }
}

fn names(step: &Step, tool: &str) -> bool {
    step.work().is_some_and(|work| work.tools.iter().any(|used| used.tool.as_str() == tool))
}

/// Only `once` procedures name the tool, and its step has its result: verifying someone else changes nothing.
fn is_settled(turn: &Turn<'_>, tool: &str) -> bool {
    let results = turn.state.results();
    let succeeded =
        |name: &ToolName| results.get(name.as_str()).is_some_and(|call| call.finding == Some(Finding::Success));
    let is_done = |step: &Step| step.work().is_some_and(|work| work.tools.iter().any(|used| succeeded(&used.tool)));
    let steps = turn.live().procedures.values().flat_map(|owner| owner.steps.values().map(move |step| (owner, step)));
    let mut naming = steps.filter(|(_, step)| names(step, tool)).peekable();
    let is_anytime = turn.tool(tool).is_some_and(|tool| tool.anytime);
    !is_anytime && naming.peek().is_some() && naming.all(|(owner, step)| owner.once && is_done(step))
}

/// A transcript shows no procedures, so the success of a tool stands for those that name it.
fn complete_procedures(turn: &mut Turn<'_>, tool: &str) {
    let project = turn.live();
    for procedure in project.procedures.values().filter(|known| known.steps.values().any(|step| names(step, tool))) {
        let (procedure, release) = (procedure.id.clone(), project.release.clone());
        turn.emit(Event::RunStarted { procedure: procedure.clone(), release, how: Start::Intent });
        let why = format!("{tool} succeeded");
        turn.emit(Event::RunEnded { procedure, outcome: RunOutcome::Completed, why, keeps: None });
    }
}

/// The procedure that a gate asks for, if no call can show whether it was followed.
fn leaves_no_trace<'p>(turn: &Turn<'p>, test: &GateTest) -> Option<&'p Procedure> {
    let GateTest::Completed(id) = test else { return None };
    let has_tools = |step: &Step| step.work().is_some_and(|work| !work.tools.is_empty());
    turn.live().procedures.get(id).filter(|procedure| !procedure.steps.values().any(has_tools))
}
