//! Who may call a route.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header::AUTHORIZATION},
    middleware::map_request_with_state,
    routing::MethodRouter,
};

use crate::{
    problem::{Problem, Result},
    server::App,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Anyone,
    /// Whoever holds an API key.
    Key,
}

impl Access {
    pub fn check(self, app: &App, headers: &HeaderMap) -> Result<()> {
        let refused = |detail| Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
        match (self, bearer(headers)) {
            (Self::Anyone, _) => Ok(()),
            (Self::Key, Some(key)) if app.keys.accepts(key) => Ok(()),
            (Self::Key, Some(_)) => refused("This server does not know that key. Check it for a typing error."),
            (Self::Key, None) => refused("This needs an API key. Send the header `Authorization: Bearer KEY`."),
        }
    }

    /// Puts the check in front of the route, so that a stranger's body is never read.
    pub fn guard(self, app: &App, route: MethodRouter<App>) -> MethodRouter<App> {
        let admit = move |State(app): State<App>, request: Request| async move {
            self.check(&app, request.headers()).map(|()| request)
        };
        route.route_layer(map_request_with_state(app.clone(), admit))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked("Bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then_some(key.trim_ascii())
}
