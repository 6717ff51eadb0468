//! Taking in a conversation's files, and giving them out in a way that cannot harm whoever opens one.

use axum::{
    Json,
    extract::{Path, Request, State, rejection::PathRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use stepwell_runtime::RuntimeError;
use stepwell_store::attachments::Attachment;
use utoipa::{IntoParams, ToSchema};

use crate::{
    body,
    extract::{Id, Query},
    keys::new_key,
    problem::{Problem, Result},
    server::App,
};

pub(super) const FILE_BYTES: usize = 10 << 20;
const FILES: u32 = 40;
const NAME_CHARACTERS: usize = 100;
const PDF: &str = "application/pdf";
/// Each with the endings of its names. SVG is absent because it can hold scripts.
const KINDS: [(&str, &[&str]); 7] = [
    ("image/jpeg", &["jpg", "jpeg"]),
    ("image/png", &["png"]),
    ("image/gif", &["gif"]),
    ("image/webp", &["webp"]),
    ("image/heif", &["heic", "heif"]),
    ("image/avif", &["avif"]),
    (PDF, &["pdf"]),
];

/// An entry for a message's `attachments`.
#[derive(Serialize, Deserialize, ToSchema)]
pub(super) struct Attached {
    id: String,
    name: String,
    /// The media type, as the content shows it.
    r#type: String,
    /// In bytes.
    size: u32,
}

impl From<Attachment> for Attached {
    fn from(Attachment { id, name, media_type, size }: Attachment) -> Self {
        Self { id, name, r#type: media_type, size }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Named {
    /// The file's name.
    name: Option<String>,
}

/// Store an image or a PDF, which is the whole body. Put the answer into a message's `attachments`.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/attachments", operation_id = "upload_attachment",
    params(("id" = String, Path), Named), request_body(content = String, content_type = "application/octet-stream"),
    responses((status = CREATED, body = Attached))
)]
pub(super) async fn upload(
    State(app): State<App>,
    Id(id): Id,
    Query(named): Query<Named>,
    request: Request,
) -> Result<(StatusCode, Json<Attached>)> {
    keep(&app, &id, named, request).await
}

/// A stored file.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/attachments/{attachment}", operation_id = "download_attachment",
    params(("id" = String, Path), ("attachment" = String, Path)),
    responses((status = OK, content_type = "application/octet-stream", body = String))
)]
pub(super) async fn download(
    State(app): State<App>,
    path: std::result::Result<Path<(String, String)>, PathRejection>,
) -> Result<Response> {
    let Path((conversation, id)) = path.map_err(|error| Problem::new(error.status(), error.body_text()))?;
    serve(&app, &conversation, &id).await
}

pub(super) async fn keep(
    app: &App,
    conversation: &str,
    named: Named,
    request: Request,
) -> Result<(StatusCode, Json<Attached>)> {
    let content = body::read(app, request.into_body(), FILE_BYTES, "Send a smaller file.").await?;
    app.store().conversation(conversation).await?.ok_or_else(|| RuntimeError::NoConversation(conversation.into()))?;
    let (media_type, endings) = kind_of(&content)?;
    let attachment = Attachment {
        id: new_key().map_err(Problem::internal)?.replace("sw_", "file_"),
        name: safe_name(&app.runtime.mask(&named.name.unwrap_or_default()), endings),
        media_type: media_type.to_owned(),
        size: content.len() as u32,
    };
    if !app.store().attach(conversation, attachment.clone(), content, app.now(), FILES).await? {
        return Err(Problem::new(StatusCode::CONFLICT, format!("A conversation holds at most {FILES} files.")));
    }
    Ok((StatusCode::CREATED, Json(attachment.into())))
}

fn kind_of(content: &[u8]) -> Result<(&'static str, &'static [&'static str])> {
    let found = infer::get(content).map(|kind| kind.mime_type());
    let detail = "Send a JPEG, PNG, GIF, WebP, HEIC, AVIF or PDF file, as the whole body and not in a form.";
    let kind = KINDS.into_iter().find(|(media_type, _)| Some(*media_type) == found);
    kind.ok_or_else(|| Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail))
}

/// It ends as the content says, so that a saved copy is never opened as a page or a program.
fn safe_name(given: &str, endings: &[&str]) -> String {
    let turns_text = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let last = given.rsplit(['/', '\\']).next().unwrap_or_default().trim();
    let name: String = last.chars().filter(|c| !c.is_control() && !turns_text(*c)).take(NAME_CHARACTERS).collect();
    let ending = name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
    match endings.first().filter(|_| !endings.contains(&ending.as_str())) {
        Some(ending) => format!("{}.{ending}", if name.is_empty() { "file" } else { &name }),
        None => name,
    }
}

pub(super) async fn serve(app: &App, conversation: &str, id: &str) -> Result<Response> {
    let absent = || Problem::new(StatusCode::NOT_FOUND, "This conversation has no such file.");
    let (file, content) = app.store().attachment_with_content(conversation, id).await?.ok_or_else(absent)?;
    // Browsers do not show a PDF inside a sandbox.
    let manner = if file.media_type == PDF { "attachment" } else { "inline" };
    let disposition = format!("{manner}; filename*=UTF-8''{}", utf8_percent_encode(&file.name, NON_ALPHANUMERIC));
    let headers = [
        (header::CONTENT_TYPE, file.media_type.as_str()),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; sandbox"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, content).into_response())
}
