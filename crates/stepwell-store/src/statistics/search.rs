//! Finding conversations. Each source of conditions gives numbers in order, and they are merged until a page is full.

use jiff::Timestamp;

use super::{Hour, runs::STATE, words_syntax};
use crate::conversations::{SUMMARIES, summary};
use crate::error::Result;
use crate::sql::{Db, ToValue, Value};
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
    fn numbers(&self, db: &Db, before: i64, limit: i64) -> Result<Vec<i64>> {
        let params = [self.now.0, before, limit].map(Value::Integer).into();
        let mut query = Query { params, sources: Vec::new() };
        let own = [
            query.condition("status = ?", &self.status),
            query.condition("created_at >= ?", &self.begun_from),
            query.condition("created_at < ?", &self.begun_before),
        ];
        query.source("number", "conversations", &own);
        let of_a_run = [
            query.condition("procedure = ?", &self.procedure),
            query.condition("step = ?", &self.step),
            query.condition(&format!("{STATE} = ?"), &self.state),
        ];
        query.source("conversation", "runs", &of_a_run);
        let Some(words) = words_syntax::query(db, self.text.as_deref(), self.customer.as_deref()) else {
            return Ok(Vec::new());
        };
        let words = Some(words).filter(|words| !words.is_empty());
        let matches = query.condition(db.either("words MATCH ?", "words @@ ?::text::tsquery"), &words);
        query.source(db.either("rowid", "conversation"), "words", &[matches]);
        query.run(db)
    }
}

/// Its first parameters are the hour, the number that the page ends before, and how many to give.
struct Query<'p> {
    sources: Vec<String>,
    params: Vec<Value<'p>>,
}

impl<'p> Query<'p> {
    /// The last `?` in `sql` stands for the value.
    fn condition(&mut self, sql: &str, value: &'p Option<impl ToValue>) -> String {
        let Some(value) = value else { return String::new() };
        self.params.push(value.to_value());
        let (start, end) = sql.rsplit_once('?').unwrap_or_default();
        format!(" AND {start}?{}{end}", self.params.len())
    }

    fn source(&mut self, number: &str, table: &str, conditions: &[String]) {
        let conditions = conditions.concat();
        if !conditions.is_empty() {
            self.sources.push(format!("{number} FROM {table} WHERE {number} < ?2{conditions}"));
        }
    }

    fn run(mut self, db: &Db) -> Result<Vec<i64>> {
        if self.sources.is_empty() {
            self.sources.push("number FROM conversations WHERE number < ?2".to_owned());
        }
        // SQLite merges an intersection as it reads, and PostgreSQL a join. The hour is named so that it has a type.
        let sql = match db.is_postgres() {
            true => {
                let among: String =
                    self.sources.iter().map(|source| format!(" AND number IN (SELECT {source})")).collect();
                format!("SELECT number FROM conversations WHERE ?1::bigint IS NOT NULL AND number < ?2{among}")
            }
            // A conversation can have several runs.
            false => Vec::from_iter(self.sources.iter().map(|source| {
                format!("SELECT {} {source}", if source.contains("FROM runs") { "DISTINCT" } else { "" })
            }))
            .join(" INTERSECT "),
        };
        db.all(&format!("{sql} ORDER BY 1 DESC LIMIT ?3"), self.params, |row| row.get(0))
    }
}

fn found(db: &Db, number: i64, now: Hour) -> Result<Option<Found>> {
    let sql = "SELECT events FROM batches WHERE conversation = ? ORDER BY last_seq LIMIT 2";
    let opening = db.all(sql, (number,), |row| row.get(0))?;
    let sql = format!("SELECT procedure, {STATE} FROM runs WHERE conversation = ?2 ORDER BY number");
    let runs = db.all(&sql, (now.0, number), |row| Ok((row.get(0)?, row.get(1)?)))?;
    let summary = db.first(&format!("{} WHERE number = ?", SUMMARIES.select), (number,), summary)?;
    Ok(summary.map(|summary| Found { summary, opening, runs }))
}
