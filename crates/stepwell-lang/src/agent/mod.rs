//! Agents: a prompt, the checklists within it, and their settings.

mod checklist;
mod matter;
mod order;
mod pills;
mod scan;

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::{
    Agent, Checklist, ChecklistId, Pills, Project, Report, Segment, Span, ToolName,
    read::{Names, Reader},
    text::{front_matter, unix},
    yaml,
};
use matter::Matter;
use scan::{Piece, Section};

/// What the agents of a project know of each other.
struct Company<'a> {
    /// Every named checklist, with the file that has it first.
    checklists: BTreeMap<&'a str, &'a str>,
    /// Every tool that some pill names.
    offered: Vec<&'a str>,
}

/// Reads each file, given with its agent's id, into the project.
pub(crate) fn read_all(files: &[(&str, &Report)], names: &Names, project: &mut Project) {
    let scanned: Vec<(Option<Span>, Vec<Piece>)> = files.iter().map(|(_, report)| split(report)).collect();
    let mut company = Company { checklists: BTreeMap::new(), offered: Vec::new() };
    for ((_, report), (_, pieces)) in files.iter().zip(&scanned) {
        company.offered.extend(scan::tool_pills(pieces));
        for section in scan::sections(pieces) {
            company.checklists.entry(section.name).or_insert(report.file());
        }
    }
    for ((id, report), (matter, pieces)) in files.iter().zip(&scanned) {
        let reader = Reader { report, project, names };
        let tree = matter.clone().and_then(|span| yaml::parse_part(report, span));
        if matter.is_some() && tree.is_none() {
            names.excuse_variables(report.source());
        }
        let matter = reader.matter(tree.as_ref().map(yaml::Tree::root));
        let (agent, checklists) = Assembly { reader, company: &company }.agent(id, matter, pieces);
        project.agents.insert(agent.id.clone(), agent);
        project.checklists.extend(checklists);
    }
}

/// Where the front matter is, and the prompt below it.
fn split<'a>(report: &Report<'a>) -> (Option<Span>, Vec<Piece<'a>>) {
    let source = report.source();
    if !report.is_within_size() {
        return (None, Vec::new());
    }
    let matter = front_matter(source);
    if matter.is_none() && source.trim_start_matches('\u{feff}').trim_start().starts_with("---") {
        report
            .error(report.find(&(0..source.len()), "---"), "The settings that begin here are never closed.")
            .fix("Add a line with only `---` between them and the prompt.");
    }
    let pieces = scan::scan(report, matter.as_ref().map_or(0, |(_, rest)| *rest));
    (matter.map(|(span, _)| span), pieces)
}

/// Puts one agent together.
#[derive(Clone, Copy)]
struct Assembly<'a> {
    reader: Reader<'a>,
    company: &'a Company<'a>,
}

/// A prompt or a section, with its pills resolved.
#[derive(Default)]
struct Body {
    prompt: Vec<Segment>,
    pills: Pills,
    steps: Vec<checklist::Written>,
    /// The checklists that it holds or refers to.
    checklists: Vec<ChecklistId>,
}

