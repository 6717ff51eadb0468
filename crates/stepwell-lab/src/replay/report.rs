//! What a replay found.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;
use stepwell_engine::{StepRef, Usage};
use stepwell_runtime::Release;

use crate::{coverage::line, trace::Ending};

/// One conversation.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Replayed {
    pub id: String,
    /// It ends differently, or comes to a call that was never made.
    pub differs: bool,
    /// The change cannot reach it, so it was not run.
    pub untouched: bool,
    /// Where the two ways first part. They may still come to the same ending.
    pub parting: Option<Parting>,
    /// The call without a recorded result at which the draft's run stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<String>,
    /// The first thing that a model would have been shown differently.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer_changed: Option<String>,
    pub recorded: Option<Ending>,
    pub draft: Option<Ending>,
    /// Why the result is not certain. Empty if it is.
    pub approximate: Vec<Doubt>,
    pub model_calls: u32,
    #[serde(skip)]
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Parting {
    /// The draft's open step. There is none outside a procedure.
    #[serde(flatten)]
    pub at: Option<StepRef>,
    /// That step's place in the draft, as `FILE:LINE`.
    pub source: Option<String>,
    /// What each did next.
    pub recorded: String,
    pub draft: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    NoModel,
    UnknownRelease,
    NotReproduced,
    SharedLimit,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Totals {
    pub conversations: usize,
    pub same: usize,
    pub differ: usize,
    /// Among the same: those that the change cannot reach, and those that reach the same ending by another way.
    pub untouched: usize,
    pub same_by_another_way: usize,
    /// How many of those that differ part at each step.
    pub partings: BTreeMap<String, usize>,
    pub approximate: BTreeMap<Doubt, usize>,
    pub model_calls: u64,
    pub tokens: u64,
    /// The routing list has changed, and recorded choices were kept all the same.
    pub routing_kept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_error: Option<String>,
}

impl Parting {
    pub(super) fn located_in(self, draft: &Release) -> Self {
        let source = self.at.as_ref().and_then(|at| {
            let procedure = draft.project.procedures.get(&at.procedure)?;
            Some(format!(
                "{}:{}",
                procedure.file,
                line(draft, &procedure.file, &procedure.steps.get(&at.step)?.span, "")
            ))
        });
        Self { source, ..self }
    }

    fn place(&self) -> String {
        match (&self.at, &self.source) {
            (Some(at), Some(source)) => format!("step {} ({source})", at.step),
            (Some(at), None) => format!("step {} of {}", at.step, at.procedure),
            (None, _) => "a point outside any procedure".to_owned(),
        }
    }
}

impl Totals {
    pub(super) fn add(&mut self, replayed: &Replayed) {
        self.conversations += 1;
        *if replayed.differs { &mut self.differ } else { &mut self.same } += 1;
        self.untouched += usize::from(replayed.untouched);
        match &replayed.parting {
            Some(parting) if replayed.differs => *self.partings.entry(parting.place()).or_default() += 1,
            Some(_) => self.same_by_another_way += 1,
            None => {}
        }
        replayed.approximate.iter().for_each(|doubt| *self.approximate.entry(*doubt).or_default() += 1);
        self.model_calls += u64::from(replayed.model_calls);
        self.tokens += replayed.usage.input_tokens + replayed.usage.output_tokens;
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoModel => "the offer changed and no model answered, so the recorded moves were tried",
            Self::UnknownRelease => "the record names no release; give the folder that was live with --against",
            Self::NotReproduced => {
                "the recorded release does not repeat the record either, so the draft is compared with it"
            }
            Self::SharedLimit => {
                "a limit that conversations share has changed, and what others had used is not recorded"
            }
        })
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let approximate = if self.approximate.is_empty() { "" } else { " (approximate)" };
        write!(f, "{} {}{approximate}", if self.differs { "DIFFERS" } else { "same   " }, self.id)?;
        let mut line = |label: &str, text: &dyn fmt::Display| {
            write!(f, "\n  {label:<10}{}", text.to_string().replace(char::is_control, " "))
        };
        if let Some(parting) = &self.parting {
            line("parts at", &parting.place())?;
            line("it had", &parting.recorded)?;
            line("the draft", &parting.draft)?;
        }
        self.offer_changed.iter().try_for_each(|what| line("changed", what))?;
        self.stopped_at.iter().try_for_each(|call| line("stopped", &format!("{call} has no recorded result")))?;
        if let (Some(recorded), Some(draft), true) = (&self.recorded, &self.draft, self.differs) {
            line("ended", recorded)?;
            line("would end", draft)?;
        }
        Ok(())
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut partings: Vec<_> = self.partings.iter().collect();
        partings.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        partings.iter().try_for_each(|(place, count)| writeln!(f, "{count:>7} part at {place}"))?;
        if self.same_by_another_way > 0 {
            writeln!(f, "{:>7} end the same, by other steps or words", self.same_by_another_way)?;
        }
        self.approximate.iter().try_for_each(|(doubt, count)| writeln!(f, "{count:>7} approximate: {doubt}"))?;
        self.model_error.iter().try_for_each(|error| writeln!(f, "The model failed: {error}"))?;
        if self.routing_kept {
            writeln!(f, "The routing list has changed. To have the model choose procedures anew, add --reroute.")?;
        }
        let Self { same, differ, untouched, model_calls, .. } = self;
        write!(f, "{same} same ({untouched} untouched), {differ} differ, {model_calls} model calls")
    }
}
