//! Who the customer is, as the host site signed it.

use axum::http::StatusCode;
use serde_json::Value;
use stepwell_engine::Values;
use stepwell_net::secrets;

use super::{jwt, sites};
use crate::{
    limits,
    problem::{Problem, Result},
    server::App,
};

/// Every customer sees a signature, and could try short secrets against it at home.
const SHORTEST_SECRET: usize = 32;
/// These differ from one page to the next, and say nothing about the customer.
const ABOUT_THE_TOKEN: [&str; 4] = ["exp", "iat", "nbf", "jti"];

pub(super) fn secret(app: &App) -> Result<Option<String>> {
    let Some(template) = sites::configured(app)?.secret else { return Ok(None) };
    match secrets::expand(&template).map_err(Problem::internal)? {
        secret if secret.len() >= SHORTEST_SECRET => Ok(Some(secret)),
        _ => Err(Problem::internal(format!(
            "The widget's secret {template} has fewer than {SHORTEST_SECRET} characters. Make one with `openssl rand -hex 32`."
        ))),
    }
}

/// Empty for a visitor who brings no identity.
pub(super) fn customer(app: &App, identity: Option<&str>) -> Result<Values> {
    let Some(identity) = identity else { return Ok(Values::new()) };
    let secret = secret(app)?.ok_or_else(|| refused("cannot be checked without `channels.widget.secret`"))?;
    let mut claims = jwt::verify(identity.trim(), secret.as_bytes(), app.now()).map_err(refused)?;
    claims.retain(|name, _| !ABOUT_THE_TOKEN.contains(&name.as_str()));
    limits::nesting("identity", claims.values())?;
    // Without one, two customers of the same tier would be the same person.
    let names_someone = |id: &&Value| id.is_number() || id.as_str().is_some_and(|id| !id.is_empty());
    let id = ["id", "sub"].iter().find_map(|name| claims.get(*name).filter(names_someone)).cloned();
    claims.insert("id".to_owned(), id.ok_or_else(|| refused("needs the customer's id in `sub` or `id`"))?);
    Ok(claims)
}

/// The same for the same claims in any order.
pub(super) fn fingerprint(customer: &Values) -> String {
    let mut sorted = Value::from(customer.clone());
    sorted.sort_all_objects();
    sorted.to_string()
}

fn refused(flaw: impl std::fmt::Display) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, format!("The customer's identity {flaw}. The site must sign a new one."))
}
