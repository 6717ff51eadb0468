//! One request to another system.

use std::{sync::OnceLock, time::Duration};

use reqwest::{Client, RequestBuilder, Response, StatusCode, Url, header, redirect::Policy};
use stepwell_net::{describe, secrets::SecretError};
use stepwell_runtime::RuntimeError;

const TIMEOUT: Duration = Duration::from_secs(15);

/// It never holds an address or a secret.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Unset(#[from] SecretError),
    #[error("{0}")]
    Misconfigured(&'static str),
    #[error("It could not be reached: {0}.")]
    Unreachable(String),
    #[error("It answered {status}.")]
    Status { status: StatusCode, retry_after: i64 },
    #[error("It answered with a redirect, which is not followed. Set `url` to the final address.")]
    Redirected,
    #[error("It answered 410 Gone, so nothing more is sent to it until its settings change.")]
    Gone,
    /// Trying again would only hold up what comes after.
    #[error("{0}")]
    Hopeless(String),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

/// Clients are built on first use: one for this machine, which no proxy stands before, and one for all others.
#[derive(Default)]
pub(crate) struct Poster([OnceLock<Result<Client, String>>; 2]);

impl Poster {
    pub fn post(&self, url: &str, json: String) -> Result<RequestBuilder, Failure> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or(Failure::Misconfigured("Its `url` must be an address that begins with https:// or http://."))?;
        let build =
            || stepwell_net::client_for(&url).redirect(Policy::none()).timeout(TIMEOUT).build().map_err(describe);
        let client = self.0[usize::from(stepwell_net::is_loopback(&url))].get_or_init(build);
        let client = client.as_ref().map_err(|cause| Failure::Unreachable(cause.clone()))?;
        Ok(client.post(url).header(header::CONTENT_TYPE, "application/json").body(json))
    }
}

/// Only a 2xx is a success.
pub(crate) async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(|error| Failure::Unreachable(describe(error)))?;
    if response.status().is_success() {
        return Ok(response);
    }
    if response.status().is_redirection() {
        return Err(Failure::Redirected);
    }
    let retry_after = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Err(Failure::Status { status: response.status(), retry_after: retry_after.unwrap_or(0) })
}
