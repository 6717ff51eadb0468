//! Beginning a conversation from the widget, and coming back to it.

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{attachments::FILE_BYTES, identity, pace::OPENINGS, passes::Passes, sites};
use crate::{address::Address, extract::Body, limits::TEXT_CHARACTERS, problem::Result, server::App};

const CHANNEL: &str = "web";

#[derive(Serialize, ToSchema)]
pub(super) struct WidgetSettings {
    name: Option<String>,
    greeting: Option<String>,
    file_bytes: usize,
    text_characters: usize,
}

/// What the widget shows before there is a conversation.
#[utoipa::path(
    get, path = "/v1/widget", operation_id = "read_widget", responses((status = OK, body = WidgetSettings))
)]
pub(super) async fn settings(State(app): State<App>) -> Result<Json<WidgetSettings>> {
    let (name, greeting) = (app.runtime.live().project.settings.name.clone(), sites::configured(&app)?.greeting);
    Ok(Json(WidgetSettings { name, greeting, file_bytes: FILE_BYTES, text_characters: TEXT_CHARACTERS }))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Arrival {
    /// A JWT that the site signed. Its claims become `customer`.
    identity: Option<String>,
}

/// Open a conversation for a visitor of an allowed site.
#[utoipa::path(
    post, path = "/v1/widget/conversations", operation_id = "open_from_widget", request_body = Arrival,
    responses((status = CREATED, body = Passes))
)]
pub(super) async fn open(
    State(app): State<App>,
    address: Address,
    Body(arrival): Body<Arrival>,
) -> Result<(StatusCode, Json<Passes>)> {
    let customer = identity::customer(&app, arrival.identity.as_deref())?;
    app.pace.count(OPENINGS, address, app.now())?;
    let id = app.runtime.open(None, customer.clone(), CHANNEL.to_owned()).await?;
    Ok((StatusCode::CREATED, Json(Passes::to(&app, &id, &customer).await?)))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Return {
    ticket: String,
    identity: Option<String>,
}

/// Get a new token for a conversation. A ticket that has expired or is another customer's gives 410.
#[utoipa::path(
    post, path = "/v1/widget/tokens", operation_id = "resume_from_widget", request_body = Return,
    responses((status = OK, body = Passes))
)]
pub(super) async fn resume(State(app): State<App>, Body(back): Body<Return>) -> Result<Json<Passes>> {
    let customer = identity::customer(&app, back.identity.as_deref())?;
    Ok(Json(Passes::for_ticket(&app, &back.ticket, &customer).await?))
}
