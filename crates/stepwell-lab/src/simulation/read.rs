//! Reading a simulation file.

use stepwell_lang::{Diagnostic, Project, yaml::Node};
use stepwell_rules::display;

use super::{DEFAULT_TURNS, Expected, Simulation};
use crate::scenario::{
    expect::read_entry,
    read::{decision, event, one_or_many, setting},
};

const KEYS: [&str; 14] = [
    "name",
    "description",
    "goal",
    "persona",
    "knows",
    "opening",
    "customer",
    "channel",
    "now",
    "tools",
    "max_turns",
    "approvals",
    "events",
    "expect",
];
const AS_IN_A_SCENARIO: [&str; 4] = ["called", "status", "outcome", "vars"];

/// A file holds one simulation or a list. Names are checked against the project, since each run costs model calls.
pub fn parse(project: &Project, file: &str, text: &str) -> Result<Vec<Simulation>, Vec<Diagnostic>> {
    one_or_many(file, text, ("simulation", "a `goal`"), |node| {
        let fields = node.fields(&KEYS);
        Simulation {
            setting: setting(file, &fields),
            goal: fields.required("goal").and_then(Node::string).unwrap_or_default(),
            persona: fields.string("persona"),
            knows: fields.get("knows").map(facts).unwrap_or_default(),
            opening: fields.string("opening"),
            max_turns: fields.get("max_turns").and_then(Node::positive).unwrap_or(DEFAULT_TURNS),
            approvals: fields.get("approvals").and_then(decision),
            events: fields.get("events").into_iter().flat_map(Node::one_or_many).filter_map(event).collect(),
            expect: fields.required("expect").map(|node| expected(project, node)).unwrap_or_default(),
        }
    })
}

fn facts(node: Node) -> Vec<String> {
    let fact = |entry: Node| {
        format!("{}: {}", entry.key(), entry.as_text().map_or_else(|| display(&entry.to_json()), str::to_owned))
    };
    let facts =
        |item: Node| if item.is_map() { item.entries().into_iter().map(fact).collect() } else { item.strings() };
    node.one_or_many().into_iter().flat_map(facts).collect()
}

fn expected(project: &Project, node: Node) -> Expected {
    let fields = node.fields(&[AS_IN_A_SCENARIO.as_slice(), &["started", "handoff", "team", "steps"]].concat());
    if node.is_null() || (node.is_map() && node.entries().is_empty()) {
        node.key_error("With nothing to expect, every run would pass.").fix("Add `called`, `outcome` or `handoff`.");
    }
    let items = |key| fields.get(key).into_iter().flat_map(Node::one_or_many);
    let writes: Vec<_> = project.tools.values().filter(|tool| tool.writes).map(|tool| tool.name.to_string()).collect();
    for tool in items("called").filter_map(|call| if call.is_map() { call.get("tool") } else { Some(call) }) {
        known(tool, "tool that writes", &writes);
    }
    let (procedures, steps) = (project.procedures.keys().map(ToString::to_string).collect::<Vec<_>>(), steps(project));
    let team = fields.entry("team");
    Expected {
        ending: fields.iter().filter(|entry| AS_IN_A_SCENARIO.contains(&entry.key())).flat_map(read_entry).collect(),
        started: items("started").filter_map(|id| known(id, "procedure", &procedures)).collect(),
        handoff: fields.get("handoff").and_then(Node::bool).or(team.map(|team| !team.is_null())),
        team: fields.string("team"),
        steps: items("steps").filter_map(|id| known(id, "step", &steps)).collect(),
    }
}

fn steps(project: &Project) -> Vec<String> {
    let flows = project.procedures.values().flat_map(|it| it.steps.keys().map(|step| (it.id.as_str(), step)));
    let lists = project.checklists.values().flat_map(|it| it.steps.keys().map(|step| (it.id.as_str(), step)));
    flows.chain(lists).flat_map(|(within, step)| [step.to_string(), format!("{within}/{step}")]).collect()
}

fn known(node: Node, kind: &str, names: &[String]) -> Option<String> {
    let name = node.string()?;
    if !names.contains(&name) {
        let problem = node.error(format!("The project has no {kind} named `{name}`."));
        problem.suggest(&name, names.iter().map(String::as_str), format!("Name a {kind}."));
    }
    Some(name)
}
