//! `stepwell simulate`

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, bail};
use serde_json::json;
use stepwell_hostile::{Options, attack};
use stepwell_lab::{
    scenario::{self, Setup},
    simulation::{self, Report, Simulation, Summary},
};
use stepwell_lang::Sources;
use stepwell_model::Models;
use stepwell_runtime::Release;

use super::test::{chosen_files, read};
use crate::{
    exit::{Outcome, fine_if},
    folder::{self, Folder},
    local::ThisMachine,
    output, running,
};

#[derive(clap::Args)]
pub struct Simulate {
    #[command(flatten)]
    folder: Folder,
    /// Simulation files or folders [default: DIR/simulations, or else a customer for each procedure]
    #[arg(value_name = "FILE", conflicts_with = "hostile")]
    files: Vec<PathBuf>,
    /// How many times each customer is played
    #[arg(short, value_name = "N", default_value_t = 3, conflicts_with = "hostile")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    k: u32,
    /// Let a random, rule-breaking model attack the project. No real model or tool is called
    #[arg(long)]
    hostile: bool,
    /// With --hostile: the same seed gives the same conversations
    #[arg(long, value_name = "N", default_value_t = 1, requires = "hostile")]
    seed: u64,
    /// With --hostile: how many conversations to play
    #[arg(long, value_name = "N", default_value_t = 1_000, requires = "hostile")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    conversations: u64,
    /// Print one JSON object for each simulation and then {"summary"}, or one for all of --hostile
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub async fn run(self) -> Outcome {
        if self.hostile { self.attack() } else { self.play().await }
    }

    async fn play(&self) -> Outcome {
        let (release, models) = (self.folder.release()?, Arc::new(Models::new(Arc::new(ThisMachine::default()))));
        let simulations = self.simulations(&release).await?;
        running::name_model(&release.project);
        if Models::describe(&release.project).embedded {
            output::aside("It plays the customer too, slowly and poorly, so a failed run may be the customer's fault.");
        }
        let mut reports = Vec::new();
        for simulation in &simulations {
            let mut runs = Vec::new();
            for number in 1..=self.k {
                output::aside(format_args!("{}: run {number} of {}", simulation.setting.name, self.k));
                let run = simulation::run(&release, simulation, models.clone(), &*models).await;
                runs.push(run.map_err(anyhow::Error::msg)?);
            }
            let report = Report::new(simulation, runs);
            output::report(&report, self.json);
            reports.push(report);
        }
        let summary = Summary::of(&reports);
        if self.json {
            output::json(&json!({"summary": summary}))
        } else {
            output::line(format_args!("\n{summary}"))
        }
        fine_if(reports.iter().all(|report| report.passed))
    }

    /// All files are read first, so that a slip in the last one costs no model calls.
    async fn simulations(&self, release: &Release) -> Result<Vec<Simulation>> {
        let default = self.folder.dir.join("simulations");
        let (mut simulations, mut broken) = (Vec::new(), 0);
        for path in chosen_files(&self.folder, &self.files, &default)? {
            match read(&self.folder, &path, |file, text| simulation::parse(&release.project, file, text)) {
                Ok(found) => simulations.extend(found),
                Err(file) => {
                    file.show(self.json);
                    broken += 1;
                }
            }
        }
        if broken > 0 {
            bail!("Nothing was played, because of errors in {}.", output::count(broken, "file"));
        }
        if simulations.is_empty() && self.files.is_empty() {
            output::aside(format_args!("{} has no files, so each procedure gets a plain customer.", default.display()));
            simulations = self.derived(release).await;
        }
        if simulations.is_empty() {
            bail!("There is no customer to play. Add a file with a `goal` and `expect` to {}.", default.display());
        }
        Ok(simulations)
    }

    async fn derived(&self, release: &Release) -> Vec<Simulation> {
        let (setup, mut played) = (Setup { model: running::models(), live: false }, Vec::new());
        let files = folder::yaml_files(&self.folder.tests());
        let scenarios = files.iter().filter_map(|path| read(&self.folder, path, scenario::parse).ok()).flatten();
        for scenario in scenarios.filter(|scenario| !scenario.live) {
            let report = scenario::run(release, &scenario, &setup).await;
            played.extend(report.passed.then_some((scenario, report.trace)));
        }
        simulation::derive(release, &played)
    }

    fn attack(&self) -> Outcome {
        let mut sources = Sources::clone(&self.folder.release()?.sources);
        // Scenarios lend their stubs and customers, which is how the attack gets as far as a write.
        for path in folder::yaml_files(&self.folder.tests()) {
            let name = self.folder.name_of(&path);
            match folder::read(&path, &name) {
                Ok(text) => _ = sources.insert(name, text),
                Err(unreadable) => output::aside(format_args!("warning: {} It is left out.", unreadable.message)),
            }
        }
        let report = attack(&sources, Options { seed: self.seed, conversations: self.conversations });
        output::report(&report, self.json);
        fine_if(report.passed())
    }
}
