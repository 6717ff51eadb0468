//! What each part of a project means, as named pieces of text that layout, comments and positions leave alone.

use std::collections::BTreeMap;

use stepwell_rules::{Rule, Template};

use crate::{
    Agent, Approval, Assigned, Checklist, ChecklistStep, Completion, Confirm, Fixed, Gate, GateTest, Limit, Parameters,
    Predicate, Procedure, PromptEntry, Runner, Segment, Settings, Step, StepKind, Tool, Work,
    explain::one_line,
    proof::Condition,
    spelling::{spelled, spelled_value},
};

/// The names are the keys that an author writes. The texts are only compared, and never shown.
pub(super) type Facets = BTreeMap<&'static str, String>;

macro_rules! facets {
    ($($name:literal: $value:expr),* $(,)?) => {
        Facets::from([$(($name, format!("{:?}", $value))),*])
    };
}

pub(super) fn differing(old: &Facets, new: &Facets) -> Vec<&'static str> {
    let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
    names.copied().filter(|name| old.get(name) != new.get(name)).collect()
}

fn rule(rule: &Option<Rule>) -> Option<String> {
    rule.as_ref().map(|rule| spelled(rule.source()))
}

fn predicate(predicate: &Option<Predicate>) -> Option<String> {
    predicate.as_ref().map(Condition::key)
}

fn value(value: &Option<Template>) -> Option<String> {
    value.as_ref().map(spelled_value)
}

fn fixed(with: &Fixed) -> BTreeMap<&String, String> {
    with.iter().map(|(name, value)| (name, spelled_value(value))).collect()
}

fn parameters(parameters: &Parameters) -> BTreeMap<&String, String> {
    let meaning = |parameter: &crate::Parameter| {
        let mut schema = parameter.schema().clone();
        schema.sort_all_objects();
        format!("{schema} {} {} {:?}", parameter.optional, parameter.identifier, value(&parameter.display))
    };
    parameters.iter().map(|(name, parameter)| (name, meaning(parameter))).collect()
}

fn sorted(meanings: impl Iterator<Item = String>) -> Vec<String> {
    let mut meanings: Vec<String> = meanings.collect();
    meanings.sort();
    meanings
}

fn limits(limits: &[Limit]) -> Vec<String> {
    sorted(limits.iter().map(|Limit { parameter, max, approval_above, per, within }| {
        format!("{parameter:?} {} {approval_above} {:?} {within:?}", max.normalize(), value(per))
    }))
}

fn gate(gate: &Gate) -> String {
    let test = match &gate.test {
        GateTest::Holds(predicate) => Condition::key(predicate),
        GateTest::Completed(id) => format!("completed {id}"),
    };
    format!("{test} {:?} {}", value(&gate.message), gate.escalates)
}

pub(super) fn of_tool(tool: &Tool) -> Facets {
    let mut facets = match &tool.runner {
        Runner::Http(http) => {
            facets! {"http": (&http.method, &http.url, BTreeMap::from_iter(&http.headers), http.timeout)}
        }
        Runner::Mcp(mcp) => facets! {"mcp": mcp},
        Runner::Python(code) => facets! {"python": code.source()},
        Runner::Knowledge => Facets::new(),
    };
    facets.extend(facets! {
        "description": one_line(&tool.description),
        "parameters": parameters(&tool.parameters),
        "enabled": tool.enabled,
        "effect": tool.writes,
        "idempotent": tool.idempotent,
        "repeatable": tool.repeatable,
        "anytime": tool.anytime,
        "expects": tool.expects_one,
        "with": fixed(&tool.with),
        "limit": limits(&tool.limits),
        "gates": sorted(tool.gates.iter().map(|named| format!("{} {}", named.name, gate(named)))),
        "confirm": tool.confirm.as_ref().map(|confirm| match confirm {
            Confirm::Plain => String::new(),
            Confirm::Worded(text) => spelled_value(text),
        }),
        "approval": tool.approval.as_ref().map(|approval| match approval {
            Approval::Always => String::new(),
            Approval::When(predicate) => Condition::key(predicate),
        }),
        "empty_when": rule(&tool.empty_when),
        "succeeds_when": rule(&tool.succeeds_when),
        "completes_on": tool.completes_on,
    });
    facets
}

pub(super) fn of_settings(settings: &Settings) -> Facets {
    let components =
        settings.components.iter().map(|(name, shown)| (name, (&shown.description, parameters(&shown.parameters))));
    facets! {
        "name": settings.name,
        "currency": settings.currency,
        "timezone": settings.timezone.iana_name(),
        "models": (&settings.agent_model, &settings.checker_model),
        "guidance": Vec::from_iter(settings.guidance.iter().map(|line| (one_line(&line.text), predicate(&line.audience)))),
        "audiences": BTreeMap::from_iter(settings.audiences.iter().map(|(name, rule)| (name, spelled(rule.source())))),
        "routing": settings.clarify_below,
        "components": BTreeMap::from_iter(components),
        "phrases": settings.phrases,
        "hours": settings.hours.as_ref().map(|hours| (&hours.week, &hours.holidays)),
        "close_after": settings.close_after,
        "privacy": (
            settings.privacy.patterns(),
            settings.privacy.keep_for,
        ),
        "budget": ([settings.budget.conversation, settings.budget.day].map(|most| (most.tokens, most.cost))),
        "prices": Vec::from_iter(settings.prices.iter().map(|(model, price)| {
            (model, [price.input, price.cached, price.output].map(|amount| amount.normalize()))
        })),
        "channels": settings.channels,
    }
}

