//! Which values come from the model. A rule over one is decided in code, but is only as good as that value.

use std::collections::{BTreeSet, HashMap};

use stepwell_rules::Reads;

use crate::{Assigned, Project, StepKind, text::listed};

pub(super) struct Supplied<'a> {
    variables: BTreeSet<&'a str>,
}

impl<'a> Supplied<'a> {
    /// What is collected or extracted, and whatever is computed from that.
    pub fn in_project(project: &'a Project) -> Self {
        let declared = project.agents.values().flat_map(|agent| agent.variables.keys());
        let mut variables: BTreeSet<&str> = declared.map(String::as_str).collect();
        let mut computed: Vec<(&str, &Reads)> = Vec::new();
        for step in project.procedures.values().flat_map(|procedure| procedure.steps.values()) {
            match &step.kind {
                StepKind::Work(work) => variables.extend(work.collect.keys().map(String::as_str)),
                StepKind::Set(values) => {
                    computed.extend(values.iter().map(|(name, value)| (name.as_str(), reads(value))))
                }
                StepKind::ForEach { items, name, .. } => computed.push((name, items.reads())),
                _ => {}
            }
        }
        let mut readers: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, reads) in computed {
            reads.names.iter().for_each(|read| readers.entry(read).or_default().push(name));
        }
        let mut open: Vec<&str> = variables.iter().copied().chain(["args"]).collect();
        while let Some(supplied) = open.pop() {
            open.extend(readers.remove(supplied).into_iter().flatten().filter(|name| variables.insert(name)));
        }
        Self { variables }
    }

    /// A sentence to follow one about a rule, or nothing. `model_args` are the call's arguments that are not fixed.
    pub fn caveat(&self, reads: &Reads, source: &str, model_args: &[&str]) -> String {
        let variables = reads.names.iter().filter(|name| self.variables.contains(name.as_str())).cloned();
        let is_read = |name: &&&str| reads.names.contains("args") && (name.is_empty() || source.contains(**name));
        let args =
            model_args.iter().filter(is_read).map(|name| format!("args.{name}").trim_end_matches('.').to_owned());
        let values: Vec<String> = variables.chain(args).collect();
        if values.is_empty() {
            String::new()
        } else {
            format!(" This rests on {}, which the model supplied.", listed(values, "and"))
        }
    }
}

/// Outside a call's own guards, `args` are those of a prompt step's tool, all of which the model chose.
pub(super) const ANY_ARGS: &[&str] = &[""];

pub(super) fn reads(value: &Assigned) -> &Reads {
    match value {
        Assigned::Value(template) => template.reads(),
        Assigned::Code(code) => code.reads(),
    }
}
