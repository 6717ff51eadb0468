//! What is enforced in code, and what is left to the model.

mod checklists;
mod flows;
mod guards;
mod mermaid;
mod supplied;

use std::fmt;

pub(crate) use flows::summary;
pub(crate) use guards::length;
pub use mermaid::mermaid;
use serde::Serialize;

use crate::{Checklist, Predicate, Procedure, Project, Proofs, Sources, Span, diagnostic::Lines, prove};
use supplied::Supplied;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Explanation {
    /// Flows, then agents, then checklists. Empty if nothing has the id that was asked for.
    pub procedures: Vec<ExplainedProcedure>,
    /// Of the writes that they offer.
    pub proofs: Proofs,
}

#[derive(Debug, Clone, Serialize)]
pub struct ExplainedProcedure {
    pub id: String,
    /// `flow`, `agent` or `checklist`.
    pub kind: &'static str,
    pub name: String,
    pub file: String,
    /// What holds for it as a whole.
    #[serde(flatten)]
    pub duties: Duties,
    pub steps: Vec<ExplainedStep>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ExplainedStep {
    pub id: String,
    pub line: usize,
    pub summary: String,
    #[serde(flatten)]
    pub duties: Duties,
}

/// Who answers for what, in sentences.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Duties {
    pub enforced: Vec<String>,
    pub left_to_model: Vec<String>,
}

/// Explains the flow, checklist or agent with this id, or all of them.
pub fn explain(project: &Project, sources: &Sources, id: Option<&str>) -> Explanation {
    let explainer = Explainer { project, sources, supplied: Supplied::in_project(project) };
    let flows = chosen_flows(project, id).map(|procedure| explainer.flow(procedure));
    let agents = project.agents.values().filter(|agent| id.is_none_or(|id| agent.id.as_str() == id));
    let checklists = chosen_checklists(project, id).map(|checklist| explainer.checklist(checklist));
    let procedures: Vec<_> = flows.chain(agents.map(|agent| explainer.agent(agent))).chain(checklists).collect();
    let mut proofs = prove(project, sources);
    let is_chosen = |file: &str| procedures.iter().any(|procedure| procedure.file == file);
    proofs.writes.retain(|proof| id.is_none() || proof.places.iter().any(|offered| is_chosen(&offered.place.file)));
    Explanation { procedures, proofs }
}

fn chosen_flows<'a>(project: &'a Project, id: Option<&'a str>) -> impl Iterator<Item = &'a Procedure> {
    project.procedures.values().filter(move |procedure| id.is_none_or(|id| procedure.id.as_str() == id))
}

/// An agent's id chooses all its checklists.
fn chosen_checklists<'a>(project: &'a Project, id: Option<&'a str>) -> impl Iterator<Item = &'a Checklist> {
    let of_agent = id.and_then(|id| project.agents.get(id)).map_or(&[][..], |agent| &agent.checklists);
    let is_chosen = move |checklist: &&Checklist| {
        id.is_none_or(|id| checklist.id.as_str() == id) || of_agent.contains(&checklist.id)
    };
    project.checklists.values().filter(is_chosen)
}

struct Explainer<'a> {
    project: &'a Project,
    sources: &'a Sources,
    supplied: Supplied<'a>,
}

impl Explainer<'_> {
    /// Gives the line of each span of the file.
    fn lines_of(&self, file: &str) -> impl Fn(&Span) -> usize {
        let lines = Lines::new(self.sources.get(file).map_or("", String::as_str));
        move |span| lines.line(span.start)
    }

    /// Files a sentence under whoever decides the predicate that completes it, as in "Done when …".
    fn decided(&self, duties: &mut Duties, opening: &str, predicate: &Predicate, model_args: &[&str]) {
        let sentence = format!("{opening} {}.", condition(predicate));
        match predicate.reads() {
            Some(reads) => duties.code(sentence + &self.supplied.caveat(reads, &predicate.to_string(), model_args)),
            None => duties.model(sentence),
        }
    }
}

fn condition(predicate: &Predicate) -> String {
    match predicate {
        Predicate::Rule(rule) => format!("`{}`", one_line(rule.source())),
        Predicate::Audience { name, .. } => format!("the customer is in the audience `{name}`"),
        Predicate::Code(code) => format!("the Python `{}` holds", one_line(code.source())),
        Predicate::Language(sentence) => format!("\"{}\"", one_line(sentence).trim_end_matches('.')),
    }
}

/// Control characters go too, so that users' text cannot drive a terminal.
pub(crate) fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Duties {
    fn code(&mut self, sentence: impl AsRef<str>) {
        let sentence = one_line(sentence.as_ref());
        if !self.enforced.contains(&sentence) {
            self.enforced.push(sentence);
        }
    }

    fn model(&mut self, sentence: impl AsRef<str>) {
        self.left_to_model.push(one_line(sentence.as_ref()));
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        self.enforced.iter().try_for_each(|sentence| writeln!(f, "{indent}enforced  {sentence}"))?;
        self.left_to_model.iter().try_for_each(|sentence| writeln!(f, "{indent}model     {sentence}"))
    }
}

impl Explanation {
    pub fn is_empty(&self) -> bool {
        self.procedures.is_empty()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, procedure) in self.procedures.iter().enumerate() {
            let ExplainedProcedure { id, kind, name, file, duties, steps } = procedure;
            let name = if name == id { String::new() } else { format!(": {}", one_line(name)) };
            writeln!(f, "{}{id}{name} ({kind}, {file})", if index == 0 { "" } else { "\n" })?;
            duties.write(f, "  ")?;
            for step in steps {
                writeln!(f, "\n  {} (line {})  {}", step.id, step.line, step.summary)?;
                step.duties.write(f, "    ")?;
            }
        }
        if self.proofs.is_empty() { Ok(()) } else { write!(f, "\n{}", self.proofs) }
    }
}
