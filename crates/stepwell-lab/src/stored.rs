//! Choosing stored conversations, a page at a time.

use futures_util::{Stream, stream};
use jiff::Timestamp;
use stepwell_runtime::RuntimeError;
use stepwell_store::{PageRequest, Store, Summary};

/// By default all of them, the latest to begin first.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Only these, in this order.
    pub ids: Vec<String>,
    /// Only those that began at this time or later.
    pub since: Option<Timestamp>,
    pub limit: Option<usize>,
}

impl Selection {
    pub(crate) fn pages(self, store: Store) -> impl Stream<Item = Result<Vec<Summary>, RuntimeError>> {
        let first = PageRequest { cursor: None, limit: PageRequest::MAX_LIMIT };
        let left = self.limit.unwrap_or(usize::MAX);
        stream::try_unfold((Some(first), left), move |(request, left)| {
            let (selection, store) = (self.clone(), store.clone());
            async move {
                let Some(request) = request.filter(|_| left > 0) else { return Ok(None) };
                let (mut page, next) = selection.page(&store, request).await?;
                page.truncate(left);
                let rest = (next, left - page.len());
                Ok(Some((page, rest)))
            }
        })
    }

    async fn page(
        self,
        store: &Store,
        request: PageRequest,
    ) -> Result<(Vec<Summary>, Option<PageRequest>), RuntimeError> {
        let (mut found, mut next) = (Vec::new(), None);
        for id in &self.ids {
            found.push(store.conversation(id).await?.ok_or_else(|| RuntimeError::NoConversation(id.clone()))?);
        }
        if self.ids.is_empty() {
            let page = store.conversations(None, request.clone()).await?;
            (found, next) = (page.items, page.next.map(|cursor| PageRequest { cursor: Some(cursor), ..request }));
        }
        found.retain(|summary| self.since.is_none_or(|since| summary.created_at >= since));
        // The list is newest first, so after a page that is all too old there is nothing more.
        let next = next.filter(|_| !found.is_empty());
        Ok((found, next))
    }
}
