//! `stepwell route`

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde_json::json;
use stepwell_lang::Project;
use stepwell_router::{Decision, Ranking, tune};
use stepwell_server::story::Kind;

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::{self, Folder},
    output,
    routing::{Routers, routable},
};

const LARGEST_CASES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Route {
    #[command(flatten)]
    folder: Folder,
    /// One {"text", "label"} on each line. A label that is no procedure's id means out of scope
    #[arg(long, value_name = "FILE")]
    cases: PathBuf,
    /// Show what each threshold would do, and recommend one
    #[arg(long)]
    tune: bool,
    /// Print one JSON object for each case or, with --tune, one in all
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Case {
    text: String,
    label: Option<String>,
}

impl Route {
    pub async fn run(self) -> Outcome {
        let (project, cases) = (self.folder.release()?.project, read_cases(&self.cases)?);
        if routable(&project).next().is_none() {
            bail!("No procedure of this project starts on a customer's intent, so there is nothing to route to.");
        }
        if self.tune && cases.iter().all(|case| case.label.is_none()) {
            bail!("No case has a `label`, so there is nothing to tune on. Give each the id of its procedure.");
        }
        let texts: Vec<&str> = cases.iter().map(|case| case.text.as_str()).collect();
        let rankings = Routers::default().for_project(&project).await?.rank_all(&texts, |_| true)?;
        if self.tune {
            let labels: Vec<&str> = cases.iter().map(|case| case.label.as_deref().unwrap_or_default()).collect();
            output::report(&tune(&rankings, &labels), self.json);
        } else {
            self.report(&project, &cases, &rankings);
        }
        fine_if(true)
    }

    fn report(&self, project: &Project, cases: &[Case], rankings: &[Ranking]) {
        let (mut labelled, mut first) = (0, 0);
        for (case, ranking) in cases.iter().zip(rankings) {
            let decision = match ranking.decide(project.settings.clarify_below) {
                Decision::Start(id) => id,
                Decision::Clarify(_) => "clarify".to_owned(),
                Decision::None => "none".to_owned(),
            };
            let confidence = ranking.candidates.first().map_or(0.0, |best| best.confidence);
            let place = ranking.ids().position(|id| Some(id) == case.label.as_deref());
            labelled += usize::from(place.is_some());
            first += usize::from(place == Some(0));
            if self.json {
                let ranked: Vec<&str> = ranking.ids().collect();
                output::json(&json!({"ranked": ranked, "decision": decision, "confidence": confidence}));
            } else {
                let label = case.label.as_ref().filter(|label| **label != decision);
                let label = label.map(|label| format!("  (labelled {label})")).unwrap_or_default();
                output::line(output::styled(
                    Kind::Agent,
                    &format!("{decision:24} {confidence:.2}  {:?}{label}", case.text),
                ));
            }
        }
        if !self.json && labelled > 0 {
            output::line(format_args!("\nThe labelled procedure was ranked first for {first} of {labelled}."));
        }
    }
}

fn read_cases(path: &Path) -> Result<Vec<Case>> {
    let name = path.display().to_string();
    if !path.exists() {
        return Err(usage(format!("There is no file {name}. Check the path.")));
    }
    let text = folder::read_up_to(LARGEST_CASES, path, &name)
        .map_err(|problem| anyhow!("{} {}", problem.message, problem.fix.unwrap_or_default()))?;
    let case = |(line, number): (&str, usize)| {
        let misread =
            |error| anyhow!(r#"Line {number} of {name} is not like {{"text": "...", "label": "..."}}: {error}."#);
        serde_json::from_str(line).map_err(misread)
    };
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    lines.filter(|(line, _)| !line.trim().is_empty()).map(case).collect()
}
