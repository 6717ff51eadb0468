//! Who answers for the models: the record, and the configured model where the record does not fit.

use std::collections::BTreeSet;

use stepwell_engine::{Answer, Event, Findings, Inquiry, Offer, Question, StepRef, Usage, Verdict};

use super::{
    asking::Asking,
    offers::{carry_over, difference, same_evidence, same_survey},
};
use crate::trace::{RecordedTurn, Said};

/// `turn` is the index of a recorded turn.
pub(super) trait Voices {
    async fn answer(&mut self, turn: usize, offer: Offer) -> Result<Answer, String>;
    async fn judge(&mut self, turn: usize, inquiry: Inquiry) -> Result<Findings, String>;
    /// A background check. One that fails leaves no trace.
    async fn check(&mut self, turn: usize, inquiry: Inquiry, recorded: Option<&Findings>) -> Option<Findings>;
}

/// Gives the recorded answers in their order, and so learns what each was an answer to.
pub(super) struct Witness<'r>(Vec<Heard<'r>>);

#[derive(Default)]
struct Heard<'r> {
    unsaid: &'r [Said],
    answers: Vec<(Offer, Result<Answer, String>)>,
    findings: Vec<(Inquiry, Result<Findings, String>)>,
}

impl<'r> Witness<'r> {
    pub fn new(turns: &'r [RecordedTurn]) -> Self {
        Self(turns.iter().map(|turn| Heard { unsaid: &turn.said, ..Heard::default() }).collect())
    }

    /// The turn's next recorded outcome of the kind that `read` takes.
    fn next<T>(&mut self, turn: usize, read: impl Fn(&Said) -> Option<T>) -> Option<Result<T, String>> {
        let read =
            |said: &Said| if let Said::Failure(error) = said { Some(Err(error.clone())) } else { read(said).map(Ok) };
        let unsaid = &mut self.0[turn].unsaid;
        let (index, outcome) = unsaid.iter().enumerate().find_map(|(index, said)| Some((index, read(said)?)))?;
        *unsaid = &unsaid[index + 1..];
        Some(outcome)
    }
}

impl Voices for Witness<'_> {
    async fn answer(&mut self, turn: usize, offer: Offer) -> Result<Answer, String> {
        let answer = self.next(turn, |said| if let Said::Answer(answer) = said { Some(answer.clone()) } else { None });
        self.0[turn].answers.extend(answer.clone().map(|answer| (offer, answer)));
        answer.unwrap_or_else(|| Ok(Answer::default()))
    }

    async fn judge(&mut self, turn: usize, inquiry: Inquiry) -> Result<Findings, String> {
        let found = self.next(turn, |said| if let Said::Verdicts(found) = said { Some(found.clone()) } else { None });
        self.0[turn].findings.extend(found.clone().map(|found| (inquiry, found)));
        found.unwrap_or_else(|| Ok(Findings::default()))
    }

    async fn check(&mut self, turn: usize, inquiry: Inquiry, recorded: Option<&Findings>) -> Option<Findings> {
        self.0[turn].findings.push((inquiry, recorded.cloned().ok_or_else(String::new)));
        recorded.cloned()
    }
}

/// Answers for the draft.
pub(super) struct Understudy<'u> {
    pub usage: Usage,
    /// The first offer or question that the record has no answer to: its step, and what had changed.
    pub first_change: Option<(Option<StepRef>, String)>,
    /// A recorded answer was used where it may not fit.
    pub guessed: bool,
    turns: &'u [RecordedTurn<'u>],
    witness: Witness<'u>,
    /// The recorded answers and findings that are spent, by turn and index.
    answered: BTreeSet<(usize, usize)>,
    found: BTreeSet<(usize, usize)>,
    asking: &'u Asking,
    reroute: bool,
}

impl<'u> Understudy<'u> {
    pub fn new(turns: &'u [RecordedTurn], witness: Witness<'u>, asking: &'u Asking, reroute: bool) -> Self {
        let (usage, answered, found) = Default::default();
        Self { usage, first_change: None, guessed: false, turns, witness, answered, found, asking, reroute }
    }

    /// The latest verdict on the question up to this turn or else the first after it. Without any, it is no.
    fn guess(&self, turn: usize, question: &Question) -> Verdict {
        let given = |index: usize| {
            let verdicts = self.turns[index].events().flat_map(|event| match event {
                Event::Judged { verdicts, .. } | Event::ModelAnswered { verdicts, .. } => verdicts.as_slice(),
                _ => &[],
            });
            verdicts.filter(|verdict| verdict.question == question.text).last().cloned()
        };
        let nearest = (0..=turn).rev().chain(turn + 1..self.turns.len()).find_map(given);
        nearest.unwrap_or_else(|| Verdict { question: question.text.clone(), holds: false, missing: None })
    }

