//! When a failed delivery is tried again.

use jiff::{SignedDuration, Timestamp};
use stepwell_store::outbox::{Attempt, Delivery};

use super::post::Failure;

const FIRST_WAITS: [i64; 7] = [1, 5, 15, 60, 300, 900, 1800];
const LONGEST_WAIT: i64 = 3600;
const TRIED_FOR: SignedDuration = SignedDuration::from_hours(72);

pub(super) fn after(failure: &Failure, delivery: &Delivery, now: Timestamp) -> Attempt {
    let error = failure.to_string();
    // One that has waited behind others, or for the server to start, still gets the quick retries.
    let wait = FIRST_WAITS.get(delivery.attempts as usize).copied();
    if matches!(failure, Failure::Hopeless(_)) || (wait.is_none() && now.duration_since(delivery.since) >= TRIED_FOR) {
        return Attempt::GivenUp { error };
    }
    let asked = if let Failure::Status { retry_after, .. } = failure { *retry_after } else { 0 };
    let seconds = wait.unwrap_or(LONGEST_WAIT).max(asked).min(LONGEST_WAIT);
    // Up to a tenth more, so that what failed together does not come back together.
    let wait = SignedDuration::from_millis(seconds * (1000 + delivery.number % 100));
    Attempt::Failed { error, again_at: now + wait }
}
