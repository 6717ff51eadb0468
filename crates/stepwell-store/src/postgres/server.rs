//! A PostgreSQL server's address, read as `psql` reads it.

use std::{env, error::Error, fmt, path::Path, time::Duration};

use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls;
use crate::error::{Result, StoreError};

const USUAL_PORT: u16 = 5432;
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
const CONNECT_PATIENCE: Duration = Duration::from_secs(5);

pub struct Server {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Server {
    pub(crate) fn parse(url: &str) -> Result<Self> {
        // The rest of the password would be taken for the host, and shown.
        if url.matches('@').count() > 1 {
            return Err(StoreError::BadAddress("an `@` in a name or a password must be written `%40`".into()));
        }
        // The driver leaves certificates to us, and refuses the options that are about them.
        let host_at = url.find('@').unwrap_or_default();
        let (start, query) =
            url[host_at..].find('?').map_or((url, ""), |at| (&url[..host_at + at], &url[host_at + at + 1..]));
        let option = |name| {
            let given = url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name);
            given.map(|(_, value)| value.into_owned()).or_else(|| variable(name))
        };
        let is_drivers = |pair: &&str| !pair.starts_with("sslmode=") && !pair.starts_with("sslrootcert=");
        let url = format!("{start}?{}", Vec::from_iter(query.split('&').filter(is_drivers)).join("&"));
        let mut config: Config = url.parse().map_err(|error: tokio_postgres::Error| {
            StoreError::BadAddress(error.source().map_or_else(|| error.to_string(), ToString::to_string))
        })?;

        complete(&mut config);

        let roots = option("sslrootcert");
        let (mode, verifies) = match option("sslmode").as_deref() {
            Some("disable") => (SslMode::Disable, false),
            None | Some("allow" | "prefer") if roots.is_none() => (SslMode::Prefer, false),
            None | Some("allow" | "prefer" | "require") => (SslMode::Require, roots.is_some()),
            Some("verify-ca" | "verify-full") => (SslMode::Require, true),
            Some(_) => return Err(StoreError::BadAddress("`sslmode` is not one that PostgreSQL has".into())),
        };
        // TLS needs a host's name, and a socket has none.
        let is_remote = config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
        config.ssl_mode(if is_remote || mode == SslMode::Require { mode } else { SslMode::Disable });
        let tls = tls::connector(verifies, roots.as_deref()).map_err(StoreError::BadAddress)?;
        Ok(Self { config, tls })
    }

    /// For trying each host, and for signing in.
    pub(super) fn connect_patience(&self) -> Duration {
        let each = self.config.get_connect_timeout().unwrap_or(&CONNECT_PATIENCE);
        each.saturating_mul(self.config.get_hosts().len() as u32 + 1)
    }
}

/// `PGHOST` for `host`.
fn variable(option: &str) -> Option<String> {
    env::var(format!("PG{}", option.to_uppercase())).ok().filter(|value| !value.is_empty())
}

/// Fills in what the address leaves out.
fn complete(config: &mut Config) {
    if let ([], Some(port)) = (config.get_ports(), variable("port").and_then(|port| port.parse().ok())) {
        config.port(port);
    }
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        let socket = format!(".s.PGSQL.{}", config.get_ports().first().unwrap_or(&USUAL_PORT));
        let folder = SOCKET_FOLDERS.into_iter().find(|folder| Path::new(folder).join(&socket).exists());
        config.host(variable("host").as_deref().or(folder).unwrap_or("localhost"));
    }
    if let (None, Some(user)) = (config.get_user(), variable("user")) {
        config.user(user);
    }
    if let (None, Some(password)) = (config.get_password(), variable("password")) {
        config.password(password);
    }
    if let (None, Some(name)) = (config.get_dbname(), variable("database")) {
        config.dbname(name);
    }
    if config.get_application_name().is_none() {
        config.application_name("stepwell");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_PATIENCE);
    }
}

impl fmt::Display for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.as_str(),
            _ => "localhost",
        };
        let (port, name) = (self.config.get_ports().first().unwrap_or(&USUAL_PORT), self.config.get_dbname());
        write!(formatter, "postgres://{host}:{port}/{}", name.unwrap_or_default())
    }
}
