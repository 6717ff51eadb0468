//! The bot against a stand-in for Chatwoot, whose webhooks can be held back and sent again.

use std::sync::Arc;

use data_encoding::HEXLOWER;
use ring::hmac;
use serde_json::{Value, json};
use stepwell_channels::{
    chatwoot::{Bot, Refusal, Signed},
    courier::Courier,
};
use stepwell_engine::{Input, Status};
use stepwell_runtime::{Clock, Runtime};
use stepwell_store::Store;

use crate::support::{Receiver, TWO_WRITES, World, customer_messages};

const ID: &str = "chatwoot:3:17";
const SECRET: &str = "secret-of-the-bot";
const HANDOFF: &str = "[{say: A colleague will help.}, {escalate: {team: Billing}}]";

struct StandIn {
    world: Arc<World>,
    api: Receiver,
    runtime: Runtime,
    bot: Bot,
    courier: Courier,
    status: &'static str,
    inbox: &'static str,
    messages: usize,
    calls_read: usize,
}

impl StandIn {
    async fn start(steps: &str) -> Self {
        let (world, api) = (Arc::<World>::default(), Receiver::start().await);
        stepwell_net::secrets::provide("BOT_SECRET", SECRET);
        stepwell_net::secrets::provide("BOT_TOKEN", "token-of-the-bot");
        let keys = "token: '${BOT_TOKEN}', secret: '${BOT_SECRET}', teams: {billing: 5}";
        let settings = format!("channels: {{chatwoot: {{url: '{}/', {keys}}}}}", api.url);
        let runtime = world.start(Store::in_memory().unwrap(), &settings, steps).await;
        let (courier, bot) = (Courier::new(runtime.clone()).await.unwrap(), Bot::default());
        let (status, inbox) = ("pending", "Channel::WebWidget");
        Self { world, api, runtime, bot, courier, status, inbox, messages: 0, calls_read: 0 }
    }

    fn conversation(&self) -> Value {
        self.world.advance(1);
        let contact =
            json!({"id": 8, "identifier": "c-1", "email": "a@b.example", "custom_attributes": {"tier": "gold"}});
        json!({
            "id": 17, "inbox_id": 2, "status": self.status, "channel": self.inbox, "messages": [{"account_id": 3}],
            "meta": {"sender": contact, "hmac_verified": false}, "updated_at": self.world.now().as_second() as f64,
        })
    }

    /// Its id lies between those of the bot's messages before and after it.
    fn message(&mut self, kind: &str, sender: &str, text: &str) -> Value {
        self.messages += 1;
        json!({
            "event": "message_created", "id": self.api.all().len() * 10 + self.messages, "content": text,
            "message_type": kind, "content_type": "text", "private": false, "sender": {"type": sender},
            "account": {"id": 3}, "conversation": self.conversation(),
        })
    }

    fn customer(&mut self, text: &str) -> Value {
        self.message("incoming", "contact", text)
    }

    fn change(&mut self, status: &'static str) -> Value {
        self.status = status;
        let mut webhook = self.conversation();
        webhook["event"] = "conversation_status_changed".into();
        webhook
    }

    async fn offer(&self, webhook: &Value, secret: &str, age: i64) -> Result<(), Refusal> {
        let (body, timestamp) = (webhook.to_string(), (self.world.now().as_second() - age).to_string());
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        let tag = HEXLOWER.encode(hmac::sign(&key, format!("{timestamp}.{body}").as_bytes()).as_ref());
        let signed = Signed { timestamp: &timestamp, signature: &format!("sha256={tag}"), body: body.as_bytes() };
        self.bot.receive(&self.runtime, signed, 20_000).await
    }

    /// Sends the webhook twice, and returns what the bot then does.
    async fn deliver(&mut self, webhook: &Value) -> Vec<(String, Value)> {
        for _ in 0..2 {
            self.offer(webhook, SECRET, 0).await.unwrap();
            self.runtime.settled().await;
        }
        self.calls().await
    }

    async fn say(&mut self, text: &str) -> Vec<(String, Value)> {
        let webhook = self.customer(text);
        self.deliver(&webhook).await
    }

    async fn calls(&mut self) -> Vec<(String, Value)> {
        self.courier.catch_up().await.unwrap();
        let calls = self.api.accepted().split_off(self.calls_read);
        self.calls_read += calls.len();
        assert!(calls.iter().all(|call| call.headers["api_access_token"] == "token-of-the-bot"));
        let action = |path: &str| path.strip_prefix("/api/v1/accounts/3/conversations/17/").unwrap().to_owned();
        calls.into_iter().map(|call| (action(&call.path), call.body)).collect()
    }

    async fn stands(&self) -> Status {
        self.runtime.standing(ID).await.unwrap().status
    }
}

fn toggled(status: &str) -> (String, Value) {
    ("toggle_status".to_owned(), json!({"status": status}))
}

