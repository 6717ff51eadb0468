//! Whether a name stands for something. A name whose definition is broken still does, so one slip is one error.

use std::{
    cell::{Cell, LazyCell, RefCell},
    collections::{BTreeMap, BTreeSet, HashMap},
};

use stepwell_rules::Reads;

use super::Reader;
use crate::{
    Component, Predicate, ProcedureId, Project, Report, SEARCH_KNOWLEDGE, Span, Tool, WrittenCode, closest,
    text::{pattern, slug},
};

const BUILT_IN: [&str; 10] =
    ["attachments", "customer", "results", "calls", "channel", "now", "args", "failure", "event", "tools"];

#[derive(Default)]
pub(crate) struct Names {
    pub procedures: BTreeSet<ProcedureId>,
    pub agents: BTreeSet<String>,
    pub knowledge_is_named: Cell<bool>,
    /// Roughly the memory that the patterns in all schemas take.
    pub pattern_bytes: Cell<usize>,
    pub code: RefCell<Vec<WrittenCode>>,
    /// Procedures by the words of their id and of their name.
    titles: RefCell<BTreeMap<String, ProcedureId>>,
    variables: RefCell<BTreeSet<String>>,
    /// The words of text that could not be read, any of which it may have defined.
    unread_definitions: RefCell<BTreeSet<String>>,
    unread_variables: RefCell<BTreeSet<String>>,
    pending: RefCell<Vec<Pending>>,
}

/// A name that a rule reads, which a file still to come may define.
struct Pending {
    file: String,
    span: Span,
    name: String,
    is_tool: bool,
}

impl Names {
    pub fn add_procedure(&mut self, id: &str) {
        self.procedures.insert(id.into());
        self.add_title(id, &id.into());
    }

    pub fn add_title(&self, title: &str, id: &ProcedureId) {
        self.titles.borrow_mut().entry(slug(title, "-")).or_insert_with(|| id.clone());
    }

    /// The procedure with this id or name, however it is capitalised or spaced.
    pub fn procedure_called(&self, words: &str) -> Option<ProcedureId> {
        self.procedures.get(words).cloned().or_else(|| self.titles.borrow().get(&slug(words, "-")).cloned())
    }

    /// `text` could not be read, and may have defined tools, audiences or components.
    pub fn excuse_definitions(&self, text: &str) {
        self.unread_definitions.borrow_mut().extend(words(text));
    }

    /// `text` could not be read, and may have set variables.
    pub fn excuse_variables(&self, text: &str) {
        self.unread_variables.borrow_mut().extend(words(text));
    }

    pub fn is_excused(&self, name: &str) -> bool {
        self.unread_definitions.borrow().contains(name)
    }

    /// Reports the names that no file came to define, and gives the variables.
    pub fn settle(&self, project: &Project, reports: &BTreeMap<&str, Report>) -> BTreeSet<String> {
        let mut variables = self.variables.take();
        let mut always_null = Vec::new();
        for Pending { file, span, name, is_tool } in self.pending.take() {
            let Some(report) = reports.get(file.as_str()) else { continue };
            if is_tool && !project.tools.contains_key(name.as_str()) && !self.is_excused(&name) {
                unknown_tool(report, project, &name, span);
            } else if !is_tool && !variables.contains(&name) && !self.unread_variables.borrow().contains(&name) {
                let message = format!("This reads `{name}`, which no step collects or sets.");
                // Asking whether it is set can run: the answer is always no. With a near name it is a slip.
                let only_asks =
                    report.source().get(span.end..).is_some_and(|rest| pattern!(r"^ *[!=]= *null\b").is_match(rest));
                let only_asks = only_asks && closest(&name, variables.iter().map(String::as_str)).is_none();
                always_null.extend(only_asks.then(|| name.clone()));
                let problem = if only_asks { report.warning(span, message) } else { report.error(span, message) };
                problem.suggest(
                    &name,
                    variables.iter().map(String::as_str).chain(BUILT_IN),
                    format!("Collect or set `{name}` in a step. If it is meant as text, write \"{name}\" in quotes."),
                );
            }
        }
        variables.extend(always_null);
        variables
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).map(str::to_owned)
}

