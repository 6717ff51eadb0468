//! Reading a scenario file.

use serde_json::Value;
use stepwell_engine::{CallId, Consent, Message, Move, ToolOutcome, Values};
use stepwell_lang::{
    Diagnostic, Report,
    yaml::{self, Fields, Node},
};

use super::{Action, Judgements, Moment, Scenario, Stubs, Turn, answers, expect};

const SCENARIO: [&str; 9] = ["name", "description", "now", "customer", "channel", "live", "tools", "judge", "turns"];
const ACTIONS: [&str; 8] = ["customer", "choice", "approval", "staff", "handback", "close", "event", "advance"];
const BESIDE_ACTION: [&str; 11] =
    ["id", "attachments", "model", "tools", "judge", "expect", "early", "call", "answers", "verdicts", "extracts"];
pub(super) const MOVES: [&str; 15] = [
    "start", "queue", "clarify", "set", "call", "pick", "done", "back", "consent", "say", "note", "show", "handover",
    "cancel", "escalate",
];

/// A file holds one scenario or a list of them.
pub fn parse(file: &str, text: &str) -> Result<Vec<Scenario>, Vec<Diagnostic>> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    one_or_many(file, text, ("scenario", "a `name` and `turns`"), |node| scenario(file, node, &line_ends))
}

/// Reads a file of things of one `kind`, each of which `needs` something.
pub(crate) fn one_or_many<T>(
    file: &str,
    text: &str,
    (kind, needs): (&str, &str),
    read: impl Fn(Node) -> T,
) -> Result<Vec<T>, Vec<Diagnostic>> {
    let (report, mut found) = (Report::new(file, text), Vec::new());
    if let Some(tree) = yaml::parse(&report) {
        found.extend(tree.root().one_or_many().into_iter().map(read));
        if found.is_empty() {
            tree.root().error(format!("This file holds no {kind}.")).fix(format!("Give it {needs}, or delete it."));
        }
    }
    if report.has_errors() { Err(report.finish()) } else { Ok(found) }
}

fn scenario(file: &str, node: Node, line_ends: &[usize]) -> Scenario {
    let fields = node.fields(&SCENARIO);
    let turns = fields.required("turns");
    if let Some(turns) = turns.filter(|turns| turns.is_null() || (turns.is_list() && turns.list().is_empty())) {
        turns.key_error("A scenario without turns tests nothing.").fix("Add a turn, such as `- customer: Hello`.");
    }
    Scenario {
        live: fields.flag("live"),
        judge: judgements(&fields),
        turns: turns.into_iter().flat_map(Node::list).filter_map(|node| turn(node, line_ends)).collect(),
        ..setting(file, &fields)
    }
}

/// What a scenario and a simulation have in common.
pub(crate) fn setting(file: &str, fields: &Fields) -> Scenario {
    Scenario {
        name: fields.string("name").unwrap_or_else(|| file.to_owned()),
        file: file.to_owned(),
        now: fields.get("now").and_then(moment),
        customer: values(fields.get("customer")),
        channel: fields.string("channel").unwrap_or_else(|| "web".into()),
        tools: stubs(fields),
        ..Scenario::default()
    }
}

fn moment(node: Node) -> Option<Moment> {
    let text = node.text()?;
    let moment = text.parse().map(Moment::Exact).or_else(|_| text.parse().map(Moment::Local));
    moment.ok().or_else(|| node.expected("a time such as 2027-03-01T09:30:00Z"))
}

pub(super) fn values(node: Option<Node>) -> Values {
    node.into_iter().flat_map(Node::entries).map(|entry| (entry.key().to_owned(), entry.to_json())).collect()
}

fn stubs(fields: &Fields) -> Stubs {
    let answers = |tool: Node| (tool.key().to_owned(), tool.one_or_many().into_iter().filter_map(stub).collect());
    fields.get("tools").into_iter().flat_map(Node::entries).map(answers).collect()
}

fn stub(node: Node) -> Option<ToolOutcome> {
    let kinds = ["returns", "fails", "times_out", "not_found"];
    let answer = node.fields(&kinds).exactly_one(&kinds)?;
    Some(match answer.key() {
        "returns" => ToolOutcome::Returned(answer.to_json()),
        "fails" => ToolOutcome::Refused(answer.string()?),
        "not_found" => must_be_true(answer).map(|()| ToolOutcome::NotFound)?,
        _ => ToolOutcome::Unknown(must_be_true(answer).map(|()| "It did not answer in time.".into())?),
    })
}

