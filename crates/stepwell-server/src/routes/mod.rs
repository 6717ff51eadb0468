//! Every route, and who may call it.

mod approvals;
pub(crate) mod authoring;
mod conversations;
mod events;
pub(crate) mod integrations;
mod messages;
pub(crate) mod oversight;
mod people;
mod service;
pub mod sources;
mod staff;
mod stream;
mod trace;
mod turn;
pub(crate) mod widget;

use axum::{Router, middleware::from_fn_with_state};
use utoipa::openapi::OpenApi;
use utoipa_axum::{
    router::{OpenApiRouter, UtoipaMethodRouter},
    routes,
};

pub use conversations::ConversationSummary;

use crate::{
    access::{Access, CONVERSE, READ, READ_OR_CONVERSE, SUPERVISE},
    console, openapi,
    roles::Permission,
    server::App,
    telemetry,
};

/// A route's description takes much memory, so each is made only when it is needed.
type Table = Vec<(Access, fn() -> UtoipaMethodRouter<App>)>;

fn table() -> Table {
    let own: Table = vec![
        (Access::Anyone, || routes!(service::health)),
        (Access::Known, || routes!(service::readiness)),
        (READ, || routes!(service::metrics)),
        (Access::Known, || routes!(service::description)),
        (CONVERSE, || routes!(conversations::open)),
        (READ, || routes!(conversations::list)),
        (READ_OR_CONVERSE, || routes!(conversations::read)),
        (CONVERSE, || routes!(messages::send)),
        (CONVERSE, || routes!(events::signal)),
        (READ, || routes!(trace::read)),
        (READ_OR_CONVERSE, || routes!(stream::follow)),
        (SUPERVISE, || routes!(staff::write)),
        (SUPERVISE, || routes!(staff::hand_back)),
        (Access::With(&[Permission::Supervise, Permission::Converse]), || routes!(staff::close)),
        (READ, || routes!(approvals::list)),
        (SUPERVISE, || routes!(approvals::decide)),
    ];
    [
        own,
        people::table(),
        sources::table(),
        authoring::table(),
        oversight::table(),
        integrations::table(),
        widget::table(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub(crate) fn router(app: &App) -> Router {
    let mut router = console::routes();
    for (access, route) in table() {
        let (_, paths, route) = route();
        for path in paths.paths.keys() {
            router = router.route(path, access.guard(app, route.clone()));
        }
    }
    let router = router.fallback(service::no_route).method_not_allowed_fallback(service::wrong_method);
    router.layer(from_fn_with_state(app.clone(), telemetry::watch)).with_state(app.clone())
}

fn description() -> OpenApi {
    let mut router = OpenApiRouter::with_openapi(openapi::outline());
    for (access, route) in table() {
        let (schemas, mut paths, route) = route();
        openapi::complete(&mut paths, access);
        router = router.routes((schemas, paths, route));
    }
    openapi::with_optional_bodies(router.into_openapi())
}
