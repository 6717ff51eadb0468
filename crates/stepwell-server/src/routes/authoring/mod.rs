//! What the editors and the preview need.

mod audiences;
mod blocks;
mod check;
mod full_prompt;
mod names;
mod places;
mod preview;
mod prompts;
mod rename;

use stepwell_lang::Sources;
use utoipa_axum::routes;

use super::{
    Table,
    sources::{admit, check_path, drafts, stem},
};
use crate::{
    access::{AUTHOR, Caller, READ},
    problem::{Problem, Result},
    server::App,
};

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {
    previews: preview::Previews,
}

pub(super) fn table() -> Table {
    vec![
        (READ, || routes!(blocks::open)),
        (AUTHOR, || routes!(blocks::to_blocks)),
        (AUTHOR, || routes!(blocks::to_text)),
        (AUTHOR, || routes!(check::check)),
        (AUTHOR, || routes!(prompts::edit)),
        (AUTHOR, || routes!(prompts::generate)),
        (AUTHOR, || routes!(rename::rename)),
        (AUTHOR, || routes!(audiences::add)),
        (AUTHOR, || routes!(preview::open)),
        (AUTHOR, || routes!(preview::read)),
        (AUTHOR, || routes!(preview::send)),
    ]
}

fn editable(path: &str) -> Result<()> {
    check_path(path).map_err(Problem::invalid)?;
    match path.split_once('/') {
        Some(("procedures" | "agents" | "knowledge", _)) => Ok(()),
        _ => Err(Problem::invalid(format!("{path} is not a procedure, an agent or an article. Edit it in Settings."))),
    }
}

/// The drafts, with unsaved texts that are about to be run. Not even an admin's may connect to anything new.
async fn drafts_with(app: &App, texts: Sources) -> Result<Sources> {
    let nobody = Caller { name: "".into(), role: None, permissions: [].into() };
    let mut sources = drafts(app).await?;
    for (path, text) in texts {
        editable(&path)?;
        let admitted = admit(&nobody, &path, app.store().file(&path).await?, Some(text)).await?;
        sources.extend(admitted.text.map(|text| (path, text)));
    }
    Ok(sources)
}

impl From<stepwell_blocks::Refusal> for Problem {
    fn from(refusal: stepwell_blocks::Refusal) -> Self {
        Self::invalid(refusal)
    }
}
