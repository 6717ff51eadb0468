//! Conditions and gates.

use super::Reader;
use crate::{
    Code, Gate, GateTest, Predicate,
    text::pattern,
    yaml::{Fields, Node},
};

pub(crate) const PREDICATE_KEYS: [&str; 4] = ["rule", "audience", "code", "language"];
const TEST_KEYS: [&str; 5] = ["rule", "audience", "code", "language", "completed"];
pub(crate) const GATE_KEYS: [&str; 7] = ["rule", "audience", "code", "language", "completed", "message", "on_fail"];

/// Whether text has a rule's punctuation, which no sentence has.
pub(crate) fn looks_like_rule(text: &str) -> bool {
    pattern!(r"==|!=|&&|\|\||\{\{|^[a-z_.]+\s*[<>]=?\s*[0-9a-z_.]+$|^!?(has|size)\(|^!?(results|customer|args)[.\[]\S")
        .is_match(text)
}

impl Reader<'_> {
    pub fn predicate(self, node: Node) -> Option<Predicate> {
        if node.is_map() {
            return self.keyed_predicate(node.fields(&PREDICATE_KEYS).exactly_one(&PREDICATE_KEYS)?);
        }
        if node.as_bool().is_some() {
            return self.rule_at(&node.text()?.to_lowercase(), node.span(), &[]).map(Predicate::Rule);
        }
        let text = node.as_text().map(str::trim).filter(|text| !text.is_empty());
        let text = text.or_else(|| node.expected("a sentence, or a rule such as `{rule: nights > 7}`"))?;
        if pattern!(r"(?i)^</?[a-z]|</?code").is_match(text) {
            return self.tagged_code(node).map(Predicate::Code);
        }
        if looks_like_rule(text) {
            node.warning("This looks like a rule, but as it is written a model judges it as a sentence.")
                .fix("To have it decided in code, write it as `{rule: ...}`.");
        }
        self.prose(node).map(Predicate::Language)
    }

    /// The value under one of [`PREDICATE_KEYS`].
    pub fn keyed_predicate(self, entry: Node) -> Option<Predicate> {
        match entry.key() {
            "rule" => self.rule(entry).map(Predicate::Rule),
            "audience" => self.audience(entry.text()?, entry.span()),
            "code" => self.code(entry).map(Predicate::Code),
            _ => self.prose(entry).map(Predicate::Language),
        }
    }

    /// Python, bare or in its tag.
    pub fn code(self, node: Node) -> Option<Code> {
        let text = node.text()?;
        if text.trim_start().starts_with('<') { self.tagged_code(node) } else { self.python(node, text) }
    }

    fn tagged_code(self, node: Node) -> Option<Code> {
        let text = node.text()?.trim();
        let tagged = pattern!(
            r#"(?s)^(?i:<code(?:\s+lang(?:uage)?\s*=\s*["'“”]?([^"'“”>\s]*)["'“”]?)?\s*>)(.*?)((?i:</code\s*>))?$"#
        );
        let Some(parts) = tagged.captures(text) else {
            node.error("This is neither a sentence nor a `<code>` tag alone.")
                .fix("Write code as `<code lang=\"python\">...</code>`, with nothing around it.");
            return None;
        };
        if let Some(language) = parts.get(1).filter(|name| !name.as_str().to_lowercase().starts_with("py")) {
            self.report
                .error(node.find(language.as_str()), format!("Code cannot be written in `{}`.", language.as_str()))
                .fix("Write it in Python, or as `{rule: ...}`.");
            return None;
        }
        if parts.get(3).is_none() {
            let after = self.report.source().get(node.span().end..).unwrap_or_default();
            node.error("This `<code>` tag does not end with `</code>`.").fix(
                if after.trim_start_matches(' ').starts_with('#') {
                    "YAML reads ` #` as the start of a comment, which cut the code off. Put the whole tag in quotes."
                } else {
                    "End it with `</code>`, and write nothing after that."
                },
            );
            return None;
        }
        self.python(node, &parts[2])
    }

    /// A gate of a tool: a sentence, or a map with its test and its settings.
    pub fn gate(self, node: Node) -> Option<Gate> {
        if node.is_map() {
            let fields = node.fields(&GATE_KEYS);
            return self.gate_with(node.key(), self.gate_test(&fields), &fields);
        }
        let test = GateTest::Holds(self.predicate(node)?);
        Some(Gate { name: node.key().to_owned(), test, message: None, escalates: false })
    }

    pub fn gate_test(self, fields: &Fields) -> Option<GateTest> {
        let entry = fields.exactly_one(&TEST_KEYS)?;
        match entry.key() {
            "completed" => self.procedure(entry.text()?, entry.span()).map(GateTest::Completed),
            _ => self.keyed_predicate(entry).map(GateTest::Holds),
        }
    }

    pub fn gate_with(self, name: &str, test: Option<GateTest>, settings: &Fields) -> Option<Gate> {
        let message = settings.get("message").and_then(|message| self.wording(message));
        let escalates = settings.get("on_fail").and_then(|node| node.one_of(&[("refuse", false), ("escalate", true)]));
        Some(Gate { name: name.to_owned(), test: test?, message, escalates: escalates.unwrap_or(false) })
    }

    /// Takes off the indentation that all lines share, which Python would refuse.
    fn python(self, node: Node, source: &str) -> Option<Code> {
        let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let Some(shared) = source.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min() else {
            node.error("This code is empty.").fix("Write Python whose last statement is an expression.");
            return None;
        };
        let lines: Vec<&str> = source.lines().map(|line| line.get(shared..).unwrap_or_default()).collect();
        let code = Code::new(lines.join("\n").trim());
        let written = crate::WrittenCode { file: self.report.file().to_owned(), span: node.span(), code: code.clone() };
        self.names.code.borrow_mut().push(written);
        Some(code)
    }
}
