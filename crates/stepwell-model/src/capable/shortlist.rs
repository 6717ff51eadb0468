//! Which procedures a prompt lists.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use stepwell_engine::{Offer, Speaker};
use stepwell_lang::{Procedure, ProcedureId, Project, Starts};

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

pub(super) async fn procedures(offer: &Offer, local: &dyn Local) -> Vec<ProcedureId> {
    // Only a new message interrupts a run.
    if offer.run.is_some() && !offer.unread {
        return Vec::new();
    }
    let among = &offer.startable;
    if among.len() <= LISTED_IN_FULL {
        return among.clone();
    }
    let request = request(offer);
    match tokio::time::timeout(ROUTER_TIMEOUT, local.route(&offer.project, &request, among)).await {
        Ok(Ok(routed)) => routed.ranked.into_iter().take(SHORTLIST).map(|(id, _)| id).collect(),
        _ => {
            tracing::debug!("The router did not answer, so procedures are shortlisted by their words.");
            by_overlap(&offer.project, &request, among)
        }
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
