//! JSON Web Tokens (RFC 7519) that are signed with HS256 and expire. No other kind is read.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, Mac};
use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::Sha256;
use stepwell_engine::Values;

const LONGEST: usize = 8192;
/// The signer's clock may be this many seconds off.
const LEEWAY: f64 = 60.0;
/// An `exp` in milliseconds would otherwise never come.
const LONGEST_LIFE: f64 = 31.0 * 86_400.0;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Flaw {
    #[error("is not a JWT of at most {LONGEST} characters")]
    Form,
    #[error("is not signed with HS256")]
    Algorithm,
    #[error("is not signed with the widget's secret")]
    Signature,
    #[error("needs an `exp`, in seconds since 1970 and at most 31 days ahead")]
    Endless,
    #[error("has expired")]
    Expired,
    #[error("is not valid yet")]
    Early,
}

pub(super) fn sign(claims: &Value, key: &[u8]) -> String {
    let parts = [&json!({"alg": "HS256"}), claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string()));
    let signed = parts.join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(mac(key, &signed).finalize().into_bytes()))
}

pub(super) fn verify(token: &str, key: &[u8], now: Timestamp) -> Result<Values, Flaw> {
    let (signed, signature) = token.rsplit_once('.').filter(|_| token.len() <= LONGEST).ok_or(Flaw::Form)?;
    let (header, claims) = signed.split_once('.').ok_or(Flaw::Form)?;
    if object(header)?.get("alg").is_none_or(|algorithm| algorithm != "HS256") {
        return Err(Flaw::Algorithm);
    }
    mac(key, signed).verify_slice(&bytes(signature)?).map_err(|_| Flaw::Signature)?;
    let claims = object(claims)?;
    let seconds_to = |name| Some(claims.get(name)?.as_f64()? - now.as_second() as f64);
    match seconds_to("exp").filter(|left| *left <= LONGEST_LIFE).ok_or(Flaw::Endless)? {
        left if left < -LEEWAY => Err(Flaw::Expired),
        _ if seconds_to("nbf").is_some_and(|wait| wait > LEEWAY) => Err(Flaw::Early),
        _ => Ok(claims),
    }
}

#[expect(clippy::expect_used, reason = "HMAC takes a key of any length")]
fn mac(key: &[u8], text: &str) -> Hmac<Sha256> {
    Hmac::<Sha256>::new_from_slice(key).expect("any key fits").chain_update(text)
}

fn bytes(part: &str) -> Result<Vec<u8>, Flaw> {
    URL_SAFE_NO_PAD.decode(part).map_err(|_| Flaw::Form)
}

fn object(part: &str) -> Result<Values, Flaw> {
    serde_json::from_slice(&bytes(part)?).map_err(|_| Flaw::Form)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_holds_only_while_it_is_in_date() {
        let now = Timestamp::constant(1_800_000_000, 0);
        let cases = [
            (json!({"exp": 1_800_000_600}), None),
            (json!({"exp": 1_799_999_970.5, "nbf": 1_800_000_030}), None),
            (json!({"exp": 1_799_999_900}), Some(Flaw::Expired)),
            (json!({"exp": 1_800_000_600, "nbf": 1_800_000_100}), Some(Flaw::Early)),
            (json!({"exp": 1_800_000_600_000_i64}), Some(Flaw::Endless)),
            (json!({"exp": "1800000600"}), Some(Flaw::Endless)),
            (json!({}), Some(Flaw::Endless)),
            (json!([]), Some(Flaw::Form)),
        ];
        for (claims, flaw) in cases {
            assert_eq!(verify(&sign(&claims, b"key"), b"key", now).err(), flaw, "{claims}");
        }
    }
}
