//! The one task of this node that may touch a conversation. It lives while there is work, and then parks it.
//!
//! A turn runs without a lock. Its commit fails if another node has committed meanwhile, and it is then taken again from
//! the new state; that is safe because nothing is written or shown before a commit.

mod admission;

use std::{collections::VecDeque, mem, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use stepwell_engine::{CallId, Effect, Event, Input, Library, Record, Standing};
use stepwell_store::{Change, StoreError};
use tokio::sync::oneshot;
use tracing::{Instrument, Span, info_span};

use crate::{
    Runtime, RuntimeError,
    commit::Appended,
    effects::Errand,
    error::Result,
    followed::Followed,
    lease::Holding,
    masking::mask,
    slots::Inbox,
    waiters::{Until, Waiter, Waiters},
};

/// When a turn that this node holds is taken up again, after the store has failed it.
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LATEST_RETRY: Duration = Duration::from_secs(8);
/// How long a failing database is tried before a write leaves, and after. What is given up on is an unknown outcome.
const PATIENCE_BEFORE_WRITE: Duration = Duration::from_secs(2);
const PATIENCE_AFTER_WRITE: Duration = Duration::from_secs(20);

pub(crate) enum Command {
    Input(Request),
    Inspect(oneshot::Sender<Result<Standing>>),
    /// The store has given the conversation to this node, for a timer or an unfinished turn.
    Claimed(Holding),
}

impl Command {
    fn wake() -> Self {
        Self::Input(Request::new(Input::Wake, None))
    }
}

pub(crate) struct Request {
    pub input: Box<Input>,
    pub waiter: Option<Waiter>,
    /// The last event that was in the store when it came. A message is no answer to a reply after that.
    pub seen: Option<u64>,
    pub is_again: bool,
    pub caller: Span,
}

impl Request {
    pub fn new(input: Input, waiter: Option<Waiter>) -> Self {
        Self { input: Box::new(input), waiter, seen: None, is_again: false, caller: Span::current() }
    }

    /// Whether it is committed at once, which takes the turn from any node that is not writing. A message whose replies
    /// are waited for gets a turn of its own afterwards.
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
    earlier: VecDeque<Command>,
    conversation: Option<Box<Followed>>,
    uncommitted: Vec<Record>,
    waiters: Waiters,
    /// The effect that the turn waits for.
    effect: Option<BoxFuture<'static, Result<Option<Input>>>>,
    /// Calls that have a share of a limit, and have not left.
    reserved: Vec<CallId>,
    retry_after: Duration,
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
            earlier: VecDeque::new(),
            conversation,
            uncommitted: Vec::new(),
            waiters: Waiters::default(),
            effect: None,
            reserved: Vec::new(),
            retry_after: FIRST_RETRY,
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
                    self.earlier.extend(self.effect.is_none().then(Command::wake));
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
        if let Some(command) = self.earlier.pop_front() {
            return Ok(Some(command));
        }
        let command = match (&mut self.effect, &self.holding) {
            (None, None) => self.inbox.try_recv().ok(),
            (None, Some(_)) => match tokio::time::timeout(self.retry_after, self.inbox.recv()).await {
                Ok(command) => command,
                Err(_) => {
                    self.retry_after = LATEST_RETRY.min(self.retry_after * 2);
                    return Ok(Some(Command::wake()));
                }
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
        Ok(command.map(|boxed| *boxed))
    }

    /// Forgets what was not committed. If that is because another node was quicker, it is all taken again.
    async fn abandon(&mut self, error: &RuntimeError) {
        if error.is_conflict() {
            let undone = self.waiters.take_uncommitted();
            let wake = (undone.is_empty() && (self.holding.is_some() || !self.waiters.is_empty())).then(Command::wake);
            undone
                .into_iter()
                .map(Command::Input)
                .chain(wake)
                .rev()
                .for_each(|command| self.earlier.push_front(command));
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
        // Another node may make those calls.
        self.reserved.clear();
        (self.conversation, self.uncommitted, self.is_writing, self.turn) = (None, Vec::new(), false, None);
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
        // What lost one race must not lose the next, and a store that cannot write must not cost a whole turn each time.
        let is_wake = matches!(*request.input, Input::Wake);
        let (hurries, has_waited) =
            (request.is_urgent() || request.is_again || is_wake, matches!(*request.input, Input::Outcome(_)));
        let (parts, waiter) = (self.runtime.parts(), request.waiter.take());
        let Some(conversation) = &mut self.conversation else { return Ok(()) };
        let mut input = match waiter {
            Some(_) => Input::clone(&request.input),
            None => mem::replace(&mut *request.input, Input::Wake),
        };
        let (now, owed) = (parts.clock.now(), self.waiters.prepare(&mut input));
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
                self.earlier.extend(is_owed.then(Command::wake));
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
        let must_commit = turn_ended || output.effects.iter().any(must_follow_commit) || hurries;
        if must_commit && (is_wake || !self.uncommitted.is_empty()) {
            self.commit(&library).instrument(info_span!(parent: &turn, "commit")).await?;
        } else if has_waited && output.effects.iter().any(|effect| matches!(effect, Effect::Call(_))) {
            self.stay_current().await?;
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
        let (records, before) = (mem::take(&mut self.uncommitted), conversation.last.0);
        let mut commit = conversation.commit(&self.id, &records, library, self.runtime.parts().clock.now())?;
        if !conversation.state().in_turn() {
            commit.index.extend(self.reserved.drain(..).map(|call| Change::ReservationReleased { call: call.0 }));
        }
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
        let appended = self.runtime.append(commit, holds, patience).await;
        if appended.as_ref().is_err_and(RuntimeError::is_conflict) && opens {
            return Err(RuntimeError::Exists(self.id.clone()));
        }
        if appended.is_err() || records.iter().any(|record| matches!(record.event, Event::Replied { .. })) {
            self.gather(before);
        }
        let appended = appended?;
        self.holding.take_if(|_| !holds);
        self.is_writing = writes;
        self.waiters.committed();
        self.runtime.committed(&self.id, &records);
        if appended == Appended::Overtaken { Err(StoreError::Conflict.into()) } else { Ok(()) }
    }

    fn begin(&mut self, effect: Effect, library: &Library, turn: &Span) {
        let (Some(conversation), settings) = (&self.conversation, &library.live.settings) else { return };
        match &effect {
            Effect::Reserve(reservation) if reservation.keep => self.reserved.push(reservation.call),
            Effect::Call(permit) => self.reserved.retain(|call| *call != permit.call()),
            _ => {}
        }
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
