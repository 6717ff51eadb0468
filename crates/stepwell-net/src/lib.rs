//! The HTTP client, secrets and model downloads that other crates share.

/// The start of every HTTP client in Stepwell.
pub fn client() -> reqwest::ClientBuilder {
    // Fails only when a provider is installed already, which serves as well.
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().user_agent(concat!("stepwell/", env!("CARGO_PKG_VERSION")))
}
