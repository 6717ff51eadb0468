//! Replaces each `ref` in a prompt step with a copy of the tool or branch that it names.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::tree::{Action, Block, Draft, Entry, Name};
use crate::{ProcedureId, Report};

/// Roughly the bytes that the refs of a whole project may copy.
const MOST_COPIED: usize = 32 << 20;
/// How deep steps and branches may nest, with refs followed.
const DEEPEST: usize = 64;

pub(super) fn resolve_refs(drafts: &mut [Draft], reports: &BTreeMap<&str, Report>) {
    let mut definitions = Definitions::default();
    for draft in drafts.iter_mut() {
        definitions.gather(draft);
    }
    let mut copied = 0;
    for draft in drafts {
        let Some(report) = reports.get(draft.head.file.as_str()) else { continue };
        let home = draft.head.id.clone();
        let mut inliner =
            Inliner { definitions: &definitions, report, open: Vec::new(), copied: &mut copied, copies: 0 };
        draft.sections.iter_mut().for_each(|(_, blocks)| inliner.blocks(blocks, &home, 0));
    }
}

#[derive(Default)]
struct Definitions {
    /// A ref means the first tool with that id, or else the first with that name.
    by_procedure: HashMap<ProcedureId, BTreeMap<String, Entry>>,
}

impl Definitions {
    fn gather(&mut self, draft: &mut Draft) {
        let (mut ids, mut names) = (BTreeMap::new(), BTreeMap::new());
        for block in draft.sections.iter_mut().flat_map(|(_, blocks)| blocks) {
            block.walk(&mut |block| {
                if let Action::Prompt { entries, .. } = &block.action {
                    index(entries, &mut ids, &mut names);
                }
            });
        }
        names.extend(ids);
        // A procedure that could not be read is left out, and refs into it say nothing.
        if !draft.sections.is_empty() {
            self.by_procedure.insert(draft.head.id.clone(), names);
        }
    }
}

fn index(entries: &[Entry], ids: &mut BTreeMap<String, Entry>, names: &mut BTreeMap<String, Entry>) {
    for entry in entries {
        let id = match entry {
            Entry::Tool(choice) => {
                names.entry(choice.name.text.clone()).or_insert_with(|| entry.clone());
                &choice.id
            }
            Entry::Branch { id, arms } => {
                arms.iter().for_each(|(_, entries)| index(entries, ids, names));
                id
            }
            Entry::Ref(_) => continue,
        };
        if let Some(id) = id {
            ids.entry(id.clone()).or_insert_with(|| entry.clone());
        }
    }
}

struct Inliner<'a> {
    definitions: &'a Definitions,
    report: &'a Report<'a>,
    /// The refs being followed, outermost first. Only the first is sure to be in this file.
    open: Vec<(String, Name)>,
    copied: &'a mut usize,
    copies: usize,
}

