//! What waits for staff.

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use crate::column::Time;
use crate::error::{Result, StoreError};
use crate::store::{all, execute};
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
        let sql = "SELECT (SELECT id FROM conversations WHERE number = conversation), detail, since, number
                   FROM inbox INDEXED BY inbox_by_age
                   WHERE (since, number) > (?1, ?2) AND instr(?3, ' ' || kind || ' ') AND (?4 IS NULL OR team = ?4)
                   ORDER BY since, number LIMIT ?5";
        let (since, number) =
            page.cursor.as_deref().map_or(Some((i64::MIN, 0)), position).ok_or(StoreError::BadCursor)?;
        let limit = page.limit.clamp(1, PageRequest::MAX_LIMIT);
        let params = (since, number, format!(" {} ", filter.kinds.join(" ")), filter.team, limit as i64 + 1);
        let mut rows = self.report(move |db| all(db, sql, params, item)).await?;
        let is_cut = !rows.split_off(limit.min(rows.len())).is_empty();
        let next = rows.last().filter(|_| is_cut).map(|(_, cursor)| cursor.clone());
        Ok(Page { items: rows.into_iter().map(|(item, _)| item).collect(), next })
    }

    pub async fn inbox_counts(&self) -> Result<Vec<InboxCount>> {
        let sql = "SELECT kind, team, count(*) FROM inbox GROUP BY kind, team";
        let count = |row: &Row| Ok(InboxCount { kind: row.get(0)?, team: row.get(1)?, count: row.get(2)? });
        self.report(move |db| all(db, sql, [], count)).await
    }
}

fn position(cursor: &str) -> Option<(i64, i64)> {
    let (since, number) = cursor.strip_prefix('i')?.split_once('_')?;
    since.parse().ok().zip(number.parse().ok())
}

fn item(row: &Row) -> rusqlite::Result<(InboxItem, String)> {
    let cursor = format!("i{}_{}", row.get::<_, i64>(2)?, row.get::<_, i64>(3)?);
    Ok((InboxItem { conversation: row.get(0)?, detail: row.get(1)? }, cursor))
}

pub(crate) fn open_task(db: &Connection, conversation: i64, call: u32, task: &Task) -> Result<()> {
    let sql = "REPLACE INTO inbox (conversation, call, kind, team, since, detail) VALUES (?, ?, ?, ?, ?, ?)";
    execute(db, sql, (conversation, call, &task.kind, &task.team, Time(task.since), &task.detail))
}

pub(crate) fn close_task(db: &Connection, conversation: i64, call: u32) -> Result<()> {
    execute(db, "DELETE FROM inbox WHERE conversation = ? AND call = ?", (conversation, call))
}
