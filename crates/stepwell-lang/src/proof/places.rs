//! Steps and paths, named so that an author can find them.

use std::{collections::HashMap, fmt};

use serde::Serialize;

use super::{Graph, Offered, Site};
use crate::{
    Sources, Starts,
    diagnostic::Lines,
    explain::{length, one_line, summary},
};

/// Of a longer path, the two ends are shown.
const LONGEST_PATH: usize = 24;

/// A step of a procedure, or an agent's prompt.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Place {
    /// For a prompt, the agent's id.
    pub procedure: String,
    pub step: Option<String>,
    pub file: String,
    pub line: usize,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Path {
    /// How it starts, as a sentence.
    pub start: String,
    pub steps: Vec<Place>,
    /// How many steps are left out of the middle.
    pub left_out: usize,
}

pub(crate) struct Places<'g, 'a> {
    graph: &'g Graph<'a>,
    sources: &'a Sources,
    lines: HashMap<&'a str, Lines<'a>>,
}

impl<'g, 'a> Places<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, sources: &'a Sources) -> Self {
        let lines = sources.iter().map(|(file, source)| (file.as_str(), Lines::new(source))).collect();
        Self { graph, sources, lines }
    }

    fn source(&self, file: &str) -> &'a str {
        self.sources.get(file).map_or("", String::as_str)
    }

    pub fn line(&self, file: &str, offset: usize) -> usize {
        self.lines.get(file).map_or(1, |lines| lines.line(offset))
    }

    pub fn node(&self, node: usize) -> Place {
        let (procedure, step) = (self.graph.nodes[node].procedure, self.graph.nodes[node].step);
        Place {
            procedure: procedure.id.to_string(),
            step: step.map(|step| step.id.to_string()),
            file: procedure.file.clone(),
            line: self.line(&procedure.file, step.map_or(0, |step| step.span.start)),
            summary: step.map(summary).unwrap_or_default(),
        }
    }

    pub fn site(&self, site: &Site<'a>) -> Place {
        let agent = match site.place {
            Offered::AtStep(node) => return self.node(node),
            Offered::ByAgent(agent) => agent,
        };
        let pill = self.source(&agent.file).rfind(&format!("{}}}}}", site.tool.name)).unwrap_or_default();
        let (file, line) = (agent.file.clone(), self.line(&agent.file, pill));
        Place { procedure: agent.id.to_string(), step: None, file, line, summary: format!("Call `{}`", site.tool.name) }
    }

    /// `nodes` is what a search gave for the site.
    pub fn path(&self, site: &Site<'a>, nodes: Option<Vec<usize>>) -> Option<Path> {
        if let Offered::ByAgent(agent) = site.place {
            return Some(Path {
                start: format!("The agent {} offers it.", agent.id),
                steps: vec![self.site(site)],
                left_out: 0,
            });
        }
        let mut nodes = nodes?;
        let first = self.graph.nodes[*nodes.first()?].procedure;
        let when = match &first.starts {
            Starts::Intent | Starts::Never => "when the customer asks for it".into(),
            Starts::FirstMessage => "on the first message".into(),
            Starts::Idle(silence) => format!("after {} of silence", length(*silence)),
            Starts::Event(event) => format!("on the event {event}"),
        };
        nodes.retain(|node| self.graph.nodes[*node].step.is_some());
        let left_out = nodes.len().saturating_sub(LONGEST_PATH);
        if left_out > 0 {
            nodes.drain(LONGEST_PATH / 2..LONGEST_PATH / 2 + left_out);
        }
        let steps = nodes.into_iter().map(|node| self.node(node)).collect();
        Some(Path { start: one_line(&format!("{} starts {when}.", first.id)), steps, left_out })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { procedure, step, file, line, .. } = self;
        f.write_str(&one_line(&match step {
            Some(step) => format!("{procedure}, step {step} ({file}:{line})"),
            None => format!("{procedure} ({file}:{line})"),
        }))
    }
}

/// A line for each step, indented to stand under a finding.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "      {}", self.start)?;
        for (index, step) in self.steps.iter().enumerate() {
            if self.left_out > 0 && index == LONGEST_PATH / 2 {
                writeln!(f, "      … {} more steps", self.left_out)?;
            }
            writeln!(f, "      {step}: {}", step.summary)?;
        }
        Ok(())
    }
}
