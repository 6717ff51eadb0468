//! `stepwell erase`

use jiff::Timestamp;
use serde_json::json;
use stepwell_store::{Deed, Erasure};

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output,
    running::Database,
};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("whom").required(true).args(["customer", "conversation"])))]
pub struct Erase {
    #[command(flatten)]
    folder: Folder,
    /// Every conversation that was opened with this `customer.id`
    #[arg(long, value_name = "ID")]
    customer: Option<String>,
    /// One conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    #[command(flatten)]
    database: Database,
    /// Print {"erased": [ids]}
    #[arg(long)]
    json: bool,
}

impl Erase {
    pub async fn run(self) -> Outcome {
        let store = self.database.existing(&self.folder.dir).await?;
        let one = || Erasure::Conversation(self.conversation.unwrap_or_default());
        let erased = store.erase(self.customer.map_or_else(one, Erasure::Customer)).await?;
        let subject = output::count(erased.len(), "conversation");
        if self.json {
            output::json(&json!({"erased": erased}));
        } else if erased.is_empty() {
            output::line("No conversation matches, so nothing was erased.");
        } else {
            output::line(format_args!("Erased {subject}."));
        }
        if !erased.is_empty() {
            let (who, action) = ("the command line".into(), "erased".into());
            store.record_deed(Deed { at: Timestamp::now(), who, action, subject }).await?;
        }
        fine_if(!erased.is_empty())
    }
}
