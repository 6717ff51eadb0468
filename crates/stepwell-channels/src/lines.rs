//! State that the requests of one conversation share, for as long as any of them runs.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

#[derive(Default)]
pub(crate) struct Lines<T>(Mutex<HashMap<String, Weak<T>>>);

impl<T: Default> Lines<T> {
    pub fn of(&self, conversation: &str) -> Arc<T> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = lines.get(conversation).and_then(Weak::upgrade) {
            return line;
        }
        // Sweeping only when the table is about to grow keeps the cost per request constant.
        if lines.len() == lines.capacity() {
            lines.retain(|_, line| line.strong_count() > 0);
        }
        let line = Arc::default();
        lines.insert(conversation.to_owned(), Arc::downgrade(&line));
        line
    }
}
