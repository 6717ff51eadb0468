//! A conversation as its caller has met it, and what a request adds to that.

use stepwell_engine::{Event, Message, Record, Reply, Status};

use super::{History, Utterance, place::Place};
use crate::text::{in_words, without_buttons};

#[derive(Default)]
pub(super) struct Past {
    exchanges: Vec<Exchange>,
    /// What has been said to the customer since the last exchange.
    news: Vec<Reply>,
    status: Status,
    /// The number of that event.
    pub last_turn_ended: u64,
    /// The first exchange whose turn has not ended.
    unanswered: usize,
}

/// A message from the customer, with its answer.
#[derive(Default)]
struct Exchange {
    /// None if it came by another route.
    place: Option<Place>,
    text: String,
    /// What was said between the exchange before and this one.
    news: Vec<Reply>,
    replies: Vec<Reply>,
    wrote: bool,
    /// The confirmation that it left open.
    question: Option<Reply>,
}

pub(super) enum Reading {
    /// It repeats this exchange.
    Retry(usize),
    New(Message),
}

impl Past {
    pub fn of(trace: Vec<Record>) -> Self {
        let (mut past, mut is_answering) = (Self::default(), false);
        let mut question = None;
        for record in trace {
            if let Event::Replied { reply, .. } = &record.event
                && !reply.choices.is_empty()
            {
                question = Some(reply.clone());
            }
            match (record.event, past.exchanges.last_mut().filter(|_| is_answering)) {
                (Event::CustomerSaid(Message { id, text, .. }), _) => {
                    let (place, news) = (id.as_deref().and_then(Place::in_id), std::mem::take(&mut past.news));
                    past.exchanges.push(Exchange { place, text, news, ..Exchange::default() });
                    is_answering = true;
                }
                (Event::Replied { reply, .. }, Some(exchange)) => exchange.replies.push(reply),
                (Event::StaffSaid { text }, Some(exchange)) => exchange.replies.push(text.into()),
                (Event::Replied { reply, .. }, None) => past.news.push(reply),
                (Event::StaffSaid { text }, None) => past.news.push(text.into()),
                (Event::CallStarted { writes: true, .. }, Some(exchange)) => exchange.wrote = true,
                (Event::TurnEnded { status }, exchange) => {
                    if let Some(exchange) = exchange.filter(|_| status == Status::AwaitingConfirmation) {
                        exchange.question.clone_from(&question);
                    }
                    (past.status, is_answering) = (status, false);
                    (past.last_turn_ended, past.unanswered) = (record.seq, past.exchanges.len());
                }
                _ => {}
            }
        }
        past
    }

    pub fn is_empty(&self) -> bool {
        self.exchanges.is_empty() && self.news.is_empty()
    }

    pub fn is_answering(&self, index: usize) -> bool {
        index >= self.unanswered
    }

    pub fn awaits_confirmation(&self) -> bool {
        self.status == Status::AwaitingConfirmation
    }

    pub fn read(&self, history: &History) -> Reading {
        let mut place = Place::of(history, self.exchanges.len());
        if let Some(index) = self.repeated(history, &place) {
            return Reading::Retry(index);
        }
        let mut said = history.latest.clone();
        if let Some(last) = self.last_place().filter(|last| !self.has_moved_on(history, &place, last)) {
            let (start, rest) = said.split(last.size);
            match start.digest() == last.digest {
                true if rest.is_empty() => return Reading::Retry(self.exchanges.len() - 1),
                true => (said, place.revises) = (rest, true),
                false if place.is_bare() => place.revises = self.shortens_the_first(&said),
                false => place.revises = place.context == last.context,
            }
        }
        let missed_question = self.unheard(history).any(|reply| !reply.choices.is_empty());
        let (id, early) = (Some(place.to_string()), place.revises || missed_question);
        Reading::New(Message { id, text: said.text, attachments: said.attachments, early, ..Message::default() })
    }

    fn last_place(&self) -> Option<&Place> {
        self.exchanges.last()?.place.as_ref()
    }

    /// The exchange with the same words after the same history, unless they are being said afresh.
    fn repeated(&self, history: &History, place: &Place) -> Option<usize> {
        let is_same = |known: &Place| known.context == place.context && known.digest == place.digest;
        let index = self.exchanges.iter().rposition(|exchange| exchange.place.as_ref().is_some_and(is_same))?;
        let is_current = index >= self.first_version(self.exchanges.len() - 1);
        let is_afresh = match place.is_bare() {
            true => self.last_place().is_none_or(Place::is_bare),
            false => self.has_heard_the_last(history),
        };
        (is_current || !is_afresh).then_some(index)
    }

    /// Whether the request shows that the last utterance was over, and was answered, before this one began.
    fn has_moved_on(&self, history: &History, place: &Place, last: &Place) -> bool {
        place.context != last.context
            && (place.position > last.position
                || history.repeats_of(&last.digest) > last.repeats
                || self.has_heard_the_last(history))
    }

    fn has_heard_the_last(&self, history: &History) -> bool {
        let last = self.news.last().or_else(|| self.exchanges.iter().rev().find_map(|it| it.replies.last()));
        last.is_some_and(|reply| history.has_heard(&without_buttons(reply)))
    }

    /// A guess at the first utterance has no history either, and may arrive after the whole of it.
    fn shortens_the_first(&self, said: &Utterance) -> bool {
        let [first] = self.exchanges.as_slice() else { return false };
        said.is_start_of(&Utterance { text: first.text.clone(), ..Utterance::default() })
    }

    fn first_version(&self, index: usize) -> usize {
        let revises = |exchange: &Exchange| exchange.place.as_ref().is_some_and(|place| place.revises);
        self.exchanges[..=index].iter().rposition(|exchange| !revises(exchange)).unwrap_or(0)
    }

    fn unheard(&self, history: &History) -> impl Iterator<Item = &Reply> {
        unheard(&self.news, history)
    }

    pub fn news(&self, history: &History) -> String {
        spoken(self.unheard(history))
    }

    pub fn index_of(&self, id: &str) -> Option<usize> {
        let place = Place::in_id(id);
        self.exchanges.iter().rposition(|exchange| exchange.place == place)
    }

    /// The exchange's replies, after what the caller has not heard: news, and the answers to earlier versions.
    pub fn answer(&self, index: usize, history: &History) -> String {
        let versions = &self.exchanges[self.first_version(index)..=index];
        let mut replies = Vec::new();
        for (number, version) in versions.iter().enumerate() {
            let later = versions[number + 1..].iter().flat_map(|later| &later.replies);
            let stands = |reply: &&Reply| version.wrote || !later.clone().any(|later| replaces(later, reply));
            replies.extend(unheard(&version.news, history).filter(|news| !version.replies.contains(news)));
            replies.extend(version.replies.iter().filter(stands));
        }
        let open_question = self.exchanges[index].question.as_ref().filter(|question| !replies.contains(question));
        spoken(replies.into_iter().chain(open_question))
    }
}

fn unheard<'a>(replies: &'a [Reply], history: &History) -> impl Iterator<Item = &'a Reply> {
    replies.iter().filter(|reply| !history.has_heard(&without_buttons(reply)))
}

/// A question about half an utterance gives way to one about all of it.
fn replaces(later: &Reply, earlier: &Reply) -> bool {
    let asks = |reply: &Reply| reply.text.trim_end().ends_with(['?', '？']);
    match earlier.choices.is_empty() {
        true => later == earlier || (asks(earlier) && asks(later)),
        false => !later.choices.is_empty(),
    }
}

fn spoken<'a>(replies: impl Iterator<Item = &'a Reply>) -> String {
    replies.map(in_words).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}
