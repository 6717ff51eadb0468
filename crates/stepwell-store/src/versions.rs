//! Every saved version of every source, and which of them are live.

mod publications;
mod revision;

use std::collections::BTreeMap;

use jiff::Timestamp;
pub use publications::{LiveChange, Publication};
pub use revision::{Imported, NewPublication, NewVersion, Refusal, Revision};

use crate::error::Result;
use crate::page::Listing;
use crate::sql::Row;
use crate::{Page, PageRequest, Store};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub path: String,
    /// Counts from 1 for each path.
    pub version: u32,
    /// What the file calls itself.
    pub name: String,
    pub deleted: bool,
    pub author: String,
    pub note: Option<String>,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub latest: Version,
    pub live: Option<u32>,
    pub imported: Option<u32>,
    /// The latest text is not the live one.
    pub is_draft: bool,
}

/// One version's text. The default, version 0, stands for a file that is not there.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    pub version: u32,
    pub text: Option<String>,
}

/// Where one path stands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct File {
    pub latest: Text,
    pub live: Text,
    /// What the served folder held when it was last read.
    pub imported: Text,
    /// Errors kept `imported` from going live, and the path has not been published since.
    pub waiting: bool,
}

/// Every path at one moment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shelf {
    pub files: BTreeMap<String, File>,
    /// The number of the live publication, or 0.
    pub publication: u32,
}

const SOURCES: Listing<Source> = Listing {
    select: "SELECT * FROM (SELECT * FROM source_states WHERE is_draft OR NOT deleted) AS listed",
    cursor_prefix: 's',
    from_row: source,
};
const VERSIONS: Listing<Version> =
    Listing { select: "SELECT *, text IS NULL AS deleted FROM versions", cursor_prefix: 'v', from_row: version };
const FILES: &str = "SELECT s.*, i.text AS imported_text, (SELECT max(number) FROM publications) AS publication
                     FROM source_states s LEFT JOIN versions i ON i.path = s.path AND i.version = s.imported";

impl Store {
    /// A deleted file is listed until its deletion is published.
    pub async fn sources(&self, page: PageRequest) -> Result<Page<Source>> {
        self.read(move |db| SOURCES.page(db, None, &page)).await
    }

    pub async fn source(&self, path: &str) -> Result<Option<Source>> {
        let path = path.to_owned();
        self.read(|db| db.first("SELECT * FROM source_states WHERE path = ?", (path,), source)).await
    }

    pub async fn versions(&self, path: &str, page: PageRequest) -> Result<Page<Version>> {
        let path = path.to_owned();
        self.read(move |db| VERSIONS.page(db, Some(("path", Some(&path))), &page)).await
    }

    /// A deletion has no text.
    pub async fn version(&self, path: &str, number: u32) -> Result<Option<(Version, Option<String>)>> {
        let (sql, path) = (format!("{} WHERE path = ? AND version = ?", VERSIONS.select), path.to_owned());
        self.read(move |db| db.first(&sql, (path, number), |row| Ok((version(row)?, row.get("text")?)))).await
    }

    pub async fn file(&self, path: &str) -> Result<File> {
        let (sql, path) = (format!("{FILES} WHERE s.path = ?"), path.to_owned());
        Ok(self.read(move |db| db.first(&sql, (path,), file)).await?.unwrap_or_default())
    }

    pub async fn shelf(&self) -> Result<Shelf> {
        let entry = |row: &Row| Ok(((row.get("path")?, file(row)?), row.get::<Option<u32>>("publication")?));
        let rows = self.read(move |db| db.all(FILES, (), entry)).await?;
        let publication = rows.first().and_then(|(_, publication)| *publication).unwrap_or_default();
        Ok(Shelf { files: rows.into_iter().map(|(file, _)| file).collect(), publication })
    }
}

fn version(row: &Row) -> Result<Version> {
    Ok(Version {
        path: row.get("path")?,
        version: row.get("version")?,
        name: row.get("name")?,
        deleted: row.get("deleted")?,
        author: row.get("author")?,
        note: row.get("note")?,
        at: row.get("at")?,
    })
}

fn source(row: &Row) -> Result<Source> {
    let (live, imported) = (row.get("live")?, row.get("imported")?);
    Ok(Source { latest: version(row)?, live, imported, is_draft: row.get("is_draft")? })
}

fn file(row: &Row) -> Result<File> {
    let text = |version: &str, text: &str| -> Result<Text> {
        Ok(Text { version: row.get::<Option<u32>>(version)?.unwrap_or_default(), text: row.get(text)? })
    };
    Ok(File {
        latest: text("version", "text")?,
        live: text("live", "live_text")?,
        imported: text("imported", "imported_text")?,
        waiting: row.get("waiting")?,
    })
}
