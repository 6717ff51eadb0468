//! Tools that are a call to the business's own web service.

mod address;
mod answer;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Client, Method, Request, Url};
use serde_json::{Map, Value};
use stepwell_engine::ToolOutcome;
use stepwell_net::describe;
use stepwell_net::secrets::{self, SecretError};

pub(crate) use address::web_address;
pub(crate) use answer::{ABANDONED, quote};

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// Below the default time limit, so that a host that is down counts as never reached rather than unknown.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Below any usual keep-alive: a write on a connection that the service is just closing would be unknown.
const WRITE_CONNECTION_REUSE: Duration = Duration::from_secs(1);
const MOST_REDIRECTS: usize = 5;
const FORM: &[u8] = b"application/x-www-form-urlencoded";

type Expand<'a> = &'a (dyn Fn(&str) -> Result<String, SecretError> + Sync);

/// One call of an HTTP tool. `url` and `headers` are as their author wrote them.
#[derive(Debug, Clone)]
pub struct HttpCall<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: Vec<(&'a str, &'a str)>,
    pub timeout: Option<Duration>,
    pub args: &'a Map<String, Value>,
    pub write: Option<Write<'a>>,
}

/// What a call has when it changes something.
#[derive(Debug, Clone, Copy)]
pub struct Write<'a> {
    pub idempotency_key: &'a str,
    /// The same key may have been sent before.
    pub is_repeat: bool,
}

/// Calls services, keeping their connections.
#[derive(Default)]
pub struct Http {
    clients: Mutex<HashMap<Route, Client>>,
}

/// All that one client's settings depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Route {
    is_write: bool,
    is_loopback: bool,
    is_plain: bool,
}

impl Http {
    /// Sends `call` once, with `${NAME}` read from the environment.
    pub async fn call(&self, call: &HttpCall<'_>) -> ToolOutcome {
        self.call_with(call, &secrets::expand).await
    }

    /// [`Self::call`] with another way to fill in `${NAME}`.
    pub async fn call_with(&self, call: &HttpCall<'_>, expand: Expand<'_>) -> ToolOutcome {
        let (client, request) = match self.prepare(call, expand) {
            Ok(prepared) => prepared,
            Err(message) => return ToolOutcome::Unreachable(message),
        };
        match client.execute(request).await {
            Ok(response) => answer::interpret(response, call).await,
            Err(error) if error.is_connect() || error.is_builder() => ToolOutcome::Unreachable(format!(
                "The service could not be reached: {}. Check that it is running, and the tool's url.",
                describe(error)
            )),
            Err(error) if error.is_timeout() => ToolOutcome::Unknown(format!(
                "The service did not answer within {:?}. Check the service, or raise the tool's timeout.",
                call.timeout.unwrap_or(DEFAULT_TIMEOUT)
            )),
            Err(error) => ToolOutcome::Unknown(format!("The service did not answer: {}.", describe(error))),
        }
    }

    fn prepare(&self, call: &HttpCall<'_>, expand: Expand<'_>) -> Result<(Client, Request), String> {
        let method = Method::from_bytes(call.method.to_ascii_uppercase().as_bytes())
            .map_err(|_| format!("`{}` is not an HTTP method. Use GET, POST, PUT, PATCH or DELETE.", call.method))?;
        let (mut url, rest) = address::build(call.url, call.args, expand)?;
        let has_body = !matches!(method, Method::GET | Method::HEAD | Method::DELETE);
        if !has_body {
            address::add_query(&mut url, &rest);
        }
        let client = self.client(&url, call.write.is_some())?;
        let mut request = client.request(method, url).timeout(call.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let headers = headers(call, expand)?;
        let is_form =
            headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(FORM));
        if has_body && is_form {
            request = request.body(address::pairs(&rest).collect::<Vec<_>>().join("&"));
        } else if has_body {
            request = request.json(&rest);
        }
        let request = request.headers(headers).build();
        Ok((client, request.map_err(|error| format!("The call could not be made: {}.", describe(error)))?))
    }

    pub(crate) fn client(&self, url: &Url, is_write: bool) -> Result<Client, String> {
        let route = Route { is_write, is_loopback: stepwell_net::is_loopback(url), is_plain: url.scheme() == "http" };
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&route) {
            return Ok(client.clone());
        }
        let mut builder = stepwell_net::client_for(url).retry(reqwest::retry::never());
        builder = builder.connect_timeout(CONNECT_TIMEOUT);
        builder = if is_write {
            builder.pool_idle_timeout(WRITE_CONNECTION_REUSE)
        } else {
            builder.redirect(Policy::custom(within_origin))
        };
        if route.is_loopback && route.is_plain {
            // Loading the system's certificates is slow, and nothing on this route can use them.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| format!("HTTP could not be set up: {}.", describe(error)))?;
        clients.insert(route, client.clone());
        Ok(client)
    }
}

/// Another origin must not receive the tool's headers.
fn within_origin(attempt: Attempt<'_>) -> reqwest::redirect::Action {
    let stays = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    if stays && attempt.previous().len() <= MOST_REDIRECTS { attempt.follow() } else { attempt.stop() }
}

fn headers(call: &HttpCall<'_>, expand: Expand<'_>) -> Result<HeaderMap, String> {
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.8"));
    for (name, value) in &call.headers {
        set_header(&mut headers, name, &expand(value).map_err(|error| error.to_string())?)?;
    }
    if let Some(write) = call.write {
        set_header(&mut headers, "Idempotency-Key", write.idempotency_key)?;
    }
    Ok(headers)
}

pub(crate) fn set_header(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), String> {
    let invalid = || format!("The header `{name}` cannot be sent. Remove line breaks and unusual characters.");
    let mut value = HeaderValue::from_str(value.trim()).map_err(|_| invalid())?;
    value.set_sensitive(true);
    headers.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
    Ok(())
}
