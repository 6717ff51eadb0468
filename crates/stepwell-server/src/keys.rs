//! API keys. Only their hashes are kept, and each request looks its own up, so every node sees a change at once.

use std::{
    num::NonZeroUsize,
    sync::{Mutex, PoisonError},
};

use jiff::Timestamp;
use lru::LruCache;
use sha2::{Digest, Sha256};
use stepwell_channels::nodes::Locks;
use stepwell_runtime::Parts;
use stepwell_store::{ApiKey, Hash, Store, StoreError};
use subtle::ConstantTimeEq;

use crate::{
    access::Caller,
    address::Address,
    roles::{Permission, Role},
};

const GIVEN_NAME: &str = "STEPWELL_API_KEY";
const SENDERS_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(19_999);

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("The system gave no random numbers for a key ({0}). Set STEPWELL_API_KEY to a key of your own.")]
    NoRandomness(getrandom::Error),
}

pub struct Keys {
    store: Store,
    given: Option<(Hash, Caller)>,
    /// Which address has lately sent which key, right or wrong.
    senders: Mutex<LruCache<(Hash, Address), ()>>,
}

impl Keys {
    /// The store's keys and the `given` one, which is never stored, so that changing it revokes it.
    /// If nobody could get in otherwise, an admin's key is made and stored, and returned this once.
    pub async fn load(parts: &Parts, given: Option<&str>) -> Result<(Self, Option<String>), KeyError> {
        let store = &parts.store;
        let admin = given.map(|key| (hash(key), caller(GIVEN_NAME, Role::Admin.permissions())));
        let keys = Self { store: store.clone(), given: admin, senders: Mutex::new(LruCache::sparse(SENDERS_KEPT)) };
        if given.is_some() || has_admin(store).await? {
            return Ok((keys, None));
        }
        // Of nodes that start together, one makes it.
        let _turn = Locks::default().take(parts, "first key").await?;
        if has_admin(store).await? {
            return Ok((keys, None));
        }
        let (_, key) = keys.make("first".into(), Role::Admin.permissions(), Timestamp::now()).await?;
        Ok((keys, Some(key)))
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
        Ok((number, key))
    }

    pub(crate) async fn holder_of(&self, offered: Hash) -> Result<Option<Caller>, StoreError> {
        match &self.given {
            Some((given, admin)) if given.ct_eq(&offered).into() => Ok(Some(admin.clone())),
            _ => Ok(self.store.key(offered).await?.map(|key| caller(&key.name, &scopes_of(&key)))),
        }
    }

    pub(crate) fn has_come_from(&self, key: Hash, address: Address) -> bool {
        self.senders.lock().unwrap_or_else(PoisonError::into_inner).get(&(key, address)).is_some()
    }

    pub(crate) fn came_from(&self, key: Hash, address: Address) {
        self.senders.lock().unwrap_or_else(PoisonError::into_inner).put((key, address), ());
    }
}

async fn has_admin(store: &Store) -> Result<bool, StoreError> {
    let is_admins = |key: &ApiKey| scopes_of(key).contains(&Permission::Administer);
    Ok(store.keys().await?.iter().any(is_admins) || !store.users().await?.is_empty())
}

fn caller(name: &str, permissions: &[Permission]) -> Caller {
    Caller { name: format!("key {name}").into(), role: None, permissions: permissions.into() }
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
