//! The chat widget and its attachments.

mod attachments;
mod identity;
mod jwt;
mod pace;
mod passes;
mod sites;
mod talk;
mod view;
mod visits;

use tokio::sync::OnceCell;
use utoipa_axum::routes;

use crate::{
    access::{Access, CONVERSE, READ},
    routes::Table,
};

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {
    key: OnceCell<String>,
    pace: pace::Pace,
}

pub(super) fn table() -> Table {
    // A visitor has no key. Those of these handlers that reach a conversation take a `Visitor`, which checks its token.
    let for_visitors = [
        routes!(visits::settings),
        routes!(visits::open),
        routes!(visits::resume),
        routes!(talk::send),
        routes!(talk::upload),
        routes!(talk::download),
        routes!(view::follow),
    ];
    let for_visitors =
        for_visitors.map(|(schemas, paths, route)| (Access::Anyone, (schemas, paths, sites::guard(route))));
    [(CONVERSE, routes!(attachments::upload)), (READ, routes!(attachments::download))]
        .into_iter()
        .chain(for_visitors)
        .collect()
}
