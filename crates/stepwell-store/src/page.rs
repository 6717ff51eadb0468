//! Lists, a page at a time and newest first. Rows that arrive meanwhile do not shift the later pages.

use std::ops::ControlFlow;

use crate::error::{Result, StoreError};
use crate::sql::{Db, FromRow, ToValue, Value};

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
    /// `filter` is a column, and the text that it must hold or lack.
    pub fn page(&self, db: &Db, filter: Option<(&str, Option<&str>)>, request: &PageRequest) -> Result<Page<T>> {
        let before = request.cursor.as_deref().map_or(Ok(i64::MAX), |cursor| self.position(cursor))?;
        let limit = request.limit.clamp(1, PageRequest::MAX_LIMIT);
        let mut params = vec![Value::Integer(before), Value::Integer(limit as i64 + 1)];
        let condition = match filter {
            None => String::new(),
            Some((column, None)) => format!("AND {column} IS NULL"),
            Some((column, Some(text))) => {
                params.push(text.to_value());
                format!("AND {column} = ?3")
            }
        };
        let sql = format!("{} WHERE number < ?1 {condition} ORDER BY number DESC LIMIT ?2", self.select);
        let (mut page, mut last) = (Page { items: Vec::new(), next: None }, before);
        db.each(&sql, params, &mut |row| {
            if page.items.len() == limit {
                page.next = Some(format!("{}{last}", self.cursor_prefix));
                return Ok(ControlFlow::Break(()));
            }
            last = row.get("number")?;
            page.items.push((self.from_row)(row)?);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(page)
    }

    pub fn position(&self, cursor: &str) -> Result<i64> {
        let number = cursor.strip_prefix(self.cursor_prefix).and_then(|digits| digits.parse().ok());
        number.filter(|number| *number > 0).ok_or(StoreError::BadCursor)
    }
}
