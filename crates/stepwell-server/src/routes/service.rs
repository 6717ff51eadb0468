//! The routes about the server itself, and the answers where no route fits.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, Method, StatusCode},
};
use serde_json::{Value, json};
use utoipa::openapi::OpenApi;

use crate::{access::Access, problem::Problem, server::App};

/// Whether the server is up. It touches neither the database nor a model.
#[utoipa::path(get, path = "/healthz", responses((status = OK, description = "It is up.", body = Object)))]
pub(super) async fn health() -> Json<Value> {
    Json(json!({"status": "ok"}))
}

/// This description.
#[utoipa::path(get, path = "/openapi.json", responses((status = OK, description = "OpenAPI 3.1.", body = Object)))]
pub(super) async fn description(State(app): State<App>) -> Json<OpenApi> {
    Json(super::described(&app).into_openapi())
}

pub(super) async fn no_route(State(app): State<App>, headers: HeaderMap) -> Problem {
    let problem = Problem::new(StatusCode::NOT_FOUND, "There is no such route. /openapi.json lists them all.");
    Access::Known.check(&app, &Method::GET, &headers).await.err().unwrap_or(problem)
}

pub(super) async fn wrong_method(State(app): State<App>, method: Method, headers: HeaderMap) -> Problem {
    let detail = format!("This route does not take {method}. The `Allow` header says what it takes.");
    Access::Known
        .check(&app, &Method::GET, &headers)
        .await
        .err()
        .unwrap_or(Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail))
}
