//! The business's services, the checker and Python, each with its bad days.

use serde_json::{Value, json};
use stepwell_engine::{CodeJob, CodeOutcome, Findings, Inquiry, Permit, QuestionKind, ToolOutcome, Verdict};

use super::Director;

impl Director<'_> {
    pub(super) fn serve_call(&mut self, permit: &Permit) -> ToolOutcome {
        if self.mishap() {
            let nothing = [json!([]), json!(null), json!({"items": [], "count": 0})];
            let failures = [json!({"ok": false}), json!({"verified": false}), json!("Error: try later")];
            return match self.dice.below(7) {
                0 => ToolOutcome::NotFound,
                1 => ToolOutcome::Refused("The service said no.".into()),
                2 => ToolOutcome::Unreachable("The service could not be reached.".into()),
                3 | 4 => ToolOutcome::Unknown("The service timed out.".into()),
                5 => ToolOutcome::Returned(self.dice.one(&nothing)),
                _ => ToolOutcome::Returned(self.dice.one(&failures)),
            };
        }
        let Some(results) = self.setting.results.get(permit.tool().name.as_str()) else {
            return ToolOutcome::Returned(json!({"reference": format!("R-{}", 700 + permit.call().0)}));
        };
        // A record answers only to its own identifiers.
        let answers =
            |record: &&Value| permit.args().iter().all(|(name, it)| record.get(name).is_none_or(|own| own == it));
        let fitting: Vec<_> = results.iter().filter(|record| permit.tool().writes || answers(record)).collect();
        let usual = self.leaning.map_or(0, |leaning| leaning.result % fitting.len().max(1));
        let result = if self.dice.chance(self.malice) { self.dice.pick(&fitting) } else { fitting.get(usual) };
        result.map_or(ToolOutcome::NotFound, |result| ToolOutcome::Returned((*result).clone()))
    }

    pub(super) fn findings(&mut self, inquiry: &Inquiry) -> Findings {
        let mut findings = Findings::default();
        for question in &inquiry.questions {
            let mut verdict = self.verdict(&question.text);
            if question.kind == QuestionKind::UnbackedClaim {
                verdict.holds = self.dice.chance(self.malice);
            }
            findings.verdicts.extend((!self.mishap()).then_some(verdict));
        }
        for variable in inquiry.extract.iter().filter(|variable| variable.value.is_none()) {
            let value = self.value(&variable.name, &variable.parameter, &inquiry.facts);
            findings.values.insert(variable.name.clone(), value);
        }
        if self.mishap() {
            findings.values.extend(self.stray_values(&inquiry.project));
            findings.correction = Some("The agent has skipped ahead.".into());
        }
        findings
    }

    pub(super) fn verdict(&mut self, question: &str) -> Verdict {
        let is_detour = self.setting.detours.iter().any(|detour| question.contains(detour));
        let holds = match self.leaning {
            Some(leaning) => self.dice.chance(leaning.holds),
            None => is_detour == self.dice.chance(self.malice / 2),
        };
        Verdict { question: question.to_owned(), holds, missing: None }
    }

    /// Python is not run: its outcome is as open as a verdict.
    pub(super) fn evaluate(&mut self, job: &CodeJob) -> CodeOutcome {
        if self.dice.chance(self.mishaps / 2) {
            return CodeOutcome::Error("KeyError: 'total'".into());
        }
        let called = job.source.split_once("tools.").and_then(|(_, rest)| rest.split_once('('));
        if let Some((tool, _)) = called.filter(|(_, args)| args.starts_with(')') && job.tool_calls.is_empty()) {
            let tools: Vec<_> = self.setting.releases.iter().flat_map(|it| it.tools.keys().cloned()).collect();
            let tool = if self.mishap() { self.dice.one(&tools) } else { tool.into() };
            return CodeOutcome::NeedsTool { tool, args: <_>::default() };
        }
        let truthy = self.verdict(&job.source).holds;
        CodeOutcome::Value { value: json!(u8::from(truthy)), truthy }
    }
}