impl Inliner<'_> {
    /// `home` is the procedure in which the blocks were written.
    fn blocks(&mut self, blocks: &mut [Block], home: &ProcedureId, depth: usize) {
        for block in blocks {
            self.count(block.span.len());
            if let Action::Prompt { entries, .. } = &mut block.action {
                self.entries(entries, home, depth + 1);
                self.refuse_repeated_names(entries);
                self.blocks(block.otherwise.as_deref_mut().unwrap_or_default(), home, depth + 1);
            } else {
                block.bodies().into_iter().for_each(|body| self.blocks(body, home, depth + 1));
            }
        }
    }

    fn entries(&mut self, entries: &mut [Entry], home: &ProcedureId, depth: usize) {
        for entry in entries {
            self.count(0);
            match entry {
                Entry::Tool(choice) => {
                    let texts = choice.use_cases.iter().chain(choice.parameters.keys()).chain([&choice.description]);
                    self.count(texts.map(|text| text.len() + size_of::<String>()).sum());
                    self.blocks(&mut choice.then, home, depth);
                }
                Entry::Branch { arms, .. } => {
                    arms.iter_mut().for_each(|(_, inner)| self.entries(inner, home, depth + 1))
                }
                Entry::Ref(name) => {
                    if let Some(copy) = self.copy(name.clone(), home, depth) {
                        *entry = copy;
                    }
                }
            }
        }
    }

    /// Counts something with this much text, if it is part of a copy.
    fn count(&mut self, bytes: usize) {
        if !self.open.is_empty() {
            *self.copied += bytes + size_of::<Block>();
        }
    }

    fn copy(&mut self, name: Name, home: &ProcedureId, depth: usize) -> Option<Entry> {
        let (owner, local) = name.text.split_once('/').unwrap_or((home, &name.text));
        let (owner, path) = (ProcedureId::from(owner), format!("{owner}/{local}"));
        let known = self.definitions.by_procedure.get(&owner)?;
        let span = self.open.first().map_or(&name, |(_, outermost)| outermost).span.clone();
        let Some(original) = known.get(local) else {
            if self.open.is_empty() {
                self.report
                    .error(span, format!("No prompt step of `{owner}` has a tool with the id or name `{local}`."))
                    .suggest(
                        local,
                        known.keys().map(String::as_str),
                        "Name a tool of a prompt step. For one in another procedure, write `PROCEDURE/ID`.",
                    );
            }
            return None;
        };
        if self.open.iter().any(|(open, _)| *open == path) {
            self.report
                .error(span, format!("`{local}` leads to a ref to itself, so it would never be complete."))
                .fix("To offer it again, `goto` the prompt step that has it.");
            return None;
        }
        if *self.copied > MOST_COPIED || depth > DEEPEST {
            self.report
                .error(span, "With each ref replaced by what it names, this is too large or too deeply nested.")
                .fix("Move the follow-up steps into a procedure, and `run` that.");
            return None;
        }
        let mut copy = original.clone();
        self.open.push((path, name.clone()));
        self.entries(std::slice::from_mut(&mut copy), &owner, depth);
        self.open.pop();
        self.relocate(&mut copy, &name);
        Some(copy)
    }

    /// Puts the copy at the ref's place in the source, and gives its named steps ids of their own.
    fn relocate(&mut self, copy: &mut Entry, at: &Name) {
        self.copies += 1;
        let suffix = format!(".copy{}", self.copies);
        let mut renamed = HashSet::new();
        let mut choices = copy.choices();
        choices.iter_mut().for_each(|choice| choice.name.span = at.span.clone());
        let mut each_block = |mut visit: &mut dyn FnMut(&mut Block)| {
            choices.iter_mut().flat_map(|choice| &mut choice.then).for_each(|block| block.walk(&mut visit));
        };
        each_block(&mut |block| {
            block.span = at.span.clone();
            if let Some(id) = &mut block.id {
                renamed.insert(id.text.clone());
                *id = Name { text: format!("{}{suffix}", id.text), span: at.span.clone() };
            }
        });
        each_block(&mut |block| {
            if let Action::Goto(target) = &mut block.action {
                target.span = at.span.clone();
                if renamed.contains(&target.text) {
                    target.text.push_str(&suffix);
                }
            }
        });
    }

    fn refuse_repeated_names(&self, entries: &[Entry]) {
        if self.open.is_empty() {
            self.names_shown(entries);
        }
    }

    /// Arms of one branch are never shown together, so they may share a name.
    fn names_shown<'e>(&self, entries: &'e [Entry]) -> BTreeMap<&'e str, &'e Name> {
        let mut shown = BTreeMap::new();
        for entry in entries {
            let names = match entry {
                Entry::Tool(choice) => BTreeMap::from([(choice.name.text.as_str(), &choice.name)]),
                Entry::Branch { arms, .. } => arms.iter().flat_map(|(_, inner)| self.names_shown(inner)).collect(),
                Entry::Ref(_) => continue,
            };
            for (text, name) in names {
                if shown.insert(text, name).is_some() {
                    self.report
                        .error(name.span.clone(), format!("This prompt step already has a tool named `{text}`."))
                        .fix("Give each tool its own name.");
                }
            }
        }
        shown
    }
}
