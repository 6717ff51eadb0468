//! What only an admin may change: where tools and models are reached and with which keys, what is kept of
//! customers, and what may be spent.

use std::collections::{BTreeMap, BTreeSet};

use axum::http::StatusCode;
use jiff::SignedDuration;
use stepwell_lang::{Budget, Channels, McpServer, ModelSettings, Price, Project, Provider, Runner, SEARCH_KNOWLEDGE};

use crate::problem::{Problem, Result};

#[derive(PartialEq)]
enum Connection<'a> {
    Http {
        method: &'a str,
        url: &'a str,
        headers: BTreeMap<String, &'a str>,
    },
    Mcp(&'a McpServer, &'a str),
    Channels(&'a Channels),
    Privacy(BTreeMap<&'a str, &'a str>, Option<SignedDuration>),
    /// With the prices, where it counts by them.
    Budget(Budget, Option<&'a BTreeMap<String, Price>>),
    /// A tool whose runner could not be read.
    Unreadable,
    /// The model and then its fallbacks. It is empty where the default is used.
    Model(Vec<(Option<Provider>, [&'a Option<String>; 3])>),
}

const DEFAULT_MODEL: &Connection = &Connection::Model(Vec::new());

/// The connections of `new` that are not the same in any of `known`. Taking a tool or an agent away changes none.
pub(super) fn changed(new: &Project, known: &[&Project]) -> Vec<String> {
    let known: Vec<_> = known.iter().map(|project| connections(project)).collect();
    let is_known = |(name, connection): &(String, Connection)| {
        known.iter().any(|known| known.get(name).unwrap_or(DEFAULT_MODEL) == connection)
    };
    connections(new).into_iter().filter(|entry| !is_known(entry)).map(|(name, _)| name).collect()
}

pub(super) fn refuse(changed: &[String]) -> Result<()> {
    if changed.is_empty() {
        return Ok(());
    }
    let detail = format!(
        "Only an admin can change connections, privacy or the budget, and this changes {}. Leave it as it was, or ask an admin.",
        changed.join(", ")
    );
    Err(Problem::new(StatusCode::FORBIDDEN, detail).with("connections", changed))
}

fn connections(project: &Project) -> BTreeMap<String, Connection<'_>> {
    let tools = project.tools.values().filter_map(|tool| {
        let connection = match &tool.runner {
            Runner::Http(http) => {
                let headers = http.headers.iter().map(|(name, value)| (name.clone(), value.as_str())).collect();
                Connection::Http { method: &http.method, url: &http.url, headers }
            }
            Runner::Mcp(mcp) => Connection::Mcp(&mcp.server, &mcp.tool),
            // Jailed code reaches nothing.
            Runner::Python(_) => return None,
            Runner::Knowledge if tool.name.as_str() == SEARCH_KNOWLEDGE => return None,
            Runner::Knowledge => Connection::Unreadable,
        };
        Some((format!("the tool {}", tool.name), connection))
    });
    let models = [
        ("the agent's model".to_owned(), model(&project.settings.agent_model)),
        ("the checker's model".to_owned(), model(&project.settings.checker_model)),
    ];
    let checkers = project.agents.values().map(|agent| (format!("the checker of {}", agent.id), model(&agent.checker)));
    let (settings, privacy) = (&project.settings, &project.settings.privacy);
    let has_cost = settings.budget.conversation.cost.or(settings.budget.day.cost).is_some();
    let others = [
        ("the channels and webhooks".to_owned(), Connection::Channels(&settings.channels)),
        ("`privacy`".to_owned(), Connection::Privacy(privacy.patterns(), privacy.keep_for)),
        ("the `budget`".to_owned(), Connection::Budget(settings.budget, has_cost.then_some(&settings.prices))),
    ];
    tools.chain(models).chain(checkers).chain(others).collect()
}

fn model(settings: &Option<ModelSettings>) -> Connection<'_> {
    let chain = std::iter::successors(settings.as_ref(), |model| model.fallback.as_deref());
    let chain: Vec<_> = chain.map(|model| (model.provider, [&model.model, &model.base_url, &model.api_key])).collect();
    match chain.as_slice() {
        [(None, [None, None, None])] => Connection::Model(Vec::new()),
        _ => Connection::Model(chain),
    }
}

/// Where Python has no jail, only code that came from the served folder may run.
pub(super) fn refuse_unjailed_code(new: &Project, known: &Project) -> Result<()> {
    if code(new).is_subset(&code(known)) {
        return Ok(());
    }
    let detail = "This system has no jail for Python, so code cannot be saved through the API. \
                  Write it as a rule, or put the file in the server's folder.";
    Err(Problem::new(StatusCode::FORBIDDEN, detail))
}

fn code(project: &Project) -> BTreeSet<&str> {
    project.code.iter().map(|written| &**written.code.source()).collect()
}

#[cfg(test)]
mod tests {
    use stepwell_lang::compile;

    use super::*;

    fn with_step(step: &str) -> Project {
        let text = format!("description: Help.\nprocedure:\n  main:\n    - {step}\n");
        compile(&[("procedures/help.yaml".to_owned(), text)].into()).project
    }

    fn with_tool(runner: &str) -> Project {
        compile(&[("tools.yaml".to_owned(), format!("t: {{parameters: {{}}, {runner}}}"))].into()).project
    }

    #[test]
    fn a_python_tool_is_code_and_an_mcp_server_a_connection() {
        let python = with_tool("python: 1 + 1");
        assert!(refuse_unjailed_code(&python, &with_tool("python: 1 + 2")).is_err());
        assert!(changed(&python, &[&Project::default()]).is_empty());
        let (program, remote) =
            ("mcp: {command: a, args: [b], env: {K: c}}", "mcp: {url: 'http://a', headers: {K: b}}");
        for (runner, from) in [(program, ": a"), (program, "[b"), (program, ": c"), (remote, "//a"), (remote, ": b")] {
            let (known, edited) = (with_tool(runner), with_tool(&runner.replace(from, &format!("{from}2"))));
            assert_eq!(changed(&edited, &[&known]), ["the tool t"], "{from}");
            assert!(changed(&known, &[&known]).is_empty());
        }
    }

    #[test]
    fn prices_are_part_of_a_budget_that_has_a_cost() {
        for (most, expected) in [("cost", &["the `budget`"][..]), ("tokens", &[])] {
            let priced = |price| {
                let text = format!("prices: {{m: {{input: {price}, output: 0}}}}\nbudget: {{day: {{{most}: 5}}}}");
                compile(&[("stepwell.yaml".to_owned(), text)].into()).project
            };
            assert_eq!(changed(&priced(0), &[&priced(1)]), expected);
        }
    }

    #[test]
    fn only_new_code_is_refused_without_a_jail() {
        let plain = with_step("{do: Ask for the code., collect: {code: {type: string}}}");
        assert!(refuse_unjailed_code(&plain, &Project::default()).is_ok());
        for step in [
            "set: {total: {code: 1 + 1}}",
            "checkpoint: {gate: {code: 1 < 2}}",
            "decide: [{if: '<code lang=\"python\">1 < 2</code>', then: [end]}]",
        ] {
            assert!(refuse_unjailed_code(&with_step(step), &plain).is_err(), "{step}");
            assert!(refuse_unjailed_code(&with_step(step), &with_step(step)).is_ok(), "{step}");
            assert!(refuse_unjailed_code(&with_step(step), &with_step(&step.replace('1', "0"))).is_err(), "{step}");
        }
    }
}
