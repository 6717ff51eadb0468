//! `stepwell chat`

use std::io::{self, IsTerminal};

use stepwell_engine::Values;
use stepwell_runtime::RuntimeError;
use stepwell_server::limits;

use crate::{
    chat::converse,
    exit::{Outcome, fine_if, usage},
    folder::Folder,
    output,
    running::{self, Database},
};

#[derive(clap::Args)]
pub struct Chat {
    #[command(flatten)]
    folder: Folder,
    /// What is known of the customer, such as '{"id": "c-1"}'
    #[arg(long, value_name = "JSON", value_parser = customer)]
    customer: Option<Values>,
    /// The channel that rules see
    #[arg(long, default_value = "web")]
    channel: String,
    /// Continue this conversation, or begin it under this id
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    #[command(flatten)]
    database: Database,
    /// Print each event as one JSON object
    #[arg(long)]
    json: bool,
}

impl Chat {
    pub async fn run(self) -> Outcome {
        limits::name("--channel", &self.channel).map_err(usage)?;
        let release = self.folder.release()?;
        running::name_model(&release.project);
        let runtime = self.database.runtime(&self.folder.dir, release).await?;
        if io::stdin().is_terminal() {
            running::warm(&runtime).await;
        }
        let describes_customer = self.customer.is_some();
        let id = match runtime.open(self.conversation, self.customer.unwrap_or_default(), self.channel).await {
            Err(RuntimeError::Exists(id)) if describes_customer => {
                output::aside("warning: This conversation keeps the customer that it began with.");
                id
            }
            Ok(id) | Err(RuntimeError::Exists(id)) => id,
            Err(error @ RuntimeError::BadId) => return Err(usage(error)),
            Err(error) => return Err(error.into()),
        };
        converse(runtime, id, self.json).await?;
        fine_if(true)
    }
}

fn customer(json: &str) -> Result<Values, String> {
    let customer: Values = serde_json::from_str(json).map_err(|error| format!("It must be a JSON object: {error}."))?;
    limits::nesting("--customer", customer.values()).map_err(|error| error.to_string())?;
    Ok(customer)
}
