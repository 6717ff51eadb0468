//! Which procedures a prompt lists.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use stepwell_engine::{Offer, Speaker};
use stepwell_lang::{Procedure, ProcedureId, Project, Starts};
use tokio::task::AbortHandle;

use crate::Local;
use crate::text::cut;

/// Up to this many, the prompt lists them all and the router is never loaded.
pub(super) const LISTED_IN_FULL: usize = 12;
const SHORTLIST: usize = 6;
/// A router that is still loading must not hold up a customer.
const ROUTER_TIMEOUT: Duration = Duration::from_secs(10);
const ROUTED_BYTES: usize = 1_000;
/// A shorter message, such as "the second one", says too little without the one before it.
const WORDS_THAT_STAND_ALONE: usize = 4;
const STEM_LETTERS: usize = 5;

pub(crate) struct Shortlister {
    pub(super) local: Arc<dyn Local>,
    patience: Duration,
    /// The routing that ran out of time. It goes on, and until it ends no other customer waits for the router.
    overdue: Mutex<Option<AbortHandle>>,
}

impl Shortlister {
    pub fn new(local: Arc<dyn Local>) -> Self {
        Self { local, patience: ROUTER_TIMEOUT, overdue: Mutex::default() }
    }

    pub(super) async fn procedures(&self, offer: &Offer) -> Vec<ProcedureId> {
        // Only a new message interrupts a run.
        if offer.run.is_some() && !offer.unread {
            return Vec::new();
        }
        if offer.startable.len() <= LISTED_IN_FULL {
            return offer.startable.clone();
        }
        let request = request(offer);
        self.by_router(offer, request.clone()).await.unwrap_or_else(|| {
            tracing::debug!("The router did not answer, so procedures are shortlisted by their words.");
            by_overlap(&offer.project, &request, &offer.startable)
        })
    }

    async fn by_router(&self, offer: &Offer, request: String) -> Option<Vec<ProcedureId>> {
        let overdue = || self.overdue.lock().unwrap_or_else(PoisonError::into_inner);
        if overdue().as_ref().is_some_and(|routing| !routing.is_finished()) {
            return None;
        }
        let (local, project, among) = (self.local.clone(), offer.project.clone(), offer.startable.clone());
        let mut routing = tokio::spawn(async move { local.route(&project, &request, &among).await });
        let Ok(routed) = tokio::time::timeout(self.patience, &mut routing).await else {
            *overdue() = Some(routing.abort_handle());
            return None;
        };
        Some(routed.ok()?.ok()?.ranked.into_iter().take(SHORTLIST).map(|(id, _)| id).collect())
    }
}

/// Loads the router if this project needs it. Without it, turns still work.
pub(super) async fn warm(project: &Arc<Project>, local: &dyn Local) {
    let startable = project.procedures.values().filter(|procedure| procedure.starts == Starts::Intent);
    let among: Vec<_> = startable.map(|procedure| procedure.id.clone()).collect();
    if among.len() > LISTED_IN_FULL
        && let Err(error) = local.route(project, "hello", &among).await
    {
        tracing::warn!("{error} Procedures are shortlisted by their words instead.");
    }
}

fn request(offer: &Offer) -> String {
    let mut request = String::new();
    for message in offer.messages.iter().rev().filter(|line| line.speaker == Speaker::Customer).take(2) {
        request = format!("{} {request}", cut(&message.text, ROUTED_BYTES));
        if request.split_whitespace().count() >= WORDS_THAT_STAND_ALONE {
            break;
        }
    }
    request.trim_end().to_owned()
}

/// Those that share the most words with `request`. A word counts for less the more procedures have it.
fn by_overlap(project: &Project, request: &str, among: &[ProcedureId]) -> Vec<ProcedureId> {
    let mut asked = stems(request);
    asked.sort_unstable();
    asked.dedup();
    let shared = |id: &ProcedureId| {
        let known = project.procedures.get(id).map(wording).unwrap_or_default();
        let mut shared: Vec<_> = stems(&known).iter().filter_map(|stem| asked.binary_search(stem).ok()).collect();
        shared.sort_unstable();
        shared.dedup();
        shared
    };
    let mut matches: Vec<_> = among.iter().map(|id| (shared(id), id)).collect();
    let mut spread = vec![0; asked.len()];
    matches.iter().flat_map(|(words, _)| words).for_each(|word| spread[*word] += 1);
    let total = matches.len();
    matches.sort_by_cached_key(|(words, _)| Reverse(words.iter().map(|word| total / spread[*word]).sum::<usize>()));
    matches.into_iter().take(SHORTLIST).map(|(_, id)| id.clone()).collect()
}

fn wording(procedure: &Procedure) -> String {
    format!("{} {} {}", procedure.name, procedure.trigger, procedure.examples.join(" "))
}

fn stems(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2);
    words.map(|word| word.chars().take(STEM_LETTERS).flat_map(char::to_lowercase).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ModelError, Routed, SmallModel};

    /// A router whose training does not end. Each routing under way holds the `Arc`.
    #[derive(Default)]
    struct Training(Arc<()>);

    #[async_trait::async_trait]
    impl Local for Training {
        async fn language_model(&self, _: Option<&str>) -> Result<Arc<dyn SmallModel>, ModelError> {
            Err(ModelError::new("There is none."))
        }

        async fn route(&self, _: &Arc<Project>, _: &str, _: &[ProcedureId]) -> Result<Routed, ModelError> {
            let _under_way = self.0.clone();
            std::future::pending().await
        }
    }

    #[tokio::test]
    async fn a_long_training_goes_on_and_is_waited_for_once() {
        let router = Arc::new(Training::default());
        let shortlister = Shortlister { patience: Duration::from_millis(1), ..Shortlister::new(router.clone()) };
        let offer = Offer { startable: (0..20).map(|n| n.to_string().into()).collect(), ..Offer::default() };
        for _ in 0..3 {
            assert_eq!(shortlister.procedures(&offer).await.len(), SHORTLIST);
        }
        tokio::task::yield_now().await;
        assert_eq!(Arc::strong_count(&router.0) - 1, 1);
    }
}
