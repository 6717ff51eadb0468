//! What waits for staff.

use jiff::Timestamp;

use crate::error::{Result, StoreError};
use crate::sql::{Db, Row};
use crate::{Page, PageRequest, Store};

#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    pub kind: String,
    pub team: Option<String>,
    pub since: Timestamp,
    /// JSON.
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InboxItem {
    pub conversation: String,
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InboxCount {
    pub kind: String,
    pub team: Option<String>,
    pub count: u32,
}

#[derive(Debug, Clone, Default)]
pub struct InboxFilter {
    pub kinds: Vec<&'static str>,
    pub team: Option<String>,
}

impl Store {
    /// What has waited longest comes first.
    pub async fn inbox(&self, filter: InboxFilter, page: PageRequest) -> Result<Page<InboxItem>> {
        let sql = |db: &Db| {
            format!(
                "SELECT (SELECT id FROM conversations WHERE number = conversation), detail, since, number FROM inbox {}
                 WHERE (since, number) > (?2, ?3) AND kind IN ({}) AND (CAST(?4 AS TEXT) IS NULL OR team = ?4)
                 ORDER BY since, number LIMIT ?5",
                db.either("INDEXED BY inbox_by_age", ""),
                db.listed()
            )
        };
        let (since, number) =
            page.cursor.as_deref().map_or(Some((i64::MIN, 0)), position).ok_or(StoreError::BadCursor)?;
        let limit = page.limit.clamp(1, PageRequest::MAX_LIMIT);
        let params = (serde_json::json!(filter.kinds).to_string(), since, number, filter.team, limit as i64 + 1);
        let mut rows = self.report(move |db| db.all(&sql(db), params, item)).await?;
        let is_cut = !rows.split_off(limit.min(rows.len())).is_empty();
        let next = rows.last().filter(|_| is_cut).map(|(_, cursor)| cursor.clone());
        Ok(Page { items: rows.into_iter().map(|(item, _)| item).collect(), next })
    }

    pub async fn inbox_counts(&self) -> Result<Vec<InboxCount>> {
        let sql = "SELECT kind, team, count(*) FROM inbox GROUP BY kind, team ORDER BY kind, team NULLS FIRST";
        let count = |row: &Row| Ok(InboxCount { kind: row.get(0)?, team: row.get(1)?, count: row.get(2)? });
        self.report(move |db| db.all(sql, (), count)).await
    }
}

fn position(cursor: &str) -> Option<(i64, i64)> {
    let (since, number) = cursor.strip_prefix('i')?.split_once('_')?;
    since.parse().ok().zip(number.parse().ok())
}

fn item(row: &Row) -> Result<(InboxItem, String)> {
    let cursor = format!("i{}_{}", row.get::<i64>(2)?, row.get::<i64>(3)?);
    Ok((InboxItem { conversation: row.get(0)?, detail: row.get(1)? }, cursor))
}

pub(crate) fn open_task(db: &Db, conversation: i64, call: u32, task: &Task) -> Result<()> {
    close_task(db, conversation, call)?;
    let sql = "INSERT INTO inbox (conversation, call, kind, team, since, detail) VALUES (?, ?, ?, ?, ?, ?)";
    db.execute(sql, (conversation, call, &task.kind, &task.team, task.since, &task.detail))
}

pub(crate) fn close_task(db: &Db, conversation: i64, call: u32) -> Result<()> {
    db.execute("DELETE FROM inbox WHERE conversation = ? AND call = ?", (conversation, call))
}
