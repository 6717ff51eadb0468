//! Handing a conversation to staff, with one notice to the customer.

use std::fmt::Write;

use serde_json::Value;
use stepwell_lang::Escalation;
use stepwell_rules::display;
use stepwell_words::{Phrase, claims};

use super::{Try, Turn};
use crate::{Event, Finding, Handoff, RunOutcome, Speaker, Start, Voice, state::Custody};

const QUOTED_CHARACTERS: usize = 300;

impl Turn<'_> {
    /// Something broke: fail closed, and never in silence.
    pub fn break_down(&mut self, reason: String) {
        self.hand_off_with(reason, RunOutcome::Error, Phrase::Trouble);
    }

    pub fn hand_off_with(&mut self, reason: String, outcome: RunOutcome, notice: Phrase) {
        let team = self.state.deferred_handoff.as_ref().and_then(|planned| planned.team.clone());
        self.hand_off(Handoff { team, reason, ..Handoff::default() }, outcome, Some(notice));
    }

    pub fn run_escalate(&mut self, escalation: &Escalation) -> Try<()> {
        let reason = match &escalation.reason {
            Some(reason) => reason.text(&self.scope(None))?,
            None => "The procedure hands this to staff.".to_owned(),
        };
        let (team, meanwhile) = (escalation.team.clone(), escalation.meanwhile.clone());
        let handoff = Handoff { team, reason, summary: self.summary(), meanwhile };
        if escalation.after_other_requests && self.state.custody == Custody::Agent {
            self.end_task(RunOutcome::Escalated, &handoff.reason);
            self.emit(Event::EscalationDeferred(handoff));
        } else {
            self.hand_off_as_planned(handoff);
        }
        Ok(())
    }

    /// The procedure's own words just before, or any that announce the handoff, are the notice.
    pub fn hand_off_as_planned(&mut self, handoff: Handoff) {
        let announced = match self.state.replies().last() {
            Some((Voice::Procedure, _)) => self.state.marks.answered > self.state.marks.news,
            Some((_, reply)) => claims(&reply.text).handoff,
            None => false,
        };
        self.hand_off(handoff, RunOutcome::Escalated, (!announced).then_some(Phrase::Handoff));
    }

    fn hand_off(&mut self, mut handoff: Handoff, outcome: RunOutcome, notice: Option<Phrase>) {
        if handoff.summary.is_empty() {
            handoff.summary = self.summary();
        }
        self.pay_owed();
        self.scratch.moves.clear();
        self.scratch.over = true;
        self.end_everything(outcome, &handoff.reason);
        // Staff have been called already, and the customer has had their notice.
        if matches!(self.state.custody, Custody::Escalated(_)) {
            return;
        }
        let meanwhile = handoff.meanwhile.as_ref().and_then(|id| self.live().procedures.get(id));
        self.emit(Event::Escalated(handoff));
        let notice = notice.map(|phrase| self.phrase(phrase).to_owned()).into_iter().chain(self.when_staff_return());
        self.reply(notice.collect::<Vec<_>>().join(" ").into(), Voice::Engine);
        if let Some(procedure) = meanwhile.filter(|_| self.state.custody != Custody::Staff) {
            self.start(self.live(), procedure, Start::Meanwhile, "the customer is waiting for staff".into());
        }
    }

    /// `None` while they are there. A day more than six days off is given as its date.
    fn when_staff_return(&self) -> Option<String> {
        let settings = &self.live().settings;
        let (zone, now) = (&settings.timezone, settings.timezone.to_datetime(self.now));
        let back = settings.hours.as_ref()?.next_opening(now)?;
        let weekday = self.phrase(Phrase::Weekdays).split(' ').nth(back.weekday().to_monday_zero_offset() as usize);
        let weekday = weekday.filter(|_| (back.date() - now.date()).get_days() < 7);
        let day = weekday.map_or_else(|| back.date().to_string(), str::to_owned);
        let offset = zone.to_offset_info(zone.to_timestamp(back).ok()?);
        let time = format!("{} ({})", back.strftime("%H:%M"), offset.abbreviation());
        Some(self.phrase(Phrase::StaffAway).replace("{day}", &day).replace("{time}", &time))
    }

    /// Written from the record and not by a model, so that it is there when the model is what failed.
    fn summary(&self) -> String {
        let state = &*self.state;
        let mut summary = String::new();
        let mut add = |label: &str, text: String| {
            let text: String = text.chars().take(QUOTED_CHARACTERS).collect();
            _ = writeln!(summary, "{label}: {text}");
        };
        let mut said = state.lines_of(Speaker::Customer);
        for (label, line) in [("First message", said.next()), ("Last message", said.next_back())] {
            line.into_iter().for_each(|line| add(label, line.text.to_string()));
        }
        for run in state.flows.iter().filter_map(|task| task.place.runs.last()) {
            add("Procedure", format!("{}, at step {}", run.procedure, run.step));
        }
        state.queued.iter().for_each(|procedure| add("Also asked for", procedure.to_string()));
        state.variables().into_iter().for_each(|(name, value)| add(name, display(value)));
        for call in state.writes().filter(|call| call.counts()) {
            let label = if call.finding == Some(Finding::Success) { "Done" } else { "Outcome unknown" };
            add(label, format!("{} {}", call.tool, call.args));
        }
        for draft in &state.task().drafts {
            add("Not done", format!("{} {}", draft.tool, Value::from(draft.args.clone())));
        }
        summary.trim_end().to_owned()
    }
}
