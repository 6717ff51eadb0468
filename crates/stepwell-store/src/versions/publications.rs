//! The history of what was live.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::error::Result;
use crate::page::Listing;
use crate::sql::{Db, Row};
use crate::{Page, PageRequest, Store};

/// One time that a release went live.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Publication {
    /// Counts from 1.
    pub number: u32,
    pub release: String,
    pub author: String,
    pub note: Option<String>,
    pub at: Timestamp,
    pub is_live: bool,
    pub changes: Vec<LiveChange>,
}

/// The live version of a path before and after. Without one, the file is not in the release.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LiveChange {
    pub path: String,
    pub from: Option<u32>,
    pub to: Option<u32>,
}

const PUBLICATIONS: Listing<Publication> = Listing {
    select: "SELECT *, number = (SELECT max(number) FROM publications) AS is_live FROM publications",
    cursor_prefix: 'r',
    from_row: publication,
};

impl Store {
    pub async fn publications(&self, page: PageRequest) -> Result<Page<Publication>> {
        self.read(move |db| {
            let Page { items, next } = PUBLICATIONS.page(db, None, &page)?;
            Ok(Page { items: items.into_iter().map(|item| with_changes(db, item)).collect::<Result<_>>()?, next })
        })
        .await
    }

    pub async fn publication(&self, number: u32) -> Result<Option<Publication>> {
        let sql = format!("{} WHERE number = ?", PUBLICATIONS.select);
        self.read(move |db| db.first(&sql, (number,), publication)?.map(|item| with_changes(db, item)).transpose())
            .await
    }

    /// The version of each path that was live under this publication.
    pub async fn live_versions(&self, publication: u32) -> Result<BTreeMap<String, u32>> {
        let sql = "SELECT path, new FROM
                   (SELECT path, max(publication) AS publication FROM publication_changes
                    WHERE publication <= ? GROUP BY path) AS latest
                   JOIN publication_changes USING (publication, path) WHERE new IS NOT NULL";
        let rows = self.read(move |db| db.all(sql, (publication,), |row| Ok((row.get(0)?, row.get(1)?)))).await?;
        Ok(rows.into_iter().collect())
    }
}

fn with_changes(db: &Db, publication: Publication) -> Result<Publication> {
    let sql = "SELECT path, old, new FROM publication_changes WHERE publication = ? ORDER BY path";
    let change = |row: &Row| Ok(LiveChange { path: row.get(0)?, from: row.get(1)?, to: row.get(2)? });
    Ok(Publication { changes: db.all(sql, (publication.number,), change)?, ..publication })
}

fn publication(row: &Row) -> Result<Publication> {
    Ok(Publication {
        number: row.get("number")?,
        release: row.get("release")?,
        author: row.get("author")?,
        note: row.get("note")?,
        at: row.get("at")?,
        is_live: row.get("is_live")?,
        changes: Vec::new(),
    })
}
