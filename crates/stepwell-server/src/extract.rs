//! Reading a request. Unlike axum's own extractors, these fail with a [`Problem`].

use axum::{
    extract::{self, FromRequest, FromRequestParts, Request},
    http::{HeaderMap, StatusCode, request::Parts},
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    body,
    limits::BODY_BYTES,
    problem::{Problem, Result},
    server::App,
};

/// A JSON object, whatever the content type says. No body at all stands for `{}`.
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        object(&body::read(app, request.into_body(), BODY_BYTES, "Send a large file as a link.").await?).map(Self)
    }
}

fn object<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_end() {
        [] => b"{}",
        json if json.trim_ascii_start().starts_with(b"{") => json,
        _ => return Err(Problem::new(StatusCode::BAD_REQUEST, "The body must be a JSON object, in UTF-8.")),
    };
    let leniently = |error| {
        let value = serde_json::from_slice(json).map(with_whole_numbers);
        value.and_then(serde_json::from_value).map_err(|_| error)
    };
    serde_json::from_slice(json).or_else(leniently).map_err(|error| match error.is_data() {
        true => Problem::invalid(format!("The body does not fit this route: {error}. See /openapi.json.")),
        false => Problem::new(StatusCode::BAD_REQUEST, format!("The body is not valid JSON: {error}.")),
    })
}

/// To JSON Schema, and to some clients, 3.0 is an integer.
fn with_whole_numbers(value: Value) -> Value {
    match (value.as_f64().filter(|number| f64::from(*number as u32) == *number), value) {
        (Some(whole), _) => (whole as u32).into(),
        (_, Value::Object(fields)) => {
            fields.into_iter().map(|(name, field)| (name, with_whole_numbers(field))).collect()
        }
        (_, other) => other,
    }
}

/// The one `{id}` in a route's path.
pub(crate) struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|error| Problem::new(error.status(), error.body_text()))
    }
}

pub(crate) struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|error| Problem::new(error.status(), error.body_text()))
    }
}

/// Whether the caller sent `Prefer: respond-async` (RFC 7240), alone or among other preferences.
pub(crate) struct RespondAsync(pub bool);

impl<S: Send + Sync> FromRequestParts<S> for RespondAsync {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(Self(preferences(&parts.headers).any(|name| name.eq_ignore_ascii_case("respond-async"))))
    }
}

fn preferences(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let lines = headers.get_all("prefer").iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split([',', ';'])).map(str::trim)
}
