//! The shop over HTTP.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{MethodRouter, get, post},
};
use jiff::{Timestamp, tz::TimeZone};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use crate::{
    orders::Order,
    shop::{Action, Entry, Refusal, Request, Shop},
};

type Shared = Arc<Mutex<Shop>>;

/// A shop of its own, with the starting orders and an empty ledger.
pub fn router() -> Router {
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    Router::new()
        .route("/orders", get(find_orders))
        .route("/refunds", desk(Action::Refund))
        .route("/replacements", desk(Action::Replacement))
        .route("/cancellations", desk(Action::Cancellation))
        .route("/ledger", get(|State(shop)| entries(shop, None)))
        .with_state(Arc::new(Mutex::new(Shop::open(today))))
}

/// POST carries out the action, and GET lists what has been.
fn desk(action: Action) -> MethodRouter<Shared> {
    let carry_out = move |State(shop): State<Shared>, headers: HeaderMap, Json(request): Json<Request>| async move {
        let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok()).map(str::to_owned);
        shop.lock().await.carry_out(action, request, key).map(Json)
    };
    post(carry_out).get(move |State(shop)| entries(shop, Some(action)))
}

#[derive(Deserialize)]
struct Search {
    order_number: Option<String>,
    email: Option<String>,
}

/// The number decides where there is one.
async fn find_orders(State(shop): State<Shared>, Query(search): Query<Search>) -> Json<Vec<Order>> {
    let is_wanted = |order: &&Order| match (&search.order_number, &search.email) {
        (Some(number), _) => order.id == number.trim().trim_start_matches('#'),
        (None, Some(email)) => order.email.eq_ignore_ascii_case(email.trim()),
        (None, None) => false,
    };
    Json(shop.lock().await.orders.iter().filter(is_wanted).cloned().collect())
}

async fn entries(shop: Shared, action: Option<Action>) -> Json<Vec<Entry>> {
    let is_wanted = |entry: &&Entry| action.is_none_or(|action| entry.action == action);
    Json(shop.lock().await.ledger.iter().filter(is_wanted).cloned().collect())
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, error) = match self {
            Self::NoSuchOrder => (StatusCode::NOT_FOUND, "There is no such order."),
            Self::NotAllowed(reason) => (StatusCode::UNPROCESSABLE_ENTITY, reason),
        };
        (status, Json(json!({ "error": error }))).into_response()
    }
}
