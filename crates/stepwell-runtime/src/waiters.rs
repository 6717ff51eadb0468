//! Those who wait for an input to be dealt with, and what each of them is told.

use stepwell_engine::{Input, Library, Receipt};
use tokio::sync::oneshot;

use crate::{RuntimeError, actor::Request, error::Result, followed::Followed};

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

impl Waiter {
    pub fn refuse(self, error: RuntimeError) {
        _ = self.answer.send(Err(error));
    }
}

/// What a waiter is told when the turn ends.
pub(crate) enum Owed {
    Replies {
        to_customer: bool,
    },
    /// Its message joined a turn whose replies go to another.
    Status,
    /// It repeats this message.
    SameAs(String),
}

struct Waiting {
    waiter: Waiter,
    owed: Owed,
    /// Kept until it is committed, since another node may commit first.
    uncommitted: Option<Box<Request>>,
}

#[derive(Default)]
pub(crate) struct Waiters(Vec<Waiting>);

impl Waiters {
    /// Tells the engine whether a message joins others, and works out what its sender is owed.
    pub fn prepare(&self, input: &mut Input) -> Owed {
        let Input::Message(message) = input else { return Owed::Replies { to_customer: false } };
        message.joins = self.0.iter().any(|Waiting { waiter, owed, .. }| {
            waiter.until == Until::TurnEnded && matches!(owed, Owed::Replies { to_customer: true } | Owed::SameAs(_))
        });
        match &message.id {
            Some(id) => Owed::SameAs(id.clone()),
            None if message.joins => Owed::Status,
            None => Owed::Replies { to_customer: true },
        }
    }

    pub fn add(&mut self, waiter: Waiter, owed: Owed, request: Request) {
        self.0.push(Waiting { waiter, owed, uncommitted: Some(Box::new(request)) });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn committed(&mut self) {
        self.0.iter_mut().for_each(|waiting| waiting.uncommitted = None);
    }

    /// The requests that another node's commit has undone, with their waiters.
    pub fn take_uncommitted(&mut self) -> Vec<Request> {
        let undone = self.0.extract_if(.., |waiting| waiting.uncommitted.is_some());
        let again = |Waiting { waiter, uncommitted, .. }| {
            uncommitted.map(|request| Request { waiter: Some(waiter), is_again: true, ..*request })
        };
        undone.filter_map(again).collect()
    }

    pub fn refuse_all(&mut self, error: &RuntimeError) {
        self.0.drain(..).for_each(|waiting| waiting.waiter.refuse(error.clone()));
    }

    pub fn answer(&mut self, conversation: &mut Followed, library: &Library) {
        for waiting in std::mem::take(&mut self.0) {
            let (state, turn_ended) = (conversation.state(), !conversation.state().in_turn());
            let receipt = match &waiting.owed {
                _ if waiting.waiter.until == Until::Stored => {
                    Some(Receipt { replies: Vec::new(), status: conversation.status(library) })
                }
                Owed::SameAs(id) => state.receipt(id).flatten().cloned(),
                Owed::Replies { .. } => turn_ended.then(|| state.last_turn(true)),
                Owed::Status => turn_ended.then(|| state.last_turn(false)),
            };
            match receipt {
                Some(receipt) => _ = waiting.waiter.answer.send(Ok(receipt)),
                None => self.0.push(waiting),
            }
        }
    }
}
