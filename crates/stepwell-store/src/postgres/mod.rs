//! PostgreSQL: a connection that its thread drives, and that is made anew when it has been lost.

mod encoding;
pub(crate) mod schema;
mod server;
mod tls;

use std::{
    cell::{RefCell, RefMut},
    collections::HashMap,
    error::Error as _,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures_util::{
    FutureExt, StreamExt,
    future::{BoxFuture, join, join_all},
};
pub use server::Server;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{Client, Error, Statement};

use crate::error::{Result, StoreError};
use crate::sql::{Row, Value, Visit};

/// Bounds the memory of a long transaction.
const MOST_UNSENT: usize = 256;

/// A node that freezes must not keep its locks, and an acknowledged commit must be on disk. Every statement has an index
/// to use; a plan that was made while a table was small would otherwise go on scanning it.
const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '15s';
                        SET enable_seqscan = off; SET jit = off;
                        SELECT set_config('synchronous_commit', 'on', false)
                        WHERE current_setting('synchronous_commit') = 'off'";

pub(crate) struct Session {
    server: Arc<Server>,
    /// How long an answer may take before the connection is given up.
    patience: Duration,
    link: RefCell<Option<Link>>,
}

struct Link {
    client: Arc<Client>,
    statements: HashMap<String, Statement>,
    /// Statements whose answers nobody waits for, so that several share one round trip.
    unsent: Vec<BoxFuture<'static, Result<u64, Error>>>,
    driver: Runtime,
}

impl Session {
    pub fn new(server: Arc<Server>, patience: Duration) -> Self {
        Self { server, patience, link: RefCell::default() }
    }

    /// Comes before each job. Only here is a connection made, so that no transaction goes on over a new one.
    pub fn revive(&self) -> Result<()> {
        let mut link = self.link.borrow_mut();
        link.take_if(|link| {
            // This reads what the server has sent meanwhile, such as its goodbye.
            link.driver.block_on(async { (tokio::task::yield_now().await, tokio::task::yield_now().await) });
            link.client.is_closed()
        });
        if link.is_none() {
            *link = Some(self.connect()?);
        }
        Ok(())
    }

    fn connect(&self) -> Result<Link> {
        let unreachable = |cause| StoreError::Unreachable { place: self.server.to_string(), cause };
        let driver =
            Builder::new_current_thread().enable_all().build().map_err(|error| unreachable(error.to_string()))?;
        let connected = async {
            let (client, connection) = self.server.config.connect(self.server.tls.clone()).await?;
            tokio::spawn(connection);
            client.batch_execute(SETTINGS).await.map(|()| client)
        };
        let client =
            within(&driver, self.server.connect_patience(), connected).map_err(|fault| unreachable(fault.0))?;
        Ok(Link { client: Arc::new(client), statements: HashMap::new(), unsent: Vec::new(), driver })
    }

    pub fn execute(&self, sql: &str, params: &[Value]) -> Result<()> {
        let (client, statement) = self.prepare(sql)?;
        let params: Vec<_> = params.iter().cloned().map(encoding::owned).collect();
        let mut link = self.link()?;
        link.unsent.push(async move { client.execute_raw(&statement, params).await }.boxed());
        let is_full = link.unsent.len() >= MOST_UNSENT;
        drop(link);
        if is_full { self.send(async { Ok(()) }) } else { Ok(()) }
    }

    pub fn each(&self, sql: &str, params: &[Value], visit: Visit) -> Result<()> {
        let (client, statement) = self.prepare(sql)?;
        let mut rows = pin!(self.send(client.query_raw(&statement, params))?.ready_chunks(64));
        let mut wants_more = true;
        // Read to the end, since that is where a failure is told.
        while let Some(chunk) = self.wait(rows.next().map(Ok))? {
            for row in chunk {
                let row = row.map_err(|error| StoreError::Database(describe(&error)))?;
                wants_more = wants_more && visit(&Row::Postgres(&row))?.is_continue();
            }
        }
        Ok(())
    }

    /// Several statements, without parameters.
    pub fn script(&self, sql: &str) -> Result<()> {
        let client = self.link()?.client.clone();
        self.send(client.batch_execute(sql))
    }

    pub fn roll_back(&self) {
        self.link().into_iter().for_each(|mut link| link.unsent.clear());
        if self.script("ROLLBACK").is_err() {
            self.link.take();
        }
    }

    fn link(&self) -> Result<RefMut<'_, Link>> {
        RefMut::filter_map(self.link.borrow_mut(), Option::as_mut)
            .map_err(|_| StoreError::Database("the connection was lost".into()))
    }

    fn prepare(&self, sql: &str) -> Result<(Arc<Client>, Statement)> {
        let (client, known) = self.link().map(|link| (link.client.clone(), link.statements.get(sql).cloned()))?;
        if let Some(statement) = known {
            return Ok((client, statement));
        }
        let statement = self.send(client.prepare(&encoding::numbered(sql)))?;
        self.link()?.statements.insert(sql.to_owned(), statement.clone());
        Ok((client, statement))
    }

    /// Sends `request` after all that is unsent. A request is queued when it is first polled, which happens in order.
    fn send<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Result<T> {
        let unsent = std::mem::take(&mut self.link()?.unsent);
        // The first failure is the cause of those after it.
        self.wait(
            join(join_all(unsent), request)
                .map(|(earlier, answer)| earlier.into_iter().find_map(Result::err).map_or(answer, Err)),
        )
    }

    fn wait<T>(&self, answer: impl Future<Output = Result<T, Error>>) -> Result<T> {
        let answer = within(&self.link()?.driver, self.patience, answer);
        answer.map_err(|Fault(cause, is_late)| {
            self.link.borrow_mut().take_if(|_| is_late);
            StoreError::Database(cause)
        })
    }
}

/// The cause, and whether it is that no answer came.
struct Fault(String, bool);

fn within<T>(driver: &Runtime, patience: Duration, answer: impl Future<Output = Result<T, Error>>) -> Result<T, Fault> {
    match driver.block_on(async { tokio::time::timeout(patience, answer).await }) {
        Ok(answer) => answer.map_err(|error| Fault(describe(&error), false)),
        Err(_) => Err(Fault(format!("no answer came in {} seconds", patience.as_secs()), true)),
    }
}

/// Leaves out the server's detail, which can quote a row.
fn describe(error: &Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}
