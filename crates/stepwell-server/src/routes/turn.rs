//! Giving a conversation an input, and answering now or when its turn has ended.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use stepwell_engine::Input;
use utoipa::IntoResponses;

use crate::{extract::RespondAsync, openapi::Receipt, problem::Result, server::App};

#[derive(IntoResponses)]
#[expect(dead_code, reason = "it describes what `take` answers")]
pub(super) enum Turn {
    /// The turn has ended.
    #[response(status = 200)]
    Ended(Receipt),
    /// With `Prefer: respond-async`: the input is stored, and the replies come on the stream.
    #[response(status = 202)]
    Stored(Receipt),
}

pub(super) async fn take(app: &App, id: &str, input: Input, RespondAsync(later): RespondAsync) -> Result<Response> {
    // Staff's few inputs get through whatever the load.
    if matches!(input, Input::Message(_) | Input::Signal { .. }) {
        app.admit_input(id)?;
    }
    if later {
        let receipt = Json(app.runtime.post(id, input).await?);
        return Ok((StatusCode::ACCEPTED, [("preference-applied", "respond-async")], receipt).into_response());
    }
    let receipt = app.runtime.apply(id, input).await;
    app.answered(id);
    Ok(Json(receipt?).into_response())
}