    /// Only what the recorded checker was not asked on the same evidence goes to the configured one.
    async fn findings(
        &mut self,
        turn: usize,
        mut inquiry: Inquiry,
        recorded: Option<&Findings>,
    ) -> Result<Findings, String> {
        let heard = &self.witness.0[turn].findings;
        let mut alike: Vec<usize> =
            (0..heard.len()).filter(|index| same_evidence(&heard[*index].0, &inquiry)).collect();
        alike.sort_by_key(|index| self.found.contains(&(turn, *index)));
        let is_same = |old: &Inquiry| old.questions == inquiry.questions && same_survey(old, &inquiry);
        if let Some(index) = alike.iter().find(|index| is_same(&heard[**index].0)) {
            self.found.insert((turn, *index));
            return heard[*index].1.clone();
        }
        let mut known = Findings::default();
        for (old, found) in alike.iter().filter_map(|index| Some((&heard[*index].0, heard[*index].1.as_ref().ok()?))) {
            for verdict in &found.verdicts {
                if let Some(at) = inquiry.questions.iter().position(|asked| asked.text == verdict.question) {
                    inquiry.questions.remove(at);
                    known.verdicts.push(verdict.clone());
                }
            }
            if same_survey(old, &inquiry) && !(old.extract.is_empty() && old.checklist.is_empty()) {
                (known.values, known.correction) = (found.values.clone(), found.correction.clone());
                (inquiry.extract, inquiry.checklist) = (Vec::new(), Vec::new());
            }
        }
        if inquiry.questions.is_empty() && inquiry.extract.is_empty() && inquiry.checklist.is_empty() {
            return Ok(known);
        }
        let fresh = self.ask_checker(turn, &inquiry, recorded).await;
        known.verdicts.extend(fresh.verdicts);
        known.values.extend(fresh.values);
        Ok(Findings { correction: known.correction.or(fresh.correction), ..known })
    }

    async fn ask_checker(&mut self, turn: usize, inquiry: &Inquiry, recorded: Option<&Findings>) -> Findings {
        self.first_change.get_or_insert_with(|| (None, "what the checker is asked".to_owned()));
        if let Some(found) = self.asking.ask(|model| model.check(inquiry)).await {
            self.usage += &Usage { calls: found.usage.calls.max(1), ..found.usage.clone() };
            return found;
        }
        self.guessed = true;
        let verdicts = inquiry.questions.iter().map(|question| self.guess(turn, question)).collect();
        Findings { verdicts, ..recorded.cloned().unwrap_or_default() }
    }
}

impl Voices for Understudy<'_> {
    async fn answer(&mut self, turn: usize, offer: Offer) -> Result<Answer, String> {
        let heard = &self.witness.0[turn].answers;
        let reuse = |index: usize| heard[index].1.clone().map(|answer| carry_over(&answer, &heard[index].0, &offer));
        let changed = |index: usize| difference(&heard[index].0, &offer, heard[index].1.as_ref().ok(), self.reroute);
        let unspent: Vec<usize> = (0..heard.len()).filter(|index| !self.answered.contains(&(turn, *index))).collect();
        if let Some(&index) = unspent.iter().find(|index| changed(**index).is_none()) {
            self.answered.insert((turn, index));
            return reuse(index);
        }
        let next = unspent.first().copied();
        let what = next.and_then(changed).unwrap_or_else(|| "when the model is asked".to_owned());
        self.first_change.get_or_insert_with(|| (offer.open_step().map(|step| step.at.clone()), what));
        self.answered.extend(next.map(|index| (turn, index)));
        if let Some(answer) = self.asking.ask(|model| model.answer(&offer)).await {
            self.usage += &Usage { calls: answer.usage.calls.max(1), ..answer.usage.clone() };
            return Ok(answer);
        }
        self.guessed = true;
        next.map_or_else(|| Ok(Answer::default()), reuse)
    }

    async fn judge(&mut self, turn: usize, inquiry: Inquiry) -> Result<Findings, String> {
        self.findings(turn, inquiry, None).await
    }

    async fn check(&mut self, turn: usize, inquiry: Inquiry, recorded: Option<&Findings>) -> Option<Findings> {
        self.findings(turn, inquiry, recorded).await.ok()
    }
}
