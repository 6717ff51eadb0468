//! Tools from an MCP server's answer to `tools/list`.

use serde_json::{Value, json};
use stepwell_lang::McpServer;

use crate::{
    Catalogue, Definition, Entry, brief,
    parameters::Gathered,
    schema::{Copied, Document},
};

/// `server` is written into each tool as it is.
pub fn from_mcp(server: &McpServer, listed: &[Value]) -> Catalogue {
    let copied = Copied::default();
    let entry = |tool: &Value| {
        let name = tool["name"].as_str()?;
        Some(Entry { id: name.to_owned(), label: name.to_owned(), tool: define(server, name, tool, &copied) })
    };
    Catalogue { entries: listed.iter().filter_map(entry).collect(), ..Catalogue::default() }
}

fn define(server: &McpServer, name: &str, tool: &Value, copied: &Copied) -> Result<Definition, String> {
    if tool["execution"]["taskSupport"] == "required" {
        return Err("it runs only as a background task".into());
    }
    let (document, mut gathered) = (Document(&tool["inputSchema"], copied), Gathered::default());
    gathered.add_properties(document, &document.flat(document.0)?, Ok)?;
    if tool["annotations"]["readOnlyHint"] == true {
        gathered.notes.push("The server says that it only reads. If you trust that, add `effect: read`.".into());
    }
    let mut mcp = match server {
        McpServer::Http { url, headers } => json!({"url": url, "headers": headers, "tool": name}),
        McpServer::Stdio { command, args, env } => json!({"command": command, "args": args, "env": env, "tool": name}),
    };
    if let Some(fields) = mcp.as_object_mut() {
        fields.retain(|_, value| *value != json!({}) && *value != json!([]));
    }
    let description = brief(tool["description"].as_str().or(tool["title"].as_str()).unwrap_or(name));
    let fields = json!({"description": description, "parameters": gathered.parameters, "mcp": mcp});
    Ok(Definition { fields, notes: gathered.notes })
}
