//! The routes about the server itself, and the answers where no route fits.

use std::{sync::atomic::Ordering, time::Duration};

use axum::{
    Json,
    extract::{Request, State},
    http::{Method, StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, openapi::OpenApi};

use crate::{
    access::Access,
    extract::Query,
    problem::{Problem, Result},
    server::App,
};

/// Probes usually give up after a few seconds.
const WAIT_FOR_DATABASE: Duration = Duration::from_secs(2);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Probe {
    /// With any value or none, the answer is that of `/readyz`.
    ready: Option<String>,
}

/// Whether the server is up. Without `ready`, it touches neither the database nor a model.
#[utoipa::path(
    get, path = "/healthz", params(Probe), responses((status = OK, description = "It is up.", body = Object))
)]
pub(super) async fn health(app: State<App>, Query(probe): Query<Probe>) -> Result<Json<Value>> {
    if probe.ready.is_some() { readiness(app).await } else { Ok(Json(json!({"status": "ok"}))) }
}

/// Whether this node should be sent requests. It is 503 while it stops, or cannot reach the database.
#[utoipa::path(get, path = "/readyz", responses((status = OK, description = "It is ready.", body = Object)))]
pub(super) async fn readiness(State(app): State<App>) -> Result<Json<Value>> {
    let unready = |detail| Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail));
    if app.is_draining.load(Ordering::Relaxed) {
        return unready("This server is stopping.");
    }
    match tokio::time::timeout(WAIT_FOR_DATABASE, app.store().ping()).await {
        Ok(Ok(_)) => Ok(Json(json!({"status": "ready"}))),
        _ => unready("The database does not answer."),
    }
}

/// This node's metrics, for Prometheus.
#[utoipa::path(
    get, path = "/metrics",
    responses((status = OK, description = "OpenMetrics.", content_type = "application/openmetrics-text", body = String))
)]
pub(super) async fn metrics(State(app): State<App>) -> Result<impl IntoResponse> {
    let text = app.metrics.text(&app).await.map_err(Problem::internal)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

/// This description.
#[utoipa::path(get, path = "/openapi.json", responses((status = OK, description = "OpenAPI 3.1.", body = Object)))]
pub(super) async fn description() -> Json<OpenApi> {
    Json(super::description())
}

pub(super) async fn no_route(State(app): State<App>, request: Request) -> Problem {
    let problem = Problem::new(StatusCode::NOT_FOUND, "There is no such route. /openapi.json lists them all.");
    if_known(&app, request, problem).await
}

pub(super) async fn wrong_method(State(app): State<App>, request: Request) -> Problem {
    let problem = not_taken(request.method());
    if_known(&app, request, problem).await
}

pub(super) fn not_taken(method: &Method) -> Problem {
    let detail = format!("This route does not take {method}. The `Allow` header says what it takes.");
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail)
}

async fn if_known(app: &App, request: Request, problem: Problem) -> Problem {
    let mut parts = request.into_parts().0;
    parts.method = Method::GET;
    Access::Known.check(app, &parts).await.err().unwrap_or(problem)
}
