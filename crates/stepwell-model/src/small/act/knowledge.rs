//! Side questions. The answer is the article's own words, so nothing in it is made up.

use stepwell_engine::{CallFact, Move, Values};
use stepwell_lang::SEARCH_KNOWLEDGE;
use stepwell_words::Phrase;

use super::{Plan, Turn};
use crate::Route;
use crate::english::{clauses, is_question, says, sentences, shared, stems};
use crate::small::Try;
use crate::small::read::{Aside, codes, own_words};

/// A longer passage is cut down to the sentences about the question.
const ANSWER_BYTES: usize = 320;
const HEADING_BYTES: usize = 70;

impl Turn<'_> {
    /// This turn's latest search.
    pub(super) fn search(&self) -> Option<&CallFact> {
        self.offer.facts.calls.iter().rfind(|call| call.this_turn && call.tool.as_str() == SEARCH_KNOWLEDGE)
    }

    pub(super) fn search_for(&self, query: &str) -> Option<Move> {
        let tool = self.offer.tools.iter().find(|tool| tool.name.as_str() == SEARCH_KNOWLEDGE)?;
        let args = Values::from_iter([("query".to_owned(), query.into())]);
        (self.search().is_none() && !self.was_refused("call") && !query.is_empty())
            .then(|| Move::Call { tool: tool.name.clone(), args })
    }

    /// A general question goes to the articles. One about the customer's own case goes to a procedure, if one fits.
    pub(super) async fn search_first(&self) -> Try<Option<Move>> {
        match self.aside {
            // The articles may say where a thing is found, or how the options differ, in the question's own words.
            Some(Aside::Where | Aside::Compare) => return Ok(self.search_for(self.open_question())),
            Some(_) => return Ok(None),
            None => {}
        }
        let question = self.scene.talk.latest.side_question().filter(|_| self.offer.unread);
        let Some((search, question)) = question.and_then(|question| Some((self.search_for(&question)?, question)))
        else {
            return Ok(None);
        };
        let is_personal = says(&question, "my") || !codes(self.message()).is_empty();
        let running = self.offer.run.as_ref().map(|run| &run.procedure);
        let is_request =
            is_personal && matches!(self.route(&question).await?.decision, Route::Start(id) if Some(&id) != running);
        Ok((!is_request).then_some(search))
    }

    /// What each passage that was found says to the question, the best first.
    pub(super) fn passages(&self) -> Vec<String> {
        let Some(search) = self.search() else { return Vec::new() };
        let query = search.args.get("query").and_then(|query| query.as_str()).unwrap_or_default();
        let texts = search.result.as_array().into_iter().flatten().filter_map(|hit| hit.get("text")?.as_str());
        let is_apt = |text: &String| !text.is_empty() && (self.aside.is_none() || shared(text, query) > 1);
        texts.flat_map(|text| paragraphs(text, query)).filter(is_apt).collect()
    }

    fn open_question(&self) -> &str {
        let sentences = sentences(self.scene.talk.latest.question());
        let asking = sentences.into_iter().rev().find(|sentence| stems(sentence).len() > 1);
        asking.unwrap_or_default()
    }

    pub(super) async fn answer_side_question(&self, plan: &mut Plan) -> Try<()> {
        if self.offer.has_replied || !self.offer.may_say {
            return Ok(());
        }
        let is_idle = |mv: &Move| matches!(mv, Move::Say(_) | Move::Consent(stepwell_engine::Consent::Unclear));
        let is_stuck = self.is_fresh() && plan.moves.iter().all(is_idle);
        let only_asks = clauses(self.message()).pop().is_some_and(|last| is_question(last) || last.ends_with('?'));
        let is_waiting = self.offer.run.is_some() || self.offer.waiting.is_some();
        // With no words of its own it asks about the open question, and putting that again is the answer.
        let is_new =
            || own_words(self.message(), self.scene.talk.latest.question()) > usize::from(self.offer.waiting.is_some());
        let is_unanswered = self.search().is_some() && only_asks && is_stuck && is_waiting;
        let aside = match self.aside {
            None if is_unanswered => self.scene.likely_aside(self.message()).await?,
            aside => aside,
        };
        let answer = self.passages().into_iter().next().or_else(|| match aside {
            Some(aside) => is_stuck.then(|| self.explanation(aside)),
            None => (is_unanswered && is_new()).then(|| self.phrase(Phrase::NoAnswer)),
        });
        plan.moves.splice(0..0, answer.filter(|answer| !answer.is_empty()).map(Move::Say));
        Ok(())
    }
}

/// Without the heading, and with the one nearest to the question first. A list stays with what leads into it.
fn paragraphs(passage: &str, question: &str) -> Vec<String> {
    let passage = passage.replace(['*', '`'], "").replace(":\n\n", ":\n");
    let body = match passage.split_once('\n') {
        Some((heading, body)) if !heading.ends_with(['.', ',', ':']) && heading.len() < HEADING_BYTES => body,
        _ => &passage,
    };
    let mut paragraphs: Vec<String> = body.split("\n\n").map(|paragraph| excerpt(paragraph, question)).collect();
    paragraphs.sort_by_cached_key(|paragraph| std::cmp::Reverse(shared(paragraph, question)));
    paragraphs
}

fn excerpt(body: &str, question: &str) -> String {
    let body = body.split_whitespace().collect::<Vec<_>>().join(" ");
    if body.len() <= ANSWER_BYTES {
        return body;
    }
    let sentences = sentences(&body);
    let best = (0..sentences.len()).rev().max_by_key(|&at| shared(sentences[at], question)).unwrap_or_default();
    let mut answer = String::new();
    for sentence in &sentences[best..] {
        if !answer.is_empty() && answer.len() + sentence.len() > ANSWER_BYTES {
            break;
        }
        answer.extend([sentence, " "]);
    }
    answer.trim_end().to_owned()
}
