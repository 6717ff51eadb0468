//! Where a store is.

use std::{fmt, path::PathBuf, str::FromStr, sync::Arc};

use crate::{error::StoreError, postgres::Server};

/// It is shown without its password.
#[derive(Clone)]
pub enum Address {
    File(PathBuf),
    Postgres(Arc<Server>),
}

impl FromStr for Address {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        match text.trim().split_once("://") {
            // A server that made a file of this name would keep its conversations to itself, beside the password.
            None if is_meant_for_a_server(text) => {
                Err(StoreError::BadAddress("it is not a URL, nor a likely file".into()))
            }
            None => Ok(Self::File(text.strip_prefix("sqlite:").unwrap_or(text).into())),
            Some(("sqlite", path)) => Ok(Self::File(path.into())),
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(Arc::new(Server::parse(text.trim())?))),
            Some(_) => Err(StoreError::BadAddress("only SQLite and PostgreSQL are supported".into())),
        }
    }
}

fn is_meant_for_a_server(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let starts = ["host=", "hostaddr=", "server=", "dbname=", "user=", "password=", "postgres:", "postgresql:"];
    let has_login = text.split_once('@').is_some_and(|(login, _)| login.contains(':') && !login.contains(['/', '\\']));
    has_login || text.split([' ', ';']).any(|word| starts.iter().any(|start| word.starts_with(start)))
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Postgres(server) => server.fmt(formatter),
        }
    }
}
