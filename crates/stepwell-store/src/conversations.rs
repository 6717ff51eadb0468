//! Conversations and their events.

use jiff::Timestamp;
use rusqlite::{Connection, Row, ToSql};

use crate::column::{Seq, Time};
use crate::error::{Result, StoreError};
use crate::page::{Listing, Page, PageRequest};
use crate::statistics::{self, RunMark, Spending, Task};
use crate::store::{all, execute, first};
use crate::{Store, approvals, reservations};

/// The next events of one conversation, and how they leave it.
#[derive(Debug, Clone, PartialEq)]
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

/// The events of one commit.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    pub first_seq: u64,
    pub events: String,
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
        self.write(move |db| append(db, &commit)).await
    }

    /// The batches that hold events after `after_seq`, in order. The first may hold earlier ones too.
    pub async fn load(&self, conversation: &str, after_seq: u64) -> Result<Vec<Batch>> {
        let sql = "SELECT first_seq, events FROM batches
                   WHERE conversation = (SELECT number FROM conversations WHERE id = ?) AND last_seq > ?
                   ORDER BY last_seq";
        let params = (conversation.to_owned(), Seq(after_seq));
        let batch = |row: &Row| Ok(Batch { first_seq: row.get::<_, Seq>(0)?.0, events: row.get(1)? });
        self.read(move |db| all(db, sql, params, batch)).await
    }

    pub async fn conversation(&self, id: &str) -> Result<Option<Summary>> {
        let id = id.to_owned();
        self.read(|db| first(db, &format!("{} WHERE id = ?", SUMMARIES.select), [id], summary)).await
    }

    /// The latest to begin comes first.
    pub async fn conversations(&self, status: Option<&str>, page: PageRequest) -> Result<Page<Summary>> {
        let status = status.map(str::to_owned);
        self.read(move |db| SUMMARIES.page(db, status.as_ref().map(|status| ("status", status as &dyn ToSql)), &page))
            .await
    }
}

pub(crate) fn summary(row: &Row) -> rusqlite::Result<Summary> {
    Ok(Summary {
        id: row.get(0)?,
        status: row.get(1)?,
        created_at: row.get::<_, Time>(2)?.0,
        updated_at: row.get::<_, Time>(3)?.0,
        wake_at: row.get::<_, Option<Time>>(5)?.map(|time| time.0),
        last_seq: row.get::<_, Seq>(4)?.0,
    })
}

fn append(db: &Connection, commit: &Commit) -> Result<()> {
    let previous_seq = commit.first_seq.checked_sub(1).ok_or(StoreError::Conflict)?;
    let last_seq = Seq(previous_seq.saturating_add(commit.count));
    let number = match Head::of(db, &commit.conversation)? {
        None if previous_seq == 0 => begin(db, commit, &last_seq)?,
        Some(head) if head.last_seq == previous_seq => head.advance(db, commit, &last_seq)?,
        _ => return Err(StoreError::Conflict),
    };
    if commit.count > 0 {
        let sql = "INSERT INTO batches (conversation, first_seq, last_seq, events) VALUES (?, ?, ?, ?)";
        execute(db, sql, (number, Seq(commit.first_seq), last_seq, &commit.events))?;
    }
    commit.index.iter().try_for_each(|change| match change {
        Change::ApprovalOpened { id, tool, args } => approvals::open(db, commit, id, tool, args),
        Change::ApprovalClosed { id, outcome } => approvals::close(db, &commit.conversation, id, outcome),
        Change::ReservationReleased { call } => reservations::release(db, &commit.conversation, *call),
        Change::RunMoved { run, mark } => statistics::mark_run(db, number, *run, mark),
        Change::Spent(spending) => statistics::spend(db, spending),
        Change::TaskOpened { call, task } => statistics::open_task(db, number, *call, task),
        Change::TaskClosed { call } => statistics::close_task(db, number, *call),
    })
}

fn begin(db: &Connection, commit: &Commit, last_seq: &Seq) -> Result<i64> {
    let sql = "INSERT INTO conversations (id, status, created_at, updated_at, last_seq, wake_at)
               VALUES (?1, ?2, ?3, ?3, ?4, ?5)";
    execute(db, sql, (&commit.conversation, commit.status, Time(commit.at), last_seq, commit.wake_at.map(Time)))?;
    Ok(db.last_insert_rowid())
}

/// Where a conversation stands before a commit.
struct Head {
    number: i64,
    last_seq: u64,
    status: String,
    wake_at: Option<Time>,
}

impl Head {
    fn of(db: &Connection, id: &str) -> Result<Option<Self>> {
        first(db, "SELECT number, last_seq, status, wake_at FROM conversations WHERE id = ?", [id], |row| {
            Ok(Self {
                number: row.get(0)?,
                last_seq: row.get::<_, Seq>(1)?.0,
                status: row.get(2)?,
                wake_at: row.get(3)?,
            })
        })
    }

    /// Setting an indexed column costs a page in the log even when it keeps its value, so those are set apart.
    fn advance(self, db: &Connection, commit: &Commit, last_seq: &Seq) -> Result<i64> {
        let sql = "UPDATE conversations SET updated_at = ?, last_seq = ? WHERE number = ?";
        execute(db, sql, (Time(commit.at), last_seq, self.number))?;
        if self.status != commit.status {
            execute(db, "UPDATE conversations SET status = ? WHERE number = ?", (commit.status, self.number))?;
        }
        let wake_at = commit.wake_at.map(Time);
        if self.wake_at != wake_at {
            execute(db, "UPDATE conversations SET wake_at = ? WHERE number = ?", (wake_at, self.number))?;
        }
        Ok(self.number)
    }
}
