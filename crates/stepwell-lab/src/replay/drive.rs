//! Feeding a recording to the engine, on the recorded clock.

use std::collections::VecDeque;

use jiff::Timestamp;
use stepwell_engine::{Conversation, Effect, Event, Finding, Findings, Input, Inquiry, Library, Outcome, Record};

use super::{
    limits::SharedLimits,
    voices::Voices,
    world::{Recording, World, is_write},
};
use crate::trace::{Arrival, Cue, RecordedTurn};

/// Background checks and timers that may follow from one recorded turn. A draft can have a timer that sets itself.
const MOST_FOLLOW_UPS: usize = 200;

pub(super) struct Drive<'d, V> {
    pub voices: V,
    pub limits: SharedLimits,
    pub records: Vec<Record>,
    /// It came to a call that has no recorded result. That call is the last event.
    pub stopped: bool,
    recording: &'d Recording<'d>,
    world: World<'d>,
    conversation: Conversation,
    library: Library,
    now: Timestamp,
    turn: usize,
    awaited: Option<Effect>,
    /// Background checks that are not back yet, with the turn that sent each.
    checks: VecDeque<(usize, Box<Inquiry>)>,
}

impl<'d, V: Voices> Drive<'d, V> {
    pub fn new(recording: &'d Recording<'d>, world: World<'d>, voices: V) -> Self {
        Self {
            voices,
            world,
            limits: SharedLimits::default(),
            records: Vec::new(),
            stopped: false,
            recording,
            conversation: Conversation::restore(recording.id, []),
            library: Library::default(),
            now: Timestamp::MIN,
            turn: 0,
            awaited: None,
            checks: VecDeque::new(),
        }
    }

    /// `library_for` gives the releases for each turn.
    pub async fn play(mut self, mut library_for: impl FnMut(&RecordedTurn) -> Library) -> Self {
        for (index, turn) in self.recording.turns.iter().enumerate() {
            (self.turn, self.library) = (index, library_for(turn));
            if !matches!(turn.opener.arrival, Arrival::Timer) {
                self.fire_timers(turn.opener.at).await;
            }
            self.play_turn(turn).await;
            self.finish_unrecorded_checks().await;
        }
        self
    }

    async fn play_turn(&mut self, turn: &RecordedTurn<'_>) {
        let (first_event, mut returned) = (self.records.len(), 0);
        let mut cues = turn.cues().peekable();
        while !self.stopped {
            let is_recorded = matches!(self.awaited, Some(Effect::Ask(_) | Effect::Judge(_) | Effect::Call(_)));
            let is_next = |cue: &&Cue| {
                let is_reached = is_recorded || cue.events_before <= self.records.len() - first_event;
                self.awaited.is_none() || (cue.returns_before <= returned && is_reached)
            };
            if let Some(cue) = cues.next_if(is_next) {
                self.deliver(cue).await;
                continue;
            }
            let Some(effect) = self.awaited.take() else { break };
            if is_recorded {
                self.now = turn.returns.get(returned).map_or(self.now, |at| self.now.max(*at));
                returned += 1;
            }
            self.carry_out(effect).await;
        }
        // Where the draft's timer is the shorter, it may have set another that is due too.
        if matches!(turn.opener.arrival, Arrival::Timer) {
            self.fire_timers(turn.opener.at).await;
        }
    }

    async fn deliver(&mut self, cue: &Cue) {
        self.now = self.now.max(cue.at);
        match &cue.arrival {
            Arrival::Timer => self.handle(Input::Wake),
            Arrival::Checked { turn, findings } => {
                if let Some(index) = self.checks.iter().position(|(sent_in, _)| sent_in == turn) {
                    self.finish_check(index, Some(findings)).await;
                }
            }
            Arrival::Input(input) => {
                let mut input = input.clone();
                // Staff decided on a call with these arguments, whatever its number is now.
                if let Input::Decision { call, .. } = &mut input {
                    let Some(ours) = self.recording.same_request(*call, &self.records) else { return };
                    *call = ours;
                }
                self.handle(input);
            }
        }
    }

    /// An input that no longer fits, such as a decision that nobody waits for, is passed over.
    fn handle(&mut self, input: Input) {
        let output = self.conversation.handle(&self.library, self.now, input).unwrap_or_default();
        for record in &output.events {
            if let Event::CallFinished { call, finding: Finding::Failure, .. } = record.event {
                self.limits.release(call);
            }
        }
        self.records.extend(output.events);
        for effect in output.effects {
            match effect {
                Effect::Check(inquiry) => self.checks.push_back((self.turn, inquiry)),
                effect => self.awaited = Some(effect),
            }
        }
    }

    async fn carry_out(&mut self, effect: Effect) {
        let outcome = match effect {
            Effect::Ask(offer) => Outcome::Answered(self.voices.answer(self.turn, *offer).await.map_err(Into::into)),
            Effect::Judge(inquiry) | Effect::Check(inquiry) => {
                Outcome::Judged(self.voices.judge(self.turn, *inquiry).await.map_err(Into::into))
            }
            Effect::Call(permit) => match self.world.call(&permit).await {
                Some(outcome) => Outcome::Called(outcome),
                None => return self.stopped = true,
            },
            Effect::Evaluate(job) => Outcome::Evaluated(self.world.tools.run_code(&job).await),
            Effect::Reserve(reservation) => {
                let writes = self.records.iter().filter(|record| is_write(&record.event)).count();
                Outcome::Reserved(Ok(self.limits.reserve(reservation, self.recording.holds(self.turn, writes))))
            }
        };
        self.handle(Input::Outcome(outcome));
    }

    async fn finish_turn(&mut self) {
        while let Some(effect) = self.awaited.take() {
            self.carry_out(effect).await;
        }
    }

    async fn fire_timers(&mut self, until: Timestamp) {
        for _ in 0..MOST_FOLLOW_UPS {
            let due = self.conversation.wake_at(&self.library, self.now).filter(|due| *due <= until && !self.stopped);
            let Some(due) = due else { return };
            self.now = self.now.max(due);
            self.handle(Input::Wake);
            self.finish_turn().await;
        }
    }

    /// A check that the record has no place for comes back before anything else happens.
    async fn finish_unrecorded_checks(&mut self) {
        for _ in 0..MOST_FOLLOW_UPS {
            let is_unrecorded = |(sent_in, _): &(usize, _)| !self.recording.has_check(*sent_in, self.turn);
            let Some(index) = self.checks.iter().position(is_unrecorded).filter(|_| !self.stopped) else { return };
            self.finish_check(index, None).await;
            self.finish_turn().await;
        }
    }

    async fn finish_check(&mut self, index: usize, recorded: Option<&Findings>) {
        let Some((sent_in, inquiry)) = self.checks.remove(index) else { return };
        let basis = inquiry.basis;
        if let Some(findings) = self.voices.check(sent_in, *inquiry, recorded).await {
            self.handle(Input::Checked { basis, findings });
        }
    }
}