pub(super) fn of_procedure(procedure: &Procedure) -> Facets {
    facets! {
        "name": one_line(&procedure.name),
        "description": one_line(&procedure.description),
        "trigger": one_line(&procedure.trigger),
        "examples": sorted(procedure.examples.iter().cloned()),
        "audience": predicate(&procedure.audience),
        "starts": procedure.starts,
        "once": procedure.once,
    }
}

/// Where it leads is left out.
pub(super) fn of_step(step: &Step) -> Facets {
    let mut facets = match &step.kind {
        StepKind::Work(work) => of_work(work),
        StepKind::Say { text, choices } => {
            facets! {"say": spelled_value(text), "choices": Vec::from_iter(choices.iter().map(spelled_value))}
        }
        StepKind::Show { component, with } => facets! {"show": component, "with": fixed(with)},
        StepKind::Note(text) => facets! {"note": spelled_value(text)},
        StepKind::Set(values) => facets! {"set": sorted(values.iter().map(|(name, value)| match value {
            Assigned::Value(value) => format!("{name} {}", spelled_value(value)),
            Assigned::Code(code) => format!("{name} code {}", code.source().trim()),
        }))},
        StepKind::Checkpoint(asks) => {
            facets! {"checkpoint": (asks.customer, asks.staff), "text": value(&asks.text), "timeout": asks.timeout}
        }
        StepKind::Gate(test) => facets! {"gate": gate(test)},
        StepKind::WaitForMessage { timeout } => facets! {"wait": timeout},
        StepKind::WaitForEvent(awaited) => facets! {"wait": awaited},
        StepKind::Decide(arms) => facets! {"if": Vec::from_iter(arms.iter().map(|arm| Condition::key(&arm.when)))},
        StepKind::ForEach { items, name, .. } => facets! {"for_each": spelled(items.source()), "as": name},
        StepKind::Run(id) => facets! {"run": id},
        StepKind::Switch(id) => facets! {"switch": id},
        StepKind::Jump => facets! {"goto": ()},
        StepKind::Escalate(to) => facets! {
            "team": to.team, "reason": value(&to.reason), "meanwhile": to.meanwhile, "after_other_requests": to.after_other_requests,
        },
        StepKind::Prompt(prompt) => facets! {"prompt": one_line(&prompt.text), "tools": entries(&prompt.tools)},
    };
    facets.extend(facets! {"attempts": step.attempts, "otherwise": step.otherwise.is_some()});
    facets
}

fn of_work(work: &Work) -> Facets {
    facets! {
        "do": one_line(&work.text),
        "tools": Vec::from_iter(work.tools.iter().map(|used| (&used.tool, &used.label))),
        "with": Vec::from_iter(work.tools.iter().flat_map(|used| fixed(&used.with).into_iter().map(|pair| (&used.tool, pair)))),
        "limit": Vec::from_iter(work.tools.iter().flat_map(|used| limits(&used.limits).into_iter().map(|limit| (&used.tool, limit)))),
        "collect": parameters(&work.collect),
        "done_when": predicate(&work.done_when),
        "on_empty": work.on_empty.as_deref().map(one_line),
        "awaits_reply": work.awaits_reply,
        "many": work.many,
    }
}

fn entries(listed: &[PromptEntry]) -> String {
    let meaning = |entry: &PromptEntry| match entry {
        PromptEntry::Tool(tool) => {
            format!("{:?}", (&tool.name, &tool.description, parameters(&tool.parameters), &tool.use_cases))
        }
        PromptEntry::Branch(arms) => {
            arms.iter().map(|(when, inner)| format!("{:?} [{}]", predicate(when), entries(inner))).collect()
        }
    };
    listed.iter().map(meaning).collect()
}

/// The text between the steps, which are compared one by one.
fn prose(prompt: &[Segment]) -> String {
    let texts = prompt.iter().filter_map(|segment| match segment {
        Segment::Text(text) => Some(text.as_str()),
        Segment::Checklist(id) => Some(id.as_str()),
        Segment::Step(_) => None,
    });
    one_line(&texts.collect::<Vec<_>>().join(" "))
}

pub(super) fn of_agent(agent: &Agent) -> Facets {
    facets! {
        "description": one_line(&agent.description),
        "prompt": (prose(&agent.prompt), &agent.pills),
        "variables": parameters(&agent.variables),
        "checker": agent.checker,
    }
}

pub(super) fn of_checklist(checklist: &Checklist) -> Facets {
    facets! {
        "description": one_line(&checklist.description),
        "prompt": (prose(&checklist.prompt), &checklist.pills),
        "applies_when": predicate(&checklist.applies_when),
        "enabled": checklist.enabled,
        "checker": checklist.checker,
    }
}

pub(super) fn of_checklist_step(step: &ChecklistStep) -> Facets {
    facets! {
        "text": (&step.title, one_line(&step.text), &step.tools, step.hidden),
        "done_when": match &step.done_when {
            Completion::Holds(predicate) => Condition::key(predicate),
            other => format!("{other:?}"),
        },
        "applies_when": predicate(&step.applies_when),
        "after": step.requires,
        "irreversible": step.locks,
        "on_timeout": step.allow_when_late,
        "attempts": step.attempts,
        "on_empty": step.on_empty,
    }
}
