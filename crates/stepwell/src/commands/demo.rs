//! `stepwell demo`

mod samples;

use std::{future::pending, path::Path};

use anyhow::{Result, anyhow};
use serde_json::Value;
use stepwell_lang::render;
use stepwell_runtime::{Release, Runtime};
use stepwell_server::{Keys, Options, new_key};
use tokio::net::TcpListener;

use super::serve::{USUAL_ADDRESS, given_key, take_in};
use crate::{
    chat::converse,
    exit::{Outcome, fine_if, usage},
    folder::Folder,
    output,
    running::{self, Database},
};

const FREE_PORT: &str = "127.0.0.1:0";

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    database: Database,
}

impl Demo {
    pub async fn run(self) -> Outcome {
        let shop = start_shop().await?;
        stepwell_net::secrets::provide("SHOP_URL", &shop);
        // The shop's sources must not replace those of a project that is served from here.
        let database =
            if Folder::is_project_here() { self.database.or_named("demo.db") } else { self.database.or_here() };
        let runtime = database.runtime(Path::new("."), release()?).await?;
        furnish(&runtime).await?;
        start_server(&runtime).await?;
        output::line(format_args!("The shop's ledger: {shop}/ledger"));
        running::name_model(&runtime.live().project);
        running::warm(&runtime).await;
        output::line(format_args!("\n{}\n", stepwell_shop::WELCOME));
        let id = runtime.open(None, stepwell_shop::customer(), "web".to_owned()).await?;
        converse(runtime, id.clone(), false).await?;
        show_ledger(&shop).await?;
        output::line(format_args!("To see why each step was taken: stepwell trace {id}{}", database.as_option()));
        fine_if(true)
    }
}

/// Returns the shop's address.
async fn start_shop() -> Result<String> {
    let listener = TcpListener::bind(FREE_PORT).await?;
    let address = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, stepwell_shop::router()).into_future());
    Ok(address)
}

/// Stores the shop's sources and, if there are no conversations yet, the samples.
async fn furnish(runtime: &Runtime) -> Result<()> {
    let (store, shop) = (&runtime.parts().store, runtime.live());
    let stored = store.shelf().await?.files;
    if !stored.is_empty() && !shop.sources.keys().all(|path| stored.contains_key(path)) {
        return Err(usage("This database holds another project's sources. Give the demo a file of its own with --db."));
    }
    take_in(runtime, stepwell_shop::scenarios()).await?;
    if store.last_batch().await? == 0
        && let Err(error) = samples::store(runtime, &shop).await
    {
        output::aside(format_args!("warning: Some sample conversations are missing. {error}"));
    }
    Ok(())
}

fn release() -> Result<Release> {
    let sources = stepwell_shop::sources();
    Release::compile(&sources).map_err(|diagnostics| anyhow!(render(&diagnostics, &sources, false)))
}

/// The key is made for this run and is not stored, so the demo can show one every time.
async fn start_server(runtime: &Runtime) -> Result<()> {
    let listener = match TcpListener::bind(USUAL_ADDRESS).await {
        Ok(listener) => listener,
        Err(_) => TcpListener::bind(FREE_PORT).await?,
    };
    let given = given_key()?;
    let key = given.clone().map_or_else(new_key, Ok)?;
    let (keys, _) = Keys::load(runtime.parts(), Some(&key)).await?;
    let address = listener.local_addr()?;
    let sign_in = if given.is_some() { String::new() } else { format!("#key={key}") };
    output::line(format_args!("Listening on http://{address}\nThe console: http://{address}/console/inbox{sign_in}"));
    output::line(format_args!("API key: {}", if given.is_some() { "the one in STEPWELL_API_KEY" } else { &key }));
    tokio::spawn(stepwell_server::serve(listener, runtime.clone(), keys, Options::USUAL, pending()));
    Ok(())
}

async fn show_ledger(shop: &str) -> Result<()> {
    let url: reqwest::Url = format!("{shop}/ledger").parse()?;
    let entries: Vec<Value> = stepwell_net::client_for(&url).build()?.get(url).send().await?.json().await?;
    output::line(if entries.is_empty() { "\nThe shop recorded nothing." } else { "\nThe shop recorded:" });
    entries.iter().for_each(|entry| output::line(format_args!("  {entry}")));
    Ok(())
}
