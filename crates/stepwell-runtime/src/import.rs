//! Storing a conversation that was played elsewhere.

use stepwell_engine::{Event, Record};

use crate::{Runtime, error::Result, followed::Followed};

impl Runtime {
    /// Stores the trace under a new id, a turn at a time and at the times that it names. It can go on from there.
    pub async fn import(&self, id: &str, records: &[Record]) -> Result<()> {
        let mut conversation = Followed::new(id);
        for turn in records.split_inclusive(|record| matches!(record.event, Event::TurnEnded { .. })) {
            let Some(last) = turn.last() else { continue };
            conversation.follow(turn);
            let library = self.releases().library_for(conversation.state()).await?;
            self.parts().store.append(conversation.commit(id, turn, &library, last.at)?).await?;
        }
        Ok(())
    }
}
