//! Fixed arguments and limits, on a tool or on a step.

use rust_decimal::Decimal;
use serde_json::Value;
use stepwell_rules::Template;

use super::Reader;
use crate::{Limit, Parameter, Parameters, Span, Tool, text::listed, yaml::Node};

/// The parameter that a limit without a name is on: `amount`, or the only number.
pub fn amount_parameter(parameters: &Parameters) -> Option<&str> {
    let numbers: Vec<_> =
        parameters.iter().filter(|(_, parameter)| parameter.is_numeric() && !parameter.identifier).collect();
    match numbers.as_slice() {
        _ if parameters.contains_key("amount") => Some("amount"),
        [(only, _)] => Some(only),
        _ => None,
    }
}

impl Reader<'_> {
    pub fn unknown_argument<'p>(
        self,
        name: &str,
        span: Span,
        owner: &str,
        known: impl IntoIterator<Item = &'p String>,
    ) {
        if self.names.is_excused(name) {
            return;
        }
        let known: Vec<&str> = known.into_iter().map(String::as_str).collect();
        let otherwise = if known.is_empty() {
            "It has none: remove this.".to_owned()
        } else {
            format!("It has {}.", listed(&known, "and"))
        };
        self.report.error(span, format!("{owner} has no parameter named `{name}`.")).suggest(name, known, otherwise);
    }

    /// The entries of a `with`, for something with these parameters.
    pub fn fixed(self, with: Option<Node>, owner: &str, parameters: &Parameters) -> crate::Fixed {
        let fix = |entry: Node| {
            let Some(parameter) = parameters.get(entry.key()) else {
                self.unknown_argument(entry.key(), entry.key_span(), &format!("`{owner}`"), parameters.keys());
                return None;
            };
            Some((entry.key().to_owned(), self.argument(entry, parameter)?))
        };
        with.map(Node::entries).unwrap_or_default().into_iter().filter_map(fix).collect()
    }

    /// `order_id: 1001` is text where the parameter is.
    pub fn argument(self, entry: Node, parameter: &Parameter) -> Option<Template> {
        let text = entry.as_text().filter(|_| parameter.kind() == Some("string"));
        let value = text.map_or_else(|| entry.to_json(), Value::from);
        if entry.is_broken() { None } else { self.argument_at(entry.key(), &value, entry.span(), parameter) }
    }

    pub fn argument_at(self, name: &str, value: &Value, span: Span, parameter: &Parameter) -> Option<Template> {
        let is_unchecked = has_braces(value) || (value.is_null() && parameter.optional);
        if !is_unchecked && let Err(cause) = parameter.check(value) {
            let options = parameter.options().iter().map(stepwell_rules::display).collect::<Vec<_>>();
            self.report.error(span, format!("`{name}` cannot have this value: {cause}.")).suggest(
                value.as_str().unwrap_or_default(),
                options.iter().map(String::as_str),
                "Give a value that the parameter allows, or a rule between `{{` and `}}`.",
            );
            return None;
        }
        self.template_at(value, span)
    }

    /// One entry of a `limit`: a number, a map, or a list of maps.
    pub fn limits(self, entry: Node, owner: &str, parameters: &Parameters) -> Vec<Limit> {
        let name = entry.key();
        match parameters.get(name) {
            _ if name == "calls" => {}
            None => {
                let known = parameters.keys().cloned().chain(["calls".to_owned()]).collect::<Vec<_>>();
                self.unknown_argument(name, entry.key_span(), &format!("`{owner}`"), &known);
            }
            // Services often take an amount as text, to keep it exact.
            Some(parameter) if parameter.is_numeric() || (name == "amount" && parameter.kind() == Some("string")) => {}
            Some(parameter) if parameter.kind().is_some() => entry
                .key_error(format!("`{name}` is not a number, so it cannot have a limit."))
                .fix("Give it `type: number`, or limit `calls`."),
            Some(_) => {}
        }
        let limits = if entry.is_list() { entry.list() } else { vec![entry] };
        limits.into_iter().filter_map(|node| self.limit(node, (name != "calls").then(|| name.to_owned()))).collect()
    }

    fn limit(self, node: Node, parameter: Option<String>) -> Option<Limit> {
        if !node.is_map() {
            return Some(Limit { parameter, max: maximum(node)?, approval_above: false, per: None, within: None });
        }
        let fields = node.fields(&["max", "above", "per", "within"]);
        let above = fields.get("above").and_then(|above| above.one_of(&[("refuse", false), ("approval", true)]));
        let per = fields.get("per").and_then(|per| self.per(per));
        let within = fields.get("within").and_then(Node::duration);
        let max = maximum(fields.required("max")?)?;
        Some(Limit { parameter, max, approval_above: above.unwrap_or(false), per, within })
    }

    fn per(self, node: Node) -> Option<Template> {
        if node.as_text().is_some_and(|text| !text.contains("{{")) {
            node.warning("This is the same text for every call, so all customers share this one limit.")
                .fix("For a limit on each customer, write \"{{ customer.id }}\".");
        }
        self.template(node)
    }

    /// A step's limit holds beside the tool's, so a higher one changes nothing.
    pub fn warn_if_looser(self, limit: &Limit, tool: &Tool, span: Span) {
        let is_tighter = |own: &&Limit| {
            let is_lower = own.max < limit.max && (limit.approval_above || !own.approval_above);
            let refuses_first = own.max == limit.max && limit.approval_above && !own.approval_above;
            own.parameter == limit.parameter && (is_lower || refuses_first)
        };
        if let Some(own) = tool.limits.iter().find(is_tighter) {
            self.report
                .warning(span, format!("`{}` has its own limit of {}, which a step cannot raise.", tool.name, own.max))
                .fix("Lower this limit, or raise the one in tools.yaml.");
        }
    }
}

fn maximum(node: Node) -> Option<Decimal> {
    node.decimal().and_then(|max| if max < Decimal::ZERO { node.expected("zero or more") } else { Some(max) })
}

fn has_braces(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("{{"),
        Value::Array(items) => items.iter().any(has_braces),
        Value::Object(entries) => entries.values().any(has_braces),
        _ => false,
    }
}
