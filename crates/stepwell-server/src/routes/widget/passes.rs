//! What a browser holds for its conversation.
//!
//! A token opens the conversation, and stays in the page's memory. A ticket outlasts the page, and so opens nothing
//! by itself: together with the identity that it was made for, it gets a new token.

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;
use stepwell_engine::Values;
use stepwell_store::Hash;
use utoipa::ToSchema;

use super::{identity, jwt};
use crate::{
    address::Address,
    keys::{hash, new_key},
    pace::Who,
    problem::{Problem, Result},
    server::App,
};

const TOKEN_LASTS: SignedDuration = SignedDuration::from_hours(12);
const TICKET_LASTS: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Serialize, ToSchema)]
pub(super) struct Passes {
    /// Send it as `Authorization: Bearer TOKEN`. It opens this conversation only, for 12 hours.
    token: String,
    /// With the same identity, it gets a new token for 30 days.
    ticket: String,
}

#[derive(Deserialize)]
struct Claims {
    conversation: String,
    exp: i64,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Token,
    TicketOf(&'a Values),
}

impl Kind<'_> {
    /// A ticket's key depends on its customer, so that nobody else's identity fits it. A new secret ends every pass.
    async fn key(self, app: &App) -> Result<Hash> {
        let load = async || Ok::<_, Problem>(app.store().widget_key(new_key().map_err(Problem::internal)?).await?);
        let own = app.widget.key.get_or_try_init(load).await?;
        let holder = match self {
            Self::Token => None,
            Self::TicketOf(customer) => Some(identity::fingerprint(customer)),
        };
        Ok(hash(json!([own, identity::secret(app)?, holder]).to_string()))
    }

    async fn sign(self, app: &App, conversation: &str, lasts: SignedDuration) -> Result<String> {
        let claims = json!({"conversation": conversation, "exp": (app.now() + lasts).as_second()});
        Ok(jwt::sign(&claims, &self.key(app).await?))
    }

    async fn read(self, app: &App, pass: &str) -> Result<Option<Claims>> {
        let claims = jwt::verify(pass, &self.key(app).await?, app.now()).ok();
        Ok(claims.and_then(|claims| serde_json::from_value(claims.into()).ok()))
    }
}

impl Passes {
    pub async fn to(app: &App, conversation: &str, customer: &Values) -> Result<Self> {
        Ok(Self {
            token: Kind::Token.sign(app, conversation, TOKEN_LASTS).await?,
            ticket: Kind::TicketOf(customer).sign(app, conversation, TICKET_LASTS).await?,
        })
    }

    pub async fn for_ticket(app: &App, ticket: &str, customer: &Values) -> Result<Self> {
        let detail = "This ticket has expired, or is another customer's. Open a new conversation.";
        let claims = Kind::TicketOf(customer).read(app, ticket).await?;
        Self::to(app, &claims.ok_or_else(|| Problem::new(StatusCode::GONE, detail))?.conversation, customer).await
    }
}

/// Someone who holds a token. No request names a conversation in any other way.
pub(super) struct Visitor {
    pub conversation: String,
    pub until: Timestamp,
    pub address: Address,
}

impl<'a> From<&'a Visitor> for Who<'a> {
    fn from(visitor: &'a Visitor) -> Self {
        Self { subject: visitor.conversation.as_bytes(), address: visitor.address }
    }
}

impl FromRequestParts<App> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let line = parts.headers.get(header::AUTHORIZATION).and_then(|line| line.to_str().ok()).unwrap_or_default();
        let token = line.strip_prefix("Bearer ").unwrap_or_default();
        let detail = "This needs the conversation's token, and one that has not expired. Get one with the ticket.";
        let claims = Kind::Token.read(app, token).await?;
        let Claims { conversation, exp } = claims.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, detail))?;
        let until = Timestamp::from_second(exp).map_err(Problem::internal)?;
        Ok(Self { conversation, until, address: Address::of(parts) })
    }
}
