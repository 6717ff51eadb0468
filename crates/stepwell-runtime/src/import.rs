//! Storing a conversation that was played elsewhere.

use stepwell_engine::{Conversation, Event, Record};
use stepwell_store::Commit;

use crate::{
    Runtime,
    error::Result,
    followed::Followed,
    journal::{encode, index},
};

impl Runtime {
    /// Stores the trace under a new id, a turn at a time and at the times that it names. It can go on from there.
    pub async fn import(&self, id: &str, records: &[Record]) -> Result<()> {
        let mut followed = Followed::restore(id, &[]);
        let mut stored = 0;
        for turn in records.split_inclusive(|record| matches!(record.event, Event::TurnEnded { .. })) {
            let (Some(first), Some(last)) = (turn.first(), turn.last()) else { continue };
            stored += turn.len();
            let mut conversation = Conversation::restore(id, &records[..stored]);
            let library = self.releases().library_for(conversation.state()).await?;
            let commit = Commit {
                conversation: id.to_owned(),
                first_seq: first.seq,
                count: turn.len() as u64,
                events: encode(id, turn)?,
                at: last.at,
                status: conversation.status(&library).as_str(),
                wake_at: conversation.wake_at(&library, last.at),
                index: [index(id, turn), followed.changes(turn, &library.live.release)].concat(),
            };
            self.parts().store.append(commit).await?;
        }
        Ok(())
    }
}
