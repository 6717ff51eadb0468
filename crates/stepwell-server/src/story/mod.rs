//! A trace in plain sentences: what happened, who decided it, and why.

mod calls;
mod runs;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use stepwell_engine::{CallId, Event, Handoff, Message, Record, Reply, Usage, Values, Verdict};

/// The full value is always in the event.
const LONGEST_VALUE: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sentence {
    pub seq: u64,
    pub at: Timestamp,
    pub kind: Kind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Customer,
    Agent,
    Staff,
    /// A procedure or step began or ended.
    Step,
    Call,
    Checkpoint,
    /// Something was refused, or failed.
    Trouble,
    Handoff,
    Note,
    /// A model's answer, a condition or a value: the reasons behind the rest.
    Detail,
}

type Told = Option<(Kind, String)>;

/// Tells one conversation's events. It needs them all, in order.
#[derive(Debug, Default)]
pub struct Story {
    tools: BTreeMap<CallId, String>,
    usage: Usage,
}

impl Story {
    /// Nothing for an event that is only bookkeeping.
    pub fn tell(&mut self, record: &Record) -> Option<Sentence> {
        let event = &record.event;
        let (kind, text) = talk(event)
            .or_else(|| runs::tell(event))
            .or_else(|| calls::tell(event, &mut self.tools))
            .or_else(|| self.model(event))?;
        Some(Sentence { seq: record.seq, at: record.at, kind, text })
    }

    /// What the models have cost so far.
    pub fn cost(&self) -> String {
        cost(&self.usage)
    }

    fn model(&mut self, event: &Event) -> Told {
        let (opening, verdicts, usage) = match event {
            // A script that has run out.
            Event::ModelAnswered { moves, usage, .. } if moves.is_empty() && usage.calls == 0 => return None,
            Event::ModelAnswered { moves, verdicts, reason: Some(_), usage } if usage.calls == 0 => {
                (format!("Read in code, without a model: {}.", list(moves.iter().map(|p| &p.mv))), verdicts, usage)
            }
            Event::ModelAnswered { moves, verdicts, reason, usage } => {
                let moves = if moves.is_empty() { "nothing".to_owned() } else { list(moves.iter().map(|p| &p.mv)) };
                let reason = reason.as_ref().map(|reason| format!(" Its reason: {}", sentence(reason)));
                (format!("The model proposed: {moves}.{}", reason.unwrap_or_default()), verdicts, usage)
            }
            Event::Judged { verdicts, usage, .. } => ("The checker answered.".to_owned(), verdicts, usage),
            Event::MoveRefused { mv, reason } => {
                return Some((Kind::Trouble, format!("Refused the model's move `{mv}`: {}", sentence(reason))));
            }
            Event::Corrected { text } => {
                return Some((Kind::Trouble, format!("The checker corrected the agent: {text}")));
            }
            Event::ModelFailed { error, usage, .. } => {
                self.usage += usage;
                return Some((Kind::Trouble, format!("No usable answer from the model: {error}")));
            }
            _ => return None,
        };
        self.usage += usage;
        let verdicts: String = verdicts.iter().map(verdict).collect();
        let model = if usage.model.is_empty() { String::new() } else { format!("{}: ", usage.model) };
        Some((Kind::Detail, format!("{opening}{verdicts} ({model}{})", cost(usage))))
    }
}

fn talk(event: &Event) -> Told {
    Some(match event {
        Event::Opened { customer, channel } => {
            (Kind::Detail, format!("Opened on the channel {channel}, for the customer {}.", shown(customer)))
        }
        Event::CustomerSaid(Message { text, attachments, .. }) => {
            let attached = attachments.iter().map(|attached| format!("\n[attached: {}]", shown(attached)));
            (Kind::Customer, attached.fold(text.clone(), |text, attached| text + &attached))
        }
        Event::Replied { reply, .. } => (Kind::Agent, replied(reply)),
        Event::StaffSaid { text } => (Kind::Staff, text.clone()),
        Event::Noted { text } => (Kind::Note, format!("Noted on the case: {text}")),
        Event::HandedBack => (Kind::Handoff, "Staff handed the conversation back.".to_owned()),
        Event::Signalled { name, data } => (Kind::Step, format!("The event {name} came in: {}", shown(data))),
        Event::Escalated(handoff) => (Kind::Handoff, format!("Handed to {}", handed(handoff))),
        Event::EscalationDeferred(handoff) => {
            (Kind::Handoff, format!("After the customer's other requests, this goes to {}", handed(handoff)))
        }
        Event::Closed => (Kind::Handoff, "The conversation was closed.".to_owned()),
        _ => return None,
    })
}

fn replied(Reply { text, choices, component }: &Reply) -> String {
    let component = component.iter().map(|shown| format!("<{}: {}>", shown.name, values(&shown.args)));
    let buttons = choices.iter().map(|choice| format!("[{choice}]")).collect::<Vec<_>>().join(" ");
    let lines = [text.clone()].into_iter().chain(component).chain([buttons]);
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn handed(Handoff { team, reason, .. }: &Handoff) -> String {
    let team = team.as_ref().map_or_else(|| "staff".to_owned(), |team| format!("the {team} team"));
    with_reason(team, reason)
}

fn verdict(Verdict { question, holds, missing }: &Verdict) -> String {
    let missing = missing.as_ref().map(|missing| format!(", missing {missing}")).unwrap_or_default();
    format!(" \"{question}\": {}{missing}.", if *holds { "yes" } else { "no" })
}

fn cost(Usage { calls, input_tokens, cached_tokens, output_tokens, .. }: &Usage) -> String {
    let calls = format!("{calls} model call{}", if *calls == 1 { "" } else { "s" });
    if input_tokens + output_tokens == 0 {
        return calls;
    }
    format!("{calls}, {input_tokens} tokens in, {cached_tokens} of them cached, {output_tokens} out")
}

fn with_reason(what: String, why: &str) -> String {
    if why.trim().is_empty() { what + "." } else { format!("{what}: {}", sentence(why)) }
}

fn sentence(text: &str) -> String {
    let text = text.trim();
    format!("{text}{}", if text.ends_with(['.', '!', '?']) { "" } else { "." })
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn values(values: &Values) -> String {
    list(values.iter().map(|(name, value)| format!("{name}: {}", shown(value))))
}

fn shown(value: &Value) -> String {
    let json = value.to_string();
    match json.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &json[..end]),
        None => json,
    }
}