impl Assembly<'_> {
    fn agent(self, id: &str, matter: Matter, pieces: &[Piece]) -> (Agent, IndexMap<ChecklistId, Checklist>) {
        let mut top = self.body(pieces, true);
        let mut bodies = Vec::new();
        if let Some(first) = top.steps.first() {
            let span = first.span.clone();
            let body = Body { steps: std::mem::take(&mut top.steps), pills: top.pills.clone(), ..Body::default() };
            bodies.push((id, span, body));
        }
        for section in scan::sections(pieces) {
            self.refuse_taken_name(section, id, &bodies);
            let body = self.body(&section.pieces, false);
            body.checklists.iter().for_each(|named| pills::add(&mut top.checklists, named.clone()));
            bodies.push((section.name, section.span.clone(), body));
        }
        let checklists = self.checklists(id, bodies, &matter);
        let namesake = self.company.checklists.get(id).filter(|file| **file != self.reader.report.file());
        if let (Some(own), Some(file)) = (checklists.get(id), namesake) {
            self.reader
                .report
                .error(
                    own.span.clone(),
                    format!("These steps take the agent's name, but {file} has a procedure named `{id}`."),
                )
                .fix("Rename that procedure, or put these steps in one with another name.");
        }
        // One that a step or a section refers to is written out after the prompt.
        for named in &top.checklists {
            if !top.prompt.iter().any(|segment| matches!(segment, Segment::Checklist(shown) if shown == named)) {
                top.prompt.push(Segment::Checklist(named.clone()));
            }
        }
        if checklists.contains_key(id) && !top.checklists.contains(&id.into()) {
            top.checklists.insert(0, id.into());
        }
        let agent = Agent {
            id: id.into(),
            file: self.reader.report.file().to_owned(),
            description: matter.description,
            prompt: top.prompt,
            variables: matter.variables,
            checklists: top.checklists,
            pills: top.pills,
            checker: matter.checker,
        };
        (agent, checklists)
    }

    fn refuse_taken_name(self, section: &Section, agent: &str, earlier: &[(&str, Span, Body)]) {
        let (report, name) = (self.reader.report, section.name);
        let elsewhere = self.company.checklists.get(name).filter(|file| **file != report.file());
        let is_taken_here = earlier.iter().any(|(taken, ..)| *taken == name);
        let problem = match elsewhere {
            Some(file) => format!("{file} already has a procedure named `{name}`."),
            None if is_taken_here && name == agent => {
                format!("`{name}` is also the name of this agent's own steps, those outside any procedure.")
            }
            None if is_taken_here => format!("This prompt already has a procedure named `{name}`."),
            None => return,
        };
        report
            .error(section.span.clone(), problem)
            .fix(format!("Give it another name, or refer to the one that exists with `{{{{PROCEDURE:{name}}}}}`."));
    }

    fn body(self, pieces: &[Piece], is_top: bool) -> Body {
        let mut body = Body::default();
        let held: Vec<&str> = scan::sections(pieces).map(|section| section.name).collect();
        for piece in pieces {
            match piece {
                Piece::Text(text) => body.write(&unix(text)),
                Piece::Pill(pill) => match self.pill(pill, &mut body.pills) {
                    Some(named) if is_top && !held.contains(&named.as_str()) && !body.checklists.contains(&named) => {
                        body.show(named);
                    }
                    named => {
                        body.write(pill.name);
                        named.into_iter().for_each(|named| pills::add(&mut body.checklists, named));
                    }
                },
                Piece::Step(step) => {
                    let (written, inner) = self.written_step(step);
                    inner.checklists.into_iter().for_each(|named| pills::add(&mut body.checklists, named));
                    pills::merge(&mut body.pills, &written.pills);
                    body.prompt.push(Segment::Step(written.id.clone()));
                    body.steps.push(written);
                }
                Piece::Section(section) => body.show(section.name.into()),
            }
        }
        body.trim();
        body
    }

    fn is_offered(self, tool: &ToolName) -> bool {
        self.company.offered.contains(&tool.as_str())
            || self.reader.project.tools.get(tool).is_none_or(|tool| tool.anytime)
    }
}

impl Body {
    fn write(&mut self, text: &str) {
        match self.prompt.last_mut() {
            Some(Segment::Text(before)) => before.push_str(text),
            _ => self.prompt.push(Segment::Text(text.to_owned())),
        }
    }

    fn show(&mut self, checklist: ChecklistId) {
        self.prompt.push(Segment::Checklist(checklist.clone()));
        pills::add(&mut self.checklists, checklist);
    }

    fn trim(&mut self) {
        if let Some(Segment::Text(first)) = self.prompt.first_mut() {
            *first = first.trim_start().to_owned();
        }
        if let Some(Segment::Text(last)) = self.prompt.last_mut() {
            last.truncate(last.trim_end().len());
        }
        self.prompt.retain(|segment| !matches!(segment, Segment::Text(text) if text.is_empty()));
    }
}
