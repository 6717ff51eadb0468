//! API keys, of which only hashes are kept.

use jiff::Timestamp;

use crate::Store;
use crate::error::Result;
use crate::sql::Row;

pub type Hash = [u8; 32];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApiKey {
    pub number: i64,
    pub hash: Hash,
    pub name: String,
    /// In the server's own notation.
    pub scopes: String,
    pub created_at: Timestamp,
}

impl Store {
    /// Returns the key's number.
    pub async fn add_key(&self, name: String, scopes: String, hash: Hash, at: Timestamp) -> Result<i64> {
        let sql = "INSERT INTO api_keys (hash, name, scopes, created_at) VALUES (?, ?, ?, ?) RETURNING number";
        self.write(move |db| db.one(sql, (hash, name, scopes, at), |row| row.get(0))).await
    }

    pub async fn keys(&self) -> Result<Vec<ApiKey>> {
        self.read(|db| db.all("SELECT * FROM api_keys ORDER BY number", (), api_key)).await
    }

    pub async fn key(&self, hash: Hash) -> Result<Option<ApiKey>> {
        self.read(move |db| db.first("SELECT * FROM api_keys WHERE hash = ?", (hash,), api_key)).await
    }

    pub async fn remove_key(&self, number: i64) -> Result<Option<ApiKey>> {
        self.write(move |db| db.first("DELETE FROM api_keys WHERE number = ? RETURNING *", (number,), api_key)).await
    }
}

fn api_key(row: &Row) -> Result<ApiKey> {
    Ok(ApiKey {
        number: row.get("number")?,
        hash: row.get("hash")?,
        name: row.get("name")?,
        scopes: row.get("scopes")?,
        created_at: row.get("created_at")?,
    })
}
