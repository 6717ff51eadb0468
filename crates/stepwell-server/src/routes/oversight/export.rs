//! Conversations as files.

use axum::{
    body::Body,
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use stepwell_lab::{
    Selection,
    export::{Format, export},
};
use stepwell_runtime::RuntimeError;
use stepwell_store::{PageRequest, statistics::Search};
use utoipa::{IntoParams, ToSchema};

use super::search::Wanted;
use crate::{
    access::Caller,
    extract::{Id, Query},
    problem::Result,
    server::App,
};

/// Few enough that a search by someone else never waits long behind a page.
const PAGE: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct As {
    #[serde(default)]
    #[param(inline)]
    format: File,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum File {
    /// A line for each conversation, with all its events.
    #[default]
    Jsonl,
    /// A row for each conversation.
    Csv,
    /// Scenarios that `stepwell test` runs.
    Scenario,
}

impl File {
    fn format(self) -> (Format, &'static str) {
        match self {
            Self::Jsonl => (Format::Jsonl, "jsonl"),
            Self::Csv => (Format::Csv, "csv"),
            Self::Scenario => (Format::Scenario, "yaml"),
        }
    }

    /// If an entry fails, the answer breaks off, so that a part is never taken for the whole.
    fn of(self, app: &App, entries: impl Stream<Item = Entry> + Send + 'static) -> Response {
        let (format, extension) = self.format();
        let heading = export(app.store().clone(), Selection { limit: Some(0), ..Selection::default() }, format);
        let name = format!("attachment; filename=\"conversations.{extension}\"");
        let headers = [(CONTENT_TYPE, format.media_type().to_owned()), (CONTENT_DISPOSITION, name)];
        (headers, Body::from_stream(heading.chain(entries))).into_response()
    }

    async fn entry(self, app: App, id: String) -> Entry {
        Ok(self.format().0.entry(&id, &app.runtime.trace(&id, 0).await?))
    }
}

type Entry = std::result::Result<String, RuntimeError>;

/// Download all that a search finds, the latest first. It is streamed, and noted in the audit log.
#[utoipa::path(
    get, path = "/v1/export", operation_id = "export_conversations", params(As, Wanted),
    responses((
        status = OK, description = "The file.",
        content((String = "application/jsonl"), (String = "text/csv"), ("application/yaml"))
    ))
)]
pub(super) async fn many(
    State(app): State<App>,
    caller: Caller,
    Query(As { format: file }): Query<As>,
    Query(wanted): Query<Wanted>,
) -> Result<Response> {
    let ids = ids(app.clone(), wanted.prepare(&app).await?);
    app.record(&caller, "exported conversations as", file.format().1).await;
    Ok(file.of(&app.clone(), ids.and_then(move |id| file.entry(app.clone(), id))))
}

fn ids(app: App, search: Search) -> impl Stream<Item = Entry> + Send + 'static {
    let pages = stream::try_unfold(Some(None), move |cursor| {
        let (app, search) = (app.clone(), search.clone());
        async move {
            let Some(cursor) = cursor else { return Ok::<_, RuntimeError>(None) };
            let page = app.store().search(search, PageRequest { cursor, limit: PAGE }).await?;
            let ids: Vec<Entry> = page.items.into_iter().map(|found| Ok(found.summary.id)).collect();
            Ok(Some((stream::iter(ids), page.next.map(Some))))
        }
    });
    pages.try_flatten()
}

/// Download one conversation.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/export", operation_id = "export_conversation",
    params(("id" = String, Path), As),
    responses((
        status = OK, description = "The file.",
        content((String = "application/jsonl"), (String = "text/csv"), ("application/yaml"))
    ))
)]
pub(super) async fn one(State(app): State<App>, Id(id): Id, Query(As { format: file }): Query<As>) -> Result<Response> {
    let entry = file.entry(app.clone(), id).await?;
    Ok(file.of(&app, stream::iter([Ok(entry)])))
}
