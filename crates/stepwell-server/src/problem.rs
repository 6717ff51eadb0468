//! Every error, as `application/problem+json` (RFC 9457).

use axum::{
    Extension, Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use stepwell_engine::Values;
use stepwell_runtime::RuntimeError;
use stepwell_store::StoreError;
use utoipa::ToSchema;

use crate::limits::PastLimit;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

pub(crate) type Result<T> = std::result::Result<T, Problem>;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Problem {
    r#type: &'static str,
    /// The name of the status.
    title: &'static str,
    status: u16,
    /// The cause, and what to do about it.
    detail: String,
    /// What a program needs in order to put it right, such as `diagnostics`.
    #[serde(flatten)]
    #[schema(ignore)]
    members: Box<Values>,
    #[serde(skip)]
    retry_after: i64,
    #[serde(skip)]
    shed: Option<Shed>,
}

/// On a response: the limit that turned its request away.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shed(pub &'static str);

impl Problem {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            r#type: "about:blank",
            title,
            status: status.as_u16(),
            detail: detail.to_string(),
            members: Box::default(),
            retry_after: 1,
            shed: None,
        }
    }

    pub fn with(mut self, member: &str, value: impl Serialize) -> Self {
        self.members.insert(member.to_owned(), serde_json::json!(value));
        self
    }

    pub fn retry_after(self, seconds: i64) -> Self {
        Self { retry_after: seconds, ..self }
    }

    pub fn shed_by(self, limit: &'static str) -> Self {
        Self { shed: Some(Shed(limit)), ..self }
    }

    /// The server is at one of its own limits, through no fault of this caller.
    pub fn overloaded(limit: &'static str, cause: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("{cause} Try again in a moment.")).shed_by(limit)
    }

    /// Something that no request could have caused.
    pub fn internal(error: impl std::fmt::Display) -> Self {
        tracing::error!(%error, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The server could not do this. Its log has the cause.")
    }

    /// The request is well formed, and a value in it is wrong.
    pub fn invalid(detail: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let (wait, shed) = (HeaderValue::from(self.retry_after), self.shed.map(Extension));
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], shed, Json(self)).into_response();
        let (name, value) = match status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => (header::RETRY_AFTER, wait),
            _ => return response,
        };
        response.headers_mut().insert(name, value);
        response
    }
}

impl From<RuntimeError> for Problem {
    fn from(error: RuntimeError) -> Self {
        let status = match &error {
            RuntimeError::NoConversation(_) | RuntimeError::NoApproval(_) => StatusCode::NOT_FOUND,
            RuntimeError::Exists(_) | RuntimeError::Rejected(_) => StatusCode::CONFLICT,
            RuntimeError::BadId => StatusCode::UNPROCESSABLE_ENTITY,
            RuntimeError::Store(error) => return StoreError::clone(error).into(),
            RuntimeError::Interrupted => StatusCode::SERVICE_UNAVAILABLE,
            RuntimeError::Unreadable { .. } => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error)
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        if error == StoreError::BadCursor {
            return Self::new(StatusCode::BAD_REQUEST, error);
        }
        tracing::error!(%error, "a request failed in the store");
        let detail = "The database could not do this just now. Send the request again; the server's log has the cause.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }
}

impl From<PastLimit> for Problem {
    fn from(error: PastLimit) -> Self {
        Self::invalid(error)
    }
}
