//! `stepwell draft`

use std::{
    fs,
    io::{self, BufRead, BufReader, IsTerminal, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use serde_json::json;
use stepwell_lang::{Diagnostic, Sources, render};
use stepwell_model::Models;
use stepwell_server::story::Kind;
use stepwell_writer::{Adviser, Capable, Change, Drafted, LONGEST_SOP, Refusal, draft, offer_rules, save};

use super::annotate::{adviser, refuse};
use crate::{
    exit::{Outcome, fine_if, usage},
    folder::{self, Folder},
    local::ThisMachine,
    output::{self, count, labelled},
};

const UNWRITTEN: &str = "Nothing was written. Run this on a terminal to choose, or add --yes to accept every change.";

#[derive(clap::Args)]
pub struct Draft {
    #[command(flatten)]
    folder: Folder,
    /// The SOP as text, or - for standard input [default: -]
    file: Option<PathBuf>,
    /// The new procedure's id [default: from the SOP's title]
    #[arg(long)]
    id: Option<String>,
    /// Offer rules for the conditions of an existing procedure, or of all
    #[arg(long, value_name = "ID", num_args = 0..=1, conflicts_with_all = ["file", "id"])]
    rules: Option<Option<String>>,
    /// Accept every change
    #[arg(long, short)]
    yes: bool,
    /// Print one JSON object, and ask nothing
    #[arg(long)]
    json: bool,
}

impl Draft {
    pub async fn run(mut self) -> Outcome {
        let lone = &self.folder.dir;
        if self.file.is_none() && self.rules.is_none() && !lone.is_dir() && (lone.exists() || lone == Path::new("-")) {
            self.file = Some(std::mem::replace(&mut self.folder.dir, ".".into()));
        }
        let release = self.folder.check()?.release;
        let mut sources = Sources::clone(&release.sources);
        for path in folder::yaml_files(&self.folder.tests()) {
            let name = self.folder.name_of(&path);
            sources.extend(folder::read(&path, &name).ok().map(|text| (name, text)));
        }
        let models = Models::new(Arc::new(ThisMachine::default()));
        let capable = Capable::of(&models, &release.project);
        let adviser = adviser(capable.as_ref(), &release.project);
        let outcome = match &self.rules {
            Some(id) => self.offer_rules(&sources, id.as_deref(), adviser).await,
            None => self.draft(sources, adviser).await,
        };
        outcome.or_else(|error| refuse(&error.downcast::<Refusal>()?, self.json))
    }

    async fn draft(&self, mut sources: Sources, adviser: Option<&dyn Adviser>) -> Outcome {
        let draft = draft(&sources, &self.sop()?, self.id.as_deref(), adviser).await?;
        let chosen = self.choose(&draft.changes)?;
        let Drafted { path, text, diagnostics, notes } = draft.apply(&sources, chosen.as_ref().unwrap_or(&draft.all()));
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        let (file, written) = (self.folder.dir.join(&path), is_sound && chosen.is_some());
        if written {
            save::create(&file, &text)?;
        }
        sources.insert(path.clone(), text.clone());
        if self.json {
            let diagnostics: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(&sources)).collect();
            output::json(&json!({
                "ok": is_sound, "id": draft.id, "file": path, "written": written, "changes": draft.changes,
                "text": text, "notes": notes, "diagnostics": diagnostics,
            }));
            return fine_if(is_sound);
        }
        show(&format!("{text}\n{}", render(&diagnostics, &sources, false)));
        notes.iter().for_each(|note| show(&format!("note: {note}")));
        match (is_sound, written) {
            (false, _) => {
                show("Nothing was written, since this would not pass `check`. Reword those lines of the SOP.")
            }
            (true, false) => show(UNWRITTEN),
            (true, true) => show(&format!("Wrote {}. See what it enforces with `stepwell explain`.", file.display())),
        }
        fine_if(is_sound)
    }

    async fn offer_rules(&self, sources: &Sources, id: Option<&str>, adviser: Option<&dyn Adviser>) -> Outcome {
        self.folder.release()?;
        let offers = offer_rules(sources, id, adviser).await?;
        let chosen = self.choose(&offers.changes)?;
        let files = offers.apply(sources, chosen.as_deref().unwrap_or_default())?;
        for (name, text) in &files {
            save::replace(&self.folder.dir.join(name), &sources[name], text)?;
        }
        if self.json {
            let (changes, notes, names) = (&offers.changes, &offers.notes, files.keys().collect::<Vec<_>>());
            output::json(
                &json!({"ok": true, "written": !files.is_empty(), "files": names, "changes": changes, "notes": notes}),
            );
            return fine_if(true);
        }
        offers.notes.iter().for_each(|note| show(&format!("note: {note}")));
        match chosen {
            _ if offers.changes.is_empty() => show("There is no rule to offer."),
            Some(chosen) => show(&format!("Wrote {} in {}.", count(chosen.len(), "rule"), count(files.len(), "file"))),
            None => show(UNWRITTEN),
        }
        fine_if(true)
    }

    fn sop(&self) -> Result<String> {
        let (name, input): (_, io::Result<Box<dyn Read>>) =
            match self.file.as_deref().filter(|file| *file != Path::new("-")) {
                Some(file) => (file.to_string_lossy(), fs::File::open(file).map(|file| Box::new(file) as _)),
                None => {
                    if io::stdin().is_terminal() {
                        output::aside("Paste the SOP, then press Ctrl-D on an empty line.");
                    }
                    ("The input".into(), Ok(Box::new(io::stdin())))
                }
            };
        let text = input.and_then(|input| io::read_to_string(input.take(LONGEST_SOP as u64 + 1)));
        text.map_err(|error| {
            usage(format!("{name} cannot be read: {error}. Give the SOP as UTF-8 text of up to 1 MiB."))
        })
    }

    /// The ids of the accepted changes; nothing if nobody could be asked.
    fn choose(&self, changes: &[Change]) -> Result<Option<Vec<usize>>> {
        let mut keyboard = (!self.yes && !self.json).then(keyboard).flatten();
        let mut accepted = Vec::new();
        for change in changes {
            if !change.needs.iter().all(|need| accepted.contains(need)) {
                show(&format!("Change {} is left out, since it builds on one that you declined.\n", change.id));
                continue;
            }
            if !self.json {
                show(&format!("Change {} of {}. {}", change.id, changes.len(), change.why));
                show(&format!("{}\n{}", labelled("  before: ", &change.before), labelled("  after:  ", &change.after)));
            }
            if keyboard.as_mut().map_or(Ok(true), agrees)? {
                accepted.push(change.id);
            }
            if !self.json {
                output::line("");
            }
        }
        Ok((self.yes || keyboard.is_some()).then_some(accepted))
    }
}

/// The SOP may have come down a pipe, so the answers are then read from the terminal itself.
fn keyboard() -> Option<Box<dyn BufRead>> {
    match (io::stdout().is_terminal(), io::stdin().is_terminal()) {
        (false, _) => None,
        (true, true) => Some(Box::new(io::stdin().lock())),
        (true, false) => Some(Box::new(BufReader::new(fs::File::open("/dev/tty").ok()?))),
    }
}

fn agrees(keyboard: &mut impl BufRead) -> Result<bool> {
    loop {
        output::line("Accept? Type y, n, or q to quit.");
        match keyboard.lines().next().transpose()?.map(|answer| answer.trim().to_lowercase()).as_deref() {
            Some("y" | "yes") => return Ok(true),
            Some("n" | "no") => return Ok(false),
            Some("q" | "quit") | None => return Err(Refusal("You quit before the last change.".into()).into()),
            Some(_) => {}
        }
    }
}

fn show(text: &str) {
    output::line(output::styled(Kind::Agent, text));
}
