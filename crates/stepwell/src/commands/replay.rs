//! `stepwell replay`

use std::path::PathBuf;

use serde_json::json;
use stepwell_lab::replay::{Options, Replayed, replay};
use stepwell_model::Models;

use super::export::Stored;
use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output, running,
};

#[derive(clap::Args)]
pub struct Replay {
    #[command(flatten)]
    stored: Stored,
    /// Ask no model: where an offer has changed, try the recorded moves
    #[arg(long)]
    offline: bool,
    /// Ask the model again wherever the routing list has changed
    #[arg(long, conflicts_with = "offline")]
    reroute: bool,
    /// The folder that was live, for conversations that started no procedure
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Print one JSON object for each conversation, and then {"totals"}
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub async fn run(self) -> Outcome {
        let (folder, store, selection) = self.stored.open().await?;
        let (draft, against) = (folder.release()?, self.against.map(|dir| Folder { dir }.release()).transpose()?);
        if !self.offline && Models::describe(&draft.project).embedded {
            output::aside(
                "Where an offer has changed, the embedded model is asked, which is slow. --offline asks none.",
            );
        }
        let options =
            Options { selection, model: (!self.offline).then(running::models), reroute: self.reroute, against };
        // Those that differ come last, where they do not scroll away.
        let mut differing = Vec::new();
        let show = |one: &Replayed| {
            if one.differs && !self.json { differing.push(one.clone()) } else { output::report(one, self.json) }
        };
        let replayed = replay(&store, &draft, options, show).await;
        differing.iter().for_each(|one| output::report(one, false));
        let totals = replayed?;
        if self.json {
            output::json(&json!({"totals": totals}))
        } else {
            output::report(&totals, false)
        }
        fine_if(totals.differ == 0)
    }
}
