//! An empty database of each kind.

use std::{env, path::PathBuf};

use stepwell_store::{Address, Store};
use tempfile::TempDir;

pub struct Place {
    pub address: Address,
    url: Option<String>,
    pub folder: TempDir,
}

impl Place {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { address: Address::File(folder.path().join("new/folder/store.db")), url: None, folder }
    }

    /// A schema of its own.
    pub async fn postgres() -> Option<Self> {
        let (server, folder) = (env::var("STEPWELL_TEST_POSTGRES").ok()?, TempDir::new().unwrap());
        let schema = folder.path().file_name().unwrap().to_str().unwrap().to_lowercase().replace('.', "");
        let url = format!("{server}?options=-csearch_path%3D{schema}");
        let place = Self { address: url.parse().unwrap(), url: Some(url), folder };
        place.run(&format!("CREATE SCHEMA {schema}")).await;
        Some(place)
    }

    /// Each one is another node's.
    pub async fn store(&self) -> Store {
        Store::connect(&self.address).await.unwrap()
    }

    pub async fn client(&self) -> Option<tokio_postgres::Client> {
        let (client, connection) = tokio_postgres::connect(self.url.as_ref()?, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        Some(client)
    }

    /// Behind the store's back.
    pub async fn run(&self, sql: &str) {
        match &self.address {
            Address::File(path) => rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap(),
            Address::Postgres(_) => self.client().await.unwrap().batch_execute(sql).await.unwrap(),
        }
    }
}

pub fn on_disk() -> (TempDir, PathBuf, Store) {
    let Place { address: Address::File(path), folder, .. } = Place::sqlite() else { unreachable!() };
    let store = Store::open(&path).unwrap();
    (folder, path, store)
}

macro_rules! on_both {
    ($($test:ident),* $(,)?) => {
        mod sqlite {$(
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn $test() {
                super::$test(&crate::places::Place::sqlite()).await;
            }
        )*}

        mod postgres {$(
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn $test() {
                match crate::places::Place::postgres().await {
                    Some(place) => super::$test(&place).await,
                    None => eprintln!("Not run: STEPWELL_TEST_POSTGRES is not set. scripts/test sets it."),
                }
            }
        )*}
    };
}
