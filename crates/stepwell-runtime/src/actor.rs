//! The one task that may touch a conversation. It lives while there is work, and then parks the conversation.

use futures_util::{FutureExt, future::BoxFuture};
use stepwell_engine::{Conversation, Effect, Event, Input, Library, Receipt, Record, Standing};
use stepwell_store::{Commit, StoreError};
use tokio::{sync::oneshot, time::Instant};

use crate::{
    Runtime, RuntimeError,
    effects::carry_out,
    error::Result,
    followed::Followed,
    journal::{encode, index},
    lease,
    slots::Inbox,
};

pub(crate) enum Command {
    Input(Input, Option<Waiter>),
    Inspect(oneshot::Sender<Result<Standing>>),
    RenewLease,
}

pub(crate) struct Waiter {
    pub until: Until,
    pub answer: oneshot::Sender<Result<Receipt>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Until {
    /// The input is durable.
    Stored,
    TurnEnded,
}

/// What a waiter is told when the turn ends.
enum Owed {
    Replies {
        to_customer: bool,
    },
    /// Its message joined a turn whose replies go to another.
    Status,
    /// It repeats this message.
    SameAs(String),
}

pub(crate) struct Actor {
    runtime: Runtime,
    id: String,
    inbox: Inbox,
    conversation: Option<Box<Followed>>,
    uncommitted: Vec<Record>,
    waiters: Vec<(Waiter, Owed)>,
    /// The effect that the turn waits for.
    effect: Option<BoxFuture<'static, Option<Input>>>,
    /// How many commands were in the inbox before the last replies went out.
    early: usize,
    /// When to renew the lease on a write that the store shows as under way.
    renew_at: Option<Instant>,
}

impl Actor {
    pub fn new(runtime: Runtime, id: String, inbox: Inbox, conversation: Option<Box<Followed>>) -> Self {
        Self {
            runtime,
            id,
            inbox,
            conversation,
            uncommitted: Vec::new(),
            waiters: Vec::new(),
            effect: None,
            early: 0,
            renew_at: None,
        }
    }

    pub async fn run(mut self) {
        loop {
            let done = match self.next().await {
                Some(Command::Input(input, waiter)) => self.take(input, waiter).await,
                Some(Command::Inspect(answer)) => Ok(_ = answer.send(self.standing().await)),
                Some(Command::RenewLease) => self.renew_lease().await,
                None if self.runtime.slots().retire(&self.id, &self.inbox, &mut self.conversation) => return,
                None => Ok(()),
            };
            if let Err(error) = done {
                self.abandon(&error).await;
            }
        }
    }

    async fn next(&mut self) -> Option<Command> {
        let Some(effect) = &mut self.effect else { return self.inbox.try_recv().ok() };
        tokio::select! {
            biased;
            Some(command) = self.inbox.recv() => Some(command),
            outcome = effect => {
                self.effect = None;
                outcome.map(|outcome| Command::Input(outcome, None))
            }
            () = tokio::time::sleep_until(self.renew_at.unwrap_or_else(Instant::now)), if self.renew_at.is_some() => {
                Some(Command::RenewLease)
            }
        }
    }

    /// Forgets what was not committed. The store's timer brings an unfinished turn back.
    async fn abandon(&mut self, error: &RuntimeError) {
        if matches!(error, RuntimeError::Store(_) | RuntimeError::Unreadable { .. }) {
            tracing::error!(conversation = self.id, %error, "a turn was abandoned");
        }
        refuse(self.waiters.drain(..).map(|(waiter, _)| waiter), error.clone());
        // A call that has left runs to its end, so that recovery does not race it.
        if let Some(effect) = self.effect.take() {
            effect.await;
        }
        (self.conversation, self.uncommitted, self.renew_at) = (None, Vec::new(), None);
    }

    async fn loaded(&mut self) -> Result<(&mut Conversation, Library)> {
        let conversation = match self.conversation.take() {
            Some(conversation) => conversation,
            None => lease::take_over(self.runtime.parts(), &self.id).await?,
        };
        let conversation = self.conversation.insert(conversation);
        let library = self.runtime.releases().library_for(conversation.state()).await?;
        Ok((conversation, library))
    }

    async fn standing(&mut self) -> Result<Standing> {
        self.early = self.early.saturating_sub(1);
        let parts = self.runtime.parts();
        // Between turns another process may have written, and a look must not wait for its lease.
        if self.effect.is_none() {
            let stored = parts.store.conversation(&self.id).await?.map(|stored| stored.last_seq);
            self.conversation.take_if(|warm| Some(warm.state().seq()) != stored);
        }
        let conversation = match &mut self.conversation {
            Some(conversation) => conversation,
            None => &mut lease::restore(parts, &self.id).await?,
        };
        let library = self.runtime.releases().library_for(conversation.state()).await?;
        Ok(conversation.standing(&library))
    }

    async fn renew_lease(&mut self) -> Result<()> {
        let (_, library) = self.loaded().await?;
        self.commit(&library).await
    }

