//! Stored conversations as text for other programs, one at a time.

mod csv;
mod scenario;
mod yaml;

use std::{future::ready, pin::pin, str::FromStr};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
pub use scenario::to_scenario;
use serde_json::json;
use stepwell_engine::Record;
use stepwell_runtime::{RuntimeError, read_trace};
use stepwell_store::Store;

use crate::{Ending, Selection};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    /// A line for each conversation, with all its events.
    Jsonl,
    /// A row for each conversation.
    Csv,
    /// A YAML list of scenarios.
    Scenario,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jsonl => "application/jsonl",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Scenario => "application/yaml",
        }
    }

    /// One conversation, with its line ending.
    pub fn entry(self, id: &str, records: &[Record]) -> String {
        match self {
            Self::Jsonl => format!("{}\n", json!({"id": id, "ending": Ending::of(records), "events": records})),
            Self::Csv => csv::conversation(id, records),
            Self::Scenario => scenario::named(&format!("conversation {id}"), records),
        }
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "jsonl" => Ok(Self::Jsonl),
            "csv" => Ok(Self::Csv),
            "scenario" => Ok(Self::Scenario),
            _ => Err("The format is jsonl, csv or scenario."),
        }
    }
}

/// The pieces of the file, in order. It holds one conversation in memory at a time.
pub fn export(
    store: Store,
    selection: Selection,
    format: Format,
) -> impl Stream<Item = Result<String, RuntimeError>> + Send + 'static {
    let ids = selection.pages(store.clone()).map_ok(|page| stream::iter(page).map(|it| Ok(it.id))).try_flatten();
    let entries = ids.and_then(move |id: String| {
        let store = store.clone();
        async move { Ok(format.entry(&id, &read_trace(&store, &id, 0).await?)) }
    });
    let header = stream::once(ready(Ok(csv::row(csv::COLUMNS)))).take(usize::from(format == Format::Csv));
    header.chain(entries)
}

/// Gives each piece to `write`, until that returns false.
pub async fn export_each(
    store: Store,
    selection: Selection,
    format: Format,
    mut write: impl FnMut(&str) -> bool,
) -> Result<(), RuntimeError> {
    let mut pieces = pin!(export(store, selection, format));
    while pieces.try_next().await?.is_some_and(|piece| write(&piece)) {}
    Ok(())
}
