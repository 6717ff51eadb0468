//! `stepwell check`

use serde_json::json;
use stepwell_lang::{Proofs, prove, render};

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output::{self, count},
};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    folder: Folder,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub async fn run(self) -> Outcome {
        let mut checked = self.folder.check()?;
        checked.diagnostics.extend(stepwell_tools::check_code(&checked.release.project).await);
        let (diagnostics, sources, project) =
            (&checked.diagnostics, &checked.release.sources, &checked.release.project);
        let (errors, warnings) = (checked.errors(), diagnostics.len() - checked.errors());
        // With errors, steps are missing from the graph, and a proof would be of another project.
        let proofs = if errors == 0 { prove(project, sources) } else { Proofs::default() };
        if self.json {
            let diagnostics: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(sources)).collect();
            output::json(&json!({
                "ok": errors == 0, "errors": errors, "warnings": warnings, "diagnostics": diagnostics, "proofs": proofs,
            }));
            return fine_if(errors == 0);
        }
        let rendered = render(diagnostics, sources, output::has_colour(&std::io::stdout()));
        let proved = if proofs.is_empty() { String::new() } else { format!("{proofs}\n") };
        let verdict = if diagnostics.is_empty() {
            let (procedures, agents) =
                (count(project.procedures.len(), "procedure"), count(project.agents.len(), "agent"));
            format!("All is well in {}: {procedures}, {agents}.", count(sources.len(), "file"))
        } else {
            let found = [(errors, "error"), (warnings, "warning")].into_iter().filter(|(number, _)| *number > 0);
            format!("Found {}.", found.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" and "))
        };
        output::line(format_args!("{rendered}{proved}{verdict}"));
        fine_if(errors == 0)
    }
}
