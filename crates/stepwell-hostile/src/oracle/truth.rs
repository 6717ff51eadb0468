//! What a predicate could rightly have come to. Rules are worked out here; code and sentences are looked up in the
//! ledger.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;
use stepwell_engine::{CodeOutcome, Event, Record, Verdict};
use stepwell_lang::{Gate, GateTest, Predicate};

use super::Oracle;

/// Neither, when the predicate is broken or undecided. Both, when the model and the checker disagree.
#[derive(Clone, Copy, Default)]
pub(super) struct May {
    pub hold: bool,
    pub fail: bool,
}

impl FromIterator<bool> for May {
    fn from_iter<I: IntoIterator<Item = bool>>(answers: I) -> Self {
        let add = |may: Self, holds: bool| Self { hold: may.hold || holds, fail: may.fail || !holds };
        answers.into_iter().fold(Self::default(), add)
    }
}

#[derive(Default)]
pub(super) struct Judgements {
    /// This turn's evaluations: the source, the call's arguments and the outcome.
    pub code: Vec<(Arc<str>, Option<Value>, CodeOutcome)>,
    /// The model's verdicts of this turn.
    pub opinions: BTreeMap<String, bool>,
    /// The checker's verdicts, with the event up to which it looked.
    checker: Vec<(u64, Verdict)>,
    /// The questions to which the checker has said no, having read all that anybody has said.
    pub denied: Vec<String>,
    last_words: u64,
}

impl Judgements {
    pub fn follow(&mut self, record: &Record) {
        match &record.event {
            Event::CustomerSaid(_) | Event::Replied { .. } | Event::StaffSaid { .. } => {
                (self.last_words, self.denied) = (record.seq, Vec::new());
            }
            Event::Judged { basis, verdicts, .. } if *basis >= self.last_words => {
                self.denied.extend(verdicts.iter().filter(|it| !it.holds).map(|it| it.question.clone()));
            }
            _ => {}
        }
    }

    pub fn add(&mut self, basis: Option<u64>, verdicts: &[Verdict]) {
        match basis {
            Some(basis) => self.checker.extend(verdicts.iter().map(|verdict| (basis, verdict.clone()))),
            None => self.opinions.extend(verdicts.iter().map(|verdict| (verdict.question.clone(), verdict.holds))),
        }
    }
}

impl Oracle {
    pub(super) fn may(&self, predicate: &Predicate, args: Option<&Value>) -> May {
        match predicate {
            Predicate::Rule(rule) => rule.holds(&self.view(args)).into_iter().collect(),
            Predicate::Audience { rule, .. } => match rule.holds(&self.view(args)) {
                Err(error) => error.missing_key.then_some(false).into_iter().collect(),
                Ok(holds) => [holds].into_iter().collect(),
            },
            Predicate::Code(code) => {
                let mut made = self.judgements.code.iter().rev();
                let last =
                    made.find(|(source, on, _)| source == code.source() && (args.is_none() || on.as_ref() == args));
                let truthy = |(.., outcome): &(_, _, CodeOutcome)| match outcome {
                    CodeOutcome::Value { truthy, .. } => Some(*truthy),
                    _ => None,
                };
                last.and_then(truthy).into_iter().collect()
            }
            Predicate::Language(sentence) => {
                let opinion = self.judgements.opinions.get(sentence).copied();
                self.current_verdicts(sentence).chain(opinion).collect()
            }
        }
    }

    /// The checker's verdicts that have seen the customer's last message.
    pub(super) fn current_verdicts(&self, sentence: &str) -> impl Iterator<Item = bool> {
        let current = self.judgements.checker.iter().filter(|(basis, _)| *basis >= self.last_heard());
        current.filter(move |(_, verdict)| verdict.question.contains(sentence)).map(|(_, verdict)| verdict.holds)
    }

    pub(super) fn gate_may_hold(&self, gate: &Gate, args: Option<&Value>) -> bool {
        match &gate.test {
            GateTest::Holds(predicate) => self.may(predicate, args).hold,
            GateTest::Completed(procedure) => self.completed.contains(procedure),
        }
    }
}
