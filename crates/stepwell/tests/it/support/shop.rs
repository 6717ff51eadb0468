//! A shop that records every request, and can hold its answers back.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::json;
use tokio::sync::watch;

pub struct Shop {
    pub url: String,
    books: Arc<Books>,
}

#[derive(Default)]
struct Books {
    /// Each request's path and Idempotency-Key.
    requests: Mutex<Vec<(String, String)>>,
    held: watch::Sender<&'static str>,
}

impl Shop {
    /// It has a thread of its own, so it answers while a test blocks.
    pub fn start() -> Self {
        let (listener, books) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Books>::default());
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new().fallback(answer).with_state(books.clone());
        let serve = async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await };
        std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve));
        Self { url, books }
    }

    /// Requests for this path are recorded, and not answered until [`Self::release`].
    pub fn hold(&self, path: &'static str) {
        self.books.held.send_replace(path);
    }

    pub fn release(&self) {
        self.hold("");
    }

    /// The Idempotency-Key of each request whose path holds `part`.
    pub fn requests(&self, part: &str) -> Vec<String> {
        let requests = self.books.requests.lock().unwrap();
        requests.iter().filter(|(path, _)| path.contains(part)).map(|(_, key)| key.clone()).collect()
    }

    pub async fn receives(&self, path: &str) {
        super::until(path, async || !self.requests(path).is_empty()).await;
    }
}

async fn answer(
    State(books): State<Arc<Books>>,
    Query(query): Query<HashMap<String, String>>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let key = headers.get("idempotency-key").map_or("", |key| key.to_str().unwrap());
    books.requests.lock().unwrap().push((uri.path().to_owned(), key.to_owned()));
    books.held.subscribe().wait_for(|held| *held != uri.path()).await.unwrap();
    match uri.path() {
        "/orders" => {
            Json(json!({"id": query["order_id"], "total": query["order_id"].parse::<u32>().unwrap()})).into_response()
        }
        "/refunds" => Json(json!({"reference": "R-77"})).into_response(),
        "/down/chat/completions" => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        "/nonsense/chat/completions" => completion("}{ purple"),
        "/polite/chat/completions" => completion(r#"{"say": "Who is this?"}"#),
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

fn completion(content: &str) -> Response {
    Json(json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})).into_response()
}
