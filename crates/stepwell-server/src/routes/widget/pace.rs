//! How often visitors may do things, and how many at once. The memory that this takes is bounded.

use std::{
    collections::HashMap,
    convert::Infallible,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
};

use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::{StatusCode, request::Parts},
};
use jiff::Timestamp;
use lru::LruCache;

use super::passes::Visitor;
use crate::problem::{Problem, Result};

const COUNTS_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(49_999);
const MINUTE: i64 = 60;
const HOUR: i64 = 3600;
const WAIT_FOR_A_SEAT: i64 = 10;

/// The most for a conversation, for an address and for everyone.
#[derive(Clone, Copy)]
pub(super) struct Limit(&'static str, [u32; 3]);

const OPENINGS: Limit = Limit("new conversations", [0, 60, 6_000]);
const MESSAGES: Limit = Limit("messages", [40, 600, u32::MAX]);
/// Files that are fetched, and streams that begin.
const READS: Limit = Limit("requests", [300, 3_000, u32::MAX]);
const UPLOADS: Limit = Limit("files", [60, 120, 10_000]);
pub(super) const STREAMS: Limit = Limit("open chats", [8, 200, 10_000]);
/// Each is held in memory while it comes.
pub(super) const UPLOADS_UNDER_WAY: Limit = Limit("uploads at once", [4, 8, 32]);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Who {
    Conversation(String),
    Address(Address),
    Everyone,
}

type Counter = (&'static str, Who);

impl Limit {
    fn counters(self, conversation: Option<&str>, address: Address) -> Vec<(Counter, u32)> {
        let whos =
            [conversation.map(|id| Who::Conversation(id.into())), Some(Who::Address(address)), Some(Who::Everyone)];
        whos.into_iter().zip(self.1).filter_map(|(who, most)| Some(((self.0, who?), most))).collect()
    }

    fn reached(self, seconds: i64) -> Problem {
        let detail = format!("There are too many {}. Try again in {seconds} seconds.", self.0);
        Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(seconds)
    }
}

type Seats = Arc<Mutex<HashMap<Counter, u32>>>;

pub(super) struct Pace {
    /// The second at which a count starts again, and the count.
    counts: Mutex<LruCache<Counter, (i64, u32)>>,
    seats: Seats,
}

impl Default for Pace {
    fn default() -> Self {
        Self { counts: Mutex::new(LruCache::sparse(COUNTS_KEPT)), seats: Seats::default() }
    }
}

impl Pace {
    pub fn opening(&self, address: Address, now: Timestamp) -> Result<()> {
        self.count(OPENINGS, MINUTE, None, address, now)
    }

    pub fn message(&self, visitor: &Visitor, now: Timestamp) -> Result<()> {
        self.count(MESSAGES, MINUTE, Some(&visitor.conversation), visitor.address, now)
    }

    pub fn read(&self, visitor: &Visitor, now: Timestamp) -> Result<()> {
        self.count(READS, MINUTE, Some(&visitor.conversation), visitor.address, now)
    }

    pub fn upload(&self, visitor: &Visitor, now: Timestamp) -> Result<()> {
        self.count(UPLOADS, HOUR, Some(&visitor.conversation), visitor.address, now)
    }

    /// What is refused is not counted, so one visitor cannot use up the share of the others.
    fn count(&self, limit: Limit, period: i64, id: Option<&str>, address: Address, now: Timestamp) -> Result<()> {
        let (counters, now) = (limit.counters(id, address), now.as_second());
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        for (counter, most) in &counters {
            if let Some((until, _)) = counts.get(counter).filter(|(until, count)| now < *until && count >= most) {
                return Err(limit.reached(until - now));
            }
        }
        for (counter, _) in counters {
            let (until, count) = counts.get_or_insert_mut(counter, || (now, 0));
            (*until, *count) = if now < *until { (*until, count.saturating_add(1)) } else { (now + period, 1) };
        }
        Ok(())
    }

    pub fn seat(&self, limit: Limit, visitor: &Visitor) -> Result<Seat> {
        let counters = limit.counters(Some(&visitor.conversation), visitor.address);
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        if counters.iter().any(|(counter, most)| seats.get(counter).is_some_and(|taken| taken >= most)) {
            return Err(limit.reached(WAIT_FOR_A_SEAT));
        }
        counters.iter().for_each(|(counter, _)| *seats.entry(counter.clone()).or_default() += 1);
        Ok(Seat { seats: self.seats.clone(), counters })
    }
}

/// It is free again when this is dropped.
pub(super) struct Seat {
    seats: Seats,
    counters: Vec<(Counter, u32)>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        for (counter, _) in self.counters.drain(..) {
            if let Some(taken) = seats.remove(&counter).filter(|taken| *taken > 1) {
                seats.insert(counter, taken - 1);
            }
        }
    }
}

/// Where a request came from. Visitors whose address is not known share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address(Option<IpAddr>);

impl Address {
    /// The nearest public hop. A visitor can make up only what stands before it in `X-Forwarded-For`.
    pub fn of(parts: &Parts) -> Self {
        let lines = parts.headers.get_all("x-forwarded-for").iter().filter_map(|line| line.to_str().ok());
        let forwarded = lines.flat_map(|line| line.split(',')).map(str::trim).filter_map(|hop| {
            hop.parse().ok().or_else(|| hop.parse().ok().map(|with_port: SocketAddr| with_port.ip()))
        });
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0.ip());
        let hops: Vec<IpAddr> = forwarded.chain(peer).map(|hop| hop.to_canonical()).collect();
        Self(hops.iter().rfind(|hop| !is_private(hop)).or(hops.first()).map(household))
    }
}

fn is_private(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private() || address.is_loopback() || address.is_link_local(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_loopback() || address.is_unicast_link_local(),
    }
}

/// One IPv6 customer has a whole /64.
fn household(address: &IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => *address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Address {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_starts_again_after_its_period() {
        let (pace, at) = (Pace::default(), |second| Timestamp::constant(second, 0));
        assert_eq!((0..100).filter(|_| pace.opening(Address(None), at(0)).is_ok()).count(), 60);
        assert!(pace.opening(Address(None), at(59)).is_err());
        assert!(pace.opening(Address(None), at(60)).is_ok());
    }

    #[test]
    fn only_a_proxy_of_ones_own_is_believed() {
        let cases = [
            ("198.51.100.1", "203.0.113.9:1", "203.0.113.9"),
            ("198.51.100.1, 203.0.113.9:4711, 10.0.0.2", "127.0.0.1:1", "203.0.113.9"),
            ("192.168.1.5", "[::ffff:10.0.0.2]:1", "192.168.1.5"),
            ("2001:db8::1:2:3:4", "[::1]:1", "2001:db8::"),
            ("unknown", "127.0.0.1:1", "127.0.0.1"),
        ];
        for (forwarded, peer, visitor) in cases {
            let request = axum::http::Request::builder().header("x-forwarded-for", forwarded);
            let request = peer.parse::<SocketAddr>().map(|peer| request.extension(ConnectInfo(peer)).body(()));
            let address = request.ok().and_then(|request| Some(Address::of(&request.ok()?.into_parts().0)));
            assert_eq!(address, Some(Address(visitor.parse().ok())), "{forwarded}");
        }
    }
}