    async fn take(&mut self, mut input: Input, waiter: Option<Waiter>) -> Result<()> {
        if matches!(input, Input::Open { .. }) {
            if self.conversation.is_some() {
                refuse(waiter, RuntimeError::Exists(self.id.clone()));
                return Ok(());
            }
            self.conversation = Some(Followed::restore(&self.id, &[]));
        }
        let owed = self.prepare(&mut input);
        let waits = waiter.is_some();
        self.waiters.extend(waiter.map(|waiter| (waiter, owed)));
        let (runtime, is_wake) = (self.runtime.clone(), matches!(input, Input::Wake));
        let (conversation, library) = self.loaded().await?;
        let now = runtime.parts().clock.now();
        if !conversation.state().in_turn() && !matches!(input, Input::Open { .. } | Input::Checked { .. }) {
            conversation.handle(&library, now, Input::Script(runtime.parts().model.script()))?;
        }
        let output = match conversation.handle(&library, now, input) {
            Ok(output) => output,
            Err(rejected) => {
                refuse(self.waiters.pop_if(|_| waits).map(|(waiter, _)| waiter), rejected.into());
                return Ok(());
            }
        };
        let turn_ended = !conversation.state().in_turn();
        self.uncommitted.extend(output.events);
        let writes = output.effects.iter().any(|effect| matches!(effect, Effect::Call(permit) if permit.tool().writes));
        let awaited = self.waiters.iter().any(|(waiter, _)| waiter.until == Until::Stored);
        if (turn_ended || writes || awaited) && (is_wake || !self.uncommitted.is_empty()) {
            self.commit(&library).await?;
        }
        self.answer_waiters(&library, turn_ended);
        output.effects.into_iter().for_each(|effect| self.begin(effect));
        Ok(())
    }

    /// Tells the engine how a message stands to the others, and works out what its sender is owed.
    fn prepare(&mut self, input: &mut Input) -> Owed {
        let early = self.early > 0 && !matches!(input, Input::Outcome(_));
        self.early -= usize::from(early);
        let Input::Message(message) = input else { return Owed::Replies { to_customer: false } };
        let has_replies = |(waiter, owed): &(Waiter, Owed)| {
            waiter.until == Until::TurnEnded && matches!(owed, Owed::Replies { to_customer: true } | Owed::SameAs(_))
        };
        message.text = crate::mask_cards(&message.text);
        message.early |= early;
        message.joins = self.waiters.iter().any(has_replies);
        match &message.id {
            Some(id) => Owed::SameAs(id.clone()),
            None if message.joins => Owed::Status,
            None => Owed::Replies { to_customer: true },
        }
    }

    async fn commit(&mut self, library: &Library) -> Result<()> {
        let Some(conversation) = &mut self.conversation else { return Ok(()) };
        let (records, at) = (std::mem::take(&mut self.uncommitted), self.runtime.parts().clock.now());
        let (last_seq, count) = (conversation.state().seq(), records.len() as u64);
        let is_writing = conversation.state().is_writing();
        self.renew_at = is_writing.then(|| Instant::now() + lease::RENEW_EVERY);
        let wake_at = match conversation.state().in_turn() {
            true if is_writing => Some(lease::until(at)),
            // Due at once, so that a restart takes the turn up.
            true => Some(at),
            false => conversation.wake_at(library, at),
        };
        let commit = Commit {
            conversation: self.id.clone(),
            first_seq: last_seq + 1 - count,
            count,
            events: encode(&self.id, &records)?,
            at,
            status: conversation.status(library).as_str(),
            wake_at,
            index: index(&self.id, &records)
                .into_iter()
                .chain(conversation.changes(&records, &library.live.release))
                .collect(),
        };
        match self.runtime.parts().store.append(commit).await {
            Err(StoreError::Conflict) if last_seq == 1 => return Err(RuntimeError::Exists(self.id.clone())),
            appended => appended?,
        }
        if records.iter().any(|record| matches!(record.event, Event::Replied { .. })) {
            self.early = self.inbox.len();
        }
        self.runtime.slots().announce(&self.id, last_seq);
        Ok(())
    }

    fn answer_waiters(&mut self, library: &Library, turn_ended: bool) {
        let Some(conversation) = &mut self.conversation else { return };
        for (waiter, owed) in std::mem::take(&mut self.waiters) {
            let state = conversation.state();
            let receipt = match &owed {
                _ if waiter.until == Until::Stored => None,
                Owed::SameAs(id) => state.receipt(id).flatten().cloned(),
                Owed::Replies { .. } => turn_ended.then(|| state.last_turn(true)),
                Owed::Status => turn_ended.then(|| state.last_turn(false)),
            };
            match receipt {
                Some(receipt) => _ = waiter.answer.send(Ok(receipt)),
                None if waiter.until == Until::Stored => {
                    _ = waiter.answer.send(Ok(Receipt { replies: Vec::new(), status: conversation.status(library) }));
                }
                None => self.waiters.push((waiter, owed)),
            }
        }
    }

    fn begin(&mut self, effect: Effect) {
        let (runtime, id) = (self.runtime.clone(), self.id.clone());
        if !matches!(effect, Effect::Check(_)) {
            self.effect = Some(async move { carry_out(runtime.parts(), &id, effect).await }.boxed());
            return;
        }
        self.runtime.spawn(async move {
            if let Some(findings) = carry_out(runtime.parts(), &id, effect).await {
                runtime.deliver(&id, Command::Input(findings, None));
            }
        });
    }
}

fn refuse(waiters: impl IntoIterator<Item = Waiter>, error: RuntimeError) {
    waiters.into_iter().for_each(|waiter| _ = waiter.answer.send(Err(error.clone())));
}
