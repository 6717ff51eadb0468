//! API keys. Only their hashes are kept, and a request does not read them from the store.

use std::sync::{Arc, PoisonError, RwLock};

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use stepwell_store::{ApiKey, Hash, Store, StoreError};
use subtle::ConstantTimeEq;

use crate::{
    access::Caller,
    roles::{Permission, Role},
};

const GIVEN_NAME: &str = "STEPWELL_API_KEY";

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("The system gave no random numbers for a key ({0}). Set STEPWELL_API_KEY to a key of your own.")]
    NoRandomness(getrandom::Error),
}

pub struct Keys {
    store: Store,
    given: Option<Hash>,
    known: RwLock<Vec<(Hash, Caller)>>,
}

impl Keys {
    /// The store's keys and the `given` one, which is never stored, so that changing it revokes it.
    /// If nobody could get in otherwise, an admin's key is made and stored, and returned this once.
    pub async fn load(store: &Store, given: Option<&str>) -> Result<(Self, Option<String>), KeyError> {
        let keys = Self { store: store.clone(), given: given.map(hash), known: RwLock::default() };
        let is_admins = |key: &ApiKey| scopes_of(key).contains(&Permission::Administer);
        if given.is_none() && !store.keys().await?.iter().any(is_admins) && store.users().await?.is_empty() {
            let (_, key) = keys.make("first".into(), Role::Admin.permissions(), Timestamp::now()).await?;
            return Ok((keys, Some(key)));
        }
        keys.reload().await?;
        Ok((keys, None))
    }

    /// Returns the key's number, and the key.
    pub(crate) async fn make(
        &self,
        name: String,
        scopes: &[Permission],
        at: Timestamp,
    ) -> Result<(i64, String), KeyError> {
        let key = new_key()?;
        let number = self.store.add_key(name, serde_json::json!(scopes).to_string(), hash(&key), at).await?;
        self.reload().await?;
        Ok((number, key))
    }

    pub(crate) async fn reload(&self) -> Result<(), StoreError> {
        let caller = |name: &str, permissions: Arc<[Permission]>| Caller {
            name: format!("key {name}").into(),
            role: None,
            permissions,
        };
        let stored =
            self.store.keys().await?.into_iter().map(|key| (key.hash, caller(&key.name, scopes_of(&key).into())));
        let given = self.given.map(|hash| (hash, caller(GIVEN_NAME, Role::Admin.permissions().into())));
        *self.known.write().unwrap_or_else(PoisonError::into_inner) = stored.chain(given).collect();
        Ok(())
    }

    pub(crate) fn holder_of(&self, offered: &Hash) -> Option<Caller> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        known.iter().find(|(hash, _)| hash.ct_eq(offered).into()).map(|(_, caller)| caller.clone())
    }
}

pub(crate) fn scopes_of(key: &ApiKey) -> Vec<Permission> {
    serde_json::from_str(&key.scopes).unwrap_or_default()
}

/// A key of 192 random bits.
pub fn new_key() -> Result<String, KeyError> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(KeyError::NoRandomness)?;
    Ok(bytes.iter().fold("sw_".to_owned(), |key, byte| key + &format!("{byte:02x}")))
}

pub(crate) fn hash(key: impl AsRef<[u8]>) -> Hash {
    Sha256::digest(key).into()
}
