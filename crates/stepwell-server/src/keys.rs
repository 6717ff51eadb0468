//! API keys. Only their hashes are kept, and they are read from the store once.

use sha2::{Digest, Sha256};
use stepwell_store::{Store, StoreError};
use subtle::{Choice, ConstantTimeEq};

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("The system gave no random numbers for a key ({0}). Set STEPWELL_API_KEY to a key of your own.")]
    NoRandomness(getrandom::Error),
}

pub struct Keys {
    hashes: Vec<[u8; 32]>,
}

impl Keys {
    /// The store's keys and the `given` one, which is never stored, so that changing it revokes it.
    /// If there is none at all, one is made and stored, and returned this once.
    pub async fn load(store: &Store, given: Option<&str>) -> Result<(Self, Option<String>), KeyError> {
        let mut hashes = store.key_hashes().await?;
        hashes.extend(given.map(|key| hash(key.as_bytes())));
        if !hashes.is_empty() {
            return Ok((Self { hashes }, None));
        }
        let key = new_key()?;
        let hash = hash(key.as_bytes());
        store.add_key("first", hash).await?;
        Ok((Self { hashes: vec![hash] }, Some(key)))
    }

    pub(crate) fn accepts(&self, key: &[u8]) -> bool {
        let offered = hash(key);
        self.hashes.iter().fold(Choice::from(0), |found, known| found | known.ct_eq(&offered)).into()
    }
}

/// A key of 192 random bits.
pub fn new_key() -> Result<String, KeyError> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(KeyError::NoRandomness)?;
    Ok(bytes.iter().fold("sw_".to_owned(), |key, byte| key + &format!("{byte:02x}")))
}

fn hash(key: &[u8]) -> [u8; 32] {
    Sha256::digest(key).into()
}
