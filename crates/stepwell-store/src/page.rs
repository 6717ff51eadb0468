//! Lists, a page at a time and newest first. Rows that arrive meanwhile do not shift the later pages.

use rusqlite::{Connection, ToSql, params_from_iter};

use crate::error::{Result, StoreError};
use crate::store::FromRow;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PageRequest {
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// Brought within 1 and [`Self::MAX_LIMIT`].
    pub limit: usize,
}

impl PageRequest {
    pub const MAX_LIMIT: usize = 500;
}

impl Default for PageRequest {
    fn default() -> Self {
        Self { cursor: None, limit: 50 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor for the next page, if there is one.
    pub next: Option<String>,
}

/// A table that can be listed.
pub(crate) struct Listing<T> {
    /// Selects `number` among its columns.
    pub select: &'static str,
    /// Keeps one list's cursors out of another.
    pub cursor_prefix: char,
    pub from_row: FromRow<T>,
}

impl<T> Listing<T> {
    /// `filter` is a column, and the value that it must hold.
    pub fn page(
        &self,
        db: &Connection,
        filter: Option<(&'static str, &dyn ToSql)>,
        request: &PageRequest,
    ) -> Result<Page<T>> {
        let before = request.cursor.as_deref().map_or(Ok(i64::MAX), |cursor| self.position(cursor))?;
        let limit = request.limit.clamp(1, PageRequest::MAX_LIMIT);
        let condition = filter.map_or_else(String::new, |(column, _)| format!("AND {column} IS ?2"));
        let sql = format!("{} WHERE number < ?1 {condition} ORDER BY number DESC", self.select);
        let mut statement = db.prepare_cached(&sql)?;
        let params = [&before as &dyn ToSql].into_iter().chain(filter.map(|(_, value)| value));
        let mut rows = statement.query(params_from_iter(params))?;

        let (mut items, mut last) = (Vec::new(), before);
        while let Some(row) = rows.next()? {
            if items.len() == limit {
                return Ok(Page { items, next: Some(format!("{}{last}", self.cursor_prefix)) });
            }
            last = row.get("number")?;
            items.push((self.from_row)(row)?);
        }
        Ok(Page { items, next: None })
    }

    pub fn position(&self, cursor: &str) -> Result<i64> {
        let number = cursor.strip_prefix(self.cursor_prefix).and_then(|digits| digits.parse().ok());
        number.filter(|number| *number > 0).ok_or(StoreError::BadCursor)
    }
}
