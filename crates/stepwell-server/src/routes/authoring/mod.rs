//! What the editors and the preview need.

use super::Table;

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {}

pub(super) fn table() -> Table {
    Vec::new()
}
