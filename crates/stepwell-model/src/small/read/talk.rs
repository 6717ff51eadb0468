//! The conversation as questions and their answers.

use stepwell_engine::{Line, Speaker};
use stepwell_words::{Consent, read_consent};

use crate::english::{after, clauses, is_question, says, without_fillers};
use crate::text::cut;

/// Code reads no more of one message than this.
const MESSAGE_BYTES: usize = 4_000;
pub(super) const CHECKING: &str = "Just to check, do you mean";

/// What the agent said, and what the customer wrote next.
#[derive(Debug, Clone, Default)]
pub(in crate::small) struct Exchange {
    pub asked: String,
    pub reply: String,
    pub attachments: usize,
}

pub(in crate::small) struct Talk {
    /// Oldest first.
    pub earlier: Vec<Exchange>,
    /// Its reply is empty in a turn that no message began.
    pub latest: Exchange,
    /// What the agent has said since.
    pub said: String,
}

impl Talk {
    pub fn new(lines: &[Line], has_replied: bool) -> Self {
        let (mut earlier, mut open) = (Vec::new(), Exchange::default());
        let add = |text: &mut String, line: &Line| {
            text.extend([if text.is_empty() { "" } else { "\n" }, &cut(&line.text, MESSAGE_BYTES)]);
        };
        for line in lines {
            if line.speaker == Speaker::Customer {
                add(&mut open.reply, line);
                open.attachments += line.attachments;
                continue;
            }
            if open.is_answered() {
                earlier.push(std::mem::take(&mut open));
            }
            add(&mut open.asked, line);
        }
        if has_replied && !open.is_answered() {
            return Self { latest: earlier.pop().unwrap_or_default(), earlier, said: open.asked };
        }
        Self { earlier, latest: open, said: String::new() }
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Exchange> {
        [&self.latest].into_iter().chain(self.earlier.iter().rev())
    }

    /// The exchanges since the agent last had nothing to ask, newest first. What came before was another matter.
    pub fn matter(&self) -> Vec<&Exchange> {
        let length = self.newest_first().position(Exchange::begins_a_matter).map_or(usize::MAX, |first| first + 1);
        self.newest_first().take(length).collect()
    }

    /// How many times in a row the agent has ended on this question, or on checking an answer to it.
    pub fn times_asked(&self, question: &str) -> usize {
        let is_same = |exchange: &&Exchange| exchange.asked.ends_with(question);
        let run = || self.newest_first().take_while(|exchange| is_same(exchange) || exchange.checked().is_some());
        if run().any(|exchange| is_same(&exchange)) { run().count() } else { 0 }
    }
}

impl Exchange {
    pub fn is_answered(&self) -> bool {
        !self.reply.is_empty() || self.attachments > 0
    }

    pub fn begins_a_matter(&self) -> bool {
        !self.asked.contains('?') || says(self.question(), "anything else")
    }

    /// The last of the agent's messages.
    pub fn question(&self) -> &str {
        self.asked.lines().next_back().unwrap_or_default()
    }

    /// The option that the agent has asked the customer to confirm as the one they meant.
    pub fn checked(&self) -> Option<&str> {
        self.question().strip_prefix(CHECKING)
    }

    /// The clauses of the reply that ask for information.
    pub fn side_question(&self) -> Option<String> {
        let asking: Vec<&str> = clauses(&self.reply).into_iter().filter(|clause| is_question(clause)).collect();
        (!asking.is_empty()).then(|| asking.join(" "))
    }

    /// The other clauses.
    pub fn statements(&self) -> Vec<&str> {
        clauses(&self.reply).into_iter().filter(|clause| !is_question(clause)).collect()
    }
}

/// A yes or a no that needs no model.
pub(in crate::small) fn plain_stance(exchange: &Exchange) -> Option<bool> {
    match read_consent(&exchange.reply, &exchange.asked) {
        Consent::PlainYes | Consent::ClearYes => Some(true),
        Consent::PlainNo => Some(false),
        Consent::Unclear => {
            let opening = without_fillers(exchange.reply.trim());
            let is_idiom = after(opening, "no problem, no worries, no idea, no rush").is_some();
            (after(opening, "no, nope, nah").is_some() && !is_idiom).then_some(false)
        }
    }
}