fn must_be_true(node: Node) -> Option<()> {
    if node.bool()? { Some(()) } else { node.expected("`true`") }
}

fn judgements(fields: &Fields) -> Judgements {
    let verdict = |entry: Node| match entry.as_text() {
        Some("timeout") => Some(None),
        _ => entry.as_bool().or_else(|| entry.expected("`true`, `false` or `timeout`")).map(Some),
    };
    let entries = fields.get("judge").into_iter().flat_map(Node::entries);
    entries.filter_map(|entry| Some((entry.key().to_lowercase(), verdict(entry)?))).collect()
}

fn turn(node: Node, line_ends: &[usize]) -> Option<Turn> {
    let fields = node.fields(&[ACTIONS.as_slice(), &BESIDE_ACTION].concat());
    let moves = fields.get("model").into_iter().flat_map(Node::one_or_many).filter_map(read_move).collect();
    let expect = fields.get("expect").map(expect::read).unwrap_or_default();
    let line = line_ends.partition_point(|&end| end < node.span().start) + 1;
    let (tools, judge) = (stubs(&fields), judgements(&fields));
    Some(Turn { line, action: action(&fields)?, moves, recorded: answers::read(&fields), tools, judge, expect })
}

fn action(fields: &Fields) -> Option<Action> {
    let node = fields.exactly_one(&ACTIONS)?;
    Some(match node.key() {
        "approval" => Action::Approval {
            approved: decision(node)?,
            call: fields.get("call").and_then(Node::positive).map(CallId),
        },
        "staff" => Action::Staff(node.string()?),
        "handback" => must_be_true(node).map(|()| Action::HandBack)?,
        "close" => must_be_true(node).map(|()| Action::Close)?,
        "advance" => Action::Advance(node.duration()?),
        "event" => event(node)?,
        _ => {
            let attachments = fields.get("attachments").into_iter().flat_map(Node::one_or_many);
            Action::Customer(Message {
                id: fields.string("id"),
                text: if node.is_null() { String::new() } else { node.string()? },
                attachments: attachments.map(Node::to_json).collect(),
                early: fields.flag("early"),
                ..Message::default()
            })
        }
    })
}

pub(crate) fn decision(node: Node) -> Option<bool> {
    node.one_of(&[("approve", true), ("reject", false)])
}

pub(crate) fn event(node: Node) -> Option<Action> {
    if !node.is_map() {
        return Some(Action::Event { name: node.string()?, data: Values::new().into() });
    }
    let event = node.fields(&["name", "data"]);
    let data = event.entry("data").map_or(Value::from(Values::new()), Node::to_json);
    Some(Action::Event { name: event.required("name")?.string()?, data })
}

fn read_move(node: Node) -> Option<Move> {
    if node.as_text().is_some() {
        return node.one_of(&[("done", Move::Done), ("cancel", Move::Cancel)]);
    }
    move_in(&node.fields(&[MOVES.as_slice(), &["args"]].concat()))
}

pub(super) fn move_in(fields: &Fields) -> Option<Move> {
    let (value, args) = (fields.exactly_one(&MOVES)?, values(fields.get("args")));
    Some(match value.key() {
        "start" => Move::Start(value.text()?.into()),
        "queue" => Move::Queue(value.text()?.into()),
        "clarify" => Move::Clarify(value.strings().into_iter().map(Into::into).collect()),
        "set" => Move::Set(values(Some(value))),
        "call" => Move::Call { tool: value.text()?.into(), args },
        "pick" => Move::Pick(value.count()? as usize),
        "done" => must_be_true(value).map(|()| Move::Done)?,
        "back" => Move::Back(value.text()?.into()),
        "consent" => {
            Move::Consent(value.one_of(&[("yes", Consent::Yes), ("no", Consent::No), ("unclear", Consent::Unclear)])?)
        }
        "say" => Move::Say(value.string()?),
        "note" => Move::Note(value.string()?),
        "show" => Move::Show { component: value.string()?, args },
        "handover" => Move::Handover(value.text()?.into()),
        "cancel" => must_be_true(value).map(|()| Move::Cancel)?,
        _ => Move::Escalate(value.string()?),
    })
}
