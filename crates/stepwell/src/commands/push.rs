//! `stepwell push`, and what `pull` shares with it.

pub mod disk;
mod remote;
pub mod report;
pub mod sides;

use anyhow::Result;

use self::{
    remote::Problem,
    report::Report,
    sides::{Compared, Sides, Standing, due},
};
use crate::{
    exit::{Outcome, fine_if},
    output,
};

#[derive(clap::Args)]
pub struct Push {
    #[command(flatten)]
    sides: Sides,
    /// Also set the folder's files live. Other drafts on the server stay drafts
    #[arg(long)]
    publish: bool,
}

impl Push {
    pub async fn run(self) -> Outcome {
        let mut compared = self.sides.compare(Standing::ChangedInFolder).await?;
        let sent = send(&mut compared).await;
        compared.remember(&self.sides.folder).and(sent)?;
        let mut report = Report::of(&compared);
        if self.publish && report.is_fine() {
            publish(&compared, &mut report).await?;
        }
        output::report(&report, self.sides.json);
        fine_if(report.is_fine())
    }
}

async fn send(Compared { remote, files, .. }: &mut Compared) -> Result<()> {
    let mut changed = due(files, Standing::ChangedInFolder);
    // Deletions go first, so that a file can move and keep its id.
    changed.sort_by_key(|file| file.in_folder.is_some());
    for file in changed {
        let base = file.on_server.as_ref().map(|source| source.version);
        file.on_server = Some(remote.save(&file.path, file.in_folder.as_deref(), base).await?);
        file.standing = Standing::Pushed;
    }
    Ok(())
}

async fn publish(compared: &Compared, report: &mut Report) -> Result<()> {
    let shared = compared.files.iter().filter(|file| file.standing.is_shared());
    let drafts = shared.filter_map(|file| file.on_server.as_ref()).filter(|source| source.draft);
    match compared.remote.publish(drafts.map(|source| (&source.path, source.version)).collect()).await {
        Ok(number) => report.release = Some(number),
        Err(error) => match error.downcast_ref::<Problem>().filter(|problem| !problem.diagnostics.is_empty()) {
            Some(Problem { diagnostics, .. }) => {
                report.diagnostics = diagnostics.iter().filter(|found| found["severity"] == "error").cloned().collect();
            }
            None => return Err(error),
        },
    }
    Ok(())
}
