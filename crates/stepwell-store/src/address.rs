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
            None => Ok(Self::File(text.into())),
            Some(("sqlite", path)) => Ok(Self::File(path.into())),
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(Arc::new(Server::parse(text.trim())?))),
            Some(_) => Err(StoreError::BadAddress("only SQLite and PostgreSQL are supported".into())),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Postgres(server) => server.fmt(formatter),
        }
    }
}
