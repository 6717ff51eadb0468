//! What an operator can set about a node.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The most conversations with a turn under way.
    pub waiting_turns: u32,
    pub connections: u32,
    /// For one key.
    pub requests_per_second: u32,
    /// For one conversation.
    pub inputs_per_minute: u32,
    /// How long a client may stay idle, or take over its headers, its body or the answer.
    pub client_timeout: Duration,
    /// How long a node that was told to stop goes on serving, while it reports that it is not ready.
    pub stop_delay: Duration,
}

impl Options {
    pub const USUAL: Self = Self {
        waiting_turns: 20_000,
        connections: 30_000,
        requests_per_second: 50_000,
        inputs_per_minute: 1_200,
        // Longer than proxies and clients usually keep an idle connection, so that they close it first.
        client_timeout: Duration::from_secs(180),
        stop_delay: Duration::ZERO,
    };
}
