//! Durable storage for conversations.
