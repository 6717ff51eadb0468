//! What a person or a key may do.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Permission {
    /// See conversations, sources and statistics.
    Read,
    /// Speak for customers and send outside events, as a channel does.
    Converse,
    /// Decide approvals, take over and hand back.
    Supervise,
    /// Save, preview and publish.
    Author,
    /// Manage people, keys and connections.
    Administer,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Admin,
    Author,
    Staff,
    Viewer,
}

impl Role {
    pub fn permissions(self) -> &'static [Permission] {
        use Permission::*;
        match self {
            Self::Admin => &[Read, Converse, Supervise, Author, Administer],
            Self::Author => &[Read, Author],
            Self::Staff => &[Read, Supervise],
            Self::Viewer => &[Read],
        }
    }

    /// A role that this version does not know may only look.
    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Viewer)
    }
}

/// The word by which the API knows a role or a permission.
pub(crate) fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}
