//! The inbox, the search, the dashboards, the switch that stops the agent, and erasure.

mod changes;
mod costs;
mod erasure;
mod export;
mod inbox;
mod names;
mod outcomes;
mod search;
mod settle;
mod staff_only;
mod story;

use utoipa_axum::routes;

use super::Table;
use crate::access::{ADMINISTER, READ, SUPERVISE};

pub(super) fn table() -> Table {
    vec![
        (READ, || routes!(inbox::list)),
        (READ, || routes!(inbox::counts)),
        (SUPERVISE, || routes!(settle::settle)),
        (READ, || routes!(changes::follow)),
        (READ, || routes!(search::search)),
        (READ, || routes!(story::read)),
        (READ, || routes!(export::many)),
        (READ, || routes!(export::one)),
        (READ, || routes!(outcomes::read)),
        (READ, || routes!(costs::read)),
        (READ, || routes!(staff_only::read)),
        (SUPERVISE, || routes!(staff_only::set)),
        (ADMINISTER, || routes!(erasure::erase)),
    ]
}
