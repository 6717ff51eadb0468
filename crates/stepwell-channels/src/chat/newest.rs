//! The fullest version of what a caller says to an open question. Every node can see it.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use stepwell_runtime::Runtime;

use super::Utterance;
use crate::{Result, nodes::Memo, text::digest};

/// Far longer than a request can wait for its turn to settle.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// For so long, a shorter version is taken for one that was sent earlier and arrived later.
const OVERTAKES_FOR: SignedDuration = SignedDuration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
struct Version {
    digest: String,
    starts: Vec<String>,
    /// The conversation's last event when it arrived.
    after: u64,
    at: Timestamp,
}

pub(super) struct Newest(Memo);

impl Newest {
    pub fn of(runtime: &Runtime, conversation: &str) -> Self {
        Self(Memo::named(runtime.parts(), format!("newest {}", digest([conversation]))))
    }

    pub async fn offer(&self, said: &Utterance, after: u64, at: Timestamp) -> Result<()> {
        let offered = Version { digest: said.digest(), starts: said.digests_of_starts(), after, at };
        let overtakes = |known: &&Version| {
            let is_fuller =
                (1..known.starts.len()).contains(&offered.starts.len()) && known.starts.starts_with(&offered.starts);
            known.after == after && at.duration_since(known.at) < OVERTAKES_FOR && is_fuller
        };
        self.0.change(KEPT_FOR, |known| Some(known.filter(overtakes).unwrap_or(&offered).clone())).await?;
        Ok(())
    }

    pub async fn differs_from(&self, said: &Utterance) -> Result<bool> {
        Ok(self.0.get::<Version>().await?.is_some_and(|newest| newest.digest != said.digest()))
    }
}
