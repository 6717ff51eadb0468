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
use utoipa_axum::{router::UtoipaMethodRouter, routes};

use crate::{
    access::{Access, CONVERSE, READ},
    routes::Table,
    server::App,
};

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {
    key: OnceCell<String>,
}

pub(super) fn table() -> Table {
    vec![
        (CONVERSE, || routes!(attachments::upload)),
        (READ, || routes!(attachments::download)),
        (Access::Anyone, || for_visitors(routes!(visits::settings))),
        (Access::Anyone, || for_visitors(routes!(visits::open))),
        (Access::Anyone, || for_visitors(routes!(visits::resume))),
        (Access::Anyone, || for_visitors(routes!(talk::send))),
        (Access::Anyone, || for_visitors(routes!(talk::upload))),
        (Access::Anyone, || for_visitors(routes!(talk::download))),
        (Access::Anyone, || for_visitors(routes!(view::follow))),
    ]
}

/// A visitor has no key. Each handler that reaches a conversation takes a `Visitor`, which checks its token.
fn for_visitors((schemas, paths, route): UtoipaMethodRouter<App>) -> UtoipaMethodRouter<App> {
    (schemas, paths, sites::guard(route))
}
