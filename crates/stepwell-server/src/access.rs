//! Who is calling, and whether they may.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, Method, StatusCode, header, request::Parts},
    middleware::map_request_with_state,
    routing::MethodRouter,
};
use stepwell_store::{SessionHolder, User};

use crate::{
    keys::hash,
    problem::{Problem, Result},
    roles::{Permission, Role, word},
    server::App,
};

pub(crate) const COOKIE: &str = "stepwell_session";
/// A page of another site cannot make a browser send this header here.
pub(crate) const FROM_CONSOLE: &str = "x-stepwell-console";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Anyone,
    /// Whoever has a key or a session.
    Known,
    /// Whoever has one of these.
    With(&'static [Permission]),
}

pub(crate) const READ: Access = Access::With(&[Permission::Read]);
pub(crate) const CONVERSE: Access = Access::With(&[Permission::Converse]);
pub(crate) const READ_OR_CONVERSE: Access = Access::With(&[Permission::Read, Permission::Converse]);
pub(crate) const SUPERVISE: Access = Access::With(&[Permission::Supervise]);
pub(crate) const AUTHOR: Access = Access::With(&[Permission::Author]);
pub(crate) const ADMINISTER: Access = Access::With(&[Permission::Administer]);

/// A guarded route's handler can take this as an argument.
#[derive(Debug, Clone)]
pub(crate) struct Caller {
    pub name: Arc<str>,
    /// A key has none.
    pub role: Option<Role>,
    pub permissions: Arc<[Permission]>,
}

impl Caller {
    pub fn may(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
    }
}

impl From<&User> for Caller {
    fn from(user: &User) -> Self {
        let role = Role::named(&user.role);
        Self { name: user.name.as_str().into(), role: Some(role), permissions: role.permissions().into() }
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(stranger)
    }
}

impl Access {
    pub async fn check(self, app: &App, method: &Method, headers: &HeaderMap) -> Result<Caller> {
        let caller = identify(app, headers).await?.ok_or_else(stranger)?;
        if bearer(headers).is_none() && !method.is_safe() && !headers.contains_key(FROM_CONSOLE) {
            let detail = "With a session, a request that changes something needs the header `X-Stepwell-Console: 1`.";
            return Err(Problem::new(StatusCode::FORBIDDEN, detail));
        }
        match self {
            Self::With(needed) if !needed.iter().any(|permission| caller.may(*permission)) => {
                let needed: Vec<String> = needed.iter().map(word).collect();
                let detail = format!("This needs the permission to {}. Ask an admin.", needed.join(" or "));
                Err(Problem::new(StatusCode::FORBIDDEN, detail))
            }
            _ => Ok(caller),
        }
    }

    /// Puts the check in front of the route, so that a stranger's body is never read.
    pub fn guard(self, app: &App, route: MethodRouter<App>) -> MethodRouter<App> {
        if self == Self::Anyone {
            return route;
        }
        let admit = move |State(app): State<App>, request: Request| async move {
            let (mut parts, body) = request.into_parts();
            let caller = self.check(&app, &parts.method, &parts.headers).await?;
            parts.extensions.insert(caller);
            Ok::<_, Problem>(Request::from_parts(parts, body))
        };
        route.route_layer(map_request_with_state(app.clone(), admit))
    }
}

pub(crate) async fn identify(app: &App, headers: &HeaderMap) -> Result<Option<Caller>> {
    if let Some(key) = bearer(headers) {
        return app.keys.holder_of(&hash(key)).map(Some).ok_or_else(unknown_key);
    }
    let Some(token) = session_token(headers) else { return Ok(None) };
    Ok(app.store().session(hash(token), app.now()).await?.and_then(|holder| match holder {
        SessionHolder::User(user) => Some(Caller::from(&user)),
        SessionHolder::Key(key) => app.keys.holder_of(&key),
    }))
}

pub(crate) fn unknown_key() -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "This server does not know that key. Check it for a typing error.")
}

fn stranger() -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "Sign in, or send an API key in the header `Authorization: Bearer KEY`.")
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, key) = headers.get(header::AUTHORIZATION)?.as_bytes().split_at_checked("Bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"Bearer ").then_some(key.trim_ascii())
}

pub(crate) fn session_token(headers: &HeaderMap) -> Option<&[u8]> {
    let mut cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(COOKIE.as_bytes())?.strip_prefix(b"="))
}
