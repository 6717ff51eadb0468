//! A project that needs no model, a clock that moves when told to, and a server that records what it is sent.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicI64, AtomicU16, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use async_trait::async_trait;
use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
};
use jiff::Timestamp;
use serde_json::{Value, json};
use stepwell_engine::{Answer, CodeJob, CodeOutcome, Event, Findings, Inquiry, Message, Offer, Permit, ToolOutcome};
use stepwell_model::{Model, ModelError};
use stepwell_runtime::{Clock, Parts, Release, Runtime, ToolRunner};
use stepwell_store::Store;
use tokio::sync::watch;

const TOOLS: &str = "
refund: {description: Refund the order., http: {method: POST, url: 'http://localhost/refunds'}}
cancel_plan: {description: Cancel the plan., http: {method: POST, url: 'http://localhost/cancellations'}}
";

/// Two confirmations in a row.
pub const TWO_WRITES: &str = "[{checkpoint: customer}, {call: refund}, {say: Refunded.}, {checkpoint: customer}, {call: cancel_plan}, {say: Cancelled.}]";

/// The clock and the tools, which outlive a restart.
#[derive(Default)]
pub struct World {
    seconds: AtomicI64,
    moved: watch::Sender<()>,
    writes: AtomicUsize,
}

impl World {
    pub fn advance(&self, seconds: i64) {
        self.seconds.fetch_add(seconds, SeqCst);
        self.moved.send_replace(());
    }

    pub fn writes(&self) -> usize {
        self.writes.load(SeqCst)
    }

    pub async fn start(self: &Arc<Self>, store: Store, settings: &str, steps: &str) -> Runtime {
        let parts = Parts { store, model: self.clone(), tools: self.clone(), clock: self.clone() };
        Runtime::new(parts, release(settings, steps)).await.unwrap()
    }
}

pub fn release(settings: &str, steps: &str) -> Release {
    let help = format!("name: Help\ndescription: Help.\nstarts: first_message\nprocedure:\n  main: {steps}");
    let files = [("stepwell.yaml", settings), ("tools.yaml", TOOLS), ("procedures/help.yaml", &help)];
    Release::compile(&files.map(|(path, text)| (path.to_owned(), text.to_owned())).into()).unwrap()
}

#[async_trait]
impl Clock for World {
    fn now(&self) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + self.seconds.load(SeqCst)).unwrap()
    }

    async fn sleep(&self, duration: Duration) {
        let until = self.now() + duration;
        self.moved.subscribe().wait_for(|()| self.now() >= until).await.unwrap();
    }
}

#[async_trait]
impl ToolRunner for World {
    async fn call(&self, _: &Permit) -> ToolOutcome {
        self.writes.fetch_add(1, SeqCst);
        ToolOutcome::Returned(json!({"ok": true}))
    }

    async fn run_code(&self, _: &CodeJob) -> CodeOutcome {
        panic!("the project has no code")
    }
}

#[async_trait]
impl Model for World {
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        Ok(Answer::default())
    }

    async fn check(&self, _: &Inquiry) -> Result<Findings, ModelError> {
        Ok(Findings::default())
    }
}

pub async fn customer_messages(runtime: &Runtime, id: &str) -> Vec<Message> {
    let events = runtime.trace(id, 0).await.unwrap().into_iter().map(|record| record.event);
    events.filter_map(|event| if let Event::CustomerSaid(message) = event { Some(message) } else { None }).collect()
}

#[derive(Debug, Clone)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
    pub status: u16,
}

/// Answers a request with `{id}`: ten times its number, as Chatwoot would a new message.
#[derive(Clone)]
pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let receiver = Self { url, status: Arc::new(200.into()), received: Arc::default() };
        let own = receiver.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            let (status, mut received) = (own.status.load(SeqCst), own.received.lock().unwrap());
            received.push(Received { path: uri.path().to_owned(), headers, body, status });
            (StatusCode::from_u16(status).unwrap(), [("location", "/moved")], Json(json!({"id": received.len() * 10})))
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        receiver
    }

    pub fn answers(&self, status: u16) {
        self.status.store(status, SeqCst);
    }

    pub fn all(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn accepted(&self) -> Vec<Received> {
        self.all().into_iter().filter(|received| received.status == 200).collect()
    }
}
