//! `channels` and `webhooks` in `stepwell.yaml`.

use super::http::connection;
use crate::{
    Channels, Chatwoot, Topic, Webhook, Widget,
    text::pattern,
    yaml::{Fields, Node},
};

const TOPICS: [(&str, Topic); 4] = [
    ("replies", Topic::Replies),
    ("handoffs", Topic::Handoffs),
    ("approvals", Topic::Approvals),
    ("runs", Topic::Runs),
];

pub(super) fn channels(settings: &Fields) -> Channels {
    let channels = settings.get("channels").map(|channels| channels.fields(&["widget", "chatwoot"]));
    let channel = |key| channels.as_ref()?.get(key);
    Channels {
        widget: channel("widget").map(widget),
        chatwoot: channel("chatwoot").and_then(chatwoot),
        webhooks: settings.get("webhooks").into_iter().flat_map(Node::one_or_many).filter_map(webhook).collect(),
    }
}

fn widget(node: Node) -> Widget {
    let fields = node.fields(&["origins", "secret", "greeting"]);
    Widget {
        origins: fields.required("origins").into_iter().flat_map(Node::one_or_many).filter_map(origin).collect(),
        secret: fields.get("secret").and_then(secret),
        greeting: fields.string("greeting"),
    }
}

fn origin(node: Node) -> Option<String> {
    let origin = node.text()?.trim().trim_end_matches('/').to_lowercase();
    let is_origin = pattern!(r"^https?://(?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d+)?$").is_match(&origin);
    if is_origin {
        Some(origin)
    } else {
        node.expected("a site's address with no path, such as `https://shop.example`")
    }
}

fn chatwoot(node: Node) -> Option<Chatwoot> {
    let fields = node.fields(&["url", "token", "secret", "teams"]);
    let (url, token) = (fields.required("url").and_then(address), fields.required("token").and_then(secret));
    let teams = fields.get("teams").into_iter().flat_map(Node::entries);
    let teams = teams.filter_map(|team| Some((team.key().to_lowercase(), team.positive()?))).collect();
    Some(Chatwoot { secret: fields.required("secret").and_then(secret)?, url: url?, token: token?, teams })
}

fn webhook(node: Node) -> Option<Webhook> {
    let fields = node.fields(&["url", "secret", "events"]);
    let url = fields.required("url").and_then(address);
    let topics = match fields.get("events") {
        Some(events) => events.one_or_many().into_iter().filter_map(|event| event.one_of(&TOPICS)).collect(),
        None => TOPICS.map(|(_, topic)| topic).into(),
    };
    Some(Webhook { secret: fields.required("secret").and_then(secret)?, url: url?, topics })
}

fn address(node: Node) -> Option<String> {
    let url = connection(node)?;
    let is_address = pattern!(r"^(?:(?i:https?)://|\$\{)").is_match(&url);
    if is_address { Some(url) } else { node.expected("an address that begins with `https://`, `http://` or `${NAME}`") }
}

/// Sources are versioned and shown in the console, so the secret itself never stands in one.
fn secret(node: Node) -> Option<String> {
    let text = connection(node)?;
    if !pattern!(r"^\$\{\w+\}$").is_match(&text) {
        node.error("A secret must not be written in this file.")
            .fix("Put it in an environment variable, and write its name here like `${WEBHOOK_SECRET}`.");
    }
    Some(text)
}