#[tokio::test]
async fn only_a_fresh_signed_public_message_of_the_customer_in_a_pending_conversation_is_heard() {
    let mut desk = StandIn::start(TWO_WRITES).await;
    let hello = desk.customer("hello");
    assert!(matches!(desk.offer(&hello, "another-secret", 0).await, Err(Refusal::Unsigned)));
    assert!(matches!(desk.offer(&hello, SECRET, 301).await, Err(Refusal::Stale)));
    let mut note = desk.message("outgoing", "user", "between us");
    note["private"] = true.into();
    let own = desk.message("outgoing", "agent_bot", "an echo");
    desk.status = "open";
    for webhook in [note, own, json!({"event": "webwidget_triggered"}), desk.customer("for staff"), hello] {
        assert_eq!(desk.deliver(&webhook).await, []);
    }
    assert!(desk.runtime.standing(ID).await.is_err());
}

#[tokio::test]
async fn buttons_confirm_their_own_question_and_a_late_yes_confirms_none() {
    let mut desk = StandIn::start(TWO_WRITES).await;
    let mut photo = desk.customer("");
    photo["attachments"] = json!([{"file_type": "image", "data_url": "https://desk.example/a.png"}]);
    let late = desk.customer("yes");
    let asked = desk.deliver(&photo).await;
    assert_eq!(asked.len(), 1);
    assert_eq!(asked[0].1["content_attributes"]["items"][0], json!({"title": "Yes", "value": "Yes"}));
    assert_eq!(customer_messages(&desk.runtime, ID).await[0].attachments[0]["url"], "https://desk.example/a.png");
    let known = json!({"chatwoot": {"account": 3, "conversation": 17, "inbox": 2, "contact": 8}});
    assert_eq!(*desk.runtime.standing(ID).await.unwrap().customer, known);

    desk.deliver(&late).await;
    assert_eq!(desk.world.writes(), 0);
    let mut press = desk.message("outgoing", "agent_bot", "");
    (press["event"], press["id"]) = ("message_updated".into(), json!(desk.api.all().len() * 10));
    press["content_type"] = "input_select".into();
    press["content_attributes"] = json!({"submitted_values": [{"title": "Yes", "value": "Yes"}]});
    assert_eq!(desk.deliver(&press).await[0].1["content"], "Refunded.");
    assert_eq!((desk.deliver(&press).await, desk.world.writes()), (vec![], 1));
    assert_eq!(desk.say("yes").await[0].1["content"], "Cancelled.");
}

#[tokio::test]
async fn an_inbox_without_buttons_gets_the_choices_in_words() {
    let mut desk = StandIn::start(TWO_WRITES).await;
    desk.inbox = "Channel::Email";
    let asked = desk.say("hello").await.remove(0).1;
    assert!(asked["content"].as_str().unwrap().ends_with("(Yes, No)") && asked["content_type"].is_null());
}

#[tokio::test]
async fn a_handoff_reaches_the_team_and_only_a_return_to_pending_ends_it() {
    let mut desk = StandIn::start(HANDOFF).await;
    let (first, late) = (desk.customer("Help {{contact.email}}"), desk.customer("hello?"));
    let calls = desk.deliver(&first).await;
    assert_eq!(calls[0].1["content"], "A colleague will help.");
    assert!(calls[1].1["private"] == true && calls[1].1["content"].as_str().unwrap().contains("Help { {contact"));
    assert_eq!(calls[2..], [("assignments".to_owned(), json!({"team_id": 5})), toggled("open")]);
    assert_eq!((desk.deliver(&late).await, desk.stands().await), (vec![], Status::Escalated));

    let opened = desk.change("open");
    let (staff, late_staff) = (desk.message("outgoing", "user", "Ada here."), desk.message("outgoing", "user", "Bye."));
    assert_eq!((desk.deliver(&staff).await, desk.stands().await), (vec![], Status::WithStaff));
    assert_eq!(desk.say("thanks").await, []);

    for webhook in [desk.change("pending"), opened, staff, late_staff] {
        assert_eq!((desk.deliver(&webhook).await, desk.stands().await), (vec![], Status::Active));
    }
    assert_eq!(desk.say("one more thing").await[0].0, "messages");
    let resolved = desk.change("resolved");
    assert_eq!((desk.deliver(&resolved).await, desk.stands().await), (vec![], Status::Closed));
}

#[tokio::test]
async fn a_message_hands_back_when_the_webhooks_about_the_status_were_lost() {
    let mut desk = StandIn::start(HANDOFF).await;
    desk.say("help").await;
    desk.world.advance(60);
    desk.say("back with the bot").await;
    assert_eq!(customer_messages(&desk.runtime, ID).await.len(), 2);
    assert_eq!(desk.stands().await, Status::Active);
}

#[tokio::test]
async fn staff_silence_the_bot_even_for_replies_that_wait_out_an_outage() {
    let mut desk = StandIn::start(TWO_WRITES).await;
    desk.api.answers(502);
    desk.say("hello").await;
    let staff = desk.message("outgoing", "user", "Ada here, about card 4242 4242 4242 4242.");
    desk.deliver(&staff).await;
    desk.say("yes").await;
    desk.api.answers(200);
    desk.world.advance(60);
    assert_eq!((desk.calls().await, desk.world.writes()), (vec![toggled("open")], 0));

    desk.runtime.apply(ID, Input::Staff { text: "From the console.".into() }).await.unwrap();
    let calls = desk.calls().await;
    assert_eq!((calls.len(), &calls[0].1["content"]), (1, &json!("From the console.")));
    desk.runtime.apply(ID, Input::HandBack).await.unwrap();
    assert_eq!(desk.calls().await[0], toggled("pending"));
}
