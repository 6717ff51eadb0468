//! Shows what each threshold would do to labelled messages, and recommends one.

use std::fmt;

use serde::Serialize;

use crate::ranking::{Decision, Ranking};

/// Thresholds are tried in twentieths.
const STEPS: u8 = 20;
const QUESTIONS_PER_WRONG_START: usize = 3;
/// The threshold that the confidences are calibrated for.
const USUAL_THRESHOLD: f32 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuning {
    /// The number of messages labelled with a procedure's id.
    pub in_scope: usize,
    pub out_of_scope: usize,
    /// The share of in-scope messages whose procedure was ranked first.
    pub top_1: Option<f64>,
    /// From the lowest threshold to the highest.
    pub outcomes: Vec<Outcome>,
    pub recommended: f32,
    /// How `recommended` was chosen, as a sentence.
    pub rule: String,
}

/// What one threshold does. A share is `None` when there is nothing to take it of.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub threshold: f32,
    /// Messages, in scope or not, that started a procedure other than their label.
    pub wrong_starts: usize,
    /// Messages, in scope or not, that got a question.
    pub questions: usize,
    /// The share of in-scope messages that got a question.
    pub asked: Option<f64>,
    /// The share of the other in-scope messages that started their procedure.
    pub right: Option<f64>,
    /// The share of out-of-scope messages that got neither a start nor a question.
    pub out_of_scope_recall: Option<f64>,
    /// The share of out-of-scope messages that started a procedure.
    pub out_of_scope_started: Option<f64>,
}

type Case<'a> = (&'a Ranking, &'a str);

/// `labels` holds the right id for each ranking. A label that is none of its ranking's ids means out of scope.
pub fn tune(rankings: &[Ranking], labels: &[impl AsRef<str>]) -> Tuning {
    let cases = rankings.iter().zip(labels.iter().map(AsRef::as_ref));
    let (inside, outside): (Vec<Case>, Vec<Case>) =
        cases.partition(|(ranking, label)| ranking.ids().any(|id| id == *label));
    let ranked_first = inside.iter().filter(|(ranking, label)| ranking.ids().next() == Some(label)).count();
    let outcomes: Vec<Outcome> =
        (0..STEPS).map(|step| Outcome::at(f32::from(step) / f32::from(STEPS), &inside, &outside)).collect();
    let distance = |outcome: &Outcome| (outcome.threshold - USUAL_THRESHOLD).abs();
    let best = outcomes.iter().min_by(|a, b| a.cost().cmp(&b.cost()).then(distance(a).total_cmp(&distance(b))));
    Tuning {
        in_scope: inside.len(),
        out_of_scope: outside.len(),
        top_1: share(ranked_first, inside.len()),
        recommended: best.map_or(USUAL_THRESHOLD, |outcome| outcome.threshold),
        outcomes,
        rule: format!(
            "It costs least when a wrong start counts as {QUESTIONS_PER_WRONG_START} questions; \
             a tie goes to the value nearest {USUAL_THRESHOLD}."
        ),
    }
}

impl Outcome {
    fn at(threshold: f32, inside: &[Case], outside: &[Case]) -> Self {
        let (ins, outs) = (Tally::of(inside, threshold), Tally::of(outside, threshold));
        Self {
            threshold,
            wrong_starts: ins.wrong + outs.wrong,
            questions: ins.asked + outs.asked,
            asked: share(ins.asked, inside.len()),
            right: share(ins.right, inside.len() - ins.asked),
            out_of_scope_recall: share(outs.unrouted, outside.len()),
            out_of_scope_started: share(outs.wrong, outside.len()),
        }
    }

    fn cost(&self) -> usize {
        QUESTIONS_PER_WRONG_START * self.wrong_starts + self.questions
    }
}

#[derive(Default)]
struct Tally {
    right: usize,
    wrong: usize,
    asked: usize,
    unrouted: usize,
}

impl Tally {
    fn of(cases: &[Case], threshold: f32) -> Self {
        let mut tally = Self::default();
        for (ranking, label) in cases {
            match ranking.decide(threshold) {
                Decision::Start(id) if id == *label => tally.right += 1,
                Decision::Start(_) => tally.wrong += 1,
                Decision::Clarify(_) => tally.asked += 1,
                Decision::None => tally.unrouted += 1,
            }
        }
        tally
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Messages: {} in scope, {} out of scope.", self.in_scope, self.out_of_scope)?;
        writeln!(f, "Right procedure ranked first: {}.\n", percent(self.top_1))?;
        writeln!(f, "                 all messages           in scope         out of scope")?;
        writeln!(f, "threshold  wrong starts  questions    asked   right     recall  started")?;
        for row in &self.outcomes {
            let Outcome { threshold, wrong_starts, questions, .. } = row;
            let [asked, right, recall, started] =
                [row.asked, row.right, row.out_of_scope_recall, row.out_of_scope_started].map(percent);
            let mark = if *threshold == self.recommended { "  <- recommended" } else { "" };
            writeln!(
                f,
                "{threshold:9.2}{wrong_starts:14}{questions:11}{asked:>9}{right:>8}{recall:>11}{started:>9}{mark}"
            )?;
        }
        write!(f, "\nRecommended: `routing: {{clarify_below: {}}}`\n{}", self.recommended, self.rule)
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}
