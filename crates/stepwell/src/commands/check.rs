//! `stepwell check`

use serde_json::json;
use stepwell_lang::render;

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
    pub fn run(self) -> Outcome {
        let checked = self.folder.check()?;
        let (diagnostics, sources, project) =
            (&checked.diagnostics, &checked.release.sources, &checked.release.project);
        let (errors, warnings) = (checked.errors(), diagnostics.len() - checked.errors());
        if self.json {
            let diagnostics: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.to_json(sources)).collect();
            output::json(
                &json!({"ok": errors == 0, "errors": errors, "warnings": warnings, "diagnostics": diagnostics}),
            );
        } else if diagnostics.is_empty() {
            let (procedures, agents) =
                (count(project.procedures.len(), "procedure"), count(project.agents.len(), "agent"));
            output::line(format_args!("All is well in {}: {procedures}, {agents}.", count(sources.len(), "file")));
        } else {
            let found = [(errors, "error"), (warnings, "warning")].into_iter().filter(|(number, _)| *number > 0);
            let found: Vec<_> = found.map(|(number, noun)| count(number, noun)).collect();
            let rendered = render(diagnostics, sources, output::has_colour(&std::io::stdout()));
            output::line(format_args!("{rendered}Found {}.", found.join(" and ")));
        }
        fine_if(errors == 0)
    }
}
