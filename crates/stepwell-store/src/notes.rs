//! What a channel remembers of a conversation beside its events.

use crate::Store;
use crate::error::Result;

impl Store {
    pub async fn channel_note(&self, conversation: &str, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM channel_notes WHERE conversation = ? AND name = ?";
        let key = (conversation.to_owned(), name.to_owned());
        self.read(move |db| db.first(sql, key, |row| row.get(0))).await
    }

    pub async fn set_channel_note(&self, conversation: &str, name: &str, value: String) -> Result<()> {
        let note = (conversation.to_owned(), name.to_owned(), value);
        self.write_apart(move |db| db.execute(SET, note)).await
    }
}

const SET: &str =
    "INSERT INTO channel_notes VALUES (?, ?, ?) ON CONFLICT (conversation, name) DO UPDATE SET value = excluded.value";
