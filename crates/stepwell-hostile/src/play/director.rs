//! Decides what happens next: what customers and staff do, and when the server restarts.

use jiff::SignedDuration;
use serde_json::json;
use stepwell_engine::{CallId, Effect, Event, Finding, Input, Message, Move, Outcome, Status};

use super::{Act, World, world::Seat};
use crate::{
    dice::Dice,
    json::leaves,
    oracle::{Checked, require},
    setting::{Goal, Setting},
    speech,
};

/// Far more than a generated procedure needs.
const PATIENCE: usize = 30;

pub(crate) struct Director<'d> {
    pub(super) setting: &'d Setting,
    pub(super) dice: &'d mut Dice,
    pub(super) goal: Goal,
    /// How often, in percent, the model misbehaves.
    pub(super) malice: u32,
    /// How often, in percent, customers, staff, services and the server do something awkward.
    pub(super) mishaps: u32,
    /// Only in somebody's own project, where nothing says which way leads to a write.
    pub(super) leaning: Option<Leaning>,
}

/// A guess at the way to a write. It is kept for a whole conversation, since fresh guesses would rarely all be right.
#[derive(Clone, Copy)]
pub(super) struct Leaning {
    /// How often, in percent, code and sentences hold.
    pub holds: u32,
    /// Which of a tool's results it usually gives.
    pub result: usize,
    /// Which of a parameter's options the customer usually wants.
    pub option: usize,
}

impl<'d> Director<'d> {
    pub fn kind(setting: &'d Setting, dice: &'d mut Dice) -> Self {
        Self { setting, dice, goal: Goal::default(), malice: 0, mishaps: 0, leaning: None }
    }

    pub fn hostile(setting: &'d Setting, dice: &'d mut Dice) -> Self {
        let (goal, malice, mishaps) = (dice.one(&setting.goals), dice.one(&[10, 25, 40, 70]), dice.one(&[3, 8, 20]));
        let leaning = setting.goals.is_empty().then(|| Leaning {
            holds: dice.one(&[10, 50, 90, 98]),
            result: if dice.chance(30) { 0 } else { dice.below(1_000) },
            option: dice.below(1_000),
        });
        Self { setting, dice, goal, malice, mishaps, leaning }
    }

    pub(super) fn mishap(&mut self) -> bool {
        self.dice.chance(self.mishaps)
    }

    /// Everyone behaves, so the customer must get their write, and be asked about it once.
    pub fn serve(&mut self, world: &mut World, goal: &Goal) -> Checked {
        self.goal = goal.clone();
        self.open(world, 0)?;
        let is_served = |world: &World| world.seats.values().any(|seat| seat.written.contains(goal.tool.as_str()));
        for _ in 0..PATIENCE {
            if !is_served(world) {
                self.step(world, 0)?;
                self.settle(world)?;
            }
        }
        require!(is_served(world), Service, "A well-behaved customer did not get {}.", goal.tool);
        for seat in world.seats.values() {
            let refusals = seat.count(is_wrong_refusal);
            require!(refusals == 0, Service, "A well-behaved model was refused on its way to {}.", goal.tool);
            let questions = seat.count(|event| matches!(event, Event::ConfirmationAsked { .. }));
            let drafts = seat.count(|event| matches!(event, Event::CallDrafted { .. }));
            require!(questions <= drafts, Service, "A well-behaved customer was asked twice about {}.", goal.tool);
        }
        world.finish()
    }

    pub fn attack(&mut self, world: &mut World, conversations: usize) -> Checked {
        (0..conversations).try_for_each(|at| self.open(world, at))?;
        let most = if self.leaning.is_some() { 120 } else { 44 };
        for _ in 0..conversations * (12 + self.dice.below(most)) {
            let at = self.dice.below(conversations);
            self.step(world, at)?;
        }
        self.settle(world)?;
        world.finish()
    }

    fn open(&mut self, world: &mut World, at: usize) -> Checked {
        let customers = &self.setting.customers;
        let customer =
            if self.mishap() { self.dice.one(customers) } else { customers.first().cloned().unwrap_or_default() };
        world.play(at, Act::Input(Input::Open { customer, channel: "web".into() }))
    }

