//! The one task of this node that may touch a conversation. It lives while there is work, and then parks it.
//!
//! A turn runs without a lock. Its commit fails if another node has committed meanwhile, and it is then taken again from
//! the new state; that is safe because nothing is written or shown before a commit.

use std::{collections::VecDeque, mem, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use stepwell_engine::{Effect, Event, Input, Library, Record, Standing};
use stepwell_store::Head;
use tokio::sync::oneshot;
use tracing::{Instrument, Span, info_span};

use crate::{
    Runtime, RuntimeError,
    effects::Errand,
    error::Result,
    followed::Followed,
    lease::Holding,
    masking::mask,
    slots::Inbox,
    waiters::{Until, Waiter, Waiters},
};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// How long a failing database is tried before a write leaves, and after. What is given up on is an unknown outcome.
const PATIENCE_BEFORE_WRITE: Duration = Duration::from_secs(2);
const PATIENCE_AFTER_WRITE: Duration = Duration::from_secs(20);

pub(crate) enum Command {
    Input(Request),
    Inspect(oneshot::Sender<Result<Standing>>),
    /// The store has given the conversation to this node, for a timer or an unfinished turn.
    Claimed(Holding),
}

pub(crate) struct Request {
    pub input: Box<Input>,
    pub waiter: Option<Waiter>,
    /// The last event that was in the store when it was first taken up.
    pub seen: Option<u64>,
    pub is_again: bool,
    pub caller: Span,
}

impl Request {
    pub fn new(input: Input, waiter: Option<Waiter>) -> Self {
        Self { input: Box::new(input), waiter, seen: None, is_again: false, caller: Span::current() }
    }

    /// Whether it takes a turn away from another node, unless that is writing. A message whose replies are waited for
    /// gets a turn of its own afterwards.
    fn is_urgent(&self) -> bool {
        let is_message = matches!(*self.input, Input::Message(_));
        self.waiter.as_ref().is_some_and(|waiter| waiter.until == Until::Stored || !is_message)
    }
}

pub(crate) struct Actor {
    runtime: Runtime,
    id: String,
    inbox: Inbox,
    /// They come before the inbox.
    again: VecDeque<Request>,
    conversation: Option<Box<Followed>>,
    uncommitted: Vec<Record>,
    waiters: Waiters,
    /// The effect that the turn waits for.
    effect: Option<BoxFuture<'static, Result<Option<Input>>>>,
    /// How many commands were in the inbox before the last replies went out.
    early: usize,
    /// The store may name this node as the holder, so no other will finish the turn.
    holding: Option<Holding>,
    /// The store shows a write of this actor's as under way.
    is_writing: bool,
    turn: Option<Span>,
}

impl Actor {
    pub fn new(runtime: Runtime, id: String, inbox: Inbox, conversation: Option<Box<Followed>>) -> Self {
        Self {
            runtime,
            id,
            inbox,
            again: VecDeque::new(),
            conversation,
            uncommitted: Vec::new(),
            waiters: Waiters::default(),
            effect: None,
            early: 0,
            holding: None,
            is_writing: false,
            turn: None,
        }
    }

    pub async fn run(mut self) {
        loop {
            // Boxed, so that an actor which waits for a model is small.
            let done = match self.next().await {
                Ok(Some(Command::Input(request))) => Box::pin(self.take(request)).await,
                Ok(Some(Command::Inspect(answer))) => Ok(_ = answer.send(Box::pin(self.standing()).await)),
                Ok(Some(Command::Claimed(holding))) => {
                    self.holding = Some(holding);
                    self.again.extend(self.effect.is_none().then(|| Request::new(Input::Wake, None)));
                    Ok(())
                }
                Ok(None) if self.runtime.slots().retire(&self.id, &self.inbox, &mut self.conversation) => return,
                nothing => nothing.map(drop),
            };
            if let Err(error) = done {
                self.abandon(&error).await;
            }
        }
    }

    async fn next(&mut self) -> Result<Option<Command>> {
        if let Some(request) = self.again.pop_front() {
            return Ok(Some(Command::Input(request)));
        }
        let command = match (&mut self.effect, &self.holding) {
            (None, None) => self.inbox.try_recv().ok(),
            (None, Some(_)) => match tokio::time::timeout(RETRY_AFTER, self.inbox.recv()).await {
                Ok(command) => command,
                Err(_) => return Ok(Some(Command::Input(Request::new(Input::Wake, None)))),
            },
            (Some(effect), _) => tokio::select! {
                biased;
                Some(command) = self.inbox.recv() => Some(command),
                outcome = effect => {
                    self.effect = None;
                    return Ok(outcome?.map(|outcome| Command::Input(Request::new(outcome, None))));
                }
            },
        };
        let Some(mut command) = command.map(|boxed| *boxed) else { return Ok(None) };
        if let Command::Input(request) = &mut command
            && let Input::Message(message) = &mut *request.input
        {
            message.early |= self.early > 0;
        }
        self.early = self.early.saturating_sub(1);
        Ok(Some(command))
    }

    /// Forgets what was not committed. If that is because another node was quicker, it is all taken again.
    async fn abandon(&mut self, error: &RuntimeError) {
        if error.is_conflict() {
            let undone = self.waiters.take_uncommitted();
            let wake = (undone.is_empty() && (self.holding.is_some() || !self.waiters.is_empty()))
                .then(|| Request::new(Input::Wake, None));
            undone.into_iter().chain(wake).rev().for_each(|request| self.again.push_front(request));
        } else {
            if matches!(error, RuntimeError::Store(_) | RuntimeError::Unreadable { .. }) {
                tracing::error!(conversation = self.id, %error, "a turn was abandoned");
            }
            self.waiters.refuse_all(error);
            self.holding.take_if(|_| !matches!(error, RuntimeError::Store(_)));
        }
        // A call that has left runs to its end, so that recovery does not race it.
        if let Some(call) = self.effect.take().filter(|_| self.is_writing) {
            _ = call.await;
        }
        (self.conversation, self.uncommitted, self.is_writing, self.turn) = (None, Vec::new(), false, None);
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
        conversation.written_at = Some(head.updated_at);
        Ok((head, conversation))
    }

    /// Waits until the request may be taken, which is at once unless another node is in the middle of a turn.
    async fn wait_for_turn(&mut self, request: &mut Request) -> Result<()> {
        let (presence, is_urgent, mut pause) = (self.runtime.presence().clone(), request.is_urgent(), FIRST_PAUSE);
        loop {
            let (head, conversation) = self.look().await?;
            let (state, seen) = (conversation.state(), *request.seen.get_or_insert(head.last_seq));
            let is_taken =
                presence.another_holds(&head) && if is_urgent { state.is_writing() } else { state.in_turn() };
            let (is_current, has_replied) = (state.seq() == head.last_seq, conversation.last_reply > seen);
            self.holding.take_if(|_| !presence.holds(&head));
            if is_current && !is_taken {
                if let (true, Input::Message(message)) = (has_replied, &mut *request.input) {
                    (message.early, self.early) = (true, self.inbox.len());
                }
                return Ok(());
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn standing(&mut self) -> Result<Standing> {
        if self.effect.is_none() {
            self.look().await?;
        }
        let conversation = self.conversation.as_deref_mut().ok_or(RuntimeError::Interrupted)?;
        let library = self.runtime.releases().library_for(conversation.state()).await?;
        Ok(conversation.standing(&library))
    }

    /// Gets the conversation ready, and returns the releases to take the request with.
    async fn admit(&mut self, request: &mut Request) -> Result<Library> {
        match *request.input {
            Input::Open { .. } if self.effect.is_some() || self.holding.is_some() => {
                return Err(RuntimeError::Exists(self.id.clone()));
            }
            Input::Open { .. } => self.conversation = Some(Followed::new(&self.id)),
            Input::Outcome(_) => {}
            _ if self.effect.is_none() => self.wait_for_turn(request).await?,
            _ => request.seen = request.seen.or(self.conversation.as_ref().map(|conversation| conversation.last.0)),
        }
        let conversation = self.conversation.as_ref().ok_or(RuntimeError::Interrupted)?;
        self.runtime.releases().library_for(conversation.state()).await
    }

    async fn take(&mut self, mut request: Request) -> Result<()> {
        let library = match self.admit(&mut request).await {
            Ok(library) => library,
            Err(error) => {
                let spoils_turn = !matches!(error, RuntimeError::Exists(_));
                request.waiter.into_iter().for_each(|waiter| waiter.refuse(error.clone()));
                return if spoils_turn { Err(error) } else { Ok(()) };
            }
        };
        let (parts, waiter) = (self.runtime.parts(), request.waiter.take());
        let Some(conversation) = &mut self.conversation else { return Ok(()) };
        let mut input = match waiter {
            Some(_) => Input::clone(&request.input),
            None => mem::replace(&mut *request.input, Input::Wake),
        };
        let (now, is_wake, owed) = (parts.clock.now(), matches!(input, Input::Wake), self.waiters.prepare(&mut input));
        mask(&mut input, &library.live.settings.privacy);
        if !conversation.state().in_turn() && !matches!(input, Input::Open { .. } | Input::Checked { .. }) {
            conversation.handle(&library, now, Input::Script(parts.model.script()))?;
        }
        let output = match conversation.handle(&library, now, input) {
            Ok(output) => output,
            Err(rejected) => {
                waiter.into_iter().for_each(|waiter| waiter.refuse(rejected.clone().into()));
                // Those whose turn another node finished have not been answered.
                let is_owed = self.effect.is_none() && !self.waiters.is_empty();
                self.again.extend(is_owed.then(|| Request::new(Input::Wake, None)));
                return Ok(());
            }
        };
        let turn_ended = !conversation.state().in_turn();
        let turn = self.turn.get_or_insert_with(|| info_span!(parent: &request.caller, "turn", conversation = self.id));
        let turn = turn.clone();
        if let Some(waiter) = waiter {
            self.waiters.add(waiter, owed, request);
        }
        self.uncommitted.extend(output.events);
        let must_commit = turn_ended || output.effects.iter().any(must_follow_commit) || self.waiters.want_commit();
        if must_commit && (is_wake || !self.uncommitted.is_empty()) {
            self.commit(&library).instrument(info_span!(parent: &turn, "commit")).await?;
        }
        if let Some(conversation) = &mut self.conversation {
            self.waiters.answer(conversation, &library);
        }
        output.effects.into_iter().for_each(|effect| self.begin(effect, &library, &turn));
        self.turn.take_if(|_| turn_ended);
        Ok(())
    }

    async fn commit(&mut self, library: &Library) -> Result<()> {
        let Some(conversation) = &mut self.conversation else { return Ok(()) };
        let records = mem::take(&mut self.uncommitted);
        let commit = conversation.commit(&self.id, &records, library, self.runtime.parts().clock.now())?;
        let (holds, writes, opens) =
            (conversation.state().in_turn(), conversation.state().is_writing(), commit.first_seq == 1);
        let patience = match (self.is_writing, writes) {
            (true, _) => PATIENCE_AFTER_WRITE,
            (false, true) => PATIENCE_BEFORE_WRITE,
            (false, false) => Duration::ZERO,
        };
        if holds && self.holding.is_none() {
            self.holding = Some(self.runtime.presence().holding());
        }
        match self.runtime.append(commit, holds, patience).await {
            Err(error) if opens && error.is_conflict() => return Err(RuntimeError::Exists(self.id.clone())),
            appended => appended?,
        }
        self.holding.take_if(|_| !holds);
        self.is_writing = writes;
        self.waiters.committed();
        if records.iter().any(|record| matches!(record.event, Event::Replied { .. })) {
            self.early = self.inbox.len();
        }
        self.runtime.committed(&self.id, &records);
        Ok(())
    }

    fn begin(&mut self, effect: Effect, library: &Library, turn: &Span) {
        let (Some(conversation), settings) = (&self.conversation, &library.live.settings) else { return };
        let errand = Errand {
            runtime: self.runtime.clone(),
            conversation: self.id.clone(),
            seq: conversation.last.0,
            past_budget: conversation.spent.past(&settings.budget.conversation, settings, "This conversation's"),
        };
        if !matches!(effect, Effect::Check(_)) {
            self.effect = Some(errand.carry_out(effect).instrument(turn.clone()).boxed());
            return;
        }
        let (runtime, id) = (self.runtime.clone(), self.id.clone());
        self.runtime.spawn(async move {
            if let Ok(Some(findings)) = errand.carry_out(effect).await {
                runtime.deliver(&id, Command::Input(Request::new(findings, None)));
            }
        });
    }
}

/// A write, and a reservation for one: of two nodes that got this far, only one may go on.
fn must_follow_commit(effect: &Effect) -> bool {
    match effect {
        Effect::Call(permit) => permit.tool().writes,
        Effect::Reserve(reservation) => reservation.keep,
        _ => false,
    }
}
