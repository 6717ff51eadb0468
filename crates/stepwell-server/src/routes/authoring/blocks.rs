//! From text to blocks, and back.

use std::collections::BTreeMap;

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use stepwell_blocks::{Block, Format, Refusal};
use utoipa::ToSchema;

use super::{
    check::{Checked, Text},
    editable,
    places::Places,
};
use crate::{
    access::Caller,
    extract::{Body, Id},
    problem::{Problem, Result},
    routes::sources::{drafts, shown},
    server::{App, blocking},
};

/// Where each block is in the text, by its id, in UTF-16 units.
type Spans = BTreeMap<u64, [usize; 2]>;

#[derive(Serialize, ToSchema)]
pub(super) struct AsBlocks {
    #[schema(value_type = Option<Object>)]
    blocks: Option<Block>,
    /// Why there are no blocks.
    reason: Option<String>,
    #[schema(value_type = Object)]
    places: Spans,
}

impl AsBlocks {
    fn of(path: &str, text: &str) -> Self {
        match format_of(path).and_then(|format| format.read(text)) {
            Ok(blocks) => Self { places: spans(text, &blocks, &blocks), blocks: Some(blocks), reason: None },
            Err(Refusal(reason)) => Self { blocks: None, reason: Some(reason), places: Spans::new() },
        }
    }
}

fn format_of(path: &str) -> std::result::Result<Format, Refusal> {
    Format::of(path).ok_or_else(|| Refusal("Only procedures and prompts have blocks. Edit this file as text.".into()))
}

fn spans(text: &str, blocks: &Block, read: &Block) -> Spans {
    let places = Places::new(text);
    blocks.places(read).into_iter().map(|(id, span)| (id, places.span(&span))).collect()
}

#[derive(Serialize, ToSchema)]
pub(super) struct OpenDraft {
    text: String,
    version: u32,
    #[serde(flatten)]
    blocks: AsBlocks,
    checked: Checked,
}

/// The latest version of a procedure, prompt or article, with all that an editor shows of it.
#[utoipa::path(
    get, path = "/v1/drafts/{path}", operation_id = "open_draft", params(("path" = String, Path)),
    responses((status = OK, body = OpenDraft))
)]
pub(super) async fn open(State(app): State<App>, caller: Caller, Id(path): Id) -> Result<Json<OpenDraft>> {
    editable(&path)?;
    let latest = app.store().file(&path).await?.latest;
    let missing =
        || Problem::new(StatusCode::NOT_FOUND, format!("There is no {path}. It may have been renamed or deleted."));
    let (text, sources) = (shown(&caller, &path, &latest.text.ok_or_else(missing)?)?, drafts(&app).await?);
    blocking(move || {
        let (blocks, checked) = (AsBlocks::of(&path, &text), Checked::of(sources, &path, &text));
        Json(OpenDraft { text, version: latest.version, blocks, checked })
    })
    .await
}

/// Read a text as blocks.
#[utoipa::path(
    post, path = "/v1/drafts/{path}/blocks", operation_id = "text_to_blocks", params(("path" = String, Path)),
    request_body = Text, responses((status = OK, body = AsBlocks))
)]
pub(super) async fn to_blocks(Id(path): Id, Body(Text { text }): Body<Text>) -> Result<Json<AsBlocks>> {
    blocking(move || Json(AsBlocks::of(&path, &text))).await
}

#[derive(Deserialize, ToSchema)]
pub(super) struct EditedBlocks {
    /// What the blocks were read from.
    text: String,
    #[schema(value_type = Object)]
    blocks: Block,
}

#[derive(Serialize, ToSchema)]
pub(super) struct AsText {
    text: String,
    #[schema(value_type = Object)]
    places: Spans,
}

/// Write blocks as text. Whatever was not edited keeps its bytes.
#[utoipa::path(
    post, path = "/v1/drafts/{path}/text", operation_id = "blocks_to_text", params(("path" = String, Path)),
    request_body = EditedBlocks, responses((status = OK, body = AsText))
)]
pub(super) async fn to_text(
    Id(path): Id,
    Body(EditedBlocks { text, blocks }): Body<EditedBlocks>,
) -> Result<Json<AsText>> {
    blocking(move || {
        let format = format_of(&path)?;
        let text = format.write(&text, &blocks)?;
        let places = format.read(&text).map(|read| spans(&text, &blocks, &read)).unwrap_or_default();
        Ok(Json(AsText { text, places }))
    })
    .await?
}
