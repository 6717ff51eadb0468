//! `stepwell export`

use anyhow::Result;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use stepwell_lab::{
    Selection,
    export::{Format, export_each},
};
use stepwell_store::Store;

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output,
    running::Database,
};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    stored: Stored,
    /// jsonl, csv or scenario
    #[arg(long, default_value = "jsonl")]
    format: Format,
}

/// A folder, and some of the conversations in its database.
#[derive(clap::Args)]
pub struct Stored {
    #[command(flatten)]
    folder: Folder,
    /// The conversations [default: all, the latest first]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    database: Database,
    /// Only those begun since this date or time (UTC without a zone), or in the last 7d, 12h and so on
    #[arg(long, value_name = "TIME", value_parser = since)]
    since: Option<Timestamp>,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Export {
    pub async fn run(self) -> Outcome {
        let (_, store, selection) = self.stored.open().await?;
        let write = |piece: &str| {
            output::line(piece.strip_suffix('\n').unwrap_or(piece));
            !output::is_closed()
        };
        export_each(store, selection, self.format, write).await?;
        fine_if(true)
    }
}

impl Stored {
    pub async fn open(self) -> Result<(Folder, Store, Selection)> {
        let (folder, id) = self.folder.or_here(None, self.database.is_here()?);
        folder.must_exist()?;
        let store = self.database.existing(&folder.dir).await?;
        let ids = id.into_iter().chain(self.ids).collect();
        Ok((folder, store, Selection { ids, since: self.since, limit: self.limit }))
    }
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago = || Timestamp::now().checked_sub(stepwell_lang::rules::duration(text)?).ok();
    text.parse().ok().or_else(in_utc).or_else(ago).ok_or("Give a date such as 2030-03-01, or a length such as 7d.")
}
