//! Durable storage for conversations, in SQLite.
//!
//! Events are opaque JSON text here. A write has reached the disk when its future resolves; once that future has been
//! polled, dropping it does not take the write back.

mod approvals;
pub mod attachments;
mod column;
mod conversations;
mod error;
mod file;
mod keys;
pub mod outbox;
mod page;
mod people;
mod releases;
mod reservations;
mod schema;
pub mod statistics;
mod store;
mod timers;
mod transaction;
pub mod versions;
mod worker;

pub use approvals::{Approval, ApprovalFilter};
pub use conversations::{Batch, Change, Commit, Summary};
pub use error::StoreError;
pub use keys::{ApiKey, Hash};
pub use page::{Page, PageRequest};
pub use people::{Deed, SessionHolder, User, UserChange, UserChanged};
pub use reservations::{Claim, Reservation};
pub use store::Store;
