//! A running `stepwell serve`, and a client for it.

use std::{
    io::{BufRead, BufReader},
    process::{Child, ChildStdout, Command, Stdio},
};

use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use super::{PATIENCE, until};

pub const KEY: &str = "a-key-for-tests";

/// Dropping it kills the process, with no chance to tidy up.
pub struct Server {
    pub child: Child,
    /// What it printed before it listened.
    pub greeting: String,
    url: String,
    client: Client,
    /// `demo` ends when nobody reads it any more.
    _out: BufReader<ChildStdout>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, body: response.json().await.unwrap() }
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        if status >= 400 {
            assert_eq!(self.headers["content-type"], "application/problem+json");
            assert_eq!(self.body["status"], status);
            assert!(self.body["detail"].as_str().is_some_and(|detail| !detail.is_empty()));
        }
        self.body
    }
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut out, mut greeting) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        while !greeting.contains("Listening on ") && out.read_line(&mut greeting).unwrap() > 0 {}
        let url = greeting.split_once("Listening on ").map(|(_, url)| url.trim().to_owned()).unwrap_or_default();
        let client = stepwell_net::client().no_proxy().timeout(PATIENCE).build().unwrap();
        let server = Self { child, greeting, url, client, _out: out };
        assert!(!server.url.is_empty(), "the server did not start");
        server
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        let terminate = format!("kill -TERM {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    }

    pub fn without_key(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.without_key(method, path).bearer_auth(KEY)
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn open(&self, id: &str, order: u32) {
        self.post("/v1/conversations", json!({"id": id, "customer": {"order": order.to_string()}})).await.is(201);
    }

    pub async fn send(&self, id: &str, message: Value) -> Value {
        self.post(&format!("/v1/conversations/{id}/messages"), message).await.is(200)
    }

    pub async fn say(&self, id: &str, text: &str) -> Value {
        self.send(id, json!({"text": text})).await
    }

    /// Returns once the message is stored.
    pub async fn say_and_go(&self, id: &str, text: &str) {
        let request = self.request(Method::POST, &format!("/v1/conversations/{id}/messages"));
        Answer::to(request.header("prefer", "wait=5, respond-async").json(&json!({"text": text}))).await.is(202);
    }

    /// Opens a conversation, and takes it to the question before the refund.
    pub async fn reach_question(&self, id: &str, order: u32) -> Value {
        self.open(id, order).await;
        let asked = self.say(id, "It came broken").await;
        assert_eq!(asked["status"], "awaiting_confirmation", "{asked}");
        asked
    }

    pub async fn conversation(&self, id: &str) -> Value {
        self.get(&format!("/v1/conversations/{id}")).await.is(200)
    }

    pub async fn trace(&self, id: &str) -> Vec<Value> {
        self.get(&format!("/v1/conversations/{id}/trace")).await.is(200)["events"].as_array().unwrap().clone()
    }

    pub async fn count(&self, id: &str, kind: &str) -> usize {
        self.trace(id).await.iter().filter(|event| event["type"] == kind).count()
    }

    pub async fn hears(&self, id: &str, words: &str) {
        until(words, async || self.conversation(id).await["messages"].to_string().contains(words)).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
