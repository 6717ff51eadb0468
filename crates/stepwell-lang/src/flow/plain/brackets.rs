//! What stands in round brackets: fixed arguments, limits and values to remember.

use serde_json::{Value, json};

use super::{amounts::amount, lines::masked, work::Named};
use crate::{
    Limit, Parameter, Parameters, Span, Tool, closest,
    read::{Reader, amount_parameter},
    text::{pattern, slug},
};

const LIMIT_FORM: &str = "Write `(limit: 150)`, or `(limit: 150; above that, require approval)`.";

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    }
}

/// What follows the word that makes `setting` a limit.
fn limit_text(setting: &str) -> Option<&str> {
    let word = pattern!("^(?i:limit(?:ed to| of| is)?(?: ?[:=] ?| |$)|(?:max\\.?|maximum|cap|up to)(?: of)?:? ?((?:[A-Z]{3} ?|[$€£¥₹] ?)?[0-9]))").captures(setting)?;
    Some(&setting[word.get(1).map_or(word.get_match().end(), |amount| amount.start())..])
}

/// Splits before each `key:`.
fn settings(inner: &str) -> Vec<&str> {
    let masked = masked(inner);
    let mut start = 0;
    let joints = pattern!("[,;] ?([A-Za-z][A-Za-z0-9 _-]*(: | ?= ?[^=])|(?i:limit|(max|maximum|cap|up to) [^a-z]))")
        .find_iter(&masked)
        .map(|joint| joint.start());
    let ends = joints.filter(|at| !pattern!("(?i)^. ?(above|over|beyond) (that|this|it)").is_match(&masked[*at..]));
    ends.chain([inner.len()]).map(|end| inner[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

impl Reader<'_> {
    /// False if the bracket is only prose. `named` is the last tool before it.
    pub(super) fn bracket(
        self,
        bracket: &str,
        step: &Span,
        mut named: Option<&mut Named>,
        follows_tool: bool,
        collect: &mut Parameters,
    ) -> bool {
        let span = self.report.find(step, bracket);
        let mut understood = false;
        for setting in settings(&bracket[1..bracket.len() - 1]) {
            let (key, value) =
                setting.split_once([':', '=']).map_or(("", setting), |(key, value)| (key.trim(), value.trim()));
            let tool = named.as_ref().and_then(|named| named.tool);
            let parameter = tool.and_then(|tool| parameter_called(tool, key));
            let is_limit = limit_text(setting).is_some()
                && (named.is_some() || setting.to_lowercase().starts_with("limit") && setting.contains(|c: char| c.is_ascii_digit() || c == ':'))
                // A look-up often has a parameter of its own named `limit`.
                && !(parameter.is_some() && tool.is_some_and(|tool| !tool.writes));
            match named.as_deref_mut() {
                _ if key.eq_ignore_ascii_case("remember") => self.remember(value, &span, collect),
                named if is_limit => self.plain_limit(limit_text(setting).unwrap_or_default(), &span, named),
                Some(named) if parameter.is_some() => self.plain_argument(key, value, &span, named),
                _ if let Some(meant) = closest(key, ["limit", "remember"]) => self
                    .report
                    .error(self.report.find(&span, key), format!("`{key}:` means nothing here."))
                    .fix(format!("Did you mean `{meant}:`?")),
                Some(named) if follows_tool && !key.is_empty() => self.plain_argument(key, value, &span, named),
                Some(_)
                    if follows_tool
                        && tool.is_some_and(|tool| tool.writes)
                        && pattern!("(?i)[$€£¥₹] ?[0-9]|[0-9] ?(usd|eur|gbp|dollar|euro|pound)|approv|limit|^max")
                            .is_match(setting) =>
                {
                    self.unreadable_limit(&span);
                }
                _ if understood => self
                    .report
                    .error(self.report.find(&span, setting), "This is not understood.")
                    .fix("Write `name: value`, or move it out of these brackets."),
                _ => return false,
            }
            understood = true;
        }
        understood
    }

    fn unreadable_limit(self, span: &Span) {
        self.report.error(span.clone(), "This looks like a limit, but it is not understood.").fix(LIMIT_FORM);
    }

    fn plain_limit(self, text: &str, span: &Span, named: Option<&mut Named>) {
        let form = pattern!(
            r"(?ix)^(.+?)(?:(?:\x20?[;,.]\x20?|\x20[–—-]\x20|\x20)(?:(?:anything\x20)?(?:above|over|beyond)\x20(?:that|this|it)[,:]?\x20
              (?:((?:(?:it\x20)?(?:requires?|needs?|get|ask\x20for)\x20)?(?:(?:a\x20)?(?:staff|human|manager|supervisor)(?:'s)?\x20)?approval(?:\x20(?:is\x20)?(?:required|needed))?)|refuse)
              |((?:requires?\x20|needs?\x20)?approval\x20(?:required\x20)?above(?:\x20that)?)))?\.?$"
        );
        let Some(parts) =
            form.captures(text).filter(|parts| parts[1].split(' ').count() <= 3 && !parts[1].contains(';'))
        else {
            return self.unreadable_limit(span);
        };
        let Some(named) = named else {
            return self
                .report
                .error(span.clone(), "This limit follows no tool.")
                .fix("Put it right after the `@tool` that it limits.");
        };
        let max = amount(&parts[1], &self.project.settings.currency, self.report, self.report.find(span, &parts[1]));
        let (Some(max), Some(tool)) = (max, named.tool) else { return };
        let Some(parameter) = amount_parameter(&tool.parameters) else {
            return self
                .report
                .error(
                    span.clone(),
                    format!("`{}` has no `amount`, nor just one number, that this limit could be on.", tool.name),
                )
                .fix("Set the limit in tools.yaml, where it can name its parameter.");
        };
        let approval_above = parts.get(2).or(parts.get(3)).is_some();
        let limit = Limit { parameter: Some(parameter.to_owned()), max, approval_above, per: None, within: None };
        self.warn_if_looser(&limit, tool, span.clone());
        named.used.limits.push(limit);
    }

    fn plain_argument(self, key: &str, written: &str, span: &Span, named: &mut Named) {
        let Some(tool) = named.tool else { return };
        let Some((name, parameter)) = parameter_called(tool, key) else {
            return self.unknown_argument(
                key,
                self.report.find(span, key),
                &format!("`{}`", tool.name),
                tool.parameters.keys(),
            );
        };
        let span = self.report.find(span, written);
        if masked(written).contains(';') {
            return self
                .report
                .error(span, "What follows this `;` is not understood.")
                .fix("Write `name: value` after it, or put the whole value in quotes.");
        }
        let value =
            self.typed(written, parameter, &span).and_then(|value| self.argument_at(name, &value, span, parameter));
        named.used.with.extend(value.map(|value| (name.clone(), value)));
    }

    /// The words as a value of the parameter's type.
    fn typed(self, written: &str, parameter: &Parameter, span: &Span) -> Option<Value> {
        let text = written.trim_matches(['"', '`']);
        // Backticks around one of the options, or around digits, only set the value off.
        let is_literal = parameter.options().contains(&text.into())
            || text.chars().all(|c| c.is_ascii_digit())
            || (parameter.kind() == Some("boolean") && boolean(text).is_some())
            || text.contains("{{");
        if let Some(rule) = written.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).filter(|_| !is_literal) {
            return Some(format!("{{{{ {rule} }}}}").into());
        }
        let option = parameter
            .options()
            .iter()
            .find(|option| option.as_str().is_some_and(|option| slug(option, "") == slug(text, "")));
        Some(match parameter.kind() {
            _ if text.contains("{{") => text.into(),
            _ if parameter.options().contains(&text.into()) => text.into(),
            _ if let Some(option) = option => option.clone(),
            Some("number" | "integer") => {
                stepwell_rules::json_number(amount(text, &self.project.settings.currency, self.report, span.clone())?)
            }
            Some("boolean") => boolean(text).map_or_else(|| text.into(), Value::Bool),
            Some("array") => text.split(',').map(str::trim).collect(),
            _ => text.into(),
        })
    }

    /// `bed, one of twin/double`, or several of those with `;` between them.
    fn remember(self, text: &str, span: &Span, collect: &mut Parameters) {
        for part in text.split(';').map(str::trim) {
            let kind = pattern!("(?i)(?:,| -|:)? (?:one of:? (.+)|(?:as )?an? (number|amount|whole number|email(?: address)?|date)|(yes ?(?:/|or) ?no))$").captures(part);
            let names = &part[..kind.as_ref().map_or(part.len(), |kind| kind.get_match().start())];
            let schema = kind.as_ref().map_or(json!({"type": "string"}), schema_of);
            for words in pattern!(",? and |, ?").split(names) {
                let words = words.trim_start_matches("the ").trim_start_matches("their ");
                if !pattern!("^`?[^ 0-9/][^ /]*( [^ /]+){0,2}$").is_match(words) {
                    return self
                        .report
                        .error(span.clone(), "It is not clear what is to be remembered here.")
                        .fix("Write `(remember: bed)`, or `(remember: bed, one of twin/double)`.");
                }
                let name = slug(words, "_");
                self.declare_variable(&name, self.report.find(span, words));
                collect.extend(Parameter::new(&name, schema.clone()).ok().map(|parameter| (name, parameter)));
            }
        }
    }
}

fn schema_of(kind: &regex::Captures) -> Value {
    if let Some(options) = kind.get(1) {
        let joint = if options.as_str().contains('/') { pattern!("/") } else { pattern!(",? or |,") };
        let options: Vec<&str> =
            joint.split(options.as_str()).map(|option| option.trim_matches([' ', '"', '`'])).collect();
        return json!({"type": "string", "enum": options});
    }
    match kind.get(2).map(|word| word.as_str().to_lowercase()).as_deref() {
        None => json!({"type": "boolean"}),
        Some("number" | "amount") => json!({"type": "number"}),
        Some("whole number") => json!({"type": "integer"}),
        Some("date") => json!({"type": "string", "format": "date"}),
        Some(_) => json!({"type": "string", "format": "email"}),
    }
}

/// `late checkout` is `late_checkout`, and `lateCheckout` too.
fn parameter_called<'t>(tool: &'t Tool, words: &str) -> Option<(&'t String, &'t Parameter)> {
    tool.parameters.iter().find(|(name, _)| slug(name, "") == slug(words, ""))
}
