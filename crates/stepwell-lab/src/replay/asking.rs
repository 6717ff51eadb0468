//! The configured model, asked sparingly and given up on when it does not answer.

use std::sync::{Arc, Mutex};

use stepwell_model::{Model, ModelError};
use tokio::sync::Semaphore;

use crate::clock::locked;

const CALLS_AT_ONCE: usize = 4;
/// After so many failures in a row it is not asked again, or every conversation would wait out its timeout.
const MOST_FAILURES: u32 = 3;

pub(super) struct Asking {
    model: Option<Arc<dyn Model>>,
    places: Semaphore,
    /// How many in a row, and the last of all.
    failures: Mutex<(u32, Option<String>)>,
}

impl Asking {
    pub fn new(model: Option<Arc<dyn Model>>) -> Self {
        Self { model, places: Semaphore::new(CALLS_AT_ONCE), failures: Mutex::default() }
    }

    pub async fn ask<'a, T, F>(&'a self, call: impl FnOnce(&'a dyn Model) -> F) -> Option<T>
    where
        F: Future<Output = Result<T, ModelError>>,
    {
        let model = self.model.as_deref()?;
        let _place = self.places.acquire().await.ok()?;
        if locked(&self.failures).0 >= MOST_FAILURES {
            return None;
        }
        let answer = call(model).await;
        let (in_a_row, last) = &mut *locked(&self.failures);
        match &answer {
            Ok(_) => *in_a_row = 0,
            Err(error) => (*in_a_row, *last) = (*in_a_row + 1, Some(error.to_string())),
        }
        answer.ok()
    }

    pub fn failure(&self) -> Option<String> {
        locked(&self.failures).1.clone()
    }
}
