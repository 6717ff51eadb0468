//! `stepwell trace`

use anyhow::{Result, anyhow};
use serde_json::json;
use stepwell_engine::Record;
use stepwell_runtime::read_trace;
use stepwell_server::{
    ConversationSummary,
    story::{Kind, Sentence, Story},
};
use stepwell_store::{PageRequest, Store};

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output,
    running::Database,
};

#[derive(clap::Args)]
pub struct Trace {
    #[command(flatten)]
    folder: Folder,
    /// The conversation [default: the latest]
    id: Option<String>,
    #[command(flatten)]
    database: Database,
    /// List the conversations, the latest first
    #[arg(long, conflicts_with = "id")]
    list: bool,
    /// Print {"id", "events"} or, with --list, one JSON object for each conversation
    #[arg(long)]
    json: bool,
}

impl Trace {
    pub async fn run(self) -> Outcome {
        let (folder, id) = self.folder.or_here(self.id, self.database.is_here()?);
        folder.must_exist()?;
        let store = self.database.existing(&folder.dir).await?;
        if self.list {
            list(&store, self.json).await?;
            return fine_if(true);
        }
        let id = match id {
            Some(id) => id,
            None => latest(&store).await?,
        };
        let events = read_trace(&store, &id, 0).await?;
        if self.json {
            output::json(&json!({"id": id, "events": events}))
        } else {
            tell(&id, &events)
        }
        fine_if(true)
    }
}

async fn latest(store: &Store) -> Result<String> {
    let latest = store.conversations(None, PageRequest { cursor: None, limit: 1 }).await?.items.pop();
    latest
        .map(|summary| summary.id)
        .ok_or_else(|| anyhow!("There is no conversation yet. Have one with `stepwell chat`."))
}

async fn list(store: &Store, json: bool) -> Result<()> {
    let mut cursor = None;
    loop {
        let page = store.conversations(None, PageRequest { cursor, limit: PageRequest::MAX_LIMIT }).await?;
        for summary in page.items {
            if json {
                output::json(&ConversationSummary::from(summary));
            } else {
                output::line(format_args!("{:.0}  {:21}  {}", summary.created_at, summary.status, summary.id));
            }
        }
        cursor = page.next;
        if cursor.is_none() || output::is_closed() {
            return Ok(());
        }
    }
}

pub fn tell(id: &str, events: &[Record]) {
    let began = events.first().map(|first| format!(", begun {:.0}", first.at)).unwrap_or_default();
    output::line(format_args!("Conversation {id}{began}\n"));
    let mut story = Story::default();
    for Sentence { at, kind, text, .. } in events.iter().filter_map(|record| story.tell(record)) {
        let (gap, speaker) = match kind {
            Kind::Customer => ("\n", "customer"),
            Kind::Staff => ("\n", "staff"),
            Kind::Agent => ("", "agent"),
            _ => ("", ""),
        };
        let label = format!("{} {speaker:>8}  ", at.strftime("%H:%M:%S"));
        output::line(format_args!("{gap}{}", output::styled(kind, &output::labelled(&label, &text))));
    }
    output::line(format_args!("\nIn all: {}.", story.cost()));
}
