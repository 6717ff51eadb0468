//! The sources of each release, so that a run can finish on the steps it started with.

use crate::Store;
use crate::error::Result;

impl Store {
    /// A release never changes: saving its id again does nothing.
    pub async fn save_release(&self, id: &str, sources: String) -> Result<()> {
        let sql = "INSERT INTO releases (id, sources) VALUES (?, ?) ON CONFLICT DO NOTHING";
        let id = id.to_owned();
        self.write(move |db| db.execute(sql, (id, sources))).await
    }

    pub async fn release(&self, id: &str) -> Result<Option<String>> {
        let id = id.to_owned();
        self.read(|db| db.first("SELECT sources FROM releases WHERE id = ?", (id,), |row| row.get(0))).await
    }
}
