//! How often visitors may do things, and how many at once.

use crate::pace::{HOUR, Limit, MINUTE, NONE};

/// For what is limited at once, it is the wait that a refused caller is told.
const A_WHILE: i64 = 10;

pub(super) const OPENINGS: Limit = Limit::new("new conversations", MINUTE, [NONE, 60, 6_000]);
pub(super) const MESSAGES: Limit = Limit::new("messages", MINUTE, [40, 600, NONE]);
/// Files that are fetched, and streams that begin.
pub(super) const READS: Limit = Limit::new("requests", MINUTE, [300, 3_000, NONE]);
pub(super) const UPLOADS: Limit = Limit::new("files", HOUR, [60, 120, 10_000]);
pub(super) const STREAMS: Limit = Limit::new("open chats", A_WHILE, [8, 200, 10_000]);
/// Each is held in memory while it comes.
pub(super) const UPLOADS_UNDER_WAY: Limit = Limit::new("uploads at once", A_WHILE, [4, 8, 32]);
