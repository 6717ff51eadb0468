//! Carrying out what the engine asks for.

use std::time::Duration;

use stepwell_engine::{Effect, Findings, Input, Outcome, Reservation, Unanswered};
use tracing::{Instrument, info_span};

use crate::{Runtime, error::Result};

const RETRY_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Errand {
    pub runtime: Runtime,
    pub conversation: String,
    /// The number of the last committed event.
    pub seq: u64,
    /// Why this conversation may use no model.
    pub past_budget: Option<String>,
}

impl Errand {
    /// The input that the effect leads to. A background check that fails is at most metered. A store that fails is
    /// not the customer's affair: the turn is taken again.
    pub async fn carry_out(self, effect: Effect) -> Result<Option<Input>> {
        let parts = self.runtime.parts();
        Ok(Some(Input::Outcome(match effect {
            Effect::Ask(offer) => Outcome::Answered(self.ask("agent", parts.model.answer(&offer)).await),
            Effect::Judge(inquiry) => Outcome::Judged(self.ask("checker", parts.model.check(&inquiry)).await),
            Effect::Call(permit) => {
                if permit.retries() > 0 {
                    parts.clock.sleep(RETRY_PAUSE * permit.retries()).await;
                }
                Outcome::Called(
                    parts.tools.call(&permit).instrument(info_span!("tool", tool = %permit.tool().name)).await,
                )
            }
            Effect::Evaluate(job) => {
                Outcome::Evaluated(parts.tools.run_code(&job).instrument(info_span!("code")).await)
            }
            Effect::Reserve(reservation) => Outcome::Reserved(Ok(self.reserve(reservation).await?)),
            Effect::Check(inquiry) => {
                let findings = match self.ask("checker", parts.model.check(&inquiry)).await {
                    Ok(findings) => Some(findings),
                    Err(Unanswered { usage, .. }) => {
                        (usage.calls > 0).then(|| Findings { usage, ..Findings::default() })
                    }
                };
                return Ok(findings.map(|findings| Input::Checked { basis: inquiry.basis, findings }));
            }
        })))
    }

    /// A spent budget is an outage to the engine, which hands the customer to staff.
    async fn ask<T>(
        &self,
        role: &str,
        call: impl Future<Output = Result<T, stepwell_model::ModelError>>,
    ) -> Result<T, Unanswered> {
        let (runtime, conversation) = (&self.runtime, &self.conversation);
        let today = runtime.today().past_budget(runtime.parts(), &runtime.live().project.settings).await;
        if let Some(reason) = self.past_budget.clone().or(today) {
            tracing::warn!(conversation, "a model gave no answer: {reason}");
            return Err(reason.into());
        }
        call.instrument(info_span!("model", role)).await.map_err(|error| {
            tracing::warn!(conversation, %error, "a model gave no usable answer");
            error.into()
        })
    }

    async fn reserve(&self, Reservation { call, keep, claims }: Reservation) -> Result<Vec<usize>> {
        let claim = |stepwell_engine::Claim { key, amount, max, since, may_exceed }| stepwell_store::Claim {
            key,
            amount,
            max,
            since,
            may_exceed,
        };
        let (parts, conversation) = (self.runtime.parts(), self.conversation.clone());
        let (at, claims) = (parts.clock.now(), claims.into_iter().map(claim).collect());
        let reservation = stepwell_store::Reservation { conversation, call: call.0, at, keep, claims };
        let exceeded = match keep {
            true => parts.store.reserve_at(self.seq, reservation).await,
            false => parts.store.reserve(reservation).await,
        };
        Ok(exceeded?)
    }
}
