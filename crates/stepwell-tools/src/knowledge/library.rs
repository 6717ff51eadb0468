//! One index for each project in use, built at its first search.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use stepwell_lang::Project;
use tokio::sync::OnceCell;
use tokio::task::{JoinError, spawn_blocking};

use super::{Document, Index};

type Slot = Arc<OnceCell<Arc<Index>>>;

/// Keeps an index for as long as its project lives.
#[derive(Default)]
pub struct Library {
    slots: Mutex<Vec<(Weak<Project>, Slot)>>,
}

impl Library {
    /// The index of `project`'s articles. Building it does not hold up other conversations.
    pub async fn index(&self, project: &Arc<Project>) -> Result<Arc<Index>, JoinError> {
        let build = || {
            let project = Arc::clone(project);
            spawn_blocking(move || Arc::new(Index::build(&documents(&project))))
        };
        self.slot(project).get_or_try_init(build).await.cloned()
    }

    fn slot(&self, project: &Arc<Project>) -> Slot {
        let project = Arc::downgrade(project);
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|(owner, _)| owner.strong_count() > 0);
        if let Some((_, slot)) = slots.iter().find(|(owner, _)| owner.ptr_eq(&project)) {
            return Arc::clone(slot);
        }
        let slot = Slot::default();
        slots.push((project, Arc::clone(&slot)));
        slot
    }
}

fn documents(project: &Project) -> Vec<Document<'_>> {
    let articles = project.articles.iter();
    articles.map(|article| Document { id: &article.id, title: &article.title, markdown: &article.text }).collect()
}
