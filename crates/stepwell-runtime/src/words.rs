//! What a conversation can be found by: what was said and noted, and what is known of the customer.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use stepwell_store::statistics::Words;

use crate::{Runtime, error::Result};

const INDEX_EVERY: Duration = Duration::from_secs(10);
/// The rounds between two in which long conversations are indexed too.
const ROUNDS: u32 = 60;

/// Reading just these of an event is several times quicker than reading it whole.
#[derive(Deserialize)]
struct Searchable {
    text: Option<String>,
    customer: Option<Value>,
}

impl Runtime {
    /// Lets the search find all that has been committed so far.
    pub async fn index_words(&self) -> Result<()> {
        Ok(self.parts().store.index_words(words_in).await?)
    }

    /// Keeps the index close behind the events, so that a search has little to catch up. It never returns.
    pub async fn index_in_background(self) {
        let store = &self.parts().store;
        for round in (1..=ROUNDS).cycle() {
            tokio::time::sleep(INDEX_EVERY).await;
            let indexed = match round {
                ROUNDS => store.index_words(words_in).await,
                _ => store.index_short_ones(words_in).await,
            };
            if let Err(error) = indexed {
                tracing::error!(%error, "the index of words could not be brought up to date");
            }
        }
    }
}

fn words_in(batches: &[String]) -> Words {
    let mut words = Words::default();
    let events = batches.iter().flat_map(|batch| serde_json::from_str::<Vec<Searchable>>(batch).unwrap_or_default());
    for Searchable { text, customer } in events {
        words.said.extend(text.iter().flat_map(|text| [text, "\n"]));
        customer.iter().for_each(|customer| add_values(customer, &mut words.customer));
    }
    words
}

fn add_values(value: &Value, words: &mut String) {
    match value {
        Value::String(text) => words.extend([text, "\n"]),
        Value::Number(number) => words.extend([&number.to_string(), "\n"]),
        Value::Array(items) => items.iter().for_each(|item| add_values(item, words)),
        Value::Object(fields) => fields.values().for_each(|field| add_values(field, words)),
        Value::Null | Value::Bool(_) => {}
    }
}
