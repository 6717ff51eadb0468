//! Which procedure to start, or to ask about.

use stepwell_engine::{Move, Offer, Proposal};
use stepwell_lang::ProcedureId;

use super::planned;
use crate::capable::menu::distinct;
use crate::capable::reply::Reply;

/// More choices than this no longer make a clear question.
const MOST_CHOICES: usize = 3;

pub(super) struct Routing {
    /// A start, or a question about which to start.
    now: Option<Move>,
    later: Option<ProcedureId>,
}

impl Routing {
    pub fn read(offer: &Offer, reply: &Reply) -> Self {
        let startable = |name: &str| offer.startable.iter().find(|id| id.eq_ignore_ascii_case(name)).cloned();
        let running = offer.run.as_ref().map(|run| &run.procedure);
        // A name that cannot be started goes to the engine, which refuses it in the trace.
        let start = reply.text("start").map(|name| startable(name).unwrap_or_else(|| name.into()));
        let start = start.filter(|id| Some(id) != running);
        let later = reply.text("queue").and_then(startable).filter(|id| Some(id) != start.as_ref());
        let rivals = reply.names("clarify").into_iter().filter_map(|name| startable(&name));
        let rivals = rivals.filter(|id| Some(id) != later.as_ref());
        let mut choices = distinct(start.clone().into_iter().chain(rivals), PartialEq::eq);
        choices.truncate(MOST_CHOICES);
        // Compared as the setting is stored, so that a confidence equal to it is not below it.
        let is_sure =
            reply.get("confidence").as_f64().is_none_or(|it| it as f32 >= offer.project.settings.clarify_below);
        match start {
            Some(id) if is_sure || choices.len() < 2 => Self { now: Some(Move::Start(id)), later },
            _ if choices.len() >= 2 => Self { now: Some(Move::Clarify(choices)), later: None },
            // With nothing before it, a queued procedure would never start.
            _ if running.is_none() => Self { now: later.map(Move::Start), later: None },
            _ => Self { now: None, later },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.now.is_none() && self.later.is_none()
    }

    pub fn started(&self) -> Option<&ProcedureId> {
        if let Some(Move::Start(id)) = &self.now { Some(id) } else { None }
    }

    pub fn asks_which(&self) -> bool {
        matches!(self.now, Some(Move::Clarify(_)))
    }

    /// `queue` comes first, since the other move may end the turn.
    pub fn moves(self) -> impl Iterator<Item = Proposal> {
        self.later.map(Move::Queue).into_iter().chain(self.now).map(planned)
    }
}
