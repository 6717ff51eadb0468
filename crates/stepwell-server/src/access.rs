//! Who is calling, and whether they may.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    middleware::map_request_with_state,
    routing::MethodRouter,
};
use stepwell_store::{Hash, SessionHolder, User};

use crate::{
    address::Address,
    keys::hash,
    pace::{Limit, MINUTE, NONE, Who},
    problem::{Problem, Result},
    roles::{Permission, Role, word},
    server::App,
};

pub(crate) const COOKIE: &str = "stepwell_session";
/// A page of another site cannot make a browser send this header here.
pub(crate) const FROM_CONSOLE: &str = "x-stepwell-console";
const WRONG_KEYS: Limit = Limit::new("wrong keys from this address", MINUTE, [NONE, 60, NONE]);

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
    pub async fn check(self, app: &App, parts: &Parts) -> Result<Caller> {
        let Parts { method, headers, .. } = parts;
        let caller = identify(app, headers, Address::of(parts)).await?.ok_or_else(stranger)?;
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
            let caller = self.check(&app, &parts).await?;
            parts.extensions.insert(caller);
            Ok::<_, Problem>(Request::from_parts(parts, body))
        };
        route.route_layer(map_request_with_state(app.clone(), admit))
    }
}

pub(crate) async fn identify(app: &App, headers: &HeaderMap, address: Address) -> Result<Option<Caller>> {
    if let Some(key) = bearer(headers) {
        return holder_of(app, hash(key), address).await.map(Some);
    }
    let Some(token) = session_token(headers) else { return Ok(None) };
    Ok(match app.store().session(hash(token), app.now()).await? {
        Some(SessionHolder::User(user)) => Some(Caller::from(&user)),
        Some(SessionHolder::Key(key)) => app.keys.holder_of(key).await?,
        None => None,
    })
}

/// An address that guesses may try no new key for a while, not even a right one. A key that it has sent before is no
/// guess, so neither a neighbour nor a client with a revoked key shuts out one that is working.
pub(crate) async fn holder_of(app: &App, key: Hash, address: Address) -> Result<Caller> {
    let (is_new, now) = (!app.keys.has_come_from(key, address), app.now());
    if is_new {
        app.pace.check(WRONG_KEYS, address, now)?;
    }
    let holder = app.keys.holder_of(key).await?;
    if is_new {
        app.keys.came_from(key, address);
    }
    let Some(holder) = holder else {
        if is_new {
            app.pace.count(WRONG_KEYS, address, now)?;
        }
        let detail = "This server does not know that key. Check it for a typing error.";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
    };
    let requests = Limit::new("requests with this key", 1, [app.options.requests_per_second, NONE, NONE]);
    app.pace.count(requests, Who { subject: &key, address }, now)?;
    Ok(holder)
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
