//! Hashing and checking passwords, at a pace that guessing cannot use.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use stepwell_store::{Hash, User};
use tokio::sync::Semaphore;

use crate::{
    keys::hash,
    problem::{Problem, Result},
};

const LENGTHS: std::ops::RangeInclusive<usize> = 10..=256;
const TRIES: u32 = 10;
const TRIES_WITHIN: SignedDuration = SignedDuration::from_mins(5);
const MOST_WAITING: usize = 32;

pub(crate) struct Passwords {
    /// By the hash of a name: when its tries began, and how many there were.
    tries: Mutex<HashMap<Hash, (Timestamp, u32)>>,
    /// A hash takes 19 MiB and a core, so only one is worked out at a time and few may wait.
    working: Semaphore,
    waiting: Semaphore,
}

impl Default for Passwords {
    fn default() -> Self {
        Self { tries: Mutex::default(), working: Semaphore::new(1), waiting: Semaphore::new(MOST_WAITING) }
    }
}

impl Passwords {
    pub async fn hash(&self, password: String) -> Result<String> {
        if !LENGTHS.contains(&password.chars().count()) {
            return Err(Problem::invalid(format!(
                "A password has {} to {} characters.",
                LENGTHS.start(),
                LENGTHS.end()
            )));
        }
        let hashed =
            self.slowly(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()));
        hashed.await?.map_err(Problem::internal)
    }

    /// The user, if this is their password. An unknown name takes as long and gets the same answer.
    pub async fn check(&self, name: &str, user: Option<User>, password: String, now: Timestamp) -> Result<User> {
        let name = hash(name.to_lowercase());
        self.count_try(name, now)?;
        let verify = move || match user {
            Some(user) => {
                Argon2::default().verify_password(password.as_bytes(), user.password.as_str()).ok().map(|()| user)
            }
            None => Argon2::default().hash_password(password.as_bytes()).ok().and(None),
        };
        let wrong = || Problem::new(StatusCode::UNAUTHORIZED, "That name and password do not go together.");
        let user = self.slowly(verify).await?.ok_or_else(wrong)?;
        self.tries.lock().unwrap_or_else(PoisonError::into_inner).remove(&name);
        Ok(user)
    }

    fn count_try(&self, name: Hash, now: Timestamp) -> Result<()> {
        let mut tries = self.tries.lock().unwrap_or_else(PoisonError::into_inner);
        let is_recent = |since: Timestamp| now.duration_since(since) < TRIES_WITHIN;
        if tries.len() == tries.capacity() {
            tries.retain(|_, (since, _)| is_recent(*since));
        }
        let (since, count) = tries.entry(name).or_insert((now, 0));
        (*since, *count) = if is_recent(*since) { (*since, count.saturating_add(1)) } else { (now, 1) };
        if *count > TRIES {
            let detail = "There were too many wrong passwords for that name. Wait five minutes.";
            let refusal = Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).shed_by("wrong passwords");
            return Err(refusal.retry_after(TRIES_WITHIN.as_secs()));
        }
        Ok(())
    }

    async fn slowly<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let busy = |_| Problem::overloaded("sign-ins", "Many people are signing in.");
        let _waiting = self.waiting.try_acquire().map_err(busy)?;
        let _working = self.working.acquire().await.map_err(Problem::internal)?;
        crate::server::blocking(work).await
    }
}