fn unknown_tool(report: &Report, project: &Project, name: &str, span: Span) {
    let known = project.tools.keys().map(|tool| tool.as_str());
    report.error(span, format!("There is no tool named `{name}`.")).suggest(name, known, "Add it to tools.yaml.");
}

impl<'a> Reader<'a> {
    pub fn tool(self, name: &str, span: Span) -> Option<&'a Tool> {
        self.names.knowledge_is_named.update(|named| named || name == SEARCH_KNOWLEDGE);
        let tool = self.project.tools.get(name);
        if tool.is_none() && !self.names.is_excused(name) {
            unknown_tool(self.report, self.project, name, span);
        }
        tool
    }

    pub fn procedure(self, name: &str, span: Span) -> Option<ProcedureId> {
        let found = self.names.procedures.get(name).cloned();
        if found.is_none() {
            self.report.error(span, format!("There is no procedure named `{name}`.")).suggest(
                name,
                self.names.procedures.iter().map(|id| id.as_str()),
                "A procedure is named by its file in procedures/, without the ending.",
            );
        }
        found
    }

    pub fn audience(self, name: &str, span: Span) -> Option<Predicate> {
        let audiences = &self.project.settings.audiences;
        if !audiences.contains_key(name) && !self.names.is_excused(name) {
            self.report.error(span, format!("There is no audience named `{name}`.")).suggest(
                name,
                audiences.keys().map(String::as_str),
                "Add it under `audiences` in stepwell.yaml.",
            );
        }
        audiences.get(name).map(|rule| Predicate::Audience { name: name.to_owned(), rule: rule.clone() })
    }

    pub fn component(self, name: &str, span: Span) -> Option<&'a Component> {
        let components = &self.project.settings.components;
        if !components.contains_key(name) && !self.names.is_excused(name) {
            self.report.error(span, format!("There is no component named `{name}`.")).suggest(
                name,
                components.keys().map(String::as_str),
                "Add it under `components` in stepwell.yaml.",
            );
        }
        components.get(name)
    }

    /// What stands under a misspelt key may have defined something.
    pub(super) fn excuse_unknown(self, map: crate::yaml::Node, known: &[&str]) {
        for misspelt in map.entries().into_iter().filter(|entry| !known.contains(&entry.key())) {
            self.names.excuse_definitions(&self.report.source()[misspelt.span()]);
        }
    }

    pub fn declare_variable(self, name: &str, span: Span) {
        if BUILT_IN.contains(&name) {
            self.report
                .error(span, format!("A variable cannot be named `{name}`: rules already have something by that name."))
                .fix(format!("Choose another name, such as `{name}_value`."));
        } else if name.is_empty()
            || name.starts_with(|c: char| c.is_ascii_digit())
            || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            self.report
                .error(span, format!("A rule could not read a variable named `{name}`."))
                .fix("Use letters, digits and `_`, and begin with a letter.");
        }
        self.names.variables.borrow_mut().insert(name.to_owned());
    }

    /// Has what a rule reads checked once every file is read. `also` are names that only this rule has.
    pub(super) fn note_reads(self, reads: &Reads, span: &Span, also: &[&str]) {
        self.names.knowledge_is_named.update(|named| named || reads.tools.contains(SEARCH_KNOWLEDGE));
        let variables = reads.names.iter().filter(|name| !BUILT_IN.iter().chain(also).any(|known| known == name));
        let tools = reads.tools.iter().filter(|name| !self.project.tools.contains_key(name.as_str()));
        let words = LazyCell::new(|| self.first_places(span));
        for (name, is_tool) in variables.map(|name| (name, false)).chain(tools.map(|name| (name, true))) {
            let span = words.get(name.as_str()).cloned().unwrap_or_else(|| self.report.find(span, name));
            let file = self.report.file().to_owned();
            self.names.pending.borrow_mut().push(Pending { file, span, name: name.clone(), is_tool });
        }
    }

    /// Where each word within `span` first stands.
    fn first_places(self, span: &Span) -> HashMap<&'a str, Span> {
        let (written, mut places) = (self.report.source().get(span.clone()).unwrap_or_default(), HashMap::new());
        for word in pattern!("[A-Za-z0-9_]+").find_iter(written) {
            places.entry(word.as_str()).or_insert(span.start + word.start()..span.start + word.end());
        }
        places
    }
}
