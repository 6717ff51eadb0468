//! Turns an SOP into a plain-language procedure, as changes that the author accepts one by one.
//!
//! The SOP is cut into sentences once. A change is an edit to one of them, so no choice of changes loses a sentence.

mod advised;
mod branches;
mod exits;
mod outline;
mod render;
mod safeguards;
mod sentence;
mod tools;

use serde::{Deserialize, Serialize};
use stepwell_lang::{Diagnostic, Project, Sources, compile};

use crate::{
    Adviser, Change, Kind, Refusal,
    change::in_effect,
    rules::Finder,
    text::{pattern, words},
};
use sentence::{Edit, Sentence};

/// In bytes.
pub const LONGEST_SOP: usize = 1 << 20;
const MOST_SENTENCES: usize = 1000;
const LONGEST_SENTENCE: usize = 4000;

/// It can be stored as JSON between showing its changes and applying them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    pub id: String,
    pub changes: Vec<Change>,
    notes: Vec<String>,
    title: Option<String>,
    /// The lines such as `Trigger: …` that the SOP has.
    headers: Vec<String>,
    sentences: Vec<Sentence>,
}

#[derive(Debug, Clone)]
pub struct Drafted {
    /// Within the project.
    pub path: String,
    pub text: String,
    /// What `check` says of this file. With an error among them, it must not be saved.
    pub diagnostics: Vec<Diagnostic>,
    /// Above all, each safeguard that nothing enforces.
    pub notes: Vec<String>,
}

/// `sources` has the project's scenarios too, under `tests/`. Without an `id`, the SOP's title gives it.
pub async fn draft(
    sources: &Sources,
    sop: &str,
    id: Option<&str>,
    adviser: Option<&dyn Adviser>,
) -> Result<Draft, Refusal> {
    let mut draft = read(sop, id)?;
    let project = compile(sources).project;
    if project.procedures.contains_key(draft.id.as_str()) {
        return Err(Refusal(format!(
            "This project already has a procedure `{}`. Choose another id with `--id`.",
            draft.id
        )));
    }
    let advice = advised::advice(&mut draft, &project, adviser).await;
    draft.propose_title(advice.as_ref().map_or("", |advice| &advice.trigger));
    let adviser = adviser.filter(|_| advice.is_some());
    let advice = advice.unwrap_or_default();
    draft.propose_numbering();
    draft.propose_branches(&project);
    draft.propose_tools(&project, &advice);
    draft.propose_limits(&project);
    draft.propose_checkpoints(&project, &advice);
    draft.propose_exits(&project);
    draft.propose_rules(sources, adviser).await;
    Ok(draft)
}

fn read(sop: &str, id: Option<&str>) -> Result<Draft, Refusal> {
    let too_long = || {
        Refusal(format!(
            "An SOP can have at most 1 MiB, {MOST_SENTENCES} sentences and {LONGEST_SENTENCE} bytes in one. Draft it in parts."
        ))
    };
    let outline = (sop.len() <= LONGEST_SOP).then(|| outline::read(sop)).ok_or_else(too_long)?;
    let (title, headers, sentences) = (outline.title, outline.headers, outline.sentences);
    if sentences.len() > MOST_SENTENCES || sentences.iter().any(|sentence| sentence.text.len() > LONGEST_SENTENCE) {
        return Err(too_long());
    }
    if !sentences.iter().any(Sentence::is_step) {
        return Err(Refusal("This text has no steps. Paste an SOP that says what to do.".into()));
    }
    let named =
        |title: &str| words(&title.to_lowercase()).into_iter().filter(|word| word != "sop").take(5).collect::<Vec<_>>();
    let id = id.map_or_else(|| named(title.as_deref().unwrap_or_default()).join("-"), str::to_owned);
    let id = if id.is_empty() { "new-procedure".to_owned() } else { id };
    if !pattern!(r"^\w[\w-]*$").is_match(&id) || id.len() > 100 || id.eq_ignore_ascii_case("readme") {
        return Err(Refusal(format!("`{id}` cannot be an id. Give one of letters, digits and hyphens with `--id`.")));
    }
    Ok(Draft { id, changes: Vec::new(), notes: Vec::new(), title, headers, sentences })
}

impl Draft {
    pub fn all(&self) -> Vec<usize> {
        self.changes.iter().map(|change| change.id).collect()
    }

    /// The procedure with the changes that have these ids, checked within the project.
    pub fn apply(&self, sources: &Sources, accepted: &[usize]) -> Drafted {
        let accepted = in_effect(&self.changes, accepted);
        let (path, text) = (self.path(), self.render(&accepted));
        let mut sources = sources.clone();
        sources.insert(path.clone(), text.clone());
        let mut diagnostics = compile(&sources).diagnostics;
        diagnostics.retain(|diagnostic| diagnostic.file == path);
        let unenforced = self.sentences.iter().filter(|sentence| sentence.is_unenforced(&accepted));
        let notes = unenforced.map(|sentence| format!("Nothing in code enforces this: \"{}\"", sentence.text));
        Drafted { path, text, diagnostics, notes: notes.chain(self.notes.iter().cloned()).collect() }
    }

    fn path(&self) -> String {
        format!("procedures/{}.md", self.id)
    }

    fn add_change(&mut self, kind: Kind, why: &str, (before, after): (String, String), needs: Vec<usize>) -> usize {
        let id = self.changes.len() + 1;
        self.changes.push(Change { id, kind, why: why.to_owned(), before, after, needs });
        id
    }

    /// Adds an edit to a sentence as a change. It needs the branches around it, or it would act on every run.
    fn propose(&mut self, index: usize, kind: Kind, why: &str, edit: Edit, mut needs: Vec<usize>) -> usize {
        needs.extend(self.around(index).filter_map(|sentence| sentence.change(|edit| matches!(edit, Edit::Branch(_)))));
        needs.sort_unstable();
        needs.dedup();
        let (id, sentence) = (self.changes.len() + 1, &mut self.sentences[index]);
        let before = sentence.shown();
        sentence.edits.push((id, edit));
        let after = sentence.shown();
        self.add_change(kind, why, (before, after), needs)
    }

    /// The sentence, and those that it stands under.
    fn around(&self, index: usize) -> impl Iterator<Item = &Sentence> {
        let mut depth = usize::MAX;
        self.sentences[..=index].iter().rev().filter(move |sentence| {
            let is_above = sentence.depth < depth;
            depth = depth.min(sentence.depth);
            is_above
        })
    }

    fn steps(&self) -> Vec<usize> {
        (0..self.sentences.len()).filter(|index| self.sentences[*index].is_step()).collect()
    }

    async fn propose_rules(&mut self, sources: &Sources, adviser: Option<&dyn Adviser>) {
        let mut sources = sources.clone();
        sources.insert(self.path(), self.render(&self.all().into_iter().collect()));
        let project: Project = compile(&sources).project;
        let Some(procedure) = project.procedures.get(self.id.as_str()) else { return };
        let (mut finder, mut next) = (Finder::new(&project, &sources, adviser), 0);
        for found in finder.rules_for(procedure).await {
            let is_it = |index: &usize| {
                self.sentences[*index].condition().is_some_and(|it| words(it) == words(found.condition))
            };
            let Some(index) = (next..self.sentences.len()).find(is_it) else { continue };
            let look_ups = self.sentences[..index]
                .iter()
                .filter_map(|earlier| earlier.tool_change(found.tool.as_deref()?, &project));
            self.propose(index, Kind::Rule, &found.why, Edit::Rule(found.rule), look_ups.collect());
            next = index + 1;
        }
        self.notes.append(&mut finder.notes);
    }
}
