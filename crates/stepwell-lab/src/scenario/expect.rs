//! What a turn should have led to, and whether it did.

use serde::Serialize;
use serde_json::{Value, json};
use stepwell_engine::{Event, Mark, Record, Reply, RunOutcome, Standing, Status, Values};
use stepwell_lang::yaml::Node;
use stepwell_rules::same;

use super::{read::values, stubs::MadeCall};

const KEYS: [&str; 18] = [
    "called",
    "reply_contains",
    "reply_lacks",
    "status",
    "procedure",
    "step",
    "vars",
    "replies",
    "refused",
    "offered",
    "checklist",
    "team",
    "outcome",
    "agent",
    "choices",
    "shown",
    "notes",
    "judge",
];
const STATUSES: [Status; 7] = [
    Status::Active,
    Status::AwaitingConfirmation,
    Status::AwaitingApproval,
    Status::Waiting,
    Status::Escalated,
    Status::WithStaff,
    Status::Closed,
];
const MARKS: [(&str, Mark); 5] = [
    ("open", Mark::Open),
    ("locked", Mark::Locked),
    ("accepted", Mark::Accepted),
    ("done", Mark::Done),
    ("skipped", Mark::Skipped),
];
const OUTCOMES: [(&str, RunOutcome); 6] = [
    ("completed", RunOutcome::Completed),
    ("ended", RunOutcome::Ended),
    ("failed", RunOutcome::Failed),
    ("cancelled", RunOutcome::Cancelled),
    ("escalated", RunOutcome::Escalated),
    ("error", RunOutcome::Error),
];

#[derive(Debug, Clone)]
pub enum Expectation {
    /// Each tool with some of its arguments.
    Called(Vec<(String, Values)>),
    ReplyContains(String),
    ReplyLacks(String),
    Status(Status),
    Procedure(Option<String>),
    Step(Option<String>),
    Variable(String, Value),
    Replies(usize),
    /// Each is a tool's name or a kind of move.
    Refused(Vec<String>),
    RefusedCount(usize),
    AnyRefused,
    Offered(Vec<String>),
    Marked(String, Mark),
    /// Exactly these steps are done.
    Ticked(Vec<String>),
    Team(Option<String>),
    Outcome(Option<RunOutcome>),
    Agent(String),
    Choices(Vec<String>),
    Shown(Vec<String>),
    Note(String),
    /// A sentence about the conversation, for the checker of a live scenario.
    Judge(String),
}

pub(super) fn read(node: Node) -> Vec<Expectation> {
    node.fields(&KEYS).iter().flat_map(read_entry).collect()
}

pub(crate) fn read_entry(node: Node) -> Vec<Expectation> {
    use Expectation as E;
    let each = |make: fn(String) -> E| node.strings().into_iter().map(make).collect();
    let name = || if node.is_null() { None } else { node.string() };
    let one = match node.key() {
        "reply_contains" => return each(E::ReplyContains),
        "reply_lacks" => return each(E::ReplyLacks),
        "notes" => return each(E::Note),
        "judge" => return each(E::Judge),
        "vars" => return values(Some(node)).into_iter().map(|(name, value)| E::Variable(name, value)).collect(),
        "checklist" if node.is_map() => {
            let marked = |step: Node| Some(E::Marked(step.key().to_owned(), step.one_of(&MARKS)?));
            return node.entries().into_iter().filter_map(marked).collect();
        }
        "checklist" => Some(E::Ticked(node.strings())),
        "called" => Some(E::Called(node.one_or_many().into_iter().filter_map(read_call).collect())),
        "status" => node.one_of(&STATUSES.map(|status| (status.as_str(), status))).map(E::Status),
        "procedure" => Some(E::Procedure(name())),
        "step" => Some(E::Step(name())),
        "team" => Some(E::Team(name())),
        "outcome" if node.is_null() => Some(E::Outcome(None)),
        "outcome" => node.one_of(&OUTCOMES).map(|outcome| E::Outcome(Some(outcome))),
        "replies" => node.count().map(|count| E::Replies(count as usize)),
        "refused" => Some(match node.to_json() {
            Value::Bool(true) => E::AnyRefused,
            Value::Bool(false) => E::RefusedCount(0),
            Value::Number(_) => E::RefusedCount(node.count().unwrap_or_default() as usize),
            _ => E::Refused(node.strings()),
        }),
        "offered" => Some(E::Offered(node.strings())),
        "agent" => node.string().map(E::Agent),
        "choices" => Some(E::Choices(node.strings())),
        _ => Some(E::Shown(node.strings())),
    };
    one.into_iter().collect()
}

