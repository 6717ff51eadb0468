//! What nodes tell each other for a short while, such as who is answering a caller.

use jiff::Timestamp;

use crate::Store;
use crate::error::Result;
use crate::sql::Db;

impl Store {
    /// One that has lapsed is not there.
    pub async fn memo(&self, name: &str, now: Timestamp) -> Result<Option<String>> {
        let name = name.to_owned();
        self.read(move |db| memo(db, &name, now)).await
    }

    /// Sets the memo, with the time at which it lapses, or removes it. False, and nothing, unless it is as `expected`.
    pub async fn swap_memo(
        &self,
        name: &str,
        expected: Option<&str>,
        new: Option<(&str, Timestamp)>,
        now: Timestamp,
    ) -> Result<bool> {
        let (name, expected) = (name.to_owned(), expected.map(str::to_owned));
        let new = new.map(|(value, until)| (value.to_owned(), until));
        self.write_apart(move |db| {
            db.lock(&format!("memo {name}"))?;
            if memo(db, &name, now)? != expected {
                return Ok(false);
            }
            db.execute("DELETE FROM memos WHERE name = ?", (&name,))?;
            new.iter().try_for_each(|(value, until)| {
                db.execute("INSERT INTO memos VALUES (?, ?, ?)", (&name, until, value))
            })?;
            let lapsed = format!("SELECT name FROM memos WHERE until <= ? LIMIT 100 {}", db.skip_locked());
            db.execute(&format!("DELETE FROM memos WHERE name IN ({lapsed})"), (now,)).map(|()| true)
        })
        .await
    }
}

fn memo(db: &Db, name: &str, now: Timestamp) -> Result<Option<String>> {
    db.first("SELECT value FROM memos WHERE name = ? AND until > ?", (name, now), |row| row.get(0))
}
