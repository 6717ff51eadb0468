//! Finding conversations. Each source of conditions gives numbers in order, and SQLite merges them until a page is full.

use jiff::Timestamp;
use rusqlite::{Connection, ToSql};

use super::{Hour, runs::STATE, words};
use crate::column::Time;
use crate::conversations::{SUMMARIES, summary};
use crate::error::Result;
use crate::store::{all, first};
use crate::{Page, PageRequest, Store, Summary};

/// All that is given must hold. `procedure`, `step` and `state` must hold of the same run.
#[derive(Debug, Clone, Default)]
pub struct Search {
    /// Words of the messages, the id or the customer, as far as [`Store::index_words`] has come.
    pub text: Option<String>,
    pub customer: Option<String>,
    pub status: Option<&'static str>,
    pub procedure: Option<String>,
    pub step: Option<String>,
    pub state: Option<String>,
    pub begun_from: Option<Timestamp>,
    pub begun_before: Option<Timestamp>,
    /// It decides which runs have gone silent.
    pub now: Hour,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub summary: Summary,
    /// The events of its first two batches, which hold the customer and, as a rule, their first message.
    pub opening: Vec<String>,
    /// Each run's procedure and state.
    pub runs: Vec<(String, String)>,
}

impl Store {
    /// The latest to begin comes first.
    pub async fn search(&self, search: Search, page: PageRequest) -> Result<Page<Found>> {
        self.report(move |db| {
            let before = page.cursor.as_deref().map_or(Ok(i64::MAX), |cursor| SUMMARIES.position(cursor))?;
            let limit = page.limit.clamp(1, PageRequest::MAX_LIMIT);
            let numbers = search.numbers(db, before, limit as i64 + 1)?;
            let next = (numbers.len() > limit).then(|| format!("{}{}", SUMMARIES.cursor_prefix, numbers[limit - 1]));
            let items = numbers.iter().take(limit).filter_map(|number| found(db, *number, search.now).transpose());
            Ok(Page { items: items.collect::<Result<_>>()?, next })
        })
        .await
    }
}

impl Search {
    fn numbers(&self, db: &Connection, before: i64, limit: i64) -> Result<Vec<i64>> {
        let (from, until) = (self.begun_from.map(Time), self.begun_before.map(Time));
        let mut query = Query { params: vec![(":before", &before), (":limit", &limit)], sources: Vec::new() };
        let own = [
            query.condition("status = :status", ":status", &self.status),
            query.condition("created_at >= :from", ":from", &from),
            query.condition("created_at < :until", ":until", &until),
        ];
        query.source("number", "conversations", &own);
        let has_state = format!("{STATE} = :state");
        let of_a_run = [
            query.condition("procedure = :procedure", ":procedure", &self.procedure),
            query.condition("step = :step", ":step", &self.step),
            query.condition(&has_state, ":state", &self.state),
        ];
        query.params.extend(self.state.as_ref().map(|_| (":now", &self.now.0 as &dyn ToSql)));
        query.source("conversation", "runs", &of_a_run);
        let Some(words) = self.words() else { return Ok(Vec::new()) };
        let words = Some(words.join(" AND ")).filter(|words| !words.is_empty());
        let matches = query.condition("words MATCH :words", ":words", &words);
        query.source("rowid", "words", &[matches]);
        query.run(db)
    }

    /// `None` if a text has no word in it, which nothing matches.
    fn words(&self) -> Option<Vec<String>> {
        let anywhere = self.text.as_deref().map(words::query);
        let customer = self.customer.as_deref().map(|text| Some(format!("customer : {}", words::query(text)?)));
        anywhere.into_iter().chain(customer).collect()
    }
}

struct Query<'p> {
    sources: Vec<String>,
    params: Vec<(&'static str, &'p dyn ToSql)>,
}

impl<'p> Query<'p> {
    fn condition(&mut self, sql: &str, name: &'static str, value: &'p Option<impl ToSql>) -> String {
        let Some(value) = value else { return String::new() };
        self.params.push((name, value));
        format!(" AND {sql}")
    }

    fn source(&mut self, number: &str, table: &str, conditions: &[String]) {
        let conditions = conditions.concat();
        // A conversation can have several runs.
        let distinct = if table == "runs" { "DISTINCT" } else { "" };
        if !conditions.is_empty() {
            self.sources.push(format!("SELECT {distinct} {number} FROM {table} WHERE {number} < :before{conditions}"));
        }
    }

    fn run(mut self, db: &Connection) -> Result<Vec<i64>> {
        if self.sources.is_empty() {
            self.sources.push("SELECT number FROM conversations WHERE number < :before".to_owned());
        }
        let sql = format!("{} ORDER BY 1 DESC LIMIT :limit", self.sources.join(" INTERSECT "));
        all(db, &sql, self.params.as_slice(), |row| row.get(0))
    }
}

fn found(db: &Connection, number: i64, now: Hour) -> Result<Option<Found>> {
    let sql = "SELECT events FROM batches WHERE conversation = ? ORDER BY last_seq LIMIT 2";
    let opening = all(db, sql, [number], |row| row.get(0))?;
    let sql = format!("SELECT procedure, {STATE} FROM runs WHERE conversation = :number ORDER BY number");
    let runs = all(db, &sql, &[(":now", &now.0), (":number", &number)], |row| row.try_into())?;
    let summary = first(db, &format!("{} WHERE number = ?", SUMMARIES.select), [number], summary)?;
    Ok(summary.map(|summary| Found { summary, opening, runs }))
}
