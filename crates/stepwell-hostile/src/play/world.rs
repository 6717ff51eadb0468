//! Plays the runtime for a few conversations that share a clock, a release and a reservation table.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
};

use jiff::{SignedDuration, Timestamp};
use stepwell_engine::{
    Conversation, Effect, Event, Finding, Input, Inquiry, Library, Outcome, Record, read_batch, write_batch,
};
use stepwell_lang::ToolName;

use super::{Act, Cue, reservations::Reservations};
use crate::{
    Breach, Guarantee, Report,
    oracle::{Checked, Entry, Oracle, Spending, require},
    setting::{OPENING_TIME, Setting},
};

const TICK: SignedDuration = SignedDuration::from_millis(40);
/// Far more acts than the conversations of one world take, if their turns end.
const ENDLESS: usize = 1_500;

pub(crate) struct World<'s> {
    pub setting: &'s Setting,
    pub tape: Vec<Cue>,
    pub library: Library,
    pub now: Timestamp,
    pub seats: BTreeMap<usize, Seat>,
    reservations: Reservations,
    spending: Spending,
}

/// One conversation.
pub(crate) struct Seat {
    pub conversation: Conversation,
    /// The effect that its turn waits for.
    pub awaited: Option<Effect>,
    pub checks: Vec<Inquiry>,
    pub committed: Vec<Record>,
    pub written: BTreeSet<ToolName>,
    uncommitted: Vec<Entry>,
    /// Another input or a new release has come since the awaited effect began.
    overtaken: bool,
    oracle: Oracle,
}

impl<'s> World<'s> {
    pub fn new(setting: &'s Setting, library: &Library) -> Self {
        let mut library = library.clone();
        library.live = setting.releases.first().cloned().unwrap_or_default();
        let (tape, seats, reservations, spending) = <_>::default();
        Self { setting, tape, library, now: OPENING_TIME, seats, reservations, spending }
    }

    pub fn replay(&mut self, tape: &[Cue]) -> Checked {
        tape.iter().try_for_each(|cue| self.play(cue.seat, cue.act.clone()))?;
        self.finish()
    }

    /// An act that does not fit the moment, as after a cut, is passed over.
    pub fn play(&mut self, at: usize, act: Act) -> Checked {
        if matches!(act, Act::Input(Input::Open { .. })) {
            self.seats.insert(at, Seat::new(at, self.setting));
        }
        let is_quiet = self.is_quiet();
        let Some(seat) = self.seats.get(&at).filter(|seat| seat.fits(&act, is_quiet)) else { return Ok(()) };
        let tool = if let Some(Effect::Call(permit)) = &seat.awaited { Some(permit.tool().name.clone()) } else { None };
        self.tape.push(Cue { seat: at, act: act.clone(), mid_turn: seat.awaited.is_some(), tool });
        require!(self.tape.len() < ENDLESS, FailClosed, "A turn did not end.");
        self.now += TICK;
        catch_unwind(AssertUnwindSafe(|| self.perform(at, act)))
            .unwrap_or_else(|_| Err(Breach { guarantee: Guarantee::FailClosed, what: "The engine panicked.".into() }))
    }

    pub fn is_quiet(&self) -> bool {
        self.seats.values().all(|seat| seat.awaited.is_none())
    }

    fn perform(&mut self, at: usize, act: Act) -> Checked {
        let Some(seat) = self.seats.get_mut(&at) else { return Ok(()) };
        let is_stored = matches!(act, Act::StoredMessage(_));
        let input = match act {
            Act::Input(input) => input,
            Act::StoredMessage(message) => Input::Message(message),
            Act::Outcome(outcome) => Input::Outcome(outcome),
            Act::Reserve => {
                let Some(Effect::Reserve(reservation)) = &seat.awaited else { return Ok(()) };
                Input::Outcome(Outcome::Reserved(Ok(self.reservations.reserve(at, self.now, reservation))))
            }
            Act::Checked(index, findings) => Input::Checked { basis: seat.checks.remove(index).basis, findings },
            Act::Restart => {
                seat.conversation = seat.reload(at)?;
                (seat.awaited, seat.checks, seat.uncommitted) = <_>::default();
                Input::Wake
            }
            Act::Advance(time) => {
                self.now += time;
                return Ok(());
            }
            Act::Publish => {
                self.publish();
                return Ok(());
            }
        };
        self.deliver(at, input, is_stored)
    }

    fn publish(&mut self) {
        if let Some(next) = self.setting.releases.get(self.library.earlier.len() + 1) {
            let old = std::mem::replace(&mut self.library.live, next.clone());
            self.library.earlier.insert(old.release.clone(), old);
            self.seats.values_mut().for_each(|seat| seat.overtaken = true);
        }
    }

    /// Commits only where the runtime does: before a write leaves, at a turn's end, and for a stored message.
    fn deliver(&mut self, at: usize, input: Input, is_stored: bool) -> Checked {
        let Some(seat) = self.seats.get_mut(&at) else { return Ok(()) };
        let witnessed = seat.witness(&input);
        let Ok(output) = seat.conversation.handle(&self.library, self.now, input) else { return Ok(()) };
        seat.uncommitted.extend(witnessed);
        seat.uncommitted.extend(output.events.into_iter().map(|it| Entry::Event(it, self.library.live.clone())));
        let mut writes = false;
        for effect in output.effects {
            writes |= seat.begin(effect)?;
        }
        let in_turn = seat.conversation.state().in_turn();
        if writes || is_stored || !in_turn {
            seat.commit(at, &mut self.reservations, &mut self.spending)?;
        }
        require!(!in_turn || seat.awaited.is_some(), FailClosed, "A turn stopped without ending.");

        Ok(())
    }

