//! A flow, step by step.

use stepwell_rules::display;

use super::{
    Duties, ExplainedProcedure, ExplainedStep, Explainer, condition,
    guards::length,
    one_line,
    supplied::{ANY_ARGS, reads},
};
use crate::{
    Checkpoint, Ending, Escalation, GateTest, Next, Procedure, Prompt, PromptEntry, Starts, Step, StepKind, Work,
    text::listed,
};

impl Explainer<'_> {
    pub(super) fn flow(&self, procedure: &Procedure) -> ExplainedProcedure {
        let mut duties = Duties::default();
        match &procedure.starts {
            Starts::Intent => duties.model(format!("Starting it when \"{}\".", procedure.trigger)),
            Starts::FirstMessage => duties.code("It starts on the customer's first message."),
            Starts::Never => duties.code("Only another procedure can start it."),
            Starts::Idle(idle) => duties.code(format!("It starts after {} of silence.", length(*idle))),
            Starts::Event(event) => duties.code(format!("It starts on the event `{event}`.")),
        }
        if let Some(audience) = &procedure.audience {
            self.decided(&mut duties, "It can start only if", audience, &[]);
        }
        if procedure.once {
            duties.code("Once it has completed it is skipped, and its values are frozen.");
        }
        duties.code("Steps run in order: none is skipped, and a tool runs only where it is offered.");
        let line = self.lines_of(&procedure.file);
        let explain = |step: &Step| ExplainedStep {
            id: step.id.to_string(),
            line: line(&step.span),
            summary: summary(step),
            duties: self.step(procedure, step),
        };
        ExplainedProcedure {
            id: procedure.id.to_string(),
            kind: "flow",
            name: procedure.name.clone(),
            file: procedure.file.clone(),
            duties,
            steps: procedure.steps.values().map(explain).collect(),
        }
    }

    fn step(&self, procedure: &Procedure, step: &Step) -> Duties {
        let mut duties = Duties::default();
        match &step.kind {
            StepKind::Work(work) => self.work(&mut duties, work, step),
            StepKind::Say { text, .. } => {
                duties
                    .code(format!("The engine sends these words.{}", self.supplied.caveat(text.reads(), "", ANY_ARGS)));
            }
            StepKind::Show { .. } | StepKind::Note(_) => duties.code("The engine does this itself."),
            StepKind::Set(values) => {
                for (name, value) in values {
                    duties
                        .code(format!("The engine sets `{name}`.{}", self.supplied.caveat(reads(value), "", ANY_ARGS)));
                }
            }
            StepKind::Checkpoint(checkpoint) => self.checkpoint(&mut duties, checkpoint, procedure, step),
            StepKind::Gate(gate) => self.gate(&mut duties, "To go on, the run requires", gate, ANY_ARGS),
            StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_) => {
                duties.code("The run stays here until then.")
            }
            StepKind::Decide(arms) => {
                for arm in arms {
                    self.decided(&mut duties, &format!("Going to {} if", place(&arm.then)), &arm.when, ANY_ARGS);
                }
                duties.code(format!("Otherwise the run goes to {}.", place(&step.next)));
            }
            StepKind::ForEach { items, .. } => {
                duties.code(format!(
                    "Its steps run once for each item.{}",
                    self.supplied.caveat(items.reads(), "", ANY_ARGS)
                ));
            }
            StepKind::Run(id) => duties.code(format!("`{id}` runs first. If it fails, so does this step.")),
            StepKind::Switch(_) | StepKind::Jump => duties.code("The engine makes this jump."),
            StepKind::Escalate(escalation) => duties.code(handoff(escalation)),
            StepKind::Prompt(prompt) => self.prompt(&mut duties, prompt),
        }
        if let Some(otherwise) = &step.otherwise {
            duties.code(format!("If it fails, the run goes to {}.", place(otherwise)));
        }
        duties
    }

    fn work(&self, duties: &mut Duties, work: &Work, step: &Step) {
        let tools = listed(work.tools.iter().map(|used| used.tool.as_str()), "or");
        if !work.automatic {
            duties.model("Following the instruction, and wording the replies.");
        }
        if !work.tools.is_empty() {
            duties.code(format!(
                "It offers {tools}, and is done only after a call succeeds; it fails after {} attempts.",
                step.attempts
            ));
        }
        if work.tools.len() > 1 {
            duties.model(format!("Choosing {tools}."));
        }
        if !work.collect.is_empty() {
            let names = listed(work.collect.keys(), "and");
            duties.model(format!("Reading {names} from the conversation."));
            duties.code(format!("It is done only with a valid {names}."));
        }
        if let Some(done_when) = &work.done_when {
            self.decided(duties, "It is done only when", done_when, &[]);
        }
        if work.awaits_reply {
            duties.code("The agent must speak and the customer must answer.");
        }
        if work.many || (work.tools.is_empty() && work.collect.is_empty() && work.done_when.is_none()) {
            duties.model("Saying when it is done.");
        }
        work.tools.iter().for_each(|used| self.tool(duties, used));
    }

    fn checkpoint(&self, duties: &mut Duties, checkpoint: &Checkpoint, procedure: &Procedure, step: &Step) {
        let project = self.project;
        let is_checkpoint = |later: &Step| matches!(later.kind, StepKind::Checkpoint(_));
        let subject = match project.reaches(procedure, &step.next, |later| project.writes_at(later), is_checkpoint) {
            true => "The next write is drafted, and runs exactly as shown only after",
            false => "No write follows, so the run goes on with the collected values only after",
        };
        duties.code(format!("{subject} {}.", consent(checkpoint)));
        if checkpoint.customer {
            duties.model("Reading a long answer. It can withhold the customer's yes, but never grant it.");
        }
    }

    fn prompt(&self, duties: &mut Duties, prompt: &Prompt) {
        duties.model("Picking one of its tools, and that tool's arguments.");
        for tool in prompt.all_tools() {
            duties.code(format!("After `{}` the run goes to {}.", tool.name, place(&tool.then)));
        }
        self.tool_branches(duties, &prompt.tools);
    }

    fn tool_branches(&self, duties: &mut Duties, entries: &[PromptEntry]) {
        for entry in entries {
            let PromptEntry::Branch(arms) = entry else { continue };
            for (when, inner) in arms {
                let arm = Prompt { text: String::new(), tools: inner.clone() };
                let names = listed(arm.all_tools().iter().map(|tool| &tool.name), "and");
                match when {
                    Some(when) => self.decided(duties, &format!("Showing {names} only if"), when, ANY_ARGS),
                    None => duties.code(format!("Showing {names} otherwise.")),
                }
                self.tool_branches(duties, inner);
            }
        }
    }
}

