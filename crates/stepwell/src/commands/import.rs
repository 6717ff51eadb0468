//! `stepwell import`

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use serde_json::json;
use stepwell_import::{Catalogue, LARGEST_SPEC, append, from_mcp, from_openapi};
use stepwell_lang::{McpServer, is_source, text::slug};
use stepwell_net::secrets;
use stepwell_tools::mcp::Mcp;
use stepwell_writer::save;

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::{self, Folder},
    output::{self, count},
};

#[derive(clap::Args)]
pub struct Import {
    #[command(subcommand)]
    from: Source,
}

#[derive(clap::Subcommand)]
enum Source {
    /// Add a tool for each operation of an OpenAPI document
    Openapi(FromOpenapi),
    /// Add the tools of an MCP server
    #[command(override_usage = "stepwell import mcp [OPTIONS] <URL> [DIR]\n       \
                                stepwell import mcp [OPTIONS] [DIR] -- <COMMAND>...")]
    Mcp(FromMcp),
}

#[derive(clap::Args)]
struct FromOpenapi {
    /// The document, in JSON or YAML
    spec: PathBuf,
    #[command(flatten)]
    folder: Folder,
    /// What the environment variables begin with, as SHOP in SHOP_URL [default: from the document's title]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
struct FromMcp {
    /// The server's address, which may hold ${NAME}
    url: Option<String>,
    /// The project's folder [default: .]
    dir: Option<PathBuf>,
    /// The program that is the server, and its arguments
    #[arg(last = true)]
    command: Vec<String>,
    /// A header to send, such as 'Authorization: Bearer ${DESK_KEY}'
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// An environment variable to give the program
    #[arg(long, value_name = "NAME[=VALUE]", requires = "command")]
    env: Vec<String>,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
struct Choice {
    /// Only these, by the service's name for each or the tool's
    #[arg(long, value_name = "NAME", num_args = 1..)]
    only: Vec<String>,
    /// Show the tools, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Import {
    pub async fn run(self) -> Outcome {
        match self.from {
            Source::Openapi(FromOpenapi { spec, folder, name, choice }) => {
                folder.must_exist()?;
                let text = folder::read_up_to(LARGEST_SPEC, &spec, &spec.to_string_lossy());
                let text =
                    text.map_err(|problem| usage(format!("{} Give the path of a saved document.", problem.message)))?;
                choice.add(&from_openapi(&text, name.as_deref())?, &folder.dir)
            }
            Source::Mcp(from) => {
                let (server, folder) = from.server()?;
                folder.must_exist()?;
                let listed = Mcp::default().list_tools(&server).await.map_err(|cause| anyhow!(cause))?;
                from.choice.add(&from_mcp(&server, &listed), &folder.dir)
            }
        }
    }
}

impl FromMcp {
    fn server(&self) -> Result<(McpServer, Folder)> {
        let (server, dir) = match (&self.url, self.command.split_first()) {
            (Some(url), None) => {
                let headers = self.header.iter().map(|line| header(line)).collect::<Result<_>>()?;
                (McpServer::Http { url: url.clone(), headers }, self.dir.clone())
            }
            (dir, Some((command, args))) if self.dir.is_none() && dir.iter().all(|dir| !dir.contains("://")) => {
                let env: BTreeMap<_, _> = self.env.iter().map(|setting| variable(setting)).collect();
                (McpServer::Stdio { command: command.clone(), args: args.to_vec(), env }, dir.as_ref().map(Into::into))
            }
            _ => return Err(usage("Give either the server's address, or `--` and the command that starts it.")),
        };
        Ok((server, Folder { dir: dir.unwrap_or_else(|| ".".into()) }))
    }
}

fn header(line: &str) -> Result<(String, String)> {
    let (name, value) = line.split_once(':').ok_or_else(|| usage("Write a header like 'X-Key: ${DESK_KEY}'."))?;
    Ok((name.trim().to_owned(), kept_out(&format!("MCP_{}", slug(name, "_").to_uppercase()), value)))
}

fn variable(setting: &str) -> (String, String) {
    match setting.split_once('=') {
        Some((name, value)) => (name.to_owned(), kept_out(name, value)),
        None => (setting.to_owned(), format!("${{{setting}}}")),
    }
}

/// A value that is written out may be a key, so it is used now and only `variable` goes into the file.
fn kept_out(variable: &str, value: &str) -> String {
    if value.contains("${") {
        return value.trim().to_owned();
    }
    secrets::provide(variable, value);
    format!("${{{variable}}}")
}

impl Choice {
    fn add(&self, catalogue: &Catalogue, dir: &Path) -> Outcome {
        let names = fs::read_dir(dir)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let found = names.filter(|name| name.starts_with("tools.") && is_source(name)).min();
        let name = found.as_deref().unwrap_or("tools.yaml");
        let path = dir.join(name);
        let existing = found.as_ref().map(|_| folder::read(&path, name)).transpose();
        let existing = existing.map_err(|problem| anyhow!(problem.message))?;
        let imported = append(existing.as_deref().unwrap_or_default(), catalogue, &self.only)?;
        let writes = !self.dry_run && !imported.added.is_empty();
        match &existing {
            Some(old) if writes => save::replace(&path, old, &format!("{old}{}", imported.text))?,
            None if writes => save::create(&path, &imported.text)?,
            _ => {}
        }
        let tools = count(imported.added.len(), "tool");
        if self.json {
            let mut report = json!(imported);
            report["written"] = writes.then(|| path.to_string_lossy()).into();
            output::json(&report);
        } else if self.dry_run {
            let shown =
                format!("{}\n\n{imported}\nWould add {tools} to {name}.", imported.text.replace('\r', "").trim());
            output::report(&shown.trim_start(), false);
        } else {
            output::report(&format!("{imported}\nAdded {tools} to {name}.").trim_start(), false);
        }
        let is_all_there = self.only.is_empty() || imported.skipped.is_empty();
        fine_if(is_all_there && imported.added.len() + imported.kept.len() > 0)
    }
}
