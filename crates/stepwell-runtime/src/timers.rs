//! Durable timers. The store says which conversations are due, and the engine works out why.

use std::time::Duration;

use stepwell_engine::Input;

use crate::{Runtime, actor::Command, error::Result};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const WOKEN_AT_ONCE: usize = 256;

impl Runtime {
    /// Fires timers, and finishes the turns that a stop cut short. It never returns.
    pub async fn run_timers(self) {
        loop {
            if let Err(error) = self.wake_due().await {
                tracing::error!(%error, "timers could not be read");
            }
            self.parts().clock.sleep(LOOK_EVERY).await;
        }
    }

    /// Starts a turn in each conversation that is due, and says how many there were.
    pub async fn wake_due(&self) -> Result<usize> {
        // Conversations in the middle of a turn are due too, and must not crowd out the others.
        let limit = WOKEN_AT_ONCE + self.slots().busy_count();
        let mut due = self.parts().store.due(self.parts().clock.now(), limit).await?;
        due.retain(|id| !self.slots().is_busy(id));
        due.iter().for_each(|id| self.deliver(id, Command::Input(Input::Wake, None)));
        Ok(due.len())
    }
}
