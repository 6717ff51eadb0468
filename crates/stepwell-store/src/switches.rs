//! What has been decided for all nodes.

use crate::Store;
use crate::error::Result;
use crate::sql::Row;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Orders {
    /// The release that was published last.
    pub release: Option<String>,
    /// Every conversation goes to staff.
    pub staff_only: bool,
}

pub(crate) const ORDERS: &str = "(SELECT release FROM publications ORDER BY number DESC LIMIT 1),
                                 EXISTS (SELECT 1 FROM switches WHERE name = 'staff_only')";

impl Store {
    pub async fn orders(&self) -> Result<Orders> {
        self.read(|db| db.one(&format!("SELECT {ORDERS}"), (), orders)).await
    }

    pub async fn staff_only(&self) -> Result<bool> {
        Ok(self.orders().await?.staff_only)
    }

    pub async fn set_staff_only(&self, on: bool) -> Result<()> {
        let sql = match on {
            true => "INSERT INTO switches VALUES ('staff_only') ON CONFLICT DO NOTHING",
            false => "DELETE FROM switches WHERE name = 'staff_only'",
        };
        self.write(move |db| db.execute(sql, ())).await
    }
}

pub(crate) fn orders(row: &Row) -> Result<Orders> {
    Ok(Orders { release: row.get(0)?, staff_only: row.get(1)? })
}
