//! What code reads in a customer's message without a model: buttons, and a plain yes or no.

use serde_json::Value;
use stepwell_lang::{Starts, Step};
use stepwell_rules::display;
use stepwell_words::{Consent as Reading, read_consent, same_identifier};

use super::{Try, Turn, variables::one};
use crate::{Consent, Decider, Event, Failure, FailureKind, Move, Setter, Start, state::Permission};

impl Turn<'_> {
    pub fn read_in_code(&mut self) -> Try<bool> {
        if !self.unread() {
            return Ok(false);
        }
        let is_first = !self.state.has_run && self.state.quiet_since.is_none();
        if is_first && let Some(procedure) = self.first_open(|procedure| procedure.starts == Starts::FirstMessage)? {
            self.start(self.live(), procedure, Start::FirstMessage, "it starts on the first message".into());
            return Ok(true);
        }
        let before = self.state.seq;
        match self.reading() {
            Some(Reading::PlainYes) => self.agree(Decider::Engine),
            Some(Reading::PlainNo) => self.decline(),
            _ => self.press_button()?,
        }
        if self.state.seq > before {
            self.scratch.seen = before;
        }
        Ok(self.state.seq > before)
    }

    /// What the customer's new messages say to the open question, if they can be an answer to it.
    pub fn reading(&self) -> Option<Reading> {
        let (task, turn) = (self.state.task(), self.state.turn.as_ref()?);
        let stands = |draft: &crate::state::Draft| matches!(draft.consent, Permission::Asked(seq) if seq < turn.began);
        if turn.early > 0 || turn.messages.is_empty() || !task.asked().any(stands) {
            return None;
        }
        let question = self.question_asked();
        let drafts = task.asked().map(|draft| Value::from(draft.args.clone()).to_string());
        let shown = drafts.fold(question.to_owned(), |text, args| format!("{text} {args}"));
        let read = |message: &str| match message.trim() {
            yes if yes == self.phrase(stepwell_words::Phrase::Yes) => Reading::PlainYes,
            no if no == self.phrase(stepwell_words::Phrase::No) => Reading::PlainNo,
            other => read_consent(other, &shown),
        };
        self.state.new_messages().map(read).reduce(|first, second| match (first, second) {
            _ if first == second => first,
            (Reading::PlainYes | Reading::ClearYes, Reading::PlainYes | Reading::ClearYes) => Reading::ClearYes,
            _ => Reading::Unclear,
        })
    }

    /// The words of the open question, which come straight after the event that asks it.
    pub fn question_asked(&self) -> &str {
        let asked = self.state.task().asked().next().map(|draft| draft.consent);
        let Some(Permission::Asked(seq)) = asked else { return "" };
        self.state.lines.iter().rev().find(|line| line.seq == seq + 1).map_or("", |line| &line.text)
    }

    /// The model can withhold consent, and never grant it.
    pub fn try_consent(&mut self, consent: Consent) -> Result<(), String> {
        match (consent, self.reading()) {
            // A plain answer has been acted on already.
            (_, None) if !self.unread() && self.state.task().asked().next().is_none() => {}
            (_, None) => return Err("The customer has not answered a question that is open.".into()),
            (Consent::Yes, Some(Reading::PlainYes | Reading::ClearYes)) => self.agree(Decider::Model),
            (Consent::Yes, _) => return Err("That was not a clear yes. The engine will ask again.".into()),
            (Consent::No, _) if !self.a_change_follows() => self.decline(),
            (Consent::No | Consent::Unclear, _) => {}
        }
        Ok(())
    }

    /// "No, the other one" changes the request and does not end it.
    fn a_change_follows(&self) -> bool {
        let drafts = &self.state.task().drafts;
        self.scratch.moves.iter().any(|next| match &next.mv {
            Move::Set(_) | Move::Back(_) => true,
            Move::Call { tool, args } => !drafts.iter().any(|draft| {
                draft.tool == *tool && draft.chosen.iter().all(|name| draft.args.get(name) == args.get(name))
            }),
            _ => false,
        })
    }

    fn agree(&mut self, by: Decider) {
        let calls = self.state.task().asked().map(|draft| draft.call).collect();
        self.emit(Event::ConsentGiven { calls, by });
    }

    fn decline(&mut self) {
        let why = "The customer said no.";
        self.drop_drafts(why, |draft| draft.consent.is_asked());
        self.fail(Failure { kind: FailureKind::Declined, gate: None, why: why.into(), settled: true });
    }

    /// A message that is exactly one of the last reply's buttons picks that procedure, or that option.
    fn press_button(&mut self) -> Try<()> {
        let mut messages = self.state.new_messages();
        let (Some(message), None) = (messages.next(), messages.next()) else { return Ok(()) };
        let pressed = self.state.choices.iter().position(|choice| same_identifier(choice, message));
        let Some(index) = pressed.filter(|_| self.state.replies().is_empty()) else { return Ok(()) };
        drop(messages);
        if let Some(id) = self.state.clarifying.get(index) {
            if let Some(procedure) = self.startable(id)?.filter(|_| self.running_at(id).is_none()) {
                self.start(self.live(), procedure, Start::Intent, "the customer chose it".into());
            }
            return Ok(());
        }
        let work = self.open_step().and_then(Step::work);
        let chosen = work.into_iter().flat_map(|work| &work.collect).find_map(|(name, variable)| {
            let option = variable.options().iter().find(|option| same_identifier(&display(option), message))?;
            self.state.variable(name).is_none().then(|| one(name, option))
        });
        chosen.into_iter().for_each(|values| self.emit(Event::VariablesSet { values, by: Setter::Customer }));
        Ok(())
    }
}
