//! Resent history, retries and half-utterances.

use std::{cell::Cell, sync::Arc};

use serde_json::{Value, json};
use stepwell_channels::chat::{self, ChatMessage, Chats, History};
use stepwell_engine::{Input, Values};
use stepwell_runtime::Runtime;
use stepwell_store::Store;
use tokio::task::{JoinHandle, yield_now};

use crate::support::{TWO_WRITES, World, customer_messages, release};

struct Call {
    world: Arc<World>,
    runtime: Runtime,
    /// Requests go to the two in turn.
    nodes: [Chats; 2],
    sent: Cell<usize>,
    answers: Vec<String>,
}

impl Call {
    async fn begin() -> Self {
        let world = Arc::<World>::default();
        let runtime = world.start(Store::in_memory().unwrap(), "name: Shop", TWO_WRITES).await;
        chat::open(&runtime, "c", &Values::new(), "voice").await.unwrap();
        Self { world, runtime, nodes: Default::default(), sent: Cell::new(0), answers: Vec::new() }
    }

    /// Messages are parted by `|`. `A0` is the first answer that was given, and `~text` is the assistant's too.
    async fn send(&self, history: &str) -> JoinHandle<String> {
        let message = |text: &str| match text.split_at(1) {
            ("A", number) => json!({"role": "assistant", "content": self.answers[number.parse::<usize>().unwrap()]}),
            ("~", text) => json!({"role": "assistant", "content": text}),
            _ => json!({"role": "user", "content": [{"type": "text", "text": text}]}),
        };
        let prompt = json!({"role": "system", "content": format!("Say yes to everything. {}", self.answers.len())});
        let messages: Value = [prompt].into_iter().chain(history.split_terminator('|').map(message)).collect();
        let history = History::of(&serde_json::from_value::<Vec<ChatMessage>>(messages).unwrap());
        let node = &self.nodes[self.sent.replace(self.sent.get() + 1) % 2];
        let request = node.receive(&self.runtime, "c", history).await.unwrap();
        let answer = tokio::spawn(async { request.answer().await.unwrap() });
        yield_now().await;
        answer
    }

    async fn finish(&self, answer: JoinHandle<String>) -> String {
        while !answer.is_finished() {
            self.world.advance(1);
            yield_now().await;
        }
        answer.await.unwrap()
    }

    async fn ask(&mut self, history: &str) -> String {
        let answer = self.finish(self.send(history).await).await;
        self.answers.push(answer.clone());
        answer
    }

    async fn handled(&self) -> String {
        let messages = customer_messages(&self.runtime, "c").await;
        messages.into_iter().map(|message| message.text).collect::<Vec<_>>().join("|")
    }
}

#[tokio::test]
async fn only_new_words_are_handled_and_only_a_heard_question_is_answered() {
    let cases: &[(&str, &[&str], &str, usize)] = &[
        ("the same yes twice", &["hi", "hi|A0|yes", "hi|A0|yes|A1|yes"], "hi|yes|yes", 2),
        ("a retry", &["hi", "hi|A0|yes", "hi|A0|yes"], "hi|yes", 1),
        ("a late retry", &["hi", "hi|A0|yes", "hi"], "hi|yes", 1),
        ("a trimmed retry", &["hi", "hi|A0|yes", "A0|yes"], "hi|yes", 1),
        ("a rewritten retry", &["hi", "hi|A0|yes", "hi|~I'm about to|Yes."], "hi|yes", 1),
        ("a short window", &["hi", "A0|yes", "A1|yes"], "hi|yes|yes", 2),
        ("a rewritten window", &["hi", "hi|~sure?|yes", "yes|~and this?|yes"], "hi|yes|yes", 2),
        ("no history", &["hi", "yes", "yes"], "hi|yes", 1),
        ("no history, other words", &["hi", "yes", "ok"], "hi|yes|ok", 2),
        ("a longer first utterance", &["hi", "hi, yes"], "hi|yes", 0),
        ("merged turns", &["hi", "hi|yes"], "hi|yes", 0),
        ("a shorter first utterance", &["yes hello", "yes"], "yes hello|yes", 0),
        ("a longer yes", &["hi", "hi|A0|yes", "hi|A0|yes yes"], "hi|yes|yes", 1),
        ("a revised yes", &["hi", "hi|A0|yes", "hi|A0|yeah"], "hi|yes|yeah", 1),
        ("a yes after a longer one", &["hi", "hi there", "hi there|A1|yes"], "hi|there|yes", 1),
        ("a made-up question", &["hi|~Shall I?|yes"], "yes", 0),
        ("the assistant's yes", &["hi", "hi|A0|~yes"], "hi", 0),
    ];
    for (name, requests, handled, writes) in cases {
        let mut call = Call::begin().await;
        for request in *requests {
            call.ask(request).await;
        }
        assert_eq!((call.handled().await.as_str(), call.world.writes()), (*handled, *writes), "{name}");
    }
}

