//! Lists, a page at a time.

use serde::{Deserialize, Serialize};
use stepwell_store::PageRequest;
use utoipa::{IntoParams, ToSchema};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Paging {
    /// The `next` of the page before.
    cursor: Option<String>,
    /// 50 by default, and 500 at most.
    limit: Option<usize>,
}

impl From<Paging> for PageRequest {
    fn from(Paging { cursor, limit }: Paging) -> Self {
        Self { cursor: cursor.filter(|cursor| !cursor.is_empty()), limit: limit.unwrap_or(Self::default().limit) }
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Page<T> {
    /// The newest first.
    items: Vec<T>,
    /// The `cursor` for the next page, or null on the last.
    next: Option<String>,
}

/// A short list, whole.
impl<Row, T: From<Row>> From<Vec<Row>> for Page<T> {
    fn from(items: Vec<Row>) -> Self {
        stepwell_store::Page { items, next: None }.into()
    }
}

impl<Row, T: From<Row>> From<stepwell_store::Page<Row>> for Page<T> {
    fn from(page: stepwell_store::Page<Row>) -> Self {
        Self { items: page.items.into_iter().map(T::from).collect(), next: page.next }
    }
}