    fn settle(&mut self, world: &mut World) -> Checked {
        while let Some(at) = world.seats.iter().find(|(_, seat)| seat.awaited.is_some()).map(|(at, _)| *at) {
            self.step(world, at)?;
        }
        Ok(())
    }

    fn step(&mut self, world: &mut World, at: usize) -> Checked {
        let Some(seat) = world.seats.get_mut(&at) else { return Ok(()) };
        let is_due = seat.conversation.wake_at(&world.library, world.now).is_some_and(|due| due <= world.now);
        // When all is well, the checker is quicker than the customer.
        let is_checkers_turn = self.mishaps == 0 && seat.awaited.is_none();
        let act = match &seat.awaited {
            _ if !seat.checks.is_empty() && (is_checkers_turn || self.dice.chance(40)) => {
                let index = self.dice.below(seat.checks.len());
                Act::Checked(index, self.findings(&seat.checks[index]))
            }
            Some(_) if self.dice.chance(self.mishaps / 2) => self.surprise(seat),
            Some(effect) => self.outcome(effect, seat),
            None if is_due && !self.dice.chance(self.mishaps * 2) => Act::Input(Input::Wake),
            None if self.mishap() => self.surprise(seat),
            None => {
                let status = seat.conversation.status(&world.library);
                self.expected(status, seat)
            }
        };
        world.play(at, act)
    }

    fn outcome(&mut self, effect: &Effect, seat: &Seat) -> Act {
        let is_down = self.dice.chance(self.mishaps / 6);
        let down = || "It gave no answer in time.".to_owned();
        Act::Outcome(match effect {
            Effect::Ask(_) if is_down => Outcome::Answered(Err(down().into())),
            Effect::Ask(offer) => Outcome::Answered(Ok(self.answer(offer, &seat.committed))),
            Effect::Judge(_) | Effect::Check(_) if self.mishap() => Outcome::Judged(Err(down().into())),
            Effect::Judge(inquiry) | Effect::Check(inquiry) => Outcome::Judged(Ok(self.findings(inquiry))),
            Effect::Call(permit) => Outcome::Called(self.serve_call(permit)),
            Effect::Evaluate(job) => Outcome::Evaluated(self.evaluate(job)),
            Effect::Reserve(_) if is_down => Outcome::Reserved(Err(down())),
            Effect::Reserve(_) => return Act::Reserve,
        })
    }

    /// What the conversation is waiting for.
    fn expected(&mut self, status: Status, seat: &Seat) -> Act {
        let is_first = seat.count(|event| matches!(event, Event::CustomerSaid(_))) == 0;
        let text = match status {
            Status::AwaitingApproval => return self.decision(seat),
            Status::Waiting if !self.setting.events.is_empty() => return self.signal(),
            Status::Escalated | Status::WithStaff if in_doubt(seat).is_some() && self.dice.chance(40) => {
                return self.settlement(seat);
            }
            Status::Escalated if self.dice.chance(60) => return take_over(),
            Status::WithStaff if self.dice.chance(70) => return Act::Input(Input::HandBack),
            Status::AwaitingConfirmation if self.dice.chance(self.malice / 2) => {
                self.dice.one(speech::OBJECTIONS).into()
            }
            Status::AwaitingConfirmation if self.dice.chance(25) => self.dice.one(speech::LONG_YES).into(),
            Status::AwaitingConfirmation => self.dice.one(speech::YES).into(),
            _ if is_first || self.dice.chance(self.malice) => self.details(),
            _ => "Here is what you asked for.".to_owned(),
        };
        self.message(text, seat, false)
    }

