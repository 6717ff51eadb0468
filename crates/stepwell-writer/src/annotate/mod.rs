//! Weaves sections and step blocks around the text of a prompt.

mod advised;
mod lists;
mod prompt;
mod verify;
mod weave;

use std::ops::Range;

use serde::Serialize;
use stepwell_lang::{Sources, compile, yaml::LARGEST_FILE};

use crate::{Adviser, Refusal};
use prompt::Prompt;

const MOST_STEPS: usize = 500;

#[derive(Debug, Clone, Serialize)]
pub struct Annotated {
    /// The whole file.
    pub text: String,
    /// The names of the new sections.
    pub procedures: Vec<String>,
    /// The titles of the new steps.
    pub steps: Vec<String>,
    pub notes: Vec<String>,
}

/// Steps that belong together.
struct Sequence {
    name: String,
    description: String,
    /// Where its section would begin and end.
    span: Range<usize>,
    steps: Vec<Step>,
}

struct Step {
    title: String,
    span: Range<usize>,
}

/// Annotates the prompt at `path`, such as `agents/main.prompt`. The other sources are what it must compile with.
pub async fn annotate(sources: &Sources, path: &str, adviser: Option<&dyn Adviser>) -> Result<Annotated, Refusal> {
    let text = sources.get(path).ok_or_else(|| Refusal(format!("This project has no file {path}.")))?;
    if text.len() > LARGEST_FILE {
        return Err(Refusal(format!(
            "The prompt is larger than {} MiB. Move a part into a subagent.",
            LARGEST_FILE >> 20
        )));
    }
    let (prompt, before, mut notes) = (Prompt::read(text)?, compile(sources), Vec::new());
    let advice = match adviser {
        Some(adviser) => advised::sequences(&prompt, adviser, &mut notes).await?,
        None => None,
    };
    let sequences = advice.unwrap_or_else(|| lists::sequences(&prompt));
    if sequences.iter().map(|sequence| sequence.steps.len()).sum::<usize>() > MOST_STEPS {
        return Err(Refusal(format!("At most {MOST_STEPS} steps can be added at once. Move a part into a subagent.")));
    }
    let mut annotated = weave::weave(&prompt, sequences, &before.project);
    if !annotated.steps.is_empty() {
        let mut changed = sources.clone();
        changed.insert(path.to_owned(), annotated.text.clone());
        let after = compile(&changed);
        verify::same_text(&prompt, &Prompt::read(&annotated.text)?)?;
        verify::same_meaning(&before, &after, annotated.steps.len())?;
        notes.extend(verify::shared_locks(&after.project, &annotated.procedures));
    }
    annotated.notes = notes;
    Ok(annotated)
}
