//! How conversations reach customers and other systems. Every address and secret may hold `${NAME}`.

use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Channels {
    pub widget: Option<Widget>,
    pub chatwoot: Option<Chatwoot>,
    pub webhooks: Vec<Webhook>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Widget {
    /// The sites that may show it, each like `https://shop.example`.
    pub origins: Vec<String>,
    /// With this the host site signs who the customer is. Without it, every visitor is anonymous.
    pub secret: Option<String>,
    pub greeting: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chatwoot {
    pub url: String,
    /// The agent bot's access token.
    pub token: String,
    /// Verifies Chatwoot's webhooks.
    pub secret: String,
    /// Chatwoot's id for each of the project's teams.
    pub teams: BTreeMap<String, u32>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Webhook {
    pub url: String,
    pub secret: String,
    pub topics: Vec<Topic>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Topic {
    Replies,
    Handoffs,
    Approvals,
    Runs,
}