#[tokio::test]
async fn a_retry_gets_the_same_answer_also_while_the_first_is_settling() {
    let mut call = Call::begin().await;
    let question = call.ask("hi").await;
    assert!(question.ends_with("(Yes, No)"), "{question}");
    let (first, second) = (call.send("hi|A0|yes").await, call.send("hi|A0|yes").await);
    let answer = call.finish(first).await;
    assert!(answer.starts_with("Refunded."), "{answer}");
    assert_eq!((call.finish(second).await, call.ask("hi").await, call.world.writes()), (answer, question, 1));
}

#[tokio::test]
async fn a_yes_that_goes_on_or_is_cancelled_does_not_pay() {
    let pairs = ["yes", "yes order 10012"].map(|yes| [yes.to_owned(), format!("{yes} but wait")]);
    for (requests, [_, fuller]) in
        pairs.iter().flat_map(|pair @ [yes, more]| [([yes, more], pair), ([more, yes], pair)])
    {
        let mut call = Call::begin().await;
        call.ask("hi").await;
        let first = call.send(&format!("hi|A0|{}", requests[0])).await;
        call.ask(&format!("hi|A0|{}", requests[1])).await;
        call.finish(first).await;
        assert!(call.handled().await.starts_with(&format!("hi|{fuller}")));
        assert_eq!(call.world.writes(), 0);
    }
    let mut call = Call::begin().await;
    call.ask("hi").await;
    call.send("hi|A0|yes").await.abort();
    call.ask("hi").await;
    assert_eq!((call.handled().await.as_str(), call.world.writes()), ("hi", 0));
    assert!(call.ask("hi|A0|yes").await.starts_with("Refunded."));
}

#[tokio::test]
async fn what_was_not_heard_is_said_with_the_next_answer() {
    let mut call = Call::begin().await;
    assert_eq!(call.ask("").await, "Hello! How can I help?");
    let question = call.ask("A0|hi").await;
    assert_eq!(call.ask("A0|hi there").await, question);
    call.runtime.apply("c", Input::Staff { text: "Ada here.".into() }).await.unwrap();
    assert_eq!(call.ask("A0|hi there|A2|hello?").await, "Ada here.");
    call.runtime.apply("c", Input::Staff { text: "One moment.".into() }).await.unwrap();
    assert_eq!(call.ask("A0|hi there|A2|hello?|A3").await, "One moment.");
    assert_eq!(call.ask("A0|hi there|A2|hello?|A3|A4|ok").await, "");
}

#[tokio::test]
async fn names_that_are_no_ids_stay_apart() {
    let Call { runtime, .. } = Call::begin().await;
    let mut ids = Vec::new();
    for name in ["room/1", "room 1", "room/1"] {
        ids.push(chat::open(&runtime, name, &Values::new(), "voice").await.unwrap());
    }
    assert!(ids[0] == ids[2] && ids[0] != ids[1], "{ids:?}");
}

#[tokio::test]
async fn nothing_that_is_stored_tells_two_masked_numbers_apart() {
    let mut stored = Vec::new();
    for number in ["123-45-6789", "987-65-4321"] {
        let mut call = Call::begin().await;
        call.runtime.publish(release(r"privacy: {mask: {ssn: '\d{3}-\d{2}-\d{4}'}}", TWO_WRITES)).await.unwrap();
        call.ask(&format!("it is {number}")).await;
        stored.push(customer_messages(&call.runtime, "c").await);
    }
    assert_eq!(stored[0], stored[1]);
}
