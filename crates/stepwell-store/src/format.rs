//! The versions of what is stored. A later Stepwell opens every earlier one, and an earlier one refuses a later.

use crate::error::{Result, StoreError};

/// Of the tables. Each step has a migration for SQLite and, after 7, one for PostgreSQL.
pub const FORMAT: u32 = 7;
/// Of the events, kept with each commit. It goes up when an earlier Stepwell would misread them.
pub const EVENT_FORMAT: u32 = 2;

pub(crate) fn readable(place: impl ToString, found: u32, supported: u32) -> Result<u32> {
    if found > supported { Err(StoreError::Newer { place: place.to_string(), found, supported }) } else { Ok(found) }
}
