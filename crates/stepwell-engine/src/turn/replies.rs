//! Sending words to the customer.

use std::collections::BTreeSet;

use stepwell_lang::SEARCH_KNOWLEDGE;
use stepwell_words::Phrase;

use super::Turn;
use crate::{Deferred, Event, Finding, Reply, Voice, Waiting, state::Custody};

/// Fewer shared words than this, and a reply is not taken from the passage.
const WORDS_IN_COMMON: usize = 2;

impl Turn<'_> {
    pub fn reply(&mut self, reply: Reply, by: Voice) {
        let is_blank = reply.text.trim().is_empty() && reply.component.is_none();
        if !is_blank && !matches!(self.state.custody, Custody::Staff | Custody::Closed) {
            self.emit(Event::Replied { reply, by });
        }
    }

    /// The project's wording of one of the engine's sentences, or ours in the customer's language.
    pub fn phrase(&self, phrase: Phrase) -> &str {
        self.live().settings.phrases.get(phrase.key()).map_or(phrase.text(self.state.language), String::as_str)
    }

    pub fn say_phrase(&mut self, phrase: Phrase) {
        self.say_once(self.phrase(phrase).to_owned().into(), Voice::Engine);
    }

    pub fn say_as_procedure(&mut self, reply: Reply) {
        self.say_once(reply, Voice::Procedure);
    }

    /// A loop or a retry does not send the same words twice in one turn.
    fn say_once(&mut self, reply: Reply, by: Voice) {
        if self.state.replies().iter().all(|(_, said)| *said != reply) {
            self.reply(reply, by);
        }
    }

    pub fn say_as_model(&mut self, text: String) {
        let mut text = self.with_source(text);
        if self.waiting() == Some(Waiting::Approval) && !text.to_lowercase().contains("review") {
            text = format!("{text} {}", self.phrase(Phrase::UnderReview));
        }
        self.scratch.owed = None;
        self.reply(text.into(), Voice::Model);
    }

    pub fn pay_owed(&mut self) -> bool {
        let owed = self.scratch.owed.take();
        owed.into_iter().for_each(|phrase| self.say_phrase(phrase));
        owed.is_some()
    }

    pub fn deliver(&mut self, output: Deferred) {
        match output {
            Deferred::Reply(reply) => self.say_as_procedure(reply),
            Deferred::Note(text) => self.emit(Event::Noted { text }),
        }
    }

    pub fn release_deferred(&mut self) -> bool {
        let deferred = self.state.task().deferred.clone();
        if deferred.is_empty() {
            return false;
        }
        self.emit(Event::DeferredReleased);
        deferred.into_iter().for_each(|output| self.deliver(output));
        true
    }

    pub fn wrote_this_turn(&self) -> bool {
        self.state.calls_of_this_turn().any(|call| call.writes && call.finding == Some(Finding::Success))
    }

    /// Names the article that an answer was taken from, unless the answer does.
    pub fn with_source(&self, text: String) -> String {
        let since = self.state.marks.answered.max(self.state.turn_began());
        let searches = self.state.calls.values().rev().take_while(|call| call.seq > since);
        let searches = searches.filter(|call| call.tool.as_str() == SEARCH_KNOWLEDGE);
        let passages: Vec<(&str, &str)> = searches
            .filter_map(|call| call.result.as_array())
            .flatten()
            .filter_map(|passage| Some((passage.get("title")?.as_str()?, passage.get("text")?.as_str()?)))
            .collect();
        let lower = text.to_lowercase();
        if passages.is_empty() || passages.iter().any(|(title, _)| lower.contains(&title.to_lowercase())) {
            return text;
        }
        let said = telling_words(&text);
        let overlaps =
            passages.iter().rev().map(|(title, body)| (telling_words(body).intersection(&said).count(), title));
        match overlaps.max_by_key(|(shared, _)| *shared).filter(|(shared, _)| *shared >= WORDS_IN_COMMON) {
            Some((_, title)) => format!("{text}\n{}", self.phrase(Phrase::Source).replace("{title}", title)),
            None => text,
        }
    }
}

/// Numbers, and words long enough not to be in every sentence.
fn telling_words(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.len() > 3 || word.contains(char::is_numeric)).map(str::to_lowercase).collect()
}
