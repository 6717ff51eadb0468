//! `stepwell audit`

use std::{
    collections::BTreeSet,
    fs::File,
    io::{BufRead, BufReader},
    path::PathBuf,
};

use stepwell_audit::{Auditor, Options, Summary, Transcript, Verdict, Write, read_time};
use stepwell_runtime::{Clock, SystemClock};

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::Folder,
    output, running,
};

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Audit {
    #[command(flatten)]
    folder: Folder,
    /// One conversation on each line, in OpenAI's chat format
    file: PathBuf,
    /// The time of conversations that give none [default: the present]
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// Let the checker model decide language conditions
    #[arg(long)]
    judge: bool,
    /// Let code call the real read tools where the transcript has no answer
    #[arg(long)]
    look_up: bool,
    /// Print one JSON object for each write
    #[arg(long)]
    json: bool,
}

impl Audit {
    pub async fn run(self) -> Outcome {
        let project = self.folder.release()?.project;
        let (zone, name) = (&project.settings.timezone, self.file.display());
        let now = self.now.as_ref().map_or(Ok(SystemClock.now()), |now| read_time(now, zone).map_err(usage))?;
        let options = Options { now, checker: self.judge.then(running::models), look_up: self.look_up };
        let auditor = Auditor::new(&project, options)?;
        let unreadable = |error| usage(format!("The file {name} cannot be read: {error}. Check the path."));
        let lines = BufReader::new(File::open(&self.file).map_err(unreadable)?).split(b'\n');

        let (mut summary, mut unknown_tools, mut all_read) = (Summary::default(), BTreeSet::new(), true);
        for (line, number) in lines.zip(1..).take_while(|_| !output::is_closed()) {
            match Transcript::parse(number, &line.map_err(unreadable)?, zone) {
                Ok(None) => {}
                Ok(Some(transcript)) => {
                    let writes = auditor.audit(&transcript).await?;
                    writes.iter().for_each(|write| self.show(write));
                    summary.add(&writes);
                    unknown_tools.extend(auditor.unknown_tools(&transcript).into_iter().map(str::to_owned));
                }
                Err(why) => {
                    all_read = false;
                    output::aside(format_args!("error: Line {number} of {name} was left out. {why}"));
                }
            }
        }
        if !unknown_tools.is_empty() {
            output::aside(format_args!(
                "warning: tools.yaml lacks {unknown_tools:?}, so those calls were not audited."
            ));
        }
        if !self.json {
            output::line(&summary);
        }
        fine_if(all_read && !summary.any_blocked())
    }

    fn show(&self, write: &Write) {
        if self.json {
            output::json(write);
        } else if write.verdict != Verdict::Allow || write.needs_approval || write.confirmed == Some(false) {
            output::line(write);
        }
    }
}
