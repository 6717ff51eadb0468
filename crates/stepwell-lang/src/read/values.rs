//! Rules, and values with `{{ }}` in them.

use serde_json::Value;
use stepwell_rules::{Rule, SyntaxError, Template};

use super::Reader;
use crate::{Span, yaml::Node};

impl Reader<'_> {
    pub fn rule(self, node: Node) -> Option<Rule> {
        self.rule_at(node.text()?, node.span(), &[])
    }

    /// `also` are names that only this rule has. `{{ }}` around the whole rule changes nothing.
    pub fn rule_at(self, text: &str, span: Span, also: &[&str]) -> Option<Rule> {
        let text = text.trim();
        let bare = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).filter(|rule| !rule.contains("{{"));
        let text = bare.map_or(text, str::trim);
        let rule = Rule::parse(text).map_err(|error| self.syntax_error(error, text, &span)).ok()?;
        self.note_reads(rule.reads(), &span, also);
        Some(rule)
    }

    /// A value of any type.
    pub fn template(self, node: Node) -> Option<Template> {
        self.template_at(&node.to_json(), node.span())
    }

    /// Words for a person to read.
    pub fn wording(self, node: Node) -> Option<Template> {
        self.template_at(&prose(node)?.into(), node.span())
    }

    pub fn template_at(self, value: &Value, span: Span) -> Option<Template> {
        let text = value.as_str().unwrap_or_default();
        let template = Template::parse(value).map_err(|error| self.syntax_error(error, text, &span)).ok()?;
        self.note_reads(template.reads(), &span, &[]);
        Some(template)
    }

    /// Text that is given to the model as it is.
    pub fn prose(self, node: Node) -> Option<String> {
        prose(node).map(|text| text.trim().to_owned())
    }

    fn syntax_error(self, error: SyntaxError, text: &str, span: &Span) {
        let found = self.report.find(span, text);
        let is_verbatim = self.report.source().get(found.clone()) == Some(text);
        let part = error.span.filter(|part| is_verbatim && !part.is_empty() && text.get(part.clone()).is_some());
        let span = part.map_or(span.clone(), |part| found.start + part.start..found.start + part.end);
        let fix = error.fix.unwrap_or_else(|| "Write a rule such as `nights > 7 && bed == \"twin\"`.".into());
        self.report.error(span, error.message).fix(fix);
    }
}

/// Warns where `order #12` has lost its number to a comment.
fn prose<'a>(node: Node<'a>) -> Option<&'a str> {
    let text = node.text()?;
    let end = node.span().end;
    let comment = node.report().source().get(end..).and_then(|after| after.strip_prefix(" #"));
    if node.is_plain() && comment.is_some_and(|comment| comment.starts_with(|c: char| c.is_ascii_digit() || c == '{')) {
        node.report()
            .warning(end + 1..end + 3, "YAML reads everything from this `#` on as a comment, so the text ends here.")
            .fix("Put the whole text in quotes.");
    }
    Some(text)
}