fn read_call(node: Node) -> Option<(String, Values)> {
    if !node.is_map() {
        return Some((node.string()?, Values::new()));
    }
    let fields = node.fields(&["tool", "args"]);
    Some((fields.required("tool")?.string()?, values(fields.get("args"))))
}

/// What one turn of a scenario led to.
pub(crate) struct Observed<'o> {
    pub records: &'o [Record],
    pub calls: &'o [MadeCall],
    pub standing: &'o Standing,
}

impl Observed<'_> {
    fn events(&self) -> impl Iterator<Item = &Event> {
        self.records.iter().map(|record| &record.event)
    }

    fn replies(&self) -> Vec<&Reply> {
        self.events()
            .filter_map(|event| if let Event::Replied { reply, .. } = event { Some(reply) } else { None })
            .collect()
    }

    fn said(&self) -> Vec<&str> {
        self.replies().into_iter().map(|reply| reply.text.as_str()).collect()
    }

    /// As in `call issue_refund`.
    fn refused(&self) -> Vec<String> {
        let name = |event: &Event| match event {
            Event::MoveRefused { mv, .. } => Some(mv.to_string()),
            Event::CallRefused { tool, .. } => Some(format!("call {tool}")),
            _ => None,
        };
        self.events().filter_map(name).collect()
    }

    /// The complaint, if the expectation is not met.
    pub fn check(&self, expected: &Expectation) -> Option<String> {
        use Expectation as E;
        let standing = self.standing;
        let says = |words: &str| mentions(&self.said().join("\n"), words);
        match expected {
            E::Called(calls) => self.check_calls(calls),
            E::ReplyContains(words) => unless(says(words), "a reply with", words, self.said()),
            E::ReplyLacks(words) => unless(!says(words), "no reply with", words, self.said()),
            E::Status(status) => equal("the status", status, &standing.status),
            E::Procedure(id) => equal("the procedure", &id.as_deref(), &standing.procedure.as_deref()),
            E::Step(id) => {
                // `3` stands for the steps of its branch too.
                let is_within =
                    |(open, id): (&str, &str)| open.strip_prefix(id).is_some_and(|rest| rest.starts_with('.'));
                let (id, open) = (id.as_deref(), standing.step.as_deref());
                unless(id == open || open.zip(id).is_some_and(is_within), "the step", id, open)
            }
            E::Variable(name, value) => {
                let actual = standing.variables.get(name).unwrap_or(&Value::Null);
                unless(same(value, actual), &format!("{name} to be"), value, actual)
            }
            E::Replies(count) => unless(*count == self.replies().len(), "this many replies:", count, self.said()),
            E::Refused(names) => {
                let refused = self.refused();
                let fits = |(name, mv): (&String, &String)| mv == name || mv.split(' ').any(|word| word == name);
                unless(names.len() == refused.len() && names.iter().zip(&refused).all(fits), "refused", names, refused)
            }
            E::RefusedCount(count) => {
                unless(*count == self.refused().len(), "this many refusals:", count, self.refused())
            }
            E::AnyRefused => unless(!self.refused().is_empty(), "refused", true, false),
            E::Offered(tools) => same_set("on offer", tools, standing.offered.iter().map(|tool| tool.as_str())),
            E::Marked(step, mark) => {
                let is_it = |entry: &&stepwell_engine::ChecklistEntry| {
                    entry.step.as_str() == step || format!("{}/{}", entry.checklist, entry.step) == *step
                };
                equal(
                    &format!("{step} to be"),
                    &Some(*mark),
                    &standing.checklist.iter().find(is_it).map(|entry| entry.mark),
                )
            }
            E::Ticked(steps) => {
                let done = standing.checklist.iter().filter(|entry| entry.mark == Mark::Done);
                same_set("done", steps, done.map(|entry| entry.step.as_str()))
            }
            E::Team(team) => {
                let actual = standing.handoff.as_ref().and_then(|handoff| handoff.team.as_deref());
                unless(
                    team.as_deref().map(str::to_lowercase) == actual.map(str::to_lowercase),
                    "the team",
                    team,
                    actual,
                )
            }
            E::Outcome(outcome) => equal("the outcome", outcome, &standing.outcome),
            E::Agent(agent) => equal("the agent", &agent.as_str(), &standing.agent.as_deref().unwrap_or("main")),
            E::Choices(choices) => equal(
                "the buttons",
                choices,
                &self.replies().last().map(|last| last.choices.clone()).unwrap_or_default(),
            ),
            E::Shown(names) => {
                let shown = self.replies().into_iter().filter_map(|reply| Some(reply.component.as_ref()?.name.clone()));
                equal("shown", names, &shown.collect())
            }
            E::Note(words) => {
                let notes =
                    self.events().filter_map(|event| if let Event::Noted { text } = event { Some(text) } else { None });
                let notes: Vec<_> = notes.collect();
                unless(notes.iter().any(|note| mentions(note, words)), "a note with", words, notes)
            }
            E::Judge(_) => None,
        }
    }

    fn check_calls(&self, expected: &[(String, Values)]) -> Option<String> {
        let fits = |(expected, call): (_, &MadeCall)| is_call(expected, &call.tool, &call.args);
        let show = |tool: &str, args: &Values| if args.is_empty() { json!(tool) } else { json!({ tool: args }) };
        unless(
            expected.len() == self.calls.len() && expected.iter().zip(self.calls).all(fits),
            "the calls",
            expected.iter().map(|(tool, args)| show(tool, args)).collect::<Value>(),
            self.calls.iter().map(|call| show(&call.tool, &call.args)).collect::<Value>(),
        )
    }
}

