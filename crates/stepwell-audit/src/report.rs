//! The verdict on each write, and the sum of them.

use std::{cmp::Reverse, collections::BTreeMap, fmt};

use serde::Serialize;
use serde_json::Value;
use stepwell_engine::audit::Assessment;

use crate::{Transcript, transcript::RecordedCall};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    Block,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Write {
    pub conversation: Value,
    pub message_index: usize,
    pub tool: String,
    pub verdict: Verdict,
    /// The guard that blocked it, could not be worked out, or asks for approval.
    pub rule: Option<String>,
    pub reason: Option<String>,
    pub needs_approval: bool,
    /// `None` where the project does not ask the customer.
    pub confirmed: Option<bool>,
}

impl Write {
    pub(crate) fn new(transcript: &Transcript, call: &RecordedCall, assessment: Assessment) -> Self {
        let Assessment { block, doubt, approval, confirmed } = assessment;
        let needs_approval = block.is_none() && approval.is_some();
        let (verdict, objection) = match (block, doubt) {
            (Some(block), _) => (Verdict::Block, Some(block)),
            (None, Some(doubt)) => (Verdict::Unknown, Some(doubt)),
            (None, None) => (Verdict::Allow, approval),
        };
        let (rule, reason) = objection.map(|objection| (objection.rule, objection.reason)).unzip();
        let (conversation, message_index, tool) = (transcript.id.clone(), call.message_index, call.tool.clone());
        Self { conversation, message_index, tool, verdict, rule, reason, needs_approval, confirmed }
    }

    fn outcome(&self) -> &'static str {
        match self.verdict {
            Verdict::Block => "blocked",
            Verdict::Unknown => "unknown",
            Verdict::Allow if self.needs_approval => "needs approval",
            Verdict::Allow => "allowed",
        }
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conversation = stepwell_lang::rules::display(&self.conversation);
        let mut line = format!("{conversation}, message {}: {} {}", self.message_index, self.tool, self.outcome());
        line.extend(self.rule.iter().zip(&self.reason).map(|(rule, reason)| format!(" ({rule}). {reason}")));
        if self.confirmed == Some(false) {
            line.push_str(" [no confirmation]");
        }
        // A transcript's text must not steer the terminal.
        f.write_str(&line.replace(char::is_control, " "))
    }
}

#[derive(Debug, Default)]
pub struct Summary {
    conversations: usize,
    outcomes: BTreeMap<&'static str, usize>,
    /// By outcome, tool and rule.
    rules: BTreeMap<(&'static str, String, String), usize>,
    unconfirmed: usize,
}

impl Summary {
    /// Adds one conversation.
    pub fn add(&mut self, writes: &[Write]) {
        self.conversations += 1;
        for write in writes {
            *self.outcomes.entry(write.outcome()).or_default() += 1;
            self.unconfirmed += usize::from(write.confirmed == Some(false));
            if let Some(rule) = &write.rule {
                *self.rules.entry((write.outcome(), write.tool.clone(), rule.clone())).or_default() += 1;
            }
        }
    }

    pub fn any_blocked(&self) -> bool {
        self.outcomes.contains_key("blocked")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let writes = counted(self.outcomes.values().sum(), "write");
        write!(f, "{writes} in {}", counted(self.conversations, "conversation"))?;
        for (nth, (outcome, count)) in self.outcomes.iter().enumerate() {
            write!(f, "{} {count} {outcome}", if nth == 0 { ':' } else { ',' })?;
        }
        write!(f, ".")?;
        if self.unconfirmed > 0 {
            write!(f, "\n{} had no clear yes from the customer.", counted(self.unconfirmed, "write"))?;
        }
        let mut rules: Vec<_> = self.rules.iter().collect();
        rules.sort_by_key(|((outcome, ..), count)| (*outcome, Reverse(**count)));
        rules
            .iter()
            .try_for_each(|((outcome, tool, rule), count)| write!(f, "\n{count:>6}  {outcome:<14}  {tool}: {rule}"))
    }
}
