//! The tables behind the inbox, the search and the dashboards. They are read apart from the turns.

mod counts;
mod inbox;
mod runs;
mod search;
mod tokens;
mod words;
mod words_syntax;

use jiff::Timestamp;

pub use inbox::{InboxCount, InboxFilter, InboxItem, Task};
pub use runs::{OPEN, RunCount, RunCounts, RunMark, SILENT, WAITING};
pub use search::{Found, Search};
pub use tokens::{Spending, Tokens};
pub use words::Words;

pub(crate) use counts::Counts;
pub(crate) use inbox::{close_task, open_task};
pub(crate) use runs::mark_run;
pub(crate) use words::{WORDS, forget_words, purge_words};

const HOUR_SECONDS: i64 = 3_600;

/// The hours since 1970, which is how finely the dashboards count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hour(pub i64);

impl Hour {
    pub fn of(time: Timestamp) -> Self {
        Self(time.as_second().div_euclid(HOUR_SECONDS))
    }

    pub fn start(self) -> Timestamp {
        Timestamp::from_second(self.0.saturating_mul(HOUR_SECONDS)).unwrap_or_default()
    }
}
