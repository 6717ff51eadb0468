//! Every route, and who may call it.

mod approvals;
mod conversations;
mod events;
mod messages;
mod service;
mod staff;
mod stream;
mod trace;
mod turn;

use axum::Router;
use utoipa_axum::{
    router::{OpenApiRouter, UtoipaMethodRouter},
    routes,
};

pub use conversations::ConversationSummary;

use crate::{
    access::Access::{self, Anyone, Key},
    openapi,
    server::App,
};

fn table() -> Vec<(Access, UtoipaMethodRouter<App>)> {
    vec![
        (Anyone, routes!(service::health)),
        (Key, routes!(service::description)),
        (Key, routes!(conversations::open)),
        (Key, routes!(conversations::list)),
        (Key, routes!(conversations::read)),
        (Key, routes!(messages::send)),
        (Key, routes!(events::signal)),
        (Key, routes!(trace::read)),
        (Key, routes!(stream::follow)),
        (Key, routes!(staff::write)),
        (Key, routes!(staff::hand_back)),
        (Key, routes!(staff::close)),
        (Key, routes!(approvals::list)),
        (Key, routes!(approvals::decide)),
    ]
}

pub(crate) fn router(app: &App) -> Router {
    let router = Router::from(described(app));
    router.fallback(service::no_route).method_not_allowed_fallback(service::wrong_method).with_state(app.clone())
}

fn described(app: &App) -> OpenApiRouter<App> {
    let mut router = OpenApiRouter::with_openapi(openapi::outline());
    for (access, (schemas, mut paths, route)) in table() {
        openapi::complete(&mut paths, access);
        router = router.routes((schemas, paths, access.guard(app, route)));
    }
    router
}
