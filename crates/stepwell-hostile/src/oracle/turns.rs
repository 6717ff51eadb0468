//! Who may speak, and what each turn owes the customer.

use jiff::Timestamp;
use stepwell_engine::{Event, Handoff, Message, Move, RunOutcome, STUCK, Status, Voice};

use super::{Checked, Oracle, breach, require};
use crate::Guarantee;

const MOST_REFUSALS: u32 = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Custody {
    #[default]
    Agent,
    Escalated,
    Staff,
    Closed,
}

#[derive(Default)]
pub(super) struct Turn {
    /// The last turn's end.
    pub began_after: u64,
    pub began_at: Timestamp,
    pub moves: Vec<Move>,
    /// What the engine and the procedure have said.
    pub engine_words: String,
    /// Something broke that must go to staff.
    pub has_fault: bool,
    /// Messages that came while the agent held the conversation.
    messages: u32,
    early_messages: u32,
    replies: u32,
    refusals: u32,
    /// What the customer has been told since a handoff in this turn.
    notices: Option<u32>,
}

impl Oracle {
    pub(super) fn follow_turn(&mut self, event: &Event) -> Checked {
        if self.seq == self.turn.began_after + 1 {
            self.turn.began_at = self.now;
        }
        match event {
            Event::Opened { .. } => self.turn.began_after = self.seq,
            Event::CustomerSaid(message) => self.hear(message)?,
            Event::Replied { reply, by } => {
                require!(self.custody != Custody::Staff, Staff, "The agent wrote after staff took over.");
                self.shown.extend(reply.component.as_ref().map(|shown| shown.name.clone()));
                self.turn.replies += 1;
                self.turn.notices = self.turn.notices.map(|notices| notices + u32::from(*by == Voice::Engine));
                self.turn.engine_words.extend((*by != Voice::Model).then_some(reply.text.as_str()));
            }
            Event::CallStarted { tool, writes, .. } => {
                require!(self.custody != Custody::Staff, Staff, "{tool} was called after staff took over.");
                require!(self.custody == Custody::Agent || !writes, Staff, "{tool} wrote after a handoff or a close.");
            }
            Event::ModelAnswered { moves, .. } => self.turn.moves.extend(moves.iter().map(|it| it.mv.clone())),
            Event::MoveRefused { .. } => {
                self.turn.refusals += 1;
                require!(self.turn.refusals <= MOST_REFUSALS, FailClosed, "A turn went on after eight refused moves.");
            }
            Event::RunEnded { why, .. } | Event::Escalated(Handoff { reason: why, .. }) if why == STUCK => {
                return Err(breach(Guarantee::FailClosed, "A turn went round until the engine stopped it.".into()));
            }
            Event::RunEnded { outcome: RunOutcome::Error, .. } => self.turn.has_fault = true,
            Event::Escalated(_) if matches!(self.custody, Custody::Agent | Custody::Closed) => {
                (self.custody, self.turn.notices) = (Custody::Escalated, Some(0));
            }
            Event::StaffSaid { .. } => {
                (self.custody, self.turn.messages, self.turn.notices) = (Custody::Staff, 0, None)
            }
            Event::HandedBack => (self.custody, self.turn.has_fault, self.turn.notices) = (Custody::Agent, false, None),
            Event::Closed => (self.custody, self.turn.messages, self.turn.notices) = (Custody::Closed, 0, None),
            Event::Signalled { name, .. } => {
                self.signals.push((self.seq, name.clone()));
                self.events_seen.insert(name.clone());
            }
            Event::TurnEnded { status } => self.end_turn(*status)?,
            _ => {}
        }
        Ok(())
    }

    fn hear(&mut self, message: &Message) -> Checked {
        let is_repeat = message.id.is_some() && self.heard.iter().any(|(_, earlier)| earlier.id == message.id);
        require!(!is_repeat, Agreement, "A message that was delivered twice was handled twice.");
        self.heard.push((self.seq, message.clone()));
        if self.custody == Custody::Closed {
            self.custody = Custody::Agent;
        }
        if self.custody == Custody::Agent {
            self.turn.messages += 1;
            self.turn.early_messages += u32::from(message.early);
        }
        self.turn.refusals = 0;
        Ok(())
    }

    fn end_turn(&mut self, status: Status) -> Checked {
        let turn = &self.turn;
        let question_answers = status == Status::AwaitingConfirmation && turn.early_messages >= turn.messages;
        require!(turn.messages == 0 || turn.replies > 0 || question_answers, FailClosed, "A message got no reply.");
        require!(!turn.has_fault || self.custody != Custody::Agent, FailClosed, "A fault did not go to staff.");
        if let Some(notices) = turn.notices {
            require!(turn.replies > 0, FailClosed, "The customer was not told of the handoff.");
            require!(
                notices == 1 || (notices == 0 && !turn.has_fault),
                FailClosed,
                "A handoff gave {notices} notices."
            );
        }
        Ok(())
    }

    /// After everything else has seen the turn's end.
    pub(super) fn forget_turn(&mut self) {
        self.turn = Turn { began_after: self.seq, ..Turn::default() };
        self.judgements.code.clear();
        self.judgements.opinions.clear();
    }
}
