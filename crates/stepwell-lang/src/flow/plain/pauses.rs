//! `CHECKPOINT:` and `GATE:`.

use crate::{
    Checkpoint, Gate, GateTest, Predicate, Span, StepKind,
    flow::tree::Action,
    read::{Reader, mentions},
    text::pattern,
};

impl Reader<'_> {
    pub(super) fn plain_checkpoint(self, text: &str, span: &Span) -> Action {
        if let Some((_, tool)) = mentions(text, self.project).first() {
            self.report
                .error(self.report.find(span, &text[tool.clone()]), "A checkpoint cannot call a tool.")
                .fix("Name the tool in the next step: the checkpoint covers it there.");
        }
        let question = pattern!(r#""([^"]*\?)"\.?$"#).captures(text).and_then(|quoted| quoted.get(1));
        let about = text[..question.map_or(text.len(), |question| question.start())].to_lowercase();
        let (customer, staff) = who_agrees(&about);
        if pattern!("(above|over|more than|exceeds?|limit:?) [^ 0-9]{0,3} ?[0-9]").is_match(&about) {
            self.report
                .warning(span.clone(), "This checkpoint applies to every call, whatever its amount.")
                .fix("For a threshold, write `(limit: 150; above that, require approval)` after the tool.");
        }
        let text = question.and_then(|question| self.template_at(&question.as_str().into(), span.clone()));
        Action::Simple(StepKind::Checkpoint(Checkpoint { customer, staff, text, timeout: None }))
    }

    pub(super) fn plain_gate(self, text: &str, span: &Span) -> Action {
        let Some(parts) = pattern!(r#"^(`[^`]+`|"[^"]+"|[^"`]+?)[.,;]?(?: (?:[–—-] )?"([^"]+)"\.?)?$"#).captures(text)
        else {
            return self.unreadable_gate(span);
        };
        let completed =
            pattern!("^(?i:completed?:? )|(?: must (?:be|have)| has been| has| is)? (?:completed?|done|passed)$");
        let written = completed.replace_all(&parts[1], "");
        let test = match self.named_procedure(&written) {
            Ok(id) => Some(GateTest::Completed(id)),
            Err(rule) if written.starts_with('`') => {
                self.rule_at(rule, self.report.find(span, rule), &[]).map(|rule| GateTest::Holds(Predicate::Rule(rule)))
            }
            Err(name) if !name.contains(' ') => {
                self.procedure(name, self.report.find(span, name)).map(GateTest::Completed)
            }
            Err(_) => return self.unreadable_gate(span),
        };
        let message = parts.get(2).and_then(|message| self.template_at(&message.as_str().into(), span.clone()));
        test.map_or(Action::Broken, |test| {
            Action::Simple(StepKind::Gate(Gate { name: String::new(), test, message, escalates: false }))
        })
    }

    fn unreadable_gate(self, span: &Span) -> Action {
        self.report
            .error(span.clone(), "This gate is neither a rule in backticks nor the name of a procedure.")
            .fix("Write it like GATE: `nights <= 7`, or like GATE: check-guest.");
        Action::Broken
    }
}

/// Whether the customer must agree, and whether staff must. `text` is in lower case.
fn who_agrees(text: &str) -> (bool, bool) {
    let text = pattern!("(no|without)( [a-z']+){0,2} (approval|sign[ -]?off)").replace_all(text, "");
    let by_customer = pattern!(
        "(?x)(customer|caller|client|guest|user|their|them)('s)?(\\x20(must|to|has\\x20to|explicit))?\\x20(approv|authori|sign|confirm|agree|consent|accept|say|yes|ok)[a-z]*
        |((approv[a-z]*|sign[\\x20-]?off)\\x20(from|of|by)|with|from|ask|and)\\x20(both\\x20)?(the\\x20)?(customer|caller|client|guest|user)
        |^\\(?(both:?\\x20)?(the\\x20)?customer"
    );
    let rest = by_customer.replace_all(&text, " ");
    let staff_word = pattern!(
        "(?x)(with|from|by|ask|get|needs?|requires?|^\\(?)\\x20?(an?\\x20|the\\x20|your\\x20)?([a-z]+\\x20){0,1}(staff|manager|supervisor|human|lead|team)($|[^a-z'])
        |and\\x20(an?\\x20|the\\x20)?(staff|manager|supervisor|human|team\\x20lead)
        |(staff|manager|supervisor|human|lead|team)('s)?(\\x20(member|must|to))*\\x20(confirm|review|check|agree|ok)"
    );
    let approval =
        pattern!("approv(al|es?|er|ed by)($|[^a-z])|signs?[ -]?off|signed off|authori[sz](ation|es?)($|[^a-z])");
    let both = pattern!(r"^\(?both($|[.):])").is_match(&text);
    let staff = both || approval.is_match(&rest) || staff_word.is_match(&rest);
    // "Confirm the amount, and get a manager's approval" asks two people.
    let confirms_first = pattern!("^confirm .*(and|then|;) ").is_match(&text) && approval.is_match(&rest);
    (both || !staff || by_customer.is_match(&text) || confirms_first, staff)
}