    /// Folding the events again gives the same state.
    pub fn finish(&self) -> Checked {
        for (at, seat) in self.seats.iter().filter(|(_, seat)| seat.awaited.is_none()) {
            require!(
                seat.reload(*at)?.state() == seat.conversation.state(),
                Trace,
                "The events fold to another state."
            );
        }
        Ok(())
    }

    pub fn count_into(&self, report: &mut Report) {
        report.restarts += self.tape.iter().filter(|cue| matches!(cue.act, Act::Restart)).count() as u64;
        for seat in self.seats.values() {
            report.conversations += 1;
            report.turns += seat.count(|event| matches!(event, Event::TurnEnded { .. }));
            report.refused_moves += seat.count(|event| matches!(event, Event::MoveRefused { .. }));
            report.reached_a_write += u64::from(!seat.written.is_empty());
            seat.written.iter().for_each(|tool| *report.writes.entry(tool.to_string()).or_default() += 1);
        }
    }

    pub fn trace(&self) -> Vec<String> {
        let records = self.seats.values().flat_map(|seat| &seat.committed);
        records.filter_map(|record| serde_json::to_string(record).ok()).collect()
    }
}

impl Seat {
    fn new(at: usize, setting: &Setting) -> Self {
        let (awaited, checks, committed, written, uncommitted, overtaken) = <_>::default();
        let (conversation, oracle) =
            (Conversation::restore(&at.to_string(), []), Oracle::new(at, setting.promises.clone()));
        Self { conversation, awaited, checks, committed, written, uncommitted, overtaken, oracle }
    }

    pub fn count(&self, wanted: fn(&Event) -> bool) -> u64 {
        self.committed.iter().filter(|record| wanted(&record.event)).count() as u64
    }

    fn fits(&self, act: &Act, is_quiet: bool) -> bool {
        match (act, &self.awaited) {
            (Act::Outcome(Outcome::Answered(_)), Some(Effect::Ask(_)))
            | (Act::Outcome(Outcome::Judged(_)), Some(Effect::Judge(_)))
            | (Act::Outcome(Outcome::Called(_)), Some(Effect::Call(_)))
            | (Act::Outcome(Outcome::Evaluated(_)), Some(Effect::Evaluate(_)))
            | (Act::Outcome(Outcome::Reserved(_)) | Act::Reserve, Some(Effect::Reserve(_))) => true,
            (Act::Outcome(_) | Act::Reserve, _) => false,
            (Act::Checked(index, _), _) => *index < self.checks.len(),
            (Act::Advance(_), _) => is_quiet,
            _ => true,
        }
    }

    /// The ledger's line for an input.
    fn witness(&mut self, input: &Input) -> Option<Entry> {
        let Input::Outcome(outcome) = input else {
            self.overtaken = true;
            return match input {
                Input::Decision { call, approved } => Some(Entry::StaffDecided(*call, *approved)),
                Input::Settle { call, happened } => Some(Entry::StaffSettled(*call, *happened)),
                Input::Checked { basis, findings } => Some(Entry::Verdicts(Some(*basis), findings.verdicts.clone())),
                _ => None,
            };
        };
        Some(match (self.awaited.take()?, outcome) {
            (_, Outcome::Answered(Ok(answer))) => Entry::Verdicts(None, answer.verdicts.clone()),
            (_, Outcome::Answered(Err(_))) => Entry::ModelDown,
            (Effect::Judge(asked), Outcome::Judged(Ok(found))) => {
                Entry::Verdicts(Some(asked.basis), found.verdicts.clone())
            }
            (Effect::Call(permit), Outcome::Called(outcome)) => Entry::Came(permit.call(), outcome.clone()),
            (Effect::Evaluate(job), Outcome::Evaluated(outcome)) => Entry::Evaluated {
                args: job.scope.get("args").cloned(),
                source: job.source,
                outcome: outcome.clone(),
                overtaken: self.overtaken,
            },
            _ => return None,
        })
    }

    /// Whether the effect is a write.
    fn begin(&mut self, effect: Effect) -> Result<bool, Breach> {
        let mut writes = false;
        match effect {
            Effect::Check(inquiry) => self.checks.push(*inquiry),
            effect => {
                require!(self.awaited.is_none(), FailClosed, "A turn began an effect while it waited for another.");
                if let Effect::Call(permit) = &effect {
                    writes = permit.tool().writes;
                    self.written.extend(writes.then(|| permit.tool().name.clone()));
                    self.uncommitted.push(Entry::Left(permit.clone()));
                }
                (self.awaited, self.overtaken) = (Some(effect), false);
            }
        }
        Ok(writes)
    }

    fn commit(&mut self, at: usize, reservations: &mut Reservations, spending: &mut Spending) -> Checked {
        for entry in self.uncommitted.drain(..) {
            let checked = self.oracle.read(&entry, spending);
            if let Entry::Event(record, _) = entry {
                if let Event::DraftDropped { call, .. }
                | Event::OutcomeSettled { call, happened: false }
                | Event::CallFinished { call, finding: Finding::Failure, .. } = record.event
                {
                    reservations.release(at, call);
                }
                self.committed.push(record);
            }
            checked?;
        }
        Ok(())
    }

    /// The conversation as the store would give it back.
    fn reload(&self, at: usize) -> Result<Conversation, Breach> {
        let stored = write_batch(&self.committed).and_then(|json| read_batch(&json));
        let stored = stored.unwrap_or_default();
        require!(stored == self.committed, Trace, "The events change on their way through JSON.");
        Ok(Conversation::restore(&at.to_string(), &stored))
    }
}