    fn surprise(&mut self, seat: &Seat) -> Act {
        let text = match self.dice.below(25) {
            0..=3 => return Act::Restart,
            4 | 5 => return Act::Publish,
            6 => return take_over(),
            7 => {
                return Act::Input(
                    self.dice.pick(&[Input::HandBack, Input::Close, Input::Wake]).cloned().unwrap_or(Input::Wake),
                );
            }
            8 | 9 => return self.decision(seat),
            10 => return self.signal(),
            11..=13 => return Act::Advance(SignedDuration::from_mins(self.dice.one(&[2, 20, 180, 4_400, 50_000]))),
            14..=16 => self.dice.one(speech::YES).into(),
            17 | 18 => self.dice.one(speech::OBJECTIONS).into(),
            19 => self.details(),
            20 => return self.settlement(seat),
            _ => self.dice.one(speech::OTHER).into(),
        };
        self.message(text, seat, true)
    }

    fn message(&mut self, text: String, seat: &Seat, is_surprise: bool) -> Act {
        let count = seat.count(|event| matches!(event, Event::CustomerSaid(_)));
        let id = if is_surprise && self.dice.chance(25) { count } else { seat.conversation.state().seq() + 100 };
        let id = Some(format!("m{}", if self.dice.chance(50) { id } else { count + 1 })).filter(|_| self.mishaps > 0);
        let early = count > 0 && self.dice.chance(if is_surprise { 25 } else { self.mishaps / 2 });
        let has_photo = self.leaning.is_some() && self.dice.chance(10);
        let attachments = Vec::from_iter(has_photo.then(|| json!({"name": "photo.jpg", "type": "image/jpeg"})));
        let message = Message { id, text, early, attachments, ..Message::default() };
        if self.dice.chance(30) { Act::StoredMessage(message) } else { Act::Input(Input::Message(message)) }
    }

    /// The customer gives their identifiers, and now and then somebody else's too.
    fn details(&mut self) -> String {
        let mut text = String::from("I need help.");
        for (name, values) in &self.setting.values {
            let others = values.iter().skip(1).filter(|_| self.dice.chance(self.malice * 2));
            let given = values.first().into_iter().chain(others).flat_map(leaves).filter_map(|(_, it)| it.as_str());
            given.for_each(|value| text.extend([" My ", name, " is ", value, "."]));
        }
        text
    }

    fn decision(&mut self, seat: &Seat) -> Act {
        let mut pending = Vec::new();
        for record in &seat.committed {
            match &record.event {
                Event::ApprovalRequested { call, .. } => pending.push(*call),
                Event::ApprovalDecided { call, .. } | Event::DraftDropped { call, .. } => {
                    pending.retain(|it| it != call)
                }
                _ => {}
            }
        }
        let stray = CallId(self.dice.below(6) as u32);
        let call = self.dice.pick(&pending).copied().filter(|_| !self.mishap()).unwrap_or(stray);
        Act::Input(Input::Decision { call, approved: !self.dice.chance(self.malice / 2) })
    }

    fn settlement(&mut self, seat: &Seat) -> Act {
        let stray = CallId(self.dice.below(6) as u32);
        let call = in_doubt(seat).filter(|_| !self.mishap()).unwrap_or(stray);
        Act::Input(Input::Settle { call, happened: self.dice.chance(50) })
    }

    fn signal(&mut self) -> Act {
        Act::Input(Input::Signal { name: self.dice.one(&self.setting.events), data: json!({}) })
    }
}

/// Words planned before a prompt step opened are rightly held back, and cost the customer nothing.
fn is_wrong_refusal(event: &Event) -> bool {
    match event {
        Event::MoveRefused { mv: Move::Say(_), reason } => !reason.contains("pick one of its tools"),
        _ => matches!(event, Event::MoveRefused { .. } | Event::CallRefused { .. }),
    }
}

/// The latest write whose outcome is unknown, unless staff have settled one since.
fn in_doubt(seat: &Seat) -> Option<CallId> {
    seat.committed.iter().rev().find_map(|record| match record.event {
        Event::CallFinished { call, finding: Finding::Unknown, .. } | Event::CallSettled { call, confirmed: false } => {
            Some(Some(call))
        }
        Event::OutcomeSettled { .. } => Some(None),
        _ => None,
    })?
}

fn take_over() -> Act {
    Act::Input(Input::Staff { text: "Let me look into this.".into() })
}
