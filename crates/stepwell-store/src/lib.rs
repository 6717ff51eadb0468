//! Durable storage for conversations, in SQLite or PostgreSQL.
//!
//! Events are opaque JSON text here. A write has reached the disk when its future resolves; once that future has been
//! polled, dropping it does not take the write back.

mod address;
mod approvals;
pub mod attachments;
mod batches;
mod conversations;
pub mod copy;
mod erasure;
mod error;
mod format;
mod keys;
mod memos;
mod nodes;
mod notes;
pub mod outbox;
mod page;
mod people;
mod postgres;
mod releases;
mod reservations;
mod sql;
mod sqlite;
pub mod statistics;
mod store;
mod switches;
mod transaction;
pub mod versions;
mod worker;

pub use address::Address;
pub use approvals::{Approval, ApprovalFilter};
pub use batches::Batch;
pub use conversations::{Change, Commit, Summary};
pub use erasure::Erasure;
pub use error::StoreError;
pub use format::{EVENT_FORMAT, FORMAT};
pub use keys::{ApiKey, Hash};
pub use nodes::{Head, Hold, LEASE, Look, NodeId};
pub use page::{Page, PageRequest};
pub use people::{Deed, SessionHolder, User, UserChange, UserChanged};
pub use reservations::{Claim, Reservation};
pub use store::Store;
pub use switches::Orders;
