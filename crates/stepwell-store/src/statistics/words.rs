//! The index of words. It follows the events at a distance, so that no turn pays for it.

use super::words_syntax::{spaced, vector};
use crate::Store;
use crate::error::Result;
use crate::sql::{Db, Row};

/// The name of the index's lock.
pub(crate) const WORDS: &str = "the words";
/// Small enough that a turn which shares the write does not notice.
const BATCHES_AT_ONCE: i64 = 256;
/// A conversation is indexed whole. With more events than this, that is not done again after each turn.
const LONG: u64 = 300;

/// What a conversation can be found by, apart from its id.
#[derive(Debug, Default)]
pub struct Words {
    pub customer: String,
    pub said: String,
}

/// It is given the events of each of a conversation's batches.
type Read = fn(&[String]) -> Words;

struct Entry {
    number: i64,
    id: String,
    last_seq: u64,
    /// None if it is left for later.
    words: Option<Words>,
}

impl Store {
    /// Brings the index up to now.
    pub async fn index_words(&self, read: Read) -> Result<()> {
        self.index_short_ones(read).await?;
        let sql = "SELECT number, id, last_seq FROM conversations
                   WHERE number = (SELECT min(conversation) FROM words_behind WHERE conversation > ?)";
        let mut after = 0_i64;
        while let Some(entry) =
            self.report(move |db| db.first(sql, (after,), entry)?.map(|e| e.read(db, read)).transpose()).await?
        {
            after = entry.number;
            self.write_apart(move |db| db.lock(WORDS).and_then(|()| entry.index(db))).await?;
        }
        Ok(())
    }

    /// The same, but long conversations are only noted, for [`Self::index_words`].
    pub async fn index_short_ones(&self, read: Read) -> Result<()> {
        let last = self.last_batch().await?;
        loop {
            let from = self.read(indexed_until).await?;
            if from >= last {
                return Ok(());
            }
            let until = last.min(from + BATCHES_AT_ONCE);
            let entries = self.report(move |db| changed(db, (from, until), read)).await?;
            self.write_apart(move |db| {
                db.lock(WORDS)?;
                // Someone else was quicker, and may have seen later events.
                if indexed_until(db)? != from {
                    return Ok(());
                }
                entries.iter().try_for_each(|entry| entry.index(db))?;
                db.execute("UPDATE words_until SET batch = ?", (until,))
            })
            .await?;
        }
    }
}

fn changed(db: &Db, batches: (i64, i64), read: Read) -> Result<Vec<Entry>> {
    let sql = "SELECT number, id, last_seq FROM conversations
               WHERE number IN (SELECT conversation FROM batches WHERE number > ? AND number <= ?)";
    let read = |entry: Entry| if entry.last_seq > LONG { Ok(entry) } else { entry.read(db, read) };
    db.all(sql, batches, entry)?.into_iter().map(read).collect()
}

fn entry(row: &Row) -> Result<Entry> {
    Ok(Entry { number: row.get(0)?, id: row.get(1)?, last_seq: row.get(2)?, words: None })
}

impl Entry {
    fn read(self, db: &Db, read: Read) -> Result<Self> {
        let sql = "SELECT events FROM batches WHERE conversation = ? ORDER BY last_seq";
        Ok(Self { words: Some(read(&db.all(sql, (self.number,), |row| row.get(0))?)), ..self })
    }

    /// A conversation that has been erased meanwhile stays out.
    fn index(&self, db: &Db) -> Result<()> {
        let Self { number, id, last_seq, words } = self;
        let exists = "FROM conversations WHERE number = ?1 AND id = ?2";
        let Some(Words { customer, said }) = words else {
            return db.execute(
                &format!("INSERT INTO words_behind SELECT number {exists} ON CONFLICT DO NOTHING"),
                (number, id),
            );
        };
        if db.is_postgres() {
            let sql = format!(
                "INSERT INTO words SELECT number, ?3::text::tsvector {exists}
                 ON CONFLICT (conversation) DO UPDATE SET words = excluded.words"
            );
            db.execute(&sql, (number, id, vector(id, customer, said)))?;
        } else {
            let sql = format!("REPLACE INTO words (rowid, id, customer, said) SELECT number, id, ?3, ?4 {exists}");
            db.execute(&sql, (number, id, spaced(customer), spaced(said)))?;
        }
        let sql = "DELETE FROM words_behind WHERE conversation = (SELECT number FROM conversations
                                                                  WHERE number = ? AND last_seq = ?)";
        if *last_seq > LONG { db.execute(sql, (number, last_seq)) } else { Ok(()) }
    }
}

fn indexed_until(db: &Db) -> Result<i64> {
    db.one("SELECT batch FROM words_until", (), |row| row.get(0))
}

pub(crate) fn forget_words(db: &Db, conversation: i64) -> Result<()> {
    db.execute(
        db.either("DELETE FROM words WHERE rowid = ?", "DELETE FROM words WHERE conversation = ?"),
        (conversation,),
    )
}

/// SQLite keeps a forgotten word until its part of the index is written anew. This does some of that, and says whether
/// there is more to do.
pub(crate) fn purge_words(db: &Db, goes_on: bool) -> Result<bool> {
    const PAGES: i64 = 200;
    if db.is_postgres() {
        return Ok(false);
    }
    let changes = || db.one::<i64>("SELECT total_changes()", (), |row| row.get(0));
    let before = changes()?;
    // A negative number begins a merge of all parts, and a positive one goes on with it.
    db.execute("INSERT INTO words (words, rank) VALUES ('merge', ?)", (if goes_on { PAGES } else { -PAGES },))?;
    Ok(changes()? - before >= 2)
}
