//! Deciding a predicate, each kind by its own decider.

use std::sync::Arc;

use serde_json::Value;
use stepwell_lang::{Code, GateTest, Predicate, ToolName};

use super::{Halt, Try, Turn};
use crate::{
    CodeCall, CodeJob, CodeOutcome, Effect, Finding, Question, QuestionKind, Values, Verdict, gate::Ruling, state::Call,
};

const MAX_CALLS_FROM_CODE: usize = 16;

/// A piece of code on one scope. It runs again from the top after each tool that it calls.
#[derive(Debug)]
pub(crate) struct Evaluation {
    source: Arc<str>,
    args: Option<Value>,
    now: jiff::Timestamp,
    tool_calls: Vec<CodeCall>,
    outcome: Option<Result<(Value, bool), String>>,
}

impl Turn<'_> {
    /// Whether a predicate holds. A sentence goes to the checker, whose silence is a fault.
    pub fn holds(&self, predicate: &Predicate, args: Option<&Values>) -> Try<bool> {
        match predicate {
            Predicate::Rule(rule) => Ok(rule.holds(&self.scope(args))?),
            Predicate::Audience { rule, .. } => match rule.holds(&self.scope(args)) {
                Err(error) if error.missing_key => Ok(false),
                decided => Ok(decided?),
            },
            Predicate::Code(code) => Ok(self.evaluate(code, args)?.1),
            Predicate::Language(sentence) => {
                let question = match args {
                    Some(args) => format!("{sentence} (about a call with {})", Value::from(args.clone())),
                    None => sentence.clone(),
                };
                let verdict = self.judge(QuestionKind::Condition, &question, self.state.marks.facts, &[])?;
                verdict.ok_or_else(|| undecided(sentence))
            }
        }
    }

    pub fn passes(&self, test: &GateTest, args: Option<&Values>) -> Try<bool> {
        match test {
            GateTest::Holds(predicate) => self.holds(predicate, args),
            GateTest::Completed(procedure) => Ok(self.state.completed.contains(procedure)),
        }
    }

    /// As [`Self::holds`] for a flow's own condition, which the agent's model may have answered already.
    /// The checker is asked the sentences `along` with it, to save later calls.
    pub fn flow_holds(&self, predicate: &Predicate, along: &[String]) -> Try<bool> {
        let Predicate::Language(sentence) = predicate else { return self.holds(predicate, None) };
        match self.opinion(sentence) {
            Some(holds) => Ok(holds),
            None => self
                .judge(QuestionKind::Condition, sentence, self.state.marks.facts, along)?
                .ok_or_else(|| undecided(sentence)),
        }
    }

    pub fn opinion(&self, sentence: &str) -> Option<bool> {
        let (basis, verdict) = self.state.opinions.get(sentence)?;
        (*basis >= self.state.marks.facts).then_some(verdict.holds)
    }

    /// The checker's verdict, if it looked at the conversation up to the event `since`.
    pub fn verdict(&self, question: &str, since: u64) -> Option<&Verdict> {
        self.state.verdicts.get(question).filter(|(basis, _)| *basis >= since).map(|(_, verdict)| verdict)
    }

    /// The checker's current verdict, asked for if need be. `None` if it did not come in time.
    pub fn judge(&self, kind: QuestionKind, question: &str, since: u64, along: &[String]) -> Try<Option<bool>> {
        if let Some(verdict) = self.verdict(question, since) {
            return Ok(Some(verdict.holds));
        }
        if self.scratch.late.contains(question) {
            return Ok(None);
        }
        let others = along.iter().filter(|other| *other != question && self.verdict(other, since).is_none());
        let questions = [question].into_iter().chain(others.map(String::as_str));
        let questions = questions.map(|text| Question { kind, text: text.to_owned() }).collect();
        Err(Effect::Judge(Box::new(self.inquiry(questions))).into())
    }

    /// The code's value, and whether Python counts it as true.
    pub fn evaluate(&self, code: &Code, args: Option<&Values>) -> Try<(Value, bool)> {
        let scope = self.scope(args).for_code(code.reads());
        let same = |known: &&Evaluation| known.source == *code.source() && known.args.as_ref() == scope.get("args");
        let known = self.scratch.evaluations.iter().find(same);
        if let Some(outcome) = known.and_then(|known| known.outcome.clone()) {
            return outcome.map_err(|error| Halt::Fault(format!("The procedure's code failed: {error}")));
        }
        Err(Effect::Evaluate(CodeJob {
            source: code.source().clone(),
            scope,
            now: known.map_or(self.now, |known| known.now),
            zone: self.live().settings.timezone.clone(),
            tool_calls: known.map(|known| known.tool_calls.clone()).unwrap_or_default(),
        })
        .into())
    }

    /// The evaluation under way is the last of the list.
    pub fn begin_evaluation(&mut self, job: &CodeJob) {
        let evaluations = &mut self.scratch.evaluations;
        evaluations.retain(|known| known.outcome.is_some());
        let (source, args) = (job.source.clone(), job.scope.get("args").cloned());
        evaluations.push(Evaluation { source, args, now: job.now, tool_calls: job.tool_calls.clone(), outcome: None });
    }

    pub fn take_evaluation(&mut self, outcome: CodeOutcome) {
        match outcome {
            CodeOutcome::Value { value, truthy } => self.end_evaluation(Ok((value, truthy))),
            CodeOutcome::Error(error) => self.end_evaluation(Err(error)),
            CodeOutcome::NeedsTool { .. } if !self.agent_holds() => self.scratch.evaluations.clear(),
            CodeOutcome::NeedsTool { tool, args } => {
                if let Err(error) = self.call_for_code(&tool, &args) {
                    self.end_evaluation(Err(format!("it could not call {tool}. {error}")));
                }
            }
        }
    }

    fn end_evaluation(&mut self, outcome: Result<(Value, bool), String>) {
        if let Some(evaluation) = self.scratch.evaluations.last_mut() {
            evaluation.outcome = Some(outcome);
        }
    }

    fn call_for_code(&mut self, tool: &ToolName, args: &Values) -> Result<(), String> {
        // Without an evaluation, the customer has written since, and the code runs anew.
        let Some(evaluation) = self.scratch.evaluations.last_mut() else { return Ok(()) };
        if evaluation.tool_calls.len() >= MAX_CALLS_FROM_CODE {
            return Err(format!("Code may call at most {MAX_CALLS_FROM_CODE} tools."));
        }
        evaluation.tool_calls.push(CodeCall { tool: tool.clone(), args: args.clone(), result: Value::Null });
        match self.rule_on_new(tool, args, crate::Caller::Code) {
            Ok(Ruling::Admit(permit)) => self.send(permit, crate::Caller::Code),
            Ok(Ruling::Refuse(refusal)) => return Err(refusal.reason),
            Err(Halt::Fault(fault)) => return Err(fault),
            Ok(Ruling::Hold(_)) | Err(Halt::Need(_)) => {
                return Err("Code can only call tools whose guards are plain rules.".to_owned());
            }
        }
        Ok(())
    }

    pub fn give_result_to_code(&mut self, call: &Call) {
        // A body such as `{"verified": false}` is an answer. A bare message means that there is none.
        if call.finding == Some(Finding::Failure) && call.result.is_string() {
            let error = stepwell_rules::display(&call.result);
            return self.end_evaluation(Err(format!("{} failed. {error}", call.tool)));
        }
        if let Some(asked) = self.scratch.evaluations.last_mut().and_then(|known| known.tool_calls.last_mut()) {
            asked.result = (*call.result).clone();
        }
    }
}

fn undecided(sentence: &str) -> Halt {
    Halt::Fault(format!("The model could not decide in time whether {sentence}."))
}
