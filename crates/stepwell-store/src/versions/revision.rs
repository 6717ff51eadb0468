//! The one way to change sources: all of a revision is stored, or none of it.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::Store;
use crate::error::Result;
use crate::sql::Db;

#[derive(Debug, Clone, Default)]
pub struct Revision {
    pub author: String,
    pub at: Timestamp,
    /// In order. A path may come more than once.
    pub versions: Vec<NewVersion>,
    pub publication: Option<NewPublication>,
    pub imported: Vec<Imported>,
}

#[derive(Debug, Clone, Default)]
pub struct NewVersion {
    pub path: String,
    /// One more than the latest, or the revision is refused.
    pub version: u32,
    /// A new file is refused while another has the same.
    pub identity: String,
    /// Stores it whatever other files have its identity.
    pub may_clash: bool,
    /// Without one, the file keeps its name.
    pub name: Option<String>,
    pub note: Option<String>,
    /// Without any, the file is deleted.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct NewPublication {
    /// One more than the live one, or the revision is refused.
    pub number: u32,
    pub release: String,
    pub note: Option<String>,
    /// The paths whose live version changes. `None` takes one out of the release.
    pub changes: BTreeMap<String, Option<u32>>,
}

/// The version that holds what the served folder has at a path.
#[derive(Debug, Clone)]
pub struct Imported {
    pub path: String,
    pub version: u32,
    pub waiting: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    /// Someone else saved this path first.
    Stale {
        path: String,
        latest: u32,
    },
    Clash {
        path: String,
        other: String,
    },
    /// Someone else published first.
    Overtaken {
        live: u32,
    },
}

impl Store {
    pub async fn revise(&self, revision: Revision) -> Result<Result<(), Refusal>> {
        self.write(move |db| match revision.refusal(db)? {
            Some(refusal) => Ok(Err(refusal)),
            None => revision.apply(db).map(Ok),
        })
        .await
    }
}

impl Revision {
    fn refusal(&self, db: &Db) -> Result<Option<Refusal>> {
        let mut earlier = BTreeMap::new();
        for new in &self.versions {
            let sql = "SELECT version, deleted FROM source_states WHERE path = ?";
            let (stored, is_new) =
                db.first(sql, (&new.path,), |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or((0, true));
            let latest = earlier.insert(&new.path, new.version).unwrap_or(stored);
            if new.version.checked_sub(1) != Some(latest) {
                return Ok(Some(Refusal::Stale { path: new.path.clone(), latest: stored }));
            }
            let sql = "SELECT path FROM source_states WHERE identity = ? AND NOT deleted";
            if is_new
                && !new.may_clash
                && let Some(other) = db.first(sql, (&new.identity,), |row| row.get(0))?
            {
                return Ok(Some(Refusal::Clash { path: new.path.clone(), other }));
            }
        }
        let Some(publication) = &self.publication else { return Ok(None) };
        let live = db.first("SELECT number FROM publications ORDER BY number DESC LIMIT 1", (), |row| row.get(0))?;
        let live = live.unwrap_or_default();
        Ok((publication.number.checked_sub(1) != Some(live)).then_some(Refusal::Overtaken { live }))
    }

    fn apply(&self, db: &Db) -> Result<()> {
        self.versions.iter().try_for_each(|new| self.add_version(db, new))?;
        self.publication.iter().try_for_each(|new| self.publish(db, new))?;
        self.imported.iter().try_for_each(|Imported { path, version, waiting }| {
            db.execute("UPDATE sources SET imported = ?, waiting = ? WHERE path = ?", (version, waiting, path))
        })
    }

    fn add_version(&self, db: &Db, new: &NewVersion) -> Result<()> {
        let NewVersion { path, version, identity, name, note, text, .. } = new;
        let sql = "INSERT INTO versions (path, version, name, author, note, at, text)
                   VALUES (?1, ?2, coalesce(?3, (SELECT name FROM source_states WHERE path = ?1), ?1), ?4, ?5, ?6, ?7)";
        db.execute(sql, (path, version, name, &self.author, note, self.at, text))?;
        let sql = "INSERT INTO sources (path, identity, latest) VALUES (?1, ?2, ?3)
                   ON CONFLICT (path) DO UPDATE SET latest = excluded.latest";
        db.execute(sql, (path, identity, version))
    }

    fn publish(&self, db: &Db, new: &NewPublication) -> Result<()> {
        let sql = "INSERT INTO publications (number, release, author, note, at) VALUES (?, ?, ?, ?, ?)";
        db.execute(sql, (new.number, &new.release, &self.author, &new.note, self.at))?;
        new.changes.iter().try_for_each(|(path, version)| {
            let sql = "INSERT INTO publication_changes SELECT ?, path, live, ? FROM sources WHERE path = ?";
            db.execute(sql, (new.number, version, path))?;
            db.execute("UPDATE sources SET live = ?, waiting = 0 WHERE path = ?", (version, path))
        })
    }
}
