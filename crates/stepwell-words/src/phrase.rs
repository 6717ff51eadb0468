//! The engine's own sentences to customers.

use std::sync::OnceLock;

use crate::{Language, data};

macro_rules! phrases {
    ($($(#[$doc:meta])* $name:ident = $key:literal,)*) => {
        /// Something that the engine says without a model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Phrase {
            $($(#[$doc])* $name,)*
        }

        impl Phrase {
            pub const ALL: [Self; [$($key),*].len()] = [$(Self::$name),*];

            /// The phrase's name in the word lists and in settings.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$name => $key,)*
                }
            }
        }
    };
}

phrases! {
    /// A colleague will take over.
    Handoff = "handoff",
    /// Something went wrong on our side, and a colleague will take over.
    Trouble = "trouble",
    /// A write may or may not have gone through, and a colleague will check.
    OutcomeUnknown = "outcome_unknown",
    /// Staff approval is pending.
    UnderReview = "under_review",
    /// An outside event is pending.
    StillWaiting = "still_waiting",
    /// The customer said no.
    Declined = "declined",
    /// Staff said no.
    Rejected = "rejected",
    /// No answer came in time, so nothing was done.
    Expired = "expired",
    /// A gate or limit refused.
    NotAllowed = "not_allowed",
    /// A call failed.
    DidNotWork = "did_not_work",
    /// The customer gave up.
    Cancelled = "cancelled",
    /// A procedure is complete.
    Finished = "finished",
    /// For a turn in which nothing else was said. Claims nothing.
    TellMeMore = "tell_me_more",
    /// A look-up came back empty.
    NotFound = "not_found",
    Greeting = "greeting",
    WhichOne = "which_one",
    /// Has the placeholder `{action}`.
    AboutTo = "about_to",
    /// Has the placeholder `{details}`.
    Details = "details",
    GoAhead = "go_ahead",
    IsThisRight = "is_this_right",
    NeedYesOrNo = "need_yes_or_no",
    /// A button's label.
    Yes = "yes",
    /// A button's label.
    No = "no",
    /// Has the placeholder `{title}`.
    Source = "source",
    /// The help articles do not answer the question.
    NoAnswer = "no_answer",
    /// Added to a handoff outside business hours. Has the placeholders `{day}` and `{time}`.
    StaffAway = "staff_away",
    /// The seven names for `{day}`, from Monday, with spaces between them.
    Weekdays = "weekdays",
    /// An unfinished conversation is closed after a silence.
    Closing = "closing",
}

impl Phrase {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|phrase| phrase.key() == key)
    }

    pub fn text(self, language: Language) -> &'static str {
        static TEXTS: [OnceLock<[&str; Phrase::ALL.len()]>; Language::ALL.len()] = [const { OnceLock::new() }; _];
        TEXTS[language as usize].get_or_init(|| Self::ALL.map(|phrase| phrase.look_up(language)))[self as usize]
    }

    fn look_up(self, language: Language) -> &'static str {
        let mut lines = data::section(language, "say").chain(data::section(Language::English, "say"));
        lines.find(|&(key, _)| key == self.key()).map_or("", |(_, text)| text)
    }
}
