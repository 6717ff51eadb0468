//! Getting a conversation ready for a request, in view of what other nodes have done and are doing.

use std::time::Duration;

use stepwell_engine::{Input, Library, Standing};
use stepwell_store::{Head, StoreError};

use super::{Actor, Command, Request};
use crate::{RuntimeError, error::Result, followed::Followed};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

impl Actor {
    /// Returns the releases to take the request with.
    pub(super) async fn admit(&mut self, request: &mut Request) -> Result<Library> {
        match *request.input {
            Input::Open { .. } if self.effect.is_some() || self.holding.is_some() || !self.waiters.is_empty() => {
                return Err(RuntimeError::Exists(self.id.clone()));
            }
            Input::Open { .. } => self.conversation = Some(Followed::new(&self.id)),
            Input::Outcome(_) => {}
            _ if self.effect.is_none() => self.wait_for_turn(request).await?,
            _ => {}
        }
        let conversation = self.conversation.as_ref().ok_or(RuntimeError::Interrupted)?;
        let seen = *request.seen.get_or_insert(conversation.last.0);
        if let Input::Message(message) = &mut *request.input {
            message.early |= conversation.last_reply > seen;
        }
        self.runtime.releases().library_for(conversation.state()).await
    }

    pub(super) async fn standing(&mut self) -> Result<Standing> {
        if self.effect.is_none() {
            self.look().await?;
        }
        let conversation = self.conversation.as_deref_mut().ok_or(RuntimeError::Interrupted)?;
        let library = self.runtime.releases().library_for(conversation.state()).await?;
        Ok(conversation.standing(&library))
    }

    /// Fails if another node has committed during this turn, as it does when staff take over there.
    pub(super) async fn stay_current(&mut self) -> Result<()> {
        let look = self.runtime.parts().store.look(&self.id).await?;
        let known = self.conversation.as_ref().map(|conversation| conversation.last.0);
        if look.head.map(|head| head.last_seq) == known { Ok(()) } else { Err(StoreError::Conflict.into()) }
    }

    /// Notes of all that has come so far that it came before the events after `seen`.
    pub(super) fn gather(&mut self, seen: u64) {
        self.earlier.extend(std::iter::from_fn(|| self.inbox.try_recv().ok().map(|boxed| *boxed)));
        for command in &mut self.earlier {
            if let Command::Input(request) = command {
                request.seen.get_or_insert(seen);
            }
        }
    }

    /// Returns at once, unless another node is in the middle of a turn.
    async fn wait_for_turn(&mut self, request: &mut Request) -> Result<()> {
        let (presence, mut pause) = (self.runtime.presence().clone(), FIRST_PAUSE);
        loop {
            let is_urgent = |command: &Command| matches!(command, Command::Input(behind) if behind.is_urgent());
            let is_urgent = request.is_urgent() || self.earlier.iter().any(is_urgent);
            let (head, conversation) = self.look().await?;
            let state = conversation.state();
            let is_taken =
                presence.another_holds(&head) && if is_urgent { state.is_writing() } else { state.in_turn() };
            let is_current = state.seq() == head.last_seq;
            request.seen.get_or_insert(head.last_seq);
            self.holding.take_if(|_| !presence.holds(&head));
            if is_current && !is_taken {
                return Ok(());
            }
            // Whatever comes is followed by a look at once, so a yes to a question that was just shown counts.
            self.gather(head.last_seq);
            match tokio::time::timeout(pause, self.inbox.recv()).await.ok().flatten().map(|boxed| *boxed) {
                Some(Command::Inspect(answer)) => _ = answer.send(self.standing().await),
                Some(command) => self.earlier.push_back(command),
                None => pause = LONGEST_PAUSE.min(pause * 2),
            }
        }
    }

    /// Brings the conversation, and the live release, up to what the store has.
    async fn look(&mut self) -> Result<(Head, &mut Followed)> {
        let store = &self.runtime.parts().store;
        let look = store.look(&self.id).await?;
        self.runtime.releases().obey(look.orders).await?;
        let warm = self.conversation.take();
        let head = look.head.ok_or_else(|| RuntimeError::NoConversation(self.id.clone()))?;
        let conversation = match warm {
            Some(warm) if (warm.last.0, warm.written_at) == (head.last_seq, Some(head.updated_at)) => warm,
            stale => Followed::read(store, &self.id, stale).await?,
        };
        let conversation = self.conversation.insert(conversation);
        (conversation.created_at, conversation.written_at) = (Some(head.created_at), Some(head.updated_at));
        Ok((head, conversation))
    }
}
