//! The locks on irreversible tools. The gate takes those of the whole stack, in subagents and flows too.

use stepwell_lang::{Checklist, ChecklistStep, Completion};

use super::{Freshness, condition, criterion, judged_criterion};
use crate::{
    Effect, Question,
    turn::{Try, Turn},
};

/// What one step says to a call of its tool.
enum Lock {
    /// The step does not apply, so it neither holds nor releases the tool.
    Idle,
    Open,
    Shut(String),
}

impl<'t> Turn<'t> {
    fn locking_steps(&self, tool: &str) -> impl Iterator<Item = (&'t Checklist, Vec<&'t ChecklistStep>)> {
        let locks = move |step: &&ChecklistStep| step.locks.iter().any(|locked| locked.as_str() == tool);
        let steps = self
            .active_checklists()
            .map(move |checklist| (checklist, checklist.steps.values().filter(locks).collect::<Vec<_>>()));
        steps.filter(|(_, steps)| !steps.is_empty())
    }

    /// Why the tool is locked, if it is. Every checklist that applies must release it, and at least one must apply.
    pub fn lock_on(&self, tool: &str) -> Try<Option<String>> {
        let (mut is_named, mut is_released) = (false, false);
        for (checklist, steps) in self.locking_steps(tool) {
            is_named = true;
            let locks = steps.into_iter().map(|step| self.lock_of(checklist, step)).collect::<Try<Vec<_>>>()?;
            if locks.iter().any(|lock| matches!(lock, Lock::Open)) {
                is_released = true;
            } else if let Some(Lock::Shut(reason)) = locks.into_iter().find(|lock| matches!(lock, Lock::Shut(_))) {
                return Ok(Some(format!("{tool} is locked. {reason}")));
            }
        }
        Ok((is_named && !is_released)
            .then(|| format!("{tool} is locked: no procedure that uses it is known to apply.")))
    }

    fn lock_of(&self, checklist: &Checklist, step: &ChecklistStep) -> Try<Lock> {
        let armed = self.is_armed(checklist, Freshness::Current)?;
        let applies = self.applies(step.applies_when.as_ref(), Freshness::Current)?;
        if armed == Some(false) || applies == Some(false) {
            return Ok(Lock::Idle);
        }
        let unmet = self.unmet(checklist, step, Freshness::Current)?;
        let own = [(armed, &checklist.applies_when), (applies, &step.applies_when)];
        let undecided = own.into_iter().filter(|(known, _)| known.is_none()).filter_map(|(_, when)| when.as_ref());
        let undecided: Vec<_> = undecided.collect();
        // What the checker must say before the lock can open. `None` stands for something that it cannot settle.
        let mut doubts: Vec<Option<Vec<Question>>> =
            undecided.iter().map(|when| Some(vec![condition(Some(when))?])).collect();
        doubts.extend(unmet.iter().map(|earlier| Some(self.open_questions(earlier)).filter(|open| !open.is_empty())));
        let Some(questions) = doubts.into_iter().collect::<Option<Vec<_>>>().map(|doubts| doubts.concat()) else {
            return Ok(match undecided.first() {
                Some(when) if unmet.is_empty() => Lock::Shut(format!("It is not known yet whether this holds: {when}")),
                _ => Lock::Shut(self.name_open_steps(&unmet)),
            });
        };
        if questions.is_empty() {
            return Ok(Lock::Open);
        }
        let unasked: Vec<_> =
            questions.into_iter().filter(|question| !self.scratch.late.contains(&question.text)).collect();
        if checklist.checker && !unasked.is_empty() {
            return Err(Effect::Judge(Box::new(self.inquiry(unasked))).into());
        }
        if step.allow_when_late && checklist.checker {
            let is_refused = |earlier: &&ChecklistStep| {
                // No checker, late or not, settles a rule over a variable that is still unset.
                let rule = earlier.applies_when.as_ref().filter(|when| when.reads().is_some());
                matches!(self.applies(rule, Freshness::Current), Ok(None))
                    || (self.no_stands(criterion(earlier)) && !self.no_stands(condition(earlier.applies_when.as_ref())))
            };
            let refused: Vec<_> = unmet.into_iter().filter(is_refused).collect();
            return Ok(if undecided.iter().any(|when| self.no_stands(condition(Some(when)))) {
                Lock::Idle
            } else if refused.is_empty() {
                Lock::Open
            } else {
                Lock::Shut(self.name_open_steps(&refused))
            });
        }
        let advice = "The check is still running. Do not ask the customer again; say that it takes a moment.";
        Ok(Lock::Shut(advice.into()))
    }

    /// The checker said no, and nobody has spoken since. Asking again until it is late must not get round that.
    fn no_stands(&self, question: Option<Question>) -> bool {
        let last_words = self.state.lines.last().map_or(0, |line| line.seq);
        question.is_some_and(|question| self.verdict(&question.text, last_words).is_some_and(|verdict| !verdict.holds))
    }

    /// The questions whose answers could still release an unmet step.
    fn open_questions(&self, step: &ChecklistStep) -> Vec<Question> {
        let done = criterion(step).filter(|_| self.has_tool_evidence(step));
        let questions = condition(step.applies_when.as_ref()).into_iter().chain(done);
        questions.filter(|question| self.known_verdict(&question.text, Freshness::Current).is_none()).collect()
    }

    fn name_open_steps(&self, steps: &[&ChecklistStep]) -> String {
        let describe = |step: &&ChecklistStep| {
            let verdict = judged_criterion(step).and_then(|text| self.verdict(text, self.state.marks.evidence));
            let missing =
                verdict.and_then(|verdict| verdict.missing.as_ref()).map(|facts| format!(" Missing: {facts}"));
            format!("\"{}\": {}{}", step.title, step.text, missing.unwrap_or_default())
        };
        format!("Still open: {}", steps.iter().map(describe).collect::<Vec<_>>().join(" "))
    }

    /// The titles of the steps that a tool waits for.
    pub fn prerequisites_of(&self, tool: &str) -> Vec<String> {
        let mut titles: Vec<String> = Vec::new();
        for step in self.required_for(tool) {
            if !titles.contains(&step.title) {
                titles.push(step.title.clone());
            }
        }
        titles
    }

    /// Whether a success of `read` is one of the things that release `write`.
    pub fn is_prerequisite_of(&self, read: &str, write: &str) -> bool {
        self.required_for(write).any(|step| {
            !matches!(step.done_when, Completion::Component(_)) && step.tools.iter().any(|tool| tool.as_str() == read)
        })
    }

    fn required_for(&self, tool: &str) -> impl Iterator<Item = &'t ChecklistStep> {
        self.locking_steps(tool).flat_map(|(checklist, steps)| {
            steps.into_iter().flat_map(|step| &step.requires).filter_map(|id| checklist.steps.get(id))
        })
    }
}
