//! Durable timers, and what other nodes did or left undone. The store says which conversations are due, and the engine
//! works out why.

use std::time::Duration;

use crate::{Runtime, actor::Command, error::Result};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const WOKEN_AT_ONCE: u32 = 256;

impl Runtime {
    /// Fires timers, finishes the turns of nodes that died, and deletes what is past keeping. It never returns.
    pub async fn run_timers(self) {
        tokio::join!(self.keep_looking(), self.keep_up());
    }

    /// Starts a turn in each conversation that is due, and says how many there were.
    pub async fn wake_due(&self) -> Result<usize> {
        let (parts, node) = (self.parts(), self.presence().node);
        Ok(self.wake(parts.store.claim_due(node, parts.clock.now(), WOKEN_AT_ONCE).await?))
    }

    async fn keep_looking(&self) {
        loop {
            if let Err(error) = self.look_around().await {
                if !self.presence().is_after_outage() {
                    tracing::error!(%error, "timers could not be read");
                }
                self.presence().note_failure();
            }
            self.parts().clock.sleep(LOOK_EVERY).await;
        }
    }

    async fn look_around(&self) -> Result<()> {
        let (store, watched) = (&self.parts().store, self.slots().watched());
        if !watched.is_empty() {
            store.last_seqs(&watched).await?.iter().for_each(|(id, seq)| self.slots().announce(id, *seq));
        }
        // A node that cannot run the live release stops here, and leaves the work to the others.
        self.refresh_live().await?;
        self.wake_due().await?;
        let node = self.presence().node;
        self.wake(match self.presence().is_after_outage() {
            // A claim may have gone through while its answer was lost.
            true => store.held_by(node).await?.into_iter().filter(|id| !self.slots().is_busy(id)).collect(),
            false => store.claim_orphans(node, WOKEN_AT_ONCE).await?,
        });
        Ok(())
    }

    fn wake(&self, claimed: Vec<String>) -> usize {
        claimed.iter().for_each(|id| self.deliver(id, Command::Claimed(self.presence().holding())));
        claimed.len()
    }
}
