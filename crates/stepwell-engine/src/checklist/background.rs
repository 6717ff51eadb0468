//! The checker's work beside the conversation: ticking steps, extracting variables, noticing drift.

use super::{Freshness, condition, criterion};
use crate::{
    Effect, Event, Findings, Inquiry, Mark, Question, Setter, Source, Values, VariableOffer,
    turn::{Try, Turn},
};

impl Turn<'_> {
    /// Sends, as one batch, whatever has not been asked on the present evidence. No reply waits for it.
    pub fn check_in_background(&mut self) -> Try<()> {
        if self.agents().next().is_none() || self.state.run().is_some() {
            return Ok(());
        }
        let (questions, evidence) = (self.open_checklist_questions()?, self.state.marks.evidence);
        let checked = self.active_checklists().filter(|checklist| checklist.checker);
        let mut checklist = self.checklist_items(checked)?;
        if checklist.iter().all(|item| matches!(item.mark, Mark::Done | Mark::Skipped)) {
            checklist.clear();
        }
        let (basis, asked) = &mut self.scratch.checking;
        let is_new_evidence = std::mem::replace(basis, evidence) != evidence;
        if is_new_evidence {
            asked.clear();
        }
        let questions: Vec<Question> = questions.into_iter().filter(|q| asked.insert(q.text.clone())).collect();
        let mut inquiry = self.inquiry(questions);
        if is_new_evidence && self.state.customer_wrote() {
            inquiry = Inquiry { extract: self.unset_agent_variables(), checklist, ..inquiry };
        }
        if !(inquiry.questions.is_empty() && inquiry.extract.is_empty() && inquiry.checklist.is_empty()) {
            self.output.effects.push(Effect::Check(Box::new(inquiry)));
        }
        Ok(())
    }

    fn open_checklist_questions(&self) -> Try<Vec<Question>> {
        let mut questions = Vec::new();
        for checklist in self.active_checklists().filter(|checklist| checklist.enabled && checklist.checker) {
            questions.extend(condition(checklist.applies_when.as_ref()));
            if self.is_armed(checklist, Freshness::Latest)? != Some(true) {
                continue;
            }
            for step in checklist.steps.values() {
                questions.extend(condition(step.applies_when.as_ref()));
                if self.has_tool_evidence(step) && self.mark_of(checklist, step)? != Mark::Skipped {
                    questions.extend(criterion(step));
                }
            }
        }
        // A yes stands until a lock needs a current one.
        questions.retain(|question| {
            self.known_verdict(&question.text, Freshness::Latest) != Some(true)
                && self.known_verdict(&question.text, Freshness::Current).is_none()
        });
        Ok(questions)
    }

    fn unset_agent_variables(&self) -> Vec<VariableOffer> {
        let declared = self.agents().flat_map(|agent| &agent.variables);
        let unset = declared.filter(|(name, _)| self.state.variable(name).is_none());
        unset.map(|(name, variable)| self.offer_variable(name, variable, Source::Agent)).collect()
    }

    /// Findings about a conversation that has moved on are metered and not used.
    pub fn take_check(&mut self, basis: u64, findings: Findings) {
        let Findings { mut verdicts, values, correction, usage } = findings;
        let is_current = basis >= self.state.marks.evidence;
        verdicts.retain(|verdict| is_current && self.scratch.checking.1.contains(&verdict.question));
        self.emit(Event::Judged { basis, verdicts, usage });
        if !is_current || self.state.run().is_some() {
            return;
        }
        let unset = self.unset_agent_variables();
        let is_sound = |(name, value): &(String, serde_json::Value)| {
            let variable = unset.iter().find(|variable| variable.name == *name).map(|variable| &variable.parameter);
            variable.is_some_and(|v| v.check(value).is_ok()) && self.check_origin(name, variable, value).is_ok()
        };
        let values: Values = values.into_iter().filter(is_sound).collect();
        if !values.is_empty() {
            self.emit(Event::VariablesSet { values, by: Setter::Agent });
        }
        correction.into_iter().for_each(|text| self.emit(Event::Corrected { text }));
    }
}
