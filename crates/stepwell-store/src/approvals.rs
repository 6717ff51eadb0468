//! Calls that wait, or waited, for staff.

use jiff::Timestamp;

use crate::error::Result;
use crate::page::{Listing, Page, PageRequest};
use crate::sql::{Db, Row};
use crate::{Commit, Store};

#[derive(Debug, Clone, PartialEq)]
pub struct Approval {
    pub id: String,
    pub conversation: String,
    pub tool: String,
    pub args: String,
    pub requested_at: Timestamp,
    /// `None` while it is pending.
    pub outcome: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum ApprovalFilter {
    #[default]
    Pending,
    Outcome(String),
    All,
}

const APPROVALS: Listing<Approval> = Listing {
    select: "SELECT id, conversation, tool, args, requested_at, outcome, number FROM approvals",
    cursor_prefix: 'a',
    from_row: approval,
};

impl Store {
    /// The latest to be asked for comes first.
    pub async fn approvals(&self, filter: ApprovalFilter, page: PageRequest) -> Result<Page<Approval>> {
        self.read(move |db| match &filter {
            ApprovalFilter::Pending => APPROVALS.page(db, Some(("outcome", None)), &page),
            ApprovalFilter::Outcome(outcome) => APPROVALS.page(db, Some(("outcome", Some(outcome))), &page),
            ApprovalFilter::All => APPROVALS.page(db, None, &page),
        })
        .await
    }

    pub async fn approval(&self, id: &str) -> Result<Option<Approval>> {
        let id = id.to_owned();
        self.read(|db| db.first(&format!("{} WHERE id = ?", APPROVALS.select), (id,), approval)).await
    }
}

fn approval(row: &Row) -> Result<Approval> {
    Ok(Approval {
        id: row.get(0)?,
        conversation: row.get(1)?,
        tool: row.get(2)?,
        args: row.get(3)?,
        requested_at: row.get(4)?,
        outcome: row.get(5)?,
    })
}

pub(crate) fn open(db: &Db, commit: &Commit, id: &str, tool: &str, args: &str) -> Result<()> {
    let sql = "INSERT INTO approvals (id, conversation, tool, args, requested_at) VALUES (?, ?, ?, ?, ?)";
    db.execute(sql, (id, &commit.conversation, tool, args, commit.at))
}

/// The first outcome stands.
pub(crate) fn close(db: &Db, conversation: &str, id: &str, outcome: &str) -> Result<()> {
    let sql = "UPDATE approvals SET outcome = ? WHERE id = ? AND conversation = ? AND outcome IS NULL";
    db.execute(sql, (outcome, id, conversation))
}
