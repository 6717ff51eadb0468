//! What each pill names.

use super::{
    Assembly,
    scan::{Pill, PillKind},
};
use crate::{ChecklistId, Pills};

pub(super) fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

pub(super) fn merge(into: &mut Pills, from: &Pills) {
    from.tools.iter().for_each(|tool| add(&mut into.tools, tool.clone()));
    from.components.iter().for_each(|component| add(&mut into.components, component.clone()));
    from.agents.iter().for_each(|agent| add(&mut into.agents, agent.clone()));
    from.flows.iter().for_each(|flow| add(&mut into.flows, flow.clone()));
}

impl Assembly<'_> {
    /// Adds the pill to `pills`, or gives the checklist that it refers to. An unknown name is added all the same.
    pub(super) fn pill(self, pill: &Pill, pills: &mut Pills) -> Option<ChecklistId> {
        let (reader, name, span) = (self.reader, pill.name, pill.span.clone());
        match pill.kind {
            PillKind::Tool => {
                reader.tool(name, span);
                add(&mut pills.tools, name.into());
            }
            PillKind::Component => {
                reader.component(name, span);
                add(&mut pills.components, name.to_owned());
            }
            PillKind::Agent if reader.names.agents.contains(name) => add(&mut pills.agents, name.into()),
            PillKind::Agent => reader.report.error(span, format!("There is no agent named `{name}`.")).suggest(
                name,
                reader.names.agents.iter().map(String::as_str),
                format!("Add agents/{name}.prompt."),
            ),
            PillKind::Procedure => return self.procedure_pill(pill, pills),
        }
        None
    }

    fn procedure_pill(self, pill: &Pill, pills: &mut Pills) -> Option<ChecklistId> {
        let (report, name, flows) = (self.reader.report, pill.name, &self.reader.names.procedures);
        match (self.company.checklists.get(name), flows.get(name)) {
            (Some(_), None) => return Some(name.into()),
            (None, Some(flow)) => add(&mut pills.flows, flow.clone()),
            (Some(file), Some(_)) => report
                .error(pill.span.clone(), format!("`{name}` is both a section of {file} and a file in procedures/."))
                .fix("Rename one of the two."),
            (None, None) => report.error(pill.span.clone(), format!("There is no procedure named `{name}`.")).suggest(
                name,
                self.company.checklists.keys().copied().chain(flows.iter().map(|flow| flow.as_str())),
                format!("Add a `{{{{#procedure {name}}}}}` section to a prompt, or a file to procedures/."),
            ),
        }
        None
    }
}
