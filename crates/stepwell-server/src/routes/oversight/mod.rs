//! The inbox, the search and the dashboards.

mod changes;
mod costs;
mod export;
mod inbox;
mod names;
mod outcomes;
mod search;
mod settle;
mod story;

use utoipa_axum::routes;

use super::Table;
use crate::access::{READ, SUPERVISE};
pub(crate) use search::keep_indexing;

pub(super) fn table() -> Table {
    vec![
        (READ, routes!(inbox::list)),
        (READ, routes!(inbox::counts)),
        (SUPERVISE, routes!(settle::settle)),
        (READ, routes!(changes::follow)),
        (READ, routes!(search::search)),
        (READ, routes!(story::read)),
        (READ, routes!(export::many)),
        (READ, routes!(export::one)),
        (READ, routes!(outcomes::read)),
        (READ, routes!(costs::read)),
    ]
}
