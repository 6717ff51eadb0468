//! `stepwell explain`

use serde_json::json;
use stepwell_lang::{Project, did_you_mean, explain, mermaid};

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::Folder,
    output,
};

#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    folder: Folder,
    /// A procedure or agent [default: all of them]
    id: Option<String>,
    /// Draw it as a Mermaid flowchart
    #[arg(long)]
    mermaid: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self) -> Outcome {
        let (folder, id) = self.folder.or_here(self.id, Folder::is_project_here());
        let (release, id) = (folder.release()?, id.as_deref());
        let explanation = explain(&release.project, &release.sources, id);
        if let Some(id) = id.filter(|_| explanation.is_empty()) {
            return Err(unknown(&release.project, id));
        }
        match (self.mermaid, self.json) {
            (true, true) => output::json(&json!({"mermaid": mermaid(&release.project, id)})),
            (true, false) => output::line(mermaid(&release.project, id).trim_end()),
            (false, true) => output::json(&explanation),
            (false, false) if explanation.is_empty() => output::line("This project has articles, and no procedure."),
            (false, false) => output::line(explanation.to_string().trim_end()),
        }
        fine_if(true)
    }
}

fn unknown(project: &Project, id: &str) -> anyhow::Error {
    let known = project.procedures.keys().map(|id| id.as_str()).chain(project.agents.keys().map(|id| id.as_str()));
    let hint = did_you_mean(id, known).unwrap_or_else(|| "Leave the id out to see them all.".to_owned());
    usage(format!("There is no procedure or agent `{id}`. {hint}"))
}
