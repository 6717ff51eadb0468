//! The HTTP client, secrets and model downloads that other crates share.

pub mod hub;
mod response;
pub mod secrets;
mod spellings;

use reqwest::header::{ACCEPT_ENCODING, HeaderValue};
use reqwest::redirect::Policy;

pub use response::{BodyError, describe, read_body};

/// The start of every HTTP client in Stepwell. It follows no redirect, which could take a key to another host.
pub fn client() -> reqwest::ClientBuilder {
    // Fails only when a provider is installed already, which serves as well.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds with no extra tools")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("stepwell/", env!("CARGO_PKG_VERSION")))
        .default_headers([(ACCEPT_ENCODING, HeaderValue::from_static("identity"))].into_iter().collect())
        .redirect(Policy::none())
        .referer(false)
}

/// The start of a client for one origin. This machine is never reached through a proxy.
pub fn client_for(url: &reqwest::Url) -> reqwest::ClientBuilder {
    if is_loopback(url) { client().no_proxy() } else { client() }
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &reqwest::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}
