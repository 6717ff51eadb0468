//! The strategy for capable models: one call answers a whole turn.
//!
//! `menu` picks what the model is shown, `prompt` and `form` write the request, and `plan` turns the filled-in form
//! into moves. `plain` saves the call where code can read the message.

mod checker;
mod data;
mod form;
mod menu;
mod parameters;
mod plain;
mod plan;
mod prompt;
mod reply;
mod shortlist;
mod transcript;

use std::sync::Arc;

use async_trait::async_trait;
use stepwell_engine::{Answer, Findings, Inquiry, Offer};
use stepwell_lang::{CheckerPrompts, Project};

pub use checker::{CHECKLIST_PROMPT, EXTRACTION_PROMPT};
pub(crate) use shortlist::Shortlister;

use crate::provider::Client;
use crate::{Model, ModelError};
use menu::Menu;
use reply::Reply;

pub(crate) struct Capable {
    pub client: Arc<Client>,
    pub shortlister: Shortlister,
    pub prompts: CheckerPrompts,
}

#[async_trait]
impl Model for Capable {
    async fn answer(&self, offer: &Offer) -> Result<Answer, ModelError> {
        if let Some(answer) = plain::answer(offer) {
            return Ok(answer);
        }
        let procedures = self.shortlister.procedures(offer).await;
        // Made twice, so that it is not held while the model thinks.
        let menu = || Menu::new(offer, &procedures);
        let read = |text: &str| plan::answer(&menu(), &Reply::parse(text)?);
        let (answer, usage) = self.client.ask(|| prompt::request(&menu()), read).await?;
        Ok(Answer { usage, ..answer })
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        if inquiry.questions.is_empty() && inquiry.extract.is_empty() && inquiry.checklist.is_empty() {
            return Ok(Findings::default());
        }
        let read = |text: &str| checker::findings(inquiry, &Reply::parse(text)?);
        let (findings, usage) = self.client.ask(|| checker::request(inquiry, &self.prompts), read).await?;
        Ok(Findings { usage, ..findings })
    }

    async fn warm(&self, project: &Arc<Project>) -> Result<(), ModelError> {
        shortlist::warm(project, &*self.shortlister.local).await;
        Ok(())
    }
}

/// Text from an author or the engine on one line, so that nothing quoted in it can pass for a line of the prompt.
fn one_line(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']) {
        text.split_whitespace().collect::<Vec<_>>().join(" ").into()
    } else {
        text.into()
    }
}

/// Adds a line that is made of `parts`.
fn line(text: &mut String, parts: &[&str]) {
    text.extend(parts.iter().copied());
    text.push('\n');
}
