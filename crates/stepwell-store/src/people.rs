//! Users, their sessions, and the log of what they did.

use jiff::Timestamp;

use crate::error::Result;
use crate::page::Listing;
use crate::sql::{Db, Row};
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
        self.write(move |db| db.first(sql, (&name, &role, &password, at), user)).await
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        self.read(|db| db.all("SELECT * FROM users ORDER BY lower(name)", (), user)).await
    }

    pub async fn user_named(&self, name: String) -> Result<Option<User>> {
        self.read(move |db| db.first("SELECT * FROM users WHERE lower(name) = ?", (name.to_ascii_lowercase(),), user))
            .await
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
            db.execute("DELETE FROM sessions WHERE until <= ?", (now,))?;
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", (hash, user, key, until))
        })
        .await
    }

    pub async fn session(&self, hash: Hash, now: Timestamp) -> Result<Option<SessionHolder>> {
        let sql = "SELECT key, users.* FROM sessions LEFT JOIN users ON users.number = sessions.user
                   WHERE hash = ? AND until > ? AND (key IS NOT NULL OR users.number IS NOT NULL)";
        let holder = |row: &Row| match row.get("key")? {
            Some(key) => Ok(SessionHolder::Key(key)),
            None => user(row).map(SessionHolder::User),
        };
        self.read(move |db| db.first(sql, (hash, now), holder)).await
    }

    pub async fn close_session(&self, hash: Hash) -> Result<()> {
        self.write(move |db| db.execute("DELETE FROM sessions WHERE hash = ?", (hash,))).await
    }

    pub async fn record_deed(&self, deed: Deed) -> Result<()> {
        let sql = "INSERT INTO deeds (at, who, action, subject) VALUES (?, ?, ?, ?)";
        self.write_apart(move |db| db.execute(sql, (deed.at, &deed.who, &deed.action, &deed.subject))).await
    }

    pub async fn deeds(&self, page: PageRequest) -> Result<Page<Deed>> {
        self.read(move |db| DEEDS.page(db, None, &page)).await
    }
}

fn change_user(db: &Db, number: i64, change: &UserChange) -> Result<UserChanged> {
    let Some(before) = db.first("SELECT * FROM users WHERE number = ?", (number,), user)? else {
        return Ok(UserChanged::NoSuchUser);
    };
    let stays_admin =
        matches!(change, UserChange::Password(_)) || matches!(change, UserChange::Role(role) if role == ADMIN);
    let other_admin = db.first("SELECT * FROM users WHERE role = ? AND number != ?", (ADMIN, number), user)?;
    if before.role == ADMIN && !stays_admin && other_admin.is_none() {
        return Ok(UserChanged::LastAdmin);
    }
    match change {
        UserChange::Role(role) => db.execute("UPDATE users SET role = ? WHERE number = ?", (role, number))?,
        UserChange::Password(hash) => db.execute("UPDATE users SET password = ? WHERE number = ?", (hash, number))?,
        UserChange::Remove => db.execute("DELETE FROM users WHERE number = ?", (number,))?,
    }
    if !matches!(change, UserChange::Role(_)) {
        db.execute("DELETE FROM sessions WHERE sessions.user = ?", (number,))?;
    }
    Ok(UserChanged::Done(before))
}

fn user(row: &Row) -> Result<User> {
    Ok(User {
        number: row.get("number")?,
        name: row.get("name")?,
        role: row.get("role")?,
        password: row.get("password")?,
        created_at: row.get("created_at")?,
    })
}

fn deed(row: &Row) -> Result<Deed> {
    let at = row.get("at")?;
    Ok(Deed { at, who: row.get("who")?, action: row.get("action")?, subject: row.get("subject")? })
}
