//! Carrying out what the engine asks for.

use std::time::Duration;

use stepwell_engine::{Effect, Input, Outcome, Reservation};

use crate::Parts;

const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// The input that the effect leads to. A background check that fails leads to none.
pub(crate) async fn carry_out(parts: &Parts, conversation: &str, effect: Effect) -> Option<Input> {
    let failed = |error: stepwell_model::ModelError| {
        tracing::warn!(conversation, %error, "a model gave no usable answer");
        error.to_string()
    };
    Some(Input::Outcome(match effect {
        Effect::Ask(offer) => Outcome::Answered(parts.model.answer(&offer).await.map_err(failed)),
        Effect::Judge(inquiry) => Outcome::Judged(parts.model.check(&inquiry).await.map_err(failed)),
        Effect::Call(permit) => {
            if permit.retries() > 0 {
                parts.clock.sleep(RETRY_PAUSE * permit.retries()).await;
            }
            Outcome::Called(parts.tools.call(&permit).await)
        }
        Effect::Evaluate(job) => Outcome::Evaluated(parts.tools.run_code(&job).await),
        Effect::Reserve(reservation) => Outcome::Reserved(reserve(parts, conversation, reservation).await),
        Effect::Check(inquiry) => {
            let findings = parts.model.check(&inquiry).await.map_err(failed).ok()?;
            return Some(Input::Checked { basis: inquiry.basis, findings });
        }
    }))
}

async fn reserve(parts: &Parts, conversation: &str, reservation: Reservation) -> Result<Vec<usize>, String> {
    let Reservation { call, keep, claims } = reservation;
    let claim = |stepwell_engine::Claim { key, amount, max, since, may_exceed }| stepwell_store::Claim {
        key,
        amount,
        max,
        since,
        may_exceed,
    };
    let (conversation, at, claims) =
        (conversation.to_owned(), parts.clock.now(), claims.into_iter().map(claim).collect());
    let reservation = stepwell_store::Reservation { conversation, call: call.0, at, keep, claims };
    parts.store.reserve(reservation).await.map_err(|error| error.to_string())
}
