//! How a tool reaches an MCP server.

use super::http::{connection, header, origin_end};
use crate::{
    McpServer, McpTool,
    text::pattern,
    yaml::{Fields, Node},
};

/// `tool` is the whole definition, in which `node` stands.
pub(super) fn mcp(node: Node, tool: &Fields) -> Option<McpTool> {
    if tool.get("parameters").is_none() {
        node.key_error("This tool has no `parameters`, so its server would be called with no arguments.").fix(
            "Remove the tool and let `stepwell import mcp` write it from the server's own schema. \
             If it takes none, write `parameters: {}`.",
        );
    }
    let fields = node.fields(&["url", "headers", "command", "args", "env", "tool", "timeout"]);
    let place = fields.exactly_one(&["url", "command"])?;
    let is_http = place.key() == "url";
    let foreign: &[&str] = if is_http { &["args", "env"] } else { &["headers"] };
    for entry in foreign.iter().filter_map(|key| fields.get(key)) {
        entry
            .key_error(format!("`{}` means nothing beside `{}`.", entry.key(), place.key()))
            .fix("A `url` takes `headers`, and a `command` takes `args` and `env`.");
    }
    Some(McpTool {
        server: if is_http { remote(place, &fields) } else { program(place, &fields) }?,
        tool: fields.string("tool").unwrap_or_else(|| tool.node().key().to_owned()),
        timeout: fields.get("timeout").and_then(Node::duration),
    })
}

fn remote(node: Node, fields: &Fields) -> Option<McpServer> {
    let url = connection(node)?;
    origin_end(node, &url)?;
    if let Some(hole) = pattern!(r"(?:^|[^$])(\{[^}]*\}+)").captures(&url) {
        node.report()
            .error(node.find(&hole[1]), "Nothing but `${NAME}` is filled in within an MCP server's address.")
            .fix("Remove this. The arguments are sent in the call itself.");
    }
    let headers = fields.get("headers").map(Node::entries).unwrap_or_default();
    Some(McpServer::Http { url, headers: headers.into_iter().filter_map(header).collect() })
}

fn program(node: Node, fields: &Fields) -> Option<McpServer> {
    let command = connection(node)?;
    // A path may have spaces in it, but a bare name does not.
    if command.is_empty() || pattern!(r"^[^/\\ ]+ ").is_match(&command) {
        node.error("`command` is the program alone, and no shell reads it.")
            .fix("Write it like `command: python3, args: [server.py]`.");
    }
    let args = fields.get("args").map(Node::list).unwrap_or_default().into_iter().filter_map(connection).collect();
    let env = fields.get("env").map(Node::entries).unwrap_or_default().into_iter().filter_map(variable).collect();
    Some(McpServer::Stdio { command, args, env })
}

fn variable(entry: Node) -> Option<(String, String)> {
    if !pattern!("^[A-Za-z_][A-Za-z0-9_]*$").is_match(entry.key()) {
        entry
            .key_error(format!("`{}` cannot be the name of an environment variable.", entry.key()))
            .fix("Use letters, digits and `_`.");
    }
    Some((entry.key().to_owned(), connection(entry)?))
}
