//! Finding conversations.

use std::sync::Arc;

use axum::{Json, extract::State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_engine::{Event, Status, read_batch};
use stepwell_store::statistics::{self, Hour, Search};
use utoipa::{IntoParams, ToSchema};

use super::{names::procedure_name, outcomes::RunState};
use crate::{
    ConversationSummary,
    extract::Query,
    limits, openapi,
    page::{Page, Paging},
    problem::Result,
    roles::word,
    server::App,
};

const OPENING_CHARACTERS: usize = 160;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Wanted {
    /// Words that all occur in the messages, the notes, the id or the customer. The last may be the start of a word.
    text: Option<String>,
    /// The same, among the values in `customer` alone.
    customer: Option<String>,
    #[param(value_type = Option<openapi::Status>)]
    status: Option<Status>,
    /// `procedure`, `step` and `outcome` must hold of the same run.
    procedure: Option<String>,
    /// Where the run stands, or stopped.
    step: Option<String>,
    #[param(inline)]
    outcome: Option<RunState>,
    /// Begun at this time or later.
    #[param(value_type = Option<String>, format = DateTime)]
    from: Option<Timestamp>,
    /// Begun before this time.
    #[param(value_type = Option<String>, format = DateTime)]
    before: Option<Timestamp>,
}

impl Wanted {
    /// Brings the index of words up to date, if the search needs it.
    pub async fn prepare(self, app: &App) -> Result<Search> {
        let given = |field, text: Option<String>| {
            let text = text.filter(|text| !text.trim().is_empty());
            text.map(|text| limits::name(field, &text).map(|()| text)).transpose()
        };
        let search = Search {
            text: given("text", self.text)?,
            customer: given("customer", self.customer)?,
            status: self.status.map(Status::as_str),
            procedure: given("procedure", self.procedure)?,
            step: given("step", self.step)?,
            state: self.outcome.map(word),
            begun_from: self.from,
            begun_before: self.before,
            now: Hour::of(app.now()),
        };
        if search.text.is_some() || search.customer.is_some() {
            app.runtime.index_words().await?;
        }
        Ok(search)
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct Found {
    #[serde(flatten)]
    summary: ConversationSummary,
    #[schema(value_type = Object)]
    customer: Arc<Value>,
    channel: String,
    /// The start of the customer's first message.
    opening: Option<String>,
    runs: Vec<FoundRun>,
}

#[derive(Serialize, ToSchema)]
struct FoundRun {
    name: String,
    #[schema(value_type = RunState)]
    state: String,
}

impl Found {
    fn new(statistics::Found { summary, opening, runs }: statistics::Found, app: &App) -> Self {
        let project = app.runtime.live().project;
        let runs =
            runs.into_iter().map(|(id, state)| FoundRun { name: procedure_name(&project, &id), state }).collect();
        let mut found =
            Self { summary: summary.into(), customer: Arc::default(), channel: String::new(), opening: None, runs };
        for record in opening.iter().flat_map(|batch| read_batch(batch).unwrap_or_default()) {
            match record.event {
                Event::Opened { customer, channel } => (found.customer, found.channel) = (customer, channel),
                Event::CustomerSaid(message) => {
                    found.opening = Some(message.text.chars().take(OPENING_CHARACTERS).collect());
                    break;
                }
                _ => {}
            }
        }
        found
    }
}

/// Search the conversations. All that is given must hold.
#[utoipa::path(
    get, path = "/v1/search", operation_id = "search_conversations", params(Wanted, Paging),
    responses((status = OK, description = "A page of conversations.", body = Page<Found>))
)]
pub(super) async fn search(
    State(app): State<App>,
    Query(wanted): Query<Wanted>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Found>>> {
    let page = app.store().search(wanted.prepare(&app).await?, paging.into()).await?;
    let items = page.items.into_iter().map(|found| Found::new(found, &app)).collect();
    Ok(Json(stepwell_store::Page::<Found> { items, next: page.next }.into()))
}
