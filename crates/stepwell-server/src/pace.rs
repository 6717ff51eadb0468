//! How often something is done, and how many do it at once. Each node counts for itself, in bounded memory.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    num::NonZeroUsize,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::http::StatusCode;
use jiff::Timestamp;
use lru::LruCache;

use crate::{
    address::Address,
    problem::{Problem, Result},
};

const COUNTS_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(49_999);
pub(crate) const MINUTE: i64 = 60;
pub(crate) const HOUR: i64 = 3600;
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    what: &'static str,
    seconds: i64,
    /// For a subject, for an address and for everyone.
    most: [u32; 3],
}

impl Limit {
    pub const fn new(what: &'static str, seconds: i64, most: [u32; 3]) -> Self {
        Self { what, seconds, most }
    }

    fn reached(self, seconds: i64) -> Problem {
        let detail = format!("There are too many {}. Try again in {seconds} seconds.", self.what);
        Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(seconds).shed_by(self.what)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Who<'a> {
    /// A conversation's id, or a key's hash.
    pub subject: &'a [u8],
    pub address: Address,
}

impl<'a> From<&'a str> for Who<'a> {
    fn from(conversation: &'a str) -> Self {
        Self { subject: conversation.as_bytes(), ..Self::default() }
    }
}

impl From<Address> for Who<'_> {
    fn from(address: Address) -> Self {
        Self { address, ..Self::default() }
    }
}

/// Each counter's name as a hash, with its bound.
type Counters = [Option<(u64, u32)>; 3];
/// The second at which a count starts again, and the count.
type Counts = LruCache<u64, (i64, u32)>;
type Seats = Arc<Mutex<HashMap<u64, u32>>>;

pub(crate) struct Pace {
    names: RandomState,
    counts: Mutex<Counts>,
    seats: Seats,
}

impl Default for Pace {
    fn default() -> Self {
        Self { names: RandomState::new(), counts: Mutex::new(LruCache::sparse(COUNTS_KEPT)), seats: Seats::default() }
    }
}

impl Pace {
    fn counters(&self, limit: Limit, who: Who) -> Counters {
        let whos = [(Some(who.subject), None), (None, Some(who.address)), (None, None)];
        std::array::from_fn(|scope| {
            (limit.most[scope] != NONE).then(|| (self.names.hash_one((limit.what, whos[scope])), limit.most[scope]))
        })
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether one more would be let through. It is not counted.
    pub fn check<'a>(&self, limit: Limit, who: impl Into<Who<'a>>, now: Timestamp) -> Result<()> {
        has_room(&mut self.counts(), limit, self.counters(limit, who.into()), now.as_second())
    }

    /// What is refused is not counted, so one caller cannot use up the share of the others.
    pub fn count<'a>(&self, limit: Limit, who: impl Into<Who<'a>>, now: Timestamp) -> Result<()> {
        let (counters, now) = (self.counters(limit, who.into()), now.as_second());
        let mut counts = self.counts();
        has_room(&mut counts, limit, counters, now)?;
        for (counter, _) in counters.into_iter().flatten() {
            let (until, count) = counts.get_or_insert_mut(counter, || (now, 0));
            (*until, *count) = if now < *until { (*until, count.saturating_add(1)) } else { (now + limit.seconds, 1) };
        }
        Ok(())
    }

    pub fn start_again<'a>(&self, limit: Limit, who: impl Into<Who<'a>>) {
        for (counter, _) in self.counters(limit, who.into()).into_iter().flatten() {
            self.counts().pop(&counter);
        }
    }

    pub fn seat<'a>(&self, limit: Limit, who: impl Into<Who<'a>>) -> Result<Seat> {
        let counters = self.counters(limit, who.into());
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        if counters.iter().flatten().any(|(counter, most)| seats.get(counter).is_some_and(|taken| taken >= most)) {
            return Err(limit.reached(limit.seconds));
        }
        counters.iter().flatten().for_each(|(counter, _)| *seats.entry(*counter).or_default() += 1);
        Ok(Seat { seats: self.seats.clone(), counters })
    }
}

fn has_room(counts: &mut Counts, limit: Limit, counters: Counters, now: i64) -> Result<()> {
    for (counter, most) in counters.into_iter().flatten() {
        if let Some((until, _)) = counts.get(&counter).filter(|(until, count)| now < *until && *count >= most) {
            return Err(limit.reached(until - now));
        }
    }
    Ok(())
}

/// It is free again when this is dropped.
pub(crate) struct Seat {
    seats: Seats,
    counters: Counters,
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        for (counter, _) in self.counters.into_iter().flatten() {
            if let Some(taken) = seats.remove(&counter).filter(|taken| *taken > 1) {
                seats.insert(counter, taken - 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_starts_again_after_its_period_and_a_refusal_costs_the_others_nothing() {
        let (pace, limit) = (Pace::default(), Limit::new("tries", MINUTE, [60, NONE, 70]));
        let passing = |id: &str, second| {
            (0..100).filter(|_| pace.count(limit, id, Timestamp::constant(second, 0)).is_ok()).count()
        };
        assert_eq!([passing("a", 0), passing("a", 59), passing("b", 59), passing("a", 60)], [60, 0, 10, 60]);
    }
}
