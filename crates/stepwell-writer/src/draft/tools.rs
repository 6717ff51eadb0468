//! Finds the project's tools in a sentence: by their names, or by a verb and its object.

use std::ops::Range;

use stepwell_lang::{Project, Tool};

use super::{Draft, advised::Advice, sentence::Edit};
use crate::{
    Kind,
    text::{is_action, is_prohibition, pattern, stem, words},
};

/// Verbs that stand for each other.
const VERBS: [&str; 4] = [
    "lookup look find get search fetch pull locate retrieve",
    "issue process give grant send create make apply arrange",
    "update change edit modify set",
    "verify validate check confirm",
];

impl Draft {
    pub(super) fn propose_tools(&mut self, project: &Project, advice: &Advice) {
        for index in self.steps() {
            let body = self.sentences[index].body().to_owned();
            if body.contains('@') || pattern!("^(CHECKPOINT|GATE)").is_match(&body) {
                continue;
            }
            let mut uses = uses(&body, project);
            let advised = advice.tool(index).and_then(|name| project.tools.get(name));
            if let Some(tool) = advised.filter(|_| uses.is_empty() && !body.is_empty()) {
                let from = body.trim_end_matches(['.', ':', '!']).to_owned();
                uses.push((tool, Edit::Reword { to: format!("{from} with @{}", tool.name), from }));
            }
            for (tool, edit) in uses {
                let why = format!("Offer {} here. The step is done only when it has succeeded.", tool.name);
                self.propose(index, Kind::Tool, &why, edit, Vec::new());
            }
        }
    }
}

fn uses<'p>(body: &str, project: &'p Project) -> Vec<(&'p Tool, Edit)> {
    let joints = pattern!(r",? (?:and then|and|then|or) |[,;] |[.:!]$").find_iter(body).map(|joint| joint.range());
    let (mut uses, mut joint) = (Vec::<(&Tool, Edit)>::new(), 0..0);
    for next in joints.chain(std::iter::once(body.len()..body.len())) {
        let (before, clause) = (&body[joint.clone()], &body[joint.end..next.start]);
        if is_prohibition(clause) && joint.is_empty() {
            break;
        }
        let found = named(clause, project).or_else(|| described(clause, project)).filter(|_| !is_prohibition(clause));
        if let Some((tool, to)) = found.filter(|(tool, _)| uses.iter().all(|(used, _)| used.name != tool.name)) {
            // Tools on one line are alternatives, so one that is needed as well gets a line of its own.
            let is_further = !uses.is_empty() && !before.contains(" or ");
            let lead = if is_further {
                format!("\n{}", before.trim_start_matches([',', ';', ' ']))
            } else {
                before.to_owned()
            };
            uses.push((tool, Edit::Reword { from: format!("{before}{clause}"), to: lead + &to }));
        }
        joint = next;
    }
    uses
}

/// `lookup_order`, or a button's label such as `[Lookup Order]`.
fn named<'p>(clause: &str, project: &'p Project) -> Option<(&'p Tool, String)> {
    let names = pattern!(r#"\[[^\[\]]+\]|`[^`]+`|\b[A-Z][a-z]+(?: ?[A-Z][a-z]+)+\b|\b\w+_\w+\b"#);
    let with_tool = |span: Range<usize>| {
        let name = words(&clause[span.clone()]).concat();
        let tool = project.tools.values().find(|tool| words(&tool.name).concat() == name)?;
        Some((tool, format!("{}@{}{}", &clause[..span.start], tool.name, &clause[span.end..])))
    };
    names.find_iter(clause).find_map(|name| with_tool(name.range()))
}

/// "Look the order up" is `find_order`, and "refund them" is `issue_refund`. "Offer a refund" is neither.
fn described<'p>(clause: &str, project: &'p Project) -> Option<(&'p Tool, String)> {
    let said = words(clause);
    let verb =
        said.iter().find(|word| is_action(word) || VERBS.iter().any(|group| group.split(' ').any(|it| it == *word)));
    let verb = verb.or(said.first()).filter(|verb| is_action(clause) || said.first() == Some(verb))?;
    let size = |tool: &Tool| {
        let (own_verb, objects) = (words(&tool.name).into_iter().next()?, objects(tool));
        let is_alike = |group: &str| [verb, &own_verb].iter().all(|word| group.split(' ').any(|it| it == *word));
        let is_verb =
            *verb == own_verb || VERBS.into_iter().any(is_alike) || (is_action(clause) && objects == [stem(verb)]);
        let has = |object: &&String| said.iter().any(|word| stem(word) == **object);
        let count = objects.iter().filter(has).count();
        (is_verb && count > 0 && count * 2 >= objects.len() && objects.first().is_some_and(|it| has(&it)))
            .then_some(count)
    };
    let sized: Vec<_> = project.tools.values().filter_map(|tool| Some((size(tool)?, tool))).collect();
    let (best, tool) = *sized.iter().max_by_key(|(size, _)| *size)?;
    // "Get their order number" asks the customer.
    let asks =
        verb == "get" && !tool.name.starts_with("get") || pattern!(r"(?i)^get .*\b(number|id)\b").is_match(clause);
    let is_clear = !asks && sized.iter().filter(|(size, _)| *size == best).count() == 1;
    is_clear.then(|| (tool, format!("{clause} with @{}", tool.name)))
}

/// The stems of what a tool acts on: its name without the verb.
pub(super) fn objects(tool: &Tool) -> Vec<String> {
    words(&tool.name)
        .iter()
        .skip(1)
        .filter(|word| word.len() > 2 && !["the", "and", "for", "out"].contains(&word.as_str()))
        .map(|word| stem(word))
        .collect()
}
