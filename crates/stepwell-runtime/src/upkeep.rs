//! Clearing away what is past keeping.

use std::time::Duration;

use crate::{Runtime, error::Result};

const FIRST_AFTER: Duration = Duration::from_secs(5);
const EVERY: Duration = Duration::from_secs(600);

impl Runtime {
    /// Deletes the conversations that have been quiet for longer than `privacy.keep_for`, and says how many there were.
    pub async fn expire(&self) -> Result<usize> {
        self.refresh_live().await?;
        let (parts, keep_for) = (self.parts(), self.live().project.settings.privacy.keep_for);
        match keep_for.and_then(|time| parts.clock.now().checked_sub(time).ok()) {
            Some(before) => Ok(parts.store.expire(before).await?),
            None => Ok(0),
        }
    }

    pub(crate) async fn keep_up(&self) {
        tokio::time::sleep(FIRST_AFTER).await;
        loop {
            match tokio::try_join!(self.expire(), async { Ok(self.parts().store.forget_dead_nodes().await?) }) {
                Ok((0, ())) => {}
                Ok((conversations, ())) => tracing::info!(conversations, "deleted what was past `keep_for`"),
                Err(error) => tracing::error!(%error, "old conversations could not be deleted"),
            }
            tokio::time::sleep(EVERY).await;
        }
    }
}
