//! Users, their sessions, and the log of what they did.

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use crate::column::Time;
use crate::error::Result;
use crate::page::Listing;
use crate::store::{all, execute, first};
use crate::{Hash, Page, PageRequest, Store};

const ADMIN: &str = "admin";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct User {
    pub number: i64,
    pub name: String,
    pub role: String,
    /// A hash, with its salt and parameters.
    pub password: String,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone)]
pub enum UserChange {
    Role(String),
    /// Also ends the user's sessions.
    Password(String),
    Remove,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum UserChanged {
    /// The user as they were before.
    Done(User),
    NoSuchUser,
    /// It would have left no admin.
    LastAdmin,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SessionHolder {
    User(User),
    Key(Hash),
}

/// One line of the audit log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deed {
    pub at: Timestamp,
    pub who: String,
    pub action: String,
    pub subject: String,
}

const DEEDS: Listing<Deed> = Listing { select: "SELECT * FROM deeds", cursor_prefix: 'd', from_row: deed };

impl Store {
    /// `None` if the name is taken.
    pub async fn add_user(&self, name: String, role: String, password: String, at: Timestamp) -> Result<Option<User>> {
        let sql = "INSERT INTO users (name, role, password, created_at) VALUES (?, ?, ?, ?)
                   ON CONFLICT DO NOTHING RETURNING *";
        self.write(move |db| first(db, sql, (&name, &role, &password, Time(at)), user)).await
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        self.read(|db| all(db, "SELECT * FROM users ORDER BY name", [], user)).await
    }

    pub async fn user_named(&self, name: String) -> Result<Option<User>> {
        self.read(move |db| first(db, "SELECT * FROM users WHERE name = ?", [name], user)).await
    }

    pub async fn change_user(&self, number: i64, change: UserChange) -> Result<UserChanged> {
        self.write(move |db| change_user(db, number, &change)).await
    }

    /// Also clears away the sessions that have run out.
    pub async fn open_session(
        &self,
        hash: Hash,
        holder: SessionHolder,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        let (user, key) = match holder {
            SessionHolder::User(user) => (Some(user.number), None),
            SessionHolder::Key(key) => (None, Some(key)),
        };
        self.write(move |db| {
            execute(db, "DELETE FROM sessions WHERE until <= ?", [Time(now)])?;
            execute(db, "INSERT INTO sessions VALUES (?, ?, ?, ?)", (hash, user, key, Time(until)))
        })
        .await
    }

    pub async fn session(&self, hash: Hash, now: Timestamp) -> Result<Option<SessionHolder>> {
        let sql = "SELECT key, users.* FROM sessions LEFT JOIN users ON users.number = user
                   WHERE hash = ? AND until > ? AND (key IS NOT NULL OR users.number IS NOT NULL)";
        let holder = |row: &Row| match row.get("key")? {
            Some(key) => Ok(SessionHolder::Key(key)),
            None => user(row).map(SessionHolder::User),
        };
        self.read(move |db| first(db, sql, (hash, Time(now)), holder)).await
    }

    pub async fn close_session(&self, hash: Hash) -> Result<()> {
        self.write(move |db| execute(db, "DELETE FROM sessions WHERE hash = ?", [hash])).await
    }

    pub async fn record_deed(&self, deed: Deed) -> Result<()> {
        let sql = "INSERT INTO deeds (at, who, action, subject) VALUES (?, ?, ?, ?)";
        self.write(move |db| execute(db, sql, (Time(deed.at), &deed.who, &deed.action, &deed.subject))).await
    }

    pub async fn deeds(&self, page: PageRequest) -> Result<Page<Deed>> {
        self.read(move |db| DEEDS.page(db, None, &page)).await
    }
}

fn change_user(db: &Connection, number: i64, change: &UserChange) -> Result<UserChanged> {
    let Some(before) = first(db, "SELECT * FROM users WHERE number = ?", [number], user)? else {
        return Ok(UserChanged::NoSuchUser);
    };
    let stays_admin =
        matches!(change, UserChange::Password(_)) || matches!(change, UserChange::Role(role) if role == ADMIN);
    let other_admin = first(db, "SELECT * FROM users WHERE role = ? AND number != ?", (ADMIN, number), user)?;
    if before.role == ADMIN && !stays_admin && other_admin.is_none() {
        return Ok(UserChanged::LastAdmin);
    }
    match change {
        UserChange::Role(role) => execute(db, "UPDATE users SET role = ? WHERE number = ?", (role, number))?,
        UserChange::Password(hash) => execute(db, "UPDATE users SET password = ? WHERE number = ?", (hash, number))?,
        UserChange::Remove => execute(db, "DELETE FROM users WHERE number = ?", [number])?,
    }
    if !matches!(change, UserChange::Role(_)) {
        execute(db, "DELETE FROM sessions WHERE user = ?", [number])?;
    }
    Ok(UserChanged::Done(before))
}

fn user(row: &Row) -> rusqlite::Result<User> {
    Ok(User {
        number: row.get("number")?,
        name: row.get("name")?,
        role: row.get("role")?,
        password: row.get("password")?,
        created_at: row.get::<_, Time>("created_at")?.0,
    })
}

fn deed(row: &Row) -> rusqlite::Result<Deed> {
    let at = row.get::<_, Time>("at")?.0;
    Ok(Deed { at, who: row.get("who")?, action: row.get("action")?, subject: row.get("subject")? })
}
