//! What every kind of file is read with: names, values, predicates, parameters and guards.

mod arguments;
mod budget;
mod channels;
mod hours;
mod http;
mod mcp;
mod mentions;
mod models;
mod names;
mod parameters;
mod predicates;
mod privacy;
mod schema_cost;
mod settings;
mod tools;
mod values;

pub use arguments::amount_parameter;
pub use mentions::mentions;
pub(crate) use mentions::without_escapes;
pub(crate) use models::model;
pub(crate) use names::Names;
pub(crate) use predicates::{GATE_KEYS, PREDICATE_KEYS, looks_like_rule};
pub(crate) use tools::search_knowledge;

use crate::{Project, Report};

/// Reads one file. Where it gives `None`, it has reported why.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub report: &'a Report<'a>,
    /// What has been read so far: settings first, then tools, flows and agents.
    pub project: &'a Project,
    pub names: &'a Names,
}
