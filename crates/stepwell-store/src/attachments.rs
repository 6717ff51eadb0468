//! Files that customers sent, and the key of the widget that they sent them through.

use jiff::Timestamp;

use crate::Store;
use crate::error::Result;
use crate::sql::Row;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub id: String,
    pub name: String,
    pub media_type: String,
    /// In bytes.
    pub size: u32,
}

impl Store {
    /// Keeps the file and returns true, unless the conversation has `most` already or has been erased.
    pub async fn attach(
        &self,
        conversation: &str,
        attachment: Attachment,
        content: impl AsRef<[u8]> + Send + 'static,
        at: Timestamp,
        most: u32,
    ) -> Result<bool> {
        let (conversation, Attachment { id, name, media_type, .. }) = (conversation.to_owned(), attachment);
        self.write_apart(move |db| {
            db.lock(&conversation)?;
            let count = "SELECT count(*) FROM attachments WHERE conversation = ?";
            if db.first(count, (&conversation,), |row| row.get(0))?.is_some_and(|kept: u32| kept >= most) {
                return Ok(false);
            }
            let row = (&conversation, &id, &name, &media_type, at, content.as_ref());
            let sql =
                "INSERT INTO attachments SELECT id, ?2, ?3, ?4, ?5, ?6 FROM conversations WHERE id = ?1 RETURNING id";
            db.any(sql, row)
        })
        .await
    }

    pub async fn attachment(&self, conversation: &str, id: &str) -> Result<Option<Attachment>> {
        let sql = "SELECT id, name, media_type, CAST(length(content) AS BIGINT) FROM attachments
                   WHERE conversation = ? AND id = ?";
        let key = (conversation.to_owned(), id.to_owned());
        self.read(move |db| db.first(sql, key, attachment)).await
    }

    pub async fn attachment_with_content(&self, conversation: &str, id: &str) -> Result<Option<(Attachment, Vec<u8>)>> {
        let sql = "SELECT id, name, media_type, CAST(length(content) AS BIGINT), content FROM attachments
                   WHERE conversation = ? AND id = ?";
        let key = (conversation.to_owned(), id.to_owned());
        self.report(move |db| db.first(sql, key, |row| Ok((attachment(row)?, row.get(4)?)))).await
    }

    /// The key that signs the widget's tokens. A store that has none yet keeps `fresh`.
    pub async fn widget_key(&self, fresh: String) -> Result<String> {
        let sql = "INSERT INTO widget_key VALUES (1, ?) ON CONFLICT (number) DO UPDATE SET key = widget_key.key
                   RETURNING key";
        self.write(move |db| db.one(sql, (fresh,), |row| row.get(0))).await
    }
}

fn attachment(row: &Row) -> Result<Attachment> {
    Ok(Attachment { id: row.get(0)?, name: row.get(1)?, media_type: row.get(2)?, size: row.get(3)? })
}
