//! `stepwell annotate`

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use serde_json::json;
use stepwell_lang::{MAIN_AGENT, Project, Sources};
use stepwell_model::Models;
use stepwell_writer::{Adviser, Annotated, Capable, Refusal, annotate, save};

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::{self, Folder},
    local::ThisMachine,
    output::{self, count},
};

#[derive(clap::Args)]
pub struct Annotate {
    /// A prompt file, or a project's folder
    #[arg(default_value = ".", value_name = "FILE_OR_DIR")]
    path: PathBuf,
    /// The agent, with a folder [default: main]
    agent: Option<String>,
    /// Print the annotated prompt, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Annotate {
    pub async fn run(self) -> Outcome {
        let file = self.file()?;
        let text = folder::read(&file, &file.to_string_lossy())
            .map_err(|problem| usage(format!("{} {}", problem.message, problem.fix.unwrap_or_default())))?;
        let (mut sources, project, name) = surroundings(&file)?;
        sources.insert(name.clone(), text.clone());
        let models = Models::new(Arc::new(ThisMachine::default()));
        let capable = Capable::of(&models, &project);
        let outcome = annotate(&sources, &name, adviser(capable.as_ref(), &project)).await.and_then(|annotated| {
            let is_due = !self.dry_run && !annotated.steps.is_empty();
            is_due.then(|| save::replace(&file, &text, &annotated.text)).transpose().map(|_| annotated)
        });
        match outcome {
            Ok(annotated) => self.report(&file, &annotated),
            Err(refusal) => return refuse(&refusal, self.json),
        }
        fine_if(true)
    }

    fn file(&self) -> Result<PathBuf> {
        let is_bare = self.path.extension().is_none() && !self.path.exists() && Folder::is_project_here();
        let (Folder { dir }, agent) = Folder { dir: self.path.clone() }.or_here(self.agent.clone(), is_bare);
        match agent {
            _ if dir.is_dir() => {
                let agent = agent.as_deref().unwrap_or(MAIN_AGENT).trim_end_matches(".prompt");
                Ok(dir.join("agents").join(format!("{agent}.prompt")))
            }
            Some(_) => Err(usage("Give either a prompt file, or a project's folder and an agent.")),
            None if dir.extension().is_some_and(|ending| ending == "yaml" || ending == "yml") => {
                Err(usage("A YAML file is not a prompt. Give an agent's .prompt file."))
            }
            None => Ok(dir),
        }
    }

    fn report(&self, file: &Path, annotated: &Annotated) {
        let Annotated { text, procedures, steps, notes } = annotated;
        if self.json {
            let written = !self.dry_run && !steps.is_empty();
            return output::json(&json!({
                "ok": true, "file": file.to_string_lossy(), "written": written, "added": steps.len(),
                "steps": steps, "procedures": procedures, "notes": notes, "text": text,
            }));
        }
        notes.iter().for_each(|note| output::aside(format_args!("note: {note}")));
        let added = format!(
            "{} and {} to {}",
            count(steps.len(), "step"),
            count(procedures.len(), "procedure"),
            file.display()
        );
        if self.dry_run {
            output::line(text.strip_suffix('\n').unwrap_or(text));
            output::aside(format_args!("This would add {added}."));
        } else if steps.is_empty() {
            output::line(format_args!("Added 0 steps: no unmarked sequence was found in {}.", file.display()));
        } else {
            output::line(format_args!("Added {added}. Review them with `stepwell explain`."));
        }
    }
}

/// The project around the file, and the file's path within it. Outside a project, it is the main agent of an empty one.
fn surroundings(file: &Path) -> Result<(Sources, Arc<Project>, String)> {
    let file = std::path::absolute(file)?;
    let agents =
        file.parent().filter(|parent| parent.ends_with("agents") && file.extension().is_some_and(|it| it == "prompt"));
    let Some(dir) = agents.and_then(Path::parent) else {
        return Ok((Sources::new(), Arc::default(), format!("agents/{MAIN_AGENT}.prompt")));
    };
    let folder = Folder { dir: dir.to_owned() };
    let release = folder.check()?.release;
    Ok((Sources::clone(&release.sources), release.project, folder.name_of(&file)))
}

/// Says which model will see the text, if any will.
pub(super) fn adviser<'a>(capable: Option<&'a Capable>, project: &Project) -> Option<&'a dyn Adviser> {
    match capable {
        Some(_) => output::aside(format_args!("Model: {}.", Models::describe(project).text)),
        None => output::aside("No capable model is set up, so fixed rules do all the work."),
    }
    capable.map(|capable| capable as _)
}

pub(super) fn refuse(refusal: &Refusal, as_json: bool) -> Outcome {
    if as_json {
        output::json(&json!({"ok": false, "written": false, "reason": refusal.0}));
    }
    anyhow::bail!("Nothing was written. {refusal}")
}