fn consent(checkpoint: &Checkpoint) -> &'static str {
    match (checkpoint.customer, checkpoint.staff) {
        (true, true) => "the customer's confirmation and staff approval",
        (false, true) => "staff approval",
        _ => "the customer's confirmation",
    }
}

fn handoff(escalation: &Escalation) -> String {
    let when = if escalation.after_other_requests { "after the customer's other requests" } else { "at once" };
    let meanwhile = escalation
        .meanwhile
        .as_ref()
        .map(|id| format!(" Meanwhile `{id}` runs, and cannot write."))
        .unwrap_or_default();
    format!("The conversation goes to staff {when}.{meanwhile}")
}

fn place(next: &Next) -> String {
    match next {
        Next::Step(id) => format!("step {id}"),
        Next::NextItem(id) => format!("the next item of step {id}"),
        Next::Finish(Ending::Completed) => "the end".into(),
        Next::Finish(_) => "the end, uncompleted".into(),
    }
}

/// The step in one line.
pub(crate) fn summary(step: &Step) -> String {
    one_line(&match &step.kind {
        StepKind::Work(work) if work.automatic => {
            format!("Call {}", listed(work.tools.iter().map(|used| used.tool.as_str()), "or"))
        }
        StepKind::Work(work) => work.text.replace('\n', " / "),
        StepKind::Say { text, .. } => format!("Say \"{}\"", display(text.source())),
        StepKind::Show { component, .. } => format!("Show `{component}`"),
        StepKind::Note(text) => format!("Note \"{}\"", display(text.source())),
        StepKind::Set(values) => format!("Set {}", listed(values.keys(), "and")),
        StepKind::Checkpoint(checkpoint) => format!("Checkpoint: {}", consent(checkpoint)),
        StepKind::Gate(gate) => match &gate.test {
            GateTest::Holds(predicate) => format!("Gate: {}", condition(predicate)),
            GateTest::Completed(id) => format!("Gate: `{id}` has completed"),
        },
        StepKind::WaitForMessage { .. } => "Wait for the customer's next message".into(),
        StepKind::WaitForEvent(awaited) => format!("Wait for the event `{}`", awaited.event),
        StepKind::Decide(arms) => match arms.as_slice() {
            [only] => format!("If {}", only.when),
            _ => "Decide".into(),
        },
        StepKind::ForEach { items, name, .. } => format!("For each `{name}` in `{}`", items.source()),
        StepKind::Run(id) => format!("Run `{id}`"),
        StepKind::Switch(id) => format!("Switch to `{id}`"),
        StepKind::Jump => format!("Go to {}", place(&step.next)),
        StepKind::Escalate(escalation) => {
            escalation.team.as_ref().map_or("Hand off".into(), |team| format!("Hand off to the {team} team"))
        }
        StepKind::Prompt(prompt) => prompt.text.clone(),
    })
}
