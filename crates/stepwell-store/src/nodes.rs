//! Which node is to finish which turn. A node holds its conversations for as long as it gives signs of life.

use std::{sync::LazyLock, time::Duration};

use jiff::Timestamp;

use crate::error::Result;
use crate::sql::{Db, Row};
use crate::store::Lane;
use crate::switches::{ORDERS, orders};
use crate::{Orders, Store};

/// How long a sign of life lasts. It is measured by the database, so the nodes' clocks need not agree.
pub const LEASE: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NodeId(pub i64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hold {
    pub node: NodeId,
    /// Also gives a sign of life.
    pub beats: bool,
}

/// All that a node must know before it begins a turn.
#[derive(Debug, Clone, PartialEq)]
pub struct Look {
    pub orders: Orders,
    pub head: Option<Head>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Head {
    pub last_seq: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub holder: Option<NodeId>,
    pub holder_lives: bool,
}

const DUE: &str = "SELECT number FROM conversations WHERE wake_at <= ?1 ORDER BY wake_at LIMIT ?2";
const ORPHANED: &str =
    "SELECT number FROM conversations WHERE holder IN (SELECT id FROM nodes WHERE until < now_ms()) LIMIT ?1";

impl Store {
    pub async fn look(&self, conversation: &str) -> Result<Look> {
        static SQL: LazyLock<String> = LazyLock::new(|| {
            format!(
                "SELECT {ORDERS}, last_seq, updated_at, holder,
                        (SELECT until >= now_ms() FROM nodes WHERE id = holder), created_at
                 FROM (SELECT 1) AS one LEFT JOIN conversations c ON c.id = ?"
            )
        });
        let id = conversation.to_owned();
        self.read(|db| db.one(&SQL, (id,), look)).await
    }

    /// The number of the last event of each of these conversations that exists.
    pub async fn last_seqs(&self, conversations: &[String]) -> Result<Vec<(String, u64)>> {
        let ids = serde_json::json!(conversations).to_string();
        self.read(|db| {
            let sql = format!("SELECT id, last_seq FROM conversations WHERE id IN ({})", db.listed());
            db.all(&sql, (ids,), |row| Ok((row.get(0)?, row.get(1)?)))
        })
        .await
    }

    pub async fn beat(&self, node: NodeId) -> Result<()> {
        self.run(Lane::Pulse, move |db| beat(db, node)).await
    }

    /// Gives `node` the conversations whose timers are due, earliest first, and no other node gets them.
    pub async fn claim_due(&self, node: NodeId, now: Timestamp, most: u32) -> Result<Vec<String>> {
        if !self.read(move |db| db.any(DUE, (now, 1_u32))).await? {
            return Ok(Vec::new());
        }
        self.write_apart(move |db| claim(db, node, db.all(&locking(db, DUE), (now, most), |row| row.get(0))?)).await
    }

    /// Gives `node` the conversations that dead nodes hold.
    pub async fn claim_orphans(&self, node: NodeId, most: u32) -> Result<Vec<String>> {
        if !self.read(|db| db.any(ORPHANED, (1_u32,))).await? {
            return Ok(Vec::new());
        }
        self.write_apart(move |db| claim(db, node, db.all(&locking(db, ORPHANED), (most,), |row| row.get(0))?)).await
    }

    pub async fn held_by(&self, node: NodeId) -> Result<Vec<String>> {
        self.read(move |db| db.all("SELECT id FROM conversations WHERE holder = ?", (node.0,), |row| row.get(0))).await
    }

    /// One that comes back gives a sign of life with the first conversation that it takes.
    pub async fn forget_dead_nodes(&self) -> Result<()> {
        let sql = "DELETE FROM nodes WHERE until < now_ms() - 3600000
                   AND NOT EXISTS (SELECT 1 FROM conversations WHERE holder = nodes.id)";
        self.write(move |db| db.execute(sql, ())).await
    }

    pub async fn next_wake(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT wake_at FROM conversations WHERE wake_at IS NOT NULL ORDER BY wake_at LIMIT 1";
        self.read(|db| db.first(sql, (), |row| row.get(0))).await
    }
}

fn locking(db: &Db, select: &str) -> String {
    format!("{select} {}", db.skip_locked())
}

fn claim(db: &Db, node: NodeId, numbers: Vec<i64>) -> Result<Vec<String>> {
    let sql = "UPDATE conversations SET holder = ?, wake_at = NULL WHERE number = ? RETURNING id";
    let ids = numbers.into_iter().map(|number| db.one(sql, (node.0, number), |row| row.get(0))).collect();
    beat(db, node).and(ids)
}

pub(crate) fn beat(db: &Db, node: NodeId) -> Result<()> {
    let sql = "INSERT INTO nodes VALUES (?, now_ms() + ?) ON CONFLICT (id) DO UPDATE SET until = excluded.until";
    db.execute(sql, (node.0, LEASE.as_millis() as u64))
}

fn look(row: &Row) -> Result<Look> {
    let head = |last_seq| {
        let (holder, lives) = (row.get::<Option<i64>>(4)?.map(NodeId), row.get::<Option<bool>>(5)?);
        let (updated_at, holder_lives) = (row.get(3)?, lives == Some(true));
        row.get(6).map(|created_at| Head { last_seq, created_at, updated_at, holder, holder_lives })
    };
    Ok(Look { orders: orders(row)?, head: row.get::<Option<u64>>(2)?.map(head).transpose()? })
}