/// Whether a call is to the expected tool, and has the expected arguments among its own.
pub(crate) fn is_call((wanted, some_args): &(String, Values), tool: &str, args: &Values) -> bool {
    wanted == tool && some_args.iter().all(|(name, value)| same(value, args.get(name).unwrap_or(&Value::Null)))
}

fn mentions(text: &str, words: &str) -> bool {
    text.to_lowercase().contains(&words.to_lowercase())
}

fn unless(is_met: bool, what: &str, expected: impl Serialize, found: impl Serialize) -> Option<String> {
    (!is_met).then(|| format!("expected {what} {}, found {}", json!(expected), json!(found)))
}

fn equal<T: PartialEq + Serialize>(what: &str, expected: &T, found: &T) -> Option<String> {
    unless(expected == found, what, expected, found)
}

fn same_set<'s>(what: &str, expected: &'s [String], found: impl Iterator<Item = &'s str>) -> Option<String> {
    let expected: std::collections::BTreeSet<&str> = expected.iter().map(String::as_str).collect();
    equal(what, &expected, &found.collect())
}

/// What the engine turned down or gave up on, which is usually why a turn went otherwise than expected.
pub(crate) fn explain(event: &Event) -> Option<String> {
    match event {
        Event::MoveRefused { mv, reason } => Some(format!("`{mv}` was refused: {reason}")),
        Event::CallRefused { tool, reason, .. } => Some(format!("{tool} was refused: {reason}")),
        Event::Escalated(handoff) => Some(format!("it went to staff: {}", handoff.reason)),
        Event::Replied { reply, .. } => Some(format!("the agent said: {}", reply.text)),
        _ => None,
    }
}
