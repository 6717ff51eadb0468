//! The index of words. It follows the events at a distance, so that no turn pays for it.

use rusqlite::Connection;

use crate::Store;
use crate::error::Result;
use crate::store::{all, execute, first};

/// Small enough that a turn which shares the write does not notice.
const BATCHES_AT_ONCE: i64 = 256;

/// The conversations that have changed in the batches after `from`, up to `until`.
#[derive(Debug)]
struct Unindexed {
    from: i64,
    until: i64,
    /// With their numbers and ids.
    conversations: Vec<(i64, String, Words)>,
}

/// What a conversation can be found by, apart from its id.
#[derive(Debug, Default)]
pub struct Words {
    pub customer: String,
    pub said: String,
}

impl Store {
    /// It grows with each commit of events, whichever process makes it.
    pub async fn last_batch(&self) -> Result<i64> {
        let sql = "SELECT rowid FROM batches ORDER BY rowid DESC LIMIT 1";
        Ok(self.read(|db| first(db, sql, [], |row| row.get(0))).await?.unwrap_or(0))
    }

    /// Brings the index up to now. `read` is given the events of each of a conversation's batches.
    pub async fn index_words(&self, read: fn(&[String]) -> Words) -> Result<()> {
        let last = self.last_batch().await?;
        while let Some(unindexed) = self.report(move |db| unindexed(db, last, read)).await? {
            self.write(move |db| index(db, &unindexed)).await?;
        }
        Ok(())
    }
}

fn unindexed(db: &Connection, last: i64, read: fn(&[String]) -> Words) -> Result<Option<Unindexed>> {
    let from = indexed_until(db)?;
    if from >= last {
        return Ok(None);
    }
    let until = last.min(from + BATCHES_AT_ONCE);
    let changed = "SELECT number, id FROM conversations
                   WHERE number IN (SELECT conversation FROM batches WHERE rowid > ? AND rowid <= ?)";
    let events = "SELECT events FROM batches WHERE conversation = ? ORDER BY last_seq";
    let mut conversations = Vec::new();
    for (number, id) in all(db, changed, (from, until), |row| Ok((row.get(0)?, row.get(1)?)))? {
        conversations.push((number, id, read(&all(db, events, [number], |row| row.get(0))?)));
    }
    Ok(Some(Unindexed { from, until, conversations }))
}

fn index(db: &Connection, unindexed: &Unindexed) -> Result<()> {
    // Someone else was quicker, and may have seen later events.
    if indexed_until(db)? != unindexed.from {
        return Ok(());
    }
    for (number, id, Words { customer, said }) in &unindexed.conversations {
        let sql = "REPLACE INTO words (rowid, id, customer, said) VALUES (?, ?, ?, ?)";
        execute(db, sql, (number, id, spaced(customer), spaced(said)))?;
    }
    execute(db, "UPDATE words_until SET batch = ?", [unindexed.until])
}

fn indexed_until(db: &Connection) -> Result<i64> {
    Ok(first(db, "SELECT batch FROM words_until", [], |row| row.get(0))?.unwrap_or(0))
}

/// Chinese, Japanese and Thai put no space between words, so each character counts as one.
fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => spaced.extend([' ', c, ' ']),
            '\0' => spaced.push(' '),
            _ => spaced.push(c),
        }
    }
    spaced
}

/// A query for all the words of `text`, none of which is taken for syntax. The last may be the start of a word.
pub(super) fn query(text: &str) -> Option<String> {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let quoted: Vec<String> = words.map(|word| format!("\"{}\"", spaced(word).replace('"', "\"\""))).collect();
    (!quoted.is_empty()).then(|| format!("({}*)", quoted.join(" ")))
}
