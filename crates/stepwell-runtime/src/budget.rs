//! How much of the models a conversation, and a day, may use.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use stepwell_engine::Record;
use stepwell_lang::{Allowance, Settings};
use stepwell_store::statistics::{Hour, Spending, Tokens};

use crate::{Parts, followed::spending};

/// What other nodes spend is this late to count.
const READ_EVERY: SignedDuration = SignedDuration::from_secs(1);

/// By model.
#[derive(Default)]
pub(crate) struct Spent(BTreeMap<String, Tokens>);

impl Spent {
    pub fn add(&mut self, Spending { model, tokens, .. }: &Spending) {
        let sum = self.0.entry(model.clone()).or_default();
        sum.input = sum.input.saturating_add(tokens.input);
        sum.cached = sum.cached.saturating_add(tokens.cached);
        sum.output = sum.output.saturating_add(tokens.output);
    }

    /// A sentence for the trace, if nothing is left of the allowance.
    pub fn past(&self, most: &Allowance, settings: &Settings, whose: &str) -> Option<String> {
        let tokens = self.0.values().flat_map(|used| [used.input, used.output]).fold(0, u64::saturating_add);
        let price = |(model, used): (&String, &Tokens)| {
            settings.prices.get(model).map(|price| price.of(used.input, used.cached, used.output))
        };
        let cost = || self.0.iter().filter_map(price).fold(Decimal::ZERO, Decimal::saturating_add);
        let amount = match most.cost {
            _ if tokens >= most.tokens => format!("{} tokens", most.tokens),
            Some(most) if cost() >= most => format!("{most} {}", settings.currency),
            _ => return None,
        };
        Some(format!("it was not asked. {whose} budget of {amount} is spent; `budget` in stepwell.yaml sets it."))
    }
}

/// What all nodes have spent since midnight, and when the store was last asked.
#[derive(Default)]
pub(crate) struct Today(Mutex<(Spent, Timestamp)>);

impl Today {
    fn known(&self) -> MutexGuard<'_, (Spent, Timestamp)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, records: &[Record]) {
        records.iter().filter_map(spending).for_each(|spending| self.known().0.add(&spending));
    }

    pub async fn past_budget(&self, parts: &Parts, settings: &Settings) -> Option<String> {
        let now = parts.clock.now();
        if self.is_due(now) {
            let midnight =
                now.to_zoned_datetime(settings.timezone.clone()).start_of_day().map_or(now, |start| start.timestamp());
            // If the store is down, the turn finds that out when it commits.
            if let Ok(spendings) = parts.store.recent_spending(Hour::of(midnight)).await {
                let spent = &mut self.known().0;
                *spent = Spent::default();
                spendings.iter().for_each(|spending| spent.add(spending));
            }
        }
        self.known().0.past(&settings.budget.day, settings, "Today's")
    }

    fn is_due(&self, now: Timestamp) -> bool {
        let read_at = &mut self.known().1;
        let is_due = now.duration_since(*read_at).abs() >= READ_EVERY;
        *read_at = if is_due { now } else { *read_at };
        is_due
    }
}
