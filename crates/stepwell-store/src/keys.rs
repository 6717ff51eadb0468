//! API keys, of which only hashes are kept.

use crate::Store;
use crate::error::Result;
use crate::store::{all, execute};

impl Store {
    /// Adding a hash again does nothing.
    pub async fn add_key(&self, name: &str, hash: [u8; 32]) -> Result<()> {
        let sql = "INSERT INTO api_keys (hash, name) VALUES (?, ?) ON CONFLICT DO NOTHING";
        let name = name.to_owned();
        self.write(move |db| execute(db, sql, (hash, &name))).await
    }

    pub async fn key_hashes(&self) -> Result<Vec<[u8; 32]>> {
        self.read(|db| all(db, "SELECT hash FROM api_keys", [], |row| row.get(0))).await
    }
}
