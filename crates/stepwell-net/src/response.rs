//! Reading what a service answers, and saying why it did not.

use std::error::Error;

use reqwest::header::CONTENT_ENCODING;

use crate::secrets;

/// Why a response's body could not be read.
#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the answer is larger than the limit of {limit} bytes")]
    TooLarge { limit: usize },
    #[error("the answer is compressed, which Stepwell neither asks for nor reads")]
    Compressed,
    #[error("the answer did not arrive in time")]
    TimedOut,
    #[error("the answer broke off: {0}")]
    Broken(String),
}

/// Reads the whole body, giving up as soon as it is known to exceed `limit` bytes.
pub async fn read_body(mut response: reqwest::Response, limit: usize) -> Result<Vec<u8>, BodyError> {
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(BodyError::TooLarge { limit });
    }
    let packing = response.headers().get(CONTENT_ENCODING).and_then(|packing| packing.to_str().ok());
    let packing = packing.unwrap_or_default().to_ascii_lowercase();
    // By name, because some services put their character set here.
    let is_compressed = ["gzip", "deflate", "br", "zstd", "compress"].iter().any(|name| packing.contains(name));
    let mut body = Vec::new();
    loop {
        match response.chunk().await {
            Ok(Some(_)) if is_compressed => return Err(BodyError::Compressed),
            Ok(Some(chunk)) if body.len() + chunk.len() > limit => return Err(BodyError::TooLarge { limit }),
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            Ok(None) => return Ok(body),
            Err(error) if error.is_timeout() => return Err(BodyError::TimedOut),
            Err(error) => return Err(BodyError::Broken(describe(error))),
        }
    }
}

/// The root cause of a failed request, without its URL or any secret. Show this, never the error itself.
pub fn describe(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "no answer came in time".to_owned();
    }
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    secrets::redact(&cause.to_string())
}
