//! API keys with scopes.

use axum::{Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_store::ApiKey;
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::{Body, Id},
    keys::scopes_of,
    limits,
    page::Page,
    problem::{Problem, Result},
    roles::{Permission, word},
    server::App,
};

#[derive(Serialize, ToSchema)]
pub(super) struct Key {
    id: i64,
    name: String,
    scopes: Vec<Permission>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// Only in the answer that makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

impl From<ApiKey> for Key {
    fn from(key: ApiKey) -> Self {
        Self { id: key.number, scopes: scopes_of(&key), name: key.name, created_at: key.created_at, key: None }
    }
}

/// List the stored keys. `STEPWELL_API_KEY` is not among them.
#[utoipa::path(get, path = "/v1/keys", operation_id = "list_keys", responses((status = OK, body = Page<Key>)))]
pub(super) async fn list(State(app): State<App>) -> Result<Json<Page<Key>>> {
    Ok(Json(app.store().keys().await?.into()))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct NewKey {
    name: String,
    scopes: Vec<Permission>,
}

/// Make a key. It is shown this once.
#[utoipa::path(
    post, path = "/v1/keys", operation_id = "make_key", request_body = NewKey, responses((status = CREATED, body = Key))
)]
pub(super) async fn make(
    State(app): State<App>,
    caller: Caller,
    Body(NewKey { name, scopes }): Body<NewKey>,
) -> Result<(StatusCode, Json<Key>)> {
    limits::name("name", &name)?;
    if scopes.is_empty() {
        return Err(Problem::invalid("A key needs at least one scope."));
    }
    let created_at = app.now();
    let (id, key) = app.keys.make(name.clone(), &scopes, created_at).await.map_err(Problem::internal)?;
    let words: Vec<String> = scopes.iter().map(word).collect();
    app.record(&caller, "made the key", &format!("{name} ({})", words.join(", "))).await;
    Ok((StatusCode::CREATED, Json(Key { id, name, scopes, created_at, key: Some(key) })))
}

/// Revoke a key, and the sessions that were opened with it.
#[utoipa::path(
    delete, path = "/v1/keys/{id}", operation_id = "revoke_key", params(("id" = i64, Path)),
    responses((status = NO_CONTENT))
)]
pub(super) async fn revoke(State(app): State<App>, caller: Caller, Id(id): Id) -> Result<StatusCode> {
    let removed = app.store().remove_key(id.parse().unwrap_or_default()).await?;
    let key = removed.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, format!("There is no key {id}.")))?;
    app.record(&caller, "revoked the key", &key.name).await;
    Ok(StatusCode::NO_CONTENT)
}
