//! How a tool reaches its service.

use super::Reader;
use crate::{HttpTool, Parameters, text::pattern, yaml::Node};

const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/// A field in which `${NAME}` is read from the environment when it connects.
pub(super) fn connection(node: Node) -> Option<String> {
    let text = node.text()?.trim();
    if pattern!(r"\$\{[A-Za-z_][A-Za-z0-9_]*\}").replace_all(text, "").contains("${") {
        node.error("A `${` here is not followed by a name and a closing brace.").fix("Write it like `${SHOP_URL}`.");
    }
    Some(text.to_owned())
}

/// Where the scheme and host of an address end.
pub(super) fn origin_end(node: Node, url: &str) -> Option<usize> {
    let origin = pattern!(r"^(?:(?i:https?)://|(?:\$\{[^}]*\}://)|\$\{)[^/?#]*").find(url);
    if origin.is_none() {
        node.error("This address does not begin with `https://`, `http://` or `${NAME}`.")
            .fix("Write it in full, as in `${SHOP_URL}/orders`.");
    }
    origin.map(|origin| origin.end())
}

impl Reader<'_> {
    pub(super) fn http(self, node: Node, tool: &str, parameters: &Parameters) -> HttpTool {
        let fields = node.fields(&["method", "url", "headers", "timeout"]);
        let method =
            fields.get("method").map_or(Some("GET"), |method| method.one_of(&METHODS.map(|name| (name, name))));
        let headers = fields.get("headers").map(Node::entries).unwrap_or_default();
        HttpTool {
            method: method.unwrap_or("GET").to_owned(),
            url: fields.required("url").and_then(|url| self.url(url, tool, parameters)).unwrap_or_default(),
            headers: headers.into_iter().filter_map(header).collect(),
            timeout: fields.get("timeout").and_then(Node::duration),
        }
    }

    fn url(self, node: Node, tool: &str, parameters: &Parameters) -> Option<String> {
        let url = connection(node)?;
        let origin_end = origin_end(node, &url)?;
        for hole in pattern!(r"\$?\{+([^{}]*)\}+").captures_iter(&url).filter(|hole| !hole[0].starts_with('$')) {
            let span = node.find(&hole[0]);
            if hole[0].starts_with("{{") {
                self.report
                    .error(span, "A rule is not filled in within an address.")
                    .fix("Write `{name}` here, add that parameter, and fix its value under `with`.");
            } else if hole.get_match().start() < origin_end {
                self.report
                    .error(span, "An argument cannot be part of the host: the model could send the call anywhere.")
                    .fix("Put it after the first `/`.");
            } else if !parameters.contains_key(&hole[1]) {
                self.unknown_argument(&hole[1], span, &format!("`{tool}`"), parameters.keys());
            }
        }
        Some(url)
    }
}

pub(super) fn header(entry: Node) -> Option<(String, String)> {
    if !pattern!(r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$").is_match(entry.key()) {
        entry
            .key_error(format!("`{}` cannot be the name of a header.", entry.key()))
            .fix("Use letters, digits and `-`.");
    }
    Some((entry.key().to_owned(), connection(entry)?))
}
