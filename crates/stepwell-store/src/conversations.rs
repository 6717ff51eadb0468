//! Conversations and their events.

use jiff::Timestamp;

use crate::error::{Result, StoreError};
use crate::page::{Listing, Page, PageRequest};
use crate::sql::{Db, Row, ToValue, digest};
use crate::statistics::{self, Counts, RunMark, Spending, Task};
use crate::{EVENT_FORMAT, Hold, Store, approvals, nodes, reservations};

/// The next events of one conversation, and how they leave it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Commit {
    pub conversation: String,
    /// 1 for a new conversation.
    pub first_seq: u64,
    pub count: u64,
    /// A JSON array of `count` events.
    pub events: String,
    pub at: Timestamp,
    pub status: &'static str,
    /// The conversation's earliest timer. It replaces the one before.
    pub wake_at: Option<Timestamp>,
    /// The `at` of the first commit, which tells the conversation from a later one with its id.
    pub created_at: Option<Timestamp>,
    /// The node that is to finish the turn, if these events leave one unfinished.
    pub hold: Option<Hold>,
    /// The customer's id, in the first commit.
    pub customer: Option<String>,
    pub index: Vec<Change>,
}

/// What a commit's events mean for the tables that span conversations.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// `id` is unique among all conversations.
    ApprovalOpened {
        id: String,
        tool: String,
        args: String,
    },
    ApprovalClosed {
        id: String,
        outcome: String,
    },
    ReservationReleased {
        call: u32,
    },
    /// `run` counts the conversation's runs.
    RunMoved {
        run: u32,
        mark: RunMark,
    },
    Spent(Spending),
    /// It replaces the task for the same call. `call` is 0 for the conversation as a whole.
    TaskOpened {
        call: u32,
        task: Task,
    },
    TaskClosed {
        call: u32,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub id: String,
    pub status: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub last_seq: u64,
    pub wake_at: Option<Timestamp>,
}

pub(crate) const SUMMARIES: Listing<Summary> = Listing {
    select: "SELECT id, status, created_at, updated_at, last_seq, wake_at, number FROM conversations",
    cursor_prefix: 'c',
    from_row: summary,
};

impl Store {
    /// Fails with [`StoreError::Conflict`] unless `first_seq` is exactly the next. A commit of no events only sets the
    /// status, timer and index.
    pub async fn append(&self, commit: Commit) -> Result<()> {
        self.write_apart(move |db| append(db, &commit)).await
    }

    pub async fn conversation(&self, id: &str) -> Result<Option<Summary>> {
        let id = id.to_owned();
        self.read(|db| db.first(&format!("{} WHERE id = ?", SUMMARIES.select), (id,), summary)).await
    }

    /// The latest to begin comes first.
    pub async fn conversations(&self, status: Option<&str>, page: PageRequest) -> Result<Page<Summary>> {
        let status = status.map(str::to_owned);
        self.read(move |db| SUMMARIES.page(db, status.as_deref().map(|status| ("status", Some(status))), &page)).await
    }
}

pub(crate) fn summary(row: &Row) -> Result<Summary> {
    Ok(Summary {
        id: row.get(0)?,
        status: row.get(1)?,
        created_at: row.get(2)?,
        updated_at: row.get(3)?,
        wake_at: row.get(5)?,
        last_seq: row.get(4)?,
    })
}

fn append(db: &Db, commit: &Commit) -> Result<()> {
    let previous_seq = commit.first_seq.checked_sub(1).ok_or(StoreError::Conflict)?;
    let last_seq = previous_seq.saturating_add(commit.count);
    db.lock(&commit.conversation)?;
    let number = match Stored::of(db, &commit.conversation)? {
        None if previous_seq == 0 => begin(db, commit, last_seq)?,
        Some(stored) if previous_seq > 0 && commit.created_at.is_some_and(|at| at != stored.created_at) => {
            return Err(StoreError::Erased);
        }
        Some(stored) if stored.last_seq == previous_seq => stored.advance(db, commit, last_seq)?,
        _ => return Err(StoreError::Conflict),
    };
    if commit.count > 0 {
        let sql = "INSERT INTO batches (conversation, first_seq, last_seq, format, events) VALUES (?, ?, ?, ?, ?)";
        db.execute(sql, (number, commit.first_seq, last_seq, EVENT_FORMAT, &commit.events))?;
    }
    let mut counts = Counts::default();
    commit.index.iter().try_for_each(|change| match change {
        Change::ApprovalOpened { id, tool, args } => approvals::open(db, commit, id, tool, args),
        Change::ApprovalClosed { id, outcome } => approvals::close(db, &commit.conversation, id, outcome),
        Change::ReservationReleased { call } => reservations::release(db, &commit.conversation, *call),
        Change::RunMoved { run, mark } => statistics::mark_run(db, number, *run, mark, &mut counts),
        Change::Spent(spending) => {
            counts.spend(spending);
            Ok(())
        }
        Change::TaskOpened { call, task } => statistics::open_task(db, number, *call, task),
        Change::TaskClosed { call } => statistics::close_task(db, number, *call),
    })?;
    counts.add_up(db, number)?;
    commit.hold.filter(|hold| hold.beats).map_or(Ok(()), |hold| nodes::beat(db, hold.node))
}

fn begin(db: &Db, commit: &Commit, last_seq: u64) -> Result<i64> {
    let sql = "INSERT INTO conversations (id, status, created_at, updated_at, last_seq, wake_at, holder, customer)
               VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7) RETURNING number";
    let Commit { conversation, status, at, wake_at, hold, customer, .. } = commit;
    let (holder, customer) = (hold.map(|hold| hold.node.0), customer.as_deref().map(digest));
    db.one(sql, (conversation, status, at, last_seq, wake_at, holder, customer), |row| row.get(0))
}

/// Where a conversation stands before a commit.
struct Stored {
    number: i64,
    last_seq: u64,
    status: String,
    wake_at: Option<Timestamp>,
    holder: Option<i64>,
    created_at: Timestamp,
}

impl Stored {
    /// The row is locked, so that no node claims it between this look and the commit.
    fn of(db: &Db, id: &str) -> Result<Option<Self>> {
        let sql = db.either(
            "SELECT number, last_seq, status, wake_at, holder, created_at FROM conversations WHERE id = ?",
            "SELECT number, last_seq, status, wake_at, holder, created_at FROM conversations WHERE id = ?
             FOR NO KEY UPDATE",
        );
        db.first(sql, (id,), |row| {
            let (number, last_seq, status) = (row.get(0)?, row.get(1)?, row.get(2)?);
            Ok(Self { number, last_seq, status, wake_at: row.get(3)?, holder: row.get(4)?, created_at: row.get(5)? })
        })
    }

    /// In SQLite, setting an indexed column costs a page in the log even when it keeps its value, so only those that
    /// change are named.
    fn advance(self, db: &Db, commit: &Commit, last_seq: u64) -> Result<i64> {
        let holder = commit.hold.map(|hold| hold.node.0);
        let mut sql = "UPDATE conversations SET updated_at = ?, last_seq = ?".to_owned();
        let mut params = vec![commit.at.to_value(), last_seq.to_value()];
        for (column, old, new) in [
            (", status = ?", self.status.to_value(), commit.status.to_value()),
            (", wake_at = ?", self.wake_at.to_value(), commit.wake_at.to_value()),
            (", holder = ?", self.holder.to_value(), holder.to_value()),
        ] {
            if old != new {
                sql += column;
                params.push(new);
            }
        }
        params.push(self.number.to_value());
        db.execute(&(sql + " WHERE number = ?"), params).map(|()| self.number)
    }
}
