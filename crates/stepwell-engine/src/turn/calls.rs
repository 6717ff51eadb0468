//! A call's life after the gate: leaving, coming back, and what its result means.

use std::sync::Arc;

use serde_json::Value;
use stepwell_lang::{Tool, ToolName, ToolUse};
use stepwell_rules::{RuleError, display};
use stepwell_words::Phrase;

use super::{Try, Turn, engine_can_call};
use crate::{
    Caller, Effect, Event, Failure, FailureKind, Finding, Move, Permit, RunOutcome, ToolOutcome, Values,
    gate::{Held, Refusal, Ruling},
    state::{Call, Custody},
};

/// Further tries of an idempotent write whose outcome is not known.
const MAX_RETRIES: u32 = 2;

impl<'t> Turn<'t> {
    /// The open step's entry for the tool.
    pub fn own_use(&self, tool: &str) -> Option<&'t ToolUse> {
        self.open_step()?.work()?.tools.iter().find(|used| used.tool.as_str() == tool)
    }

    pub fn make_call(&mut self, tool: &ToolName, args: &Values, by: Caller) -> Try<()> {
        let ruling = self.rule_on_new(tool, args, by)?;
        if let Ruling::Admit(Permit { .. }) | Ruling::Hold(_) = ruling
            && self.live().is_write(tool)
        {
            let replaced: Vec<_> = self.replaced_by_a_new_write().map(|draft| draft.call).collect();
            self.drop_drafts("Another call took its place.", |draft| replaced.contains(&draft.call));
        }
        match ruling {
            Ruling::Admit(permit) => self.send(permit, by),
            Ruling::Hold(Held { call, args, chosen, .. }) => {
                self.emit(Event::CallDrafted { call, tool: tool.clone(), args, chosen });
            }
            Ruling::Refuse(refusal) => self.turn_down(tool, args, by, refusal),
        }
        Ok(())
    }

    pub fn send(&mut self, permit: Permit, by: Caller) {
        let tool = permit.tool();
        if tool.writes {
            self.release_deferred();
            self.spend_checkpoint();
        }
        let (call, args) = (permit.call(), permit.args().clone());
        self.emit(Event::CallStarted { call, tool: tool.name.clone(), args, writes: tool.writes, by });
        self.scratch.reserved.clear();
        self.wait_for(Effect::Call(permit));
    }

    pub fn turn_down(&mut self, tool: &ToolName, args: &Values, by: Caller, refusal: Refusal) {
        let Refusal { mut reason, policy } = refusal;
        let message = policy.as_ref().and_then(|policy| policy.message.clone());
        if message.is_some() {
            reason.push_str(" The customer has been told.");
        }
        match by {
            Caller::Model => self.refuse(Move::Call { tool: tool.clone(), args: args.clone() }, reason.clone()),
            _ => self.emit(Event::CallRefused { tool: tool.clone(), args: args.clone(), reason: reason.clone() }),
        }
        message.into_iter().for_each(|message| self.say_as_procedure(message.into()));
        let own = self.own_use(tool);
        let no_choice = own.zip(self.tool(tool)).is_some_and(|(used, tool)| {
            engine_can_call(tool, used)
                && self.open_step().and_then(|step| step.work()).is_some_and(|w| w.tools.len() == 1)
        });
        let Some(policy) = policy else {
            match by {
                Caller::Model => {}
                _ if no_choice || self.tool(tool).is_none() => self.break_down(format!("{tool} cannot run. {reason}")),
                _ => self.scratch.replan = true,
            }
            return;
        };
        let failure = Failure { kind: policy.kind, gate: policy.gate, why: reason, settled: no_choice };
        if policy.escalates {
            self.hand_off_with(failure.why, RunOutcome::Escalated, Phrase::Handoff);
        } else if no_choice {
            self.fail(failure);
        } else {
            self.count_against_step(tool, failure);
        }
    }

    fn count_against_step(&mut self, tool: &str, failure: Failure) {
        self.scratch.surprised = true;
        if self.state.run().is_none() {
            self.miss_as_agent(tool, failure);
        } else if self.own_use(tool).is_some() {
            self.miss(failure.kind, failure.gate, &failure.why);
        }
    }

    /// A call was under way when the process stopped.
    pub fn recover_call(&mut self) -> bool {
        let Some(call) = self.running() else { return false };
        let why = "The server stopped before the answer came.".to_owned();
        if call.writes || !self.retry(&call, &why) {
            self.take_result(ToolOutcome::Unknown(why));
        }
        true
    }

    fn running(&self) -> Option<Call> {
        self.state.calls.get(&self.state.running?).cloned()
    }

    fn retry(&mut self, call: &Call, why: &str) -> bool {
        let may_call = !matches!(self.state.custody, Custody::Staff | Custody::Closed);
        let Some(permit) = self.renew(call).filter(|_| may_call && call.retries < MAX_RETRIES) else { return false };
        self.emit(Event::CallRetried { call: call.id, why: why.to_owned() });
        self.wait_for(Effect::Call(permit));
        true
    }

    /// Only a success settles a write that may have gone through: a refusal of its retry may mean "already done".
    pub fn take_result(&mut self, outcome: ToolOutcome) {
        let Some(call) = self.running() else { return };
        let tool = self.tool(&call.tool);
        let (finding, result) = match outcome {
            ToolOutcome::Returned(body) => {
                match tool.map_or(Ok(Finding::Success), |tool| self.read(tool, &call, &body)) {
                    Ok(Finding::Failure) if call.writes && call.retries > 0 => (Finding::Unknown, body),
                    Ok(finding) => (finding, single_record(tool, finding, body)),
                    Err(error) => {
                        let finding = if call.writes { Finding::Unknown } else { Finding::Failure };
                        self.emit(Event::CallFinished { call: call.id, finding, result: Arc::new(body) });
                        return self.break_down(format!("The result of {} could not be judged: {error}", call.tool));
                    }
                }
            }
            ToolOutcome::NotFound if !call.writes => (Finding::Empty, Value::Null),
            ToolOutcome::NotFound if call.retries > 0 => (Finding::Unknown, "Not found, on a second try.".into()),
            ToolOutcome::NotFound => (Finding::Failure, "Not found.".into()),
            ToolOutcome::Refused(why) | ToolOutcome::Unreachable(why) if !call.writes || call.retries == 0 => {
                (Finding::Failure, why.into())
            }
            ToolOutcome::Unknown(why) if !call.writes => (Finding::Failure, why.into()),
            ToolOutcome::Unknown(why) | ToolOutcome::Unreachable(why) if self.retry(&call, &why) => return,
            ToolOutcome::Unknown(why) | ToolOutcome::Unreachable(why) | ToolOutcome::Refused(why) => {
                (Finding::Unknown, why.into())
            }
        };
        let result = Arc::new(result);
        self.emit(Event::CallFinished { call: call.id, finding, result: result.clone() });
        self.act_on(&Call { finding: Some(finding), result, ..call }, finding);
    }

    fn read(&self, tool: &Tool, call: &Call, body: &Value) -> Result<Finding, RuleError> {
        let mut scope = self.scope(call.args.as_object());
        scope.result = Some(body);
        let decide = |rule: &Option<stepwell_rules::Rule>| rule.as_ref().map(|rule| rule.holds(&scope)).transpose();
        let by_default_empty = !tool.writes && tool.empty_when.is_none() && is_empty(body);
        // A rule about a record's fields is not put to a result that has none.
        if !by_default_empty && !decide(&tool.succeeds_when)?.unwrap_or_else(|| !is_failure(body)) {
            return Ok(Finding::Failure);
        }
        Ok(if tool.completes_on.is_some() {
            Finding::Accepted
        } else if by_default_empty || (!tool.writes && decide(&tool.empty_when)? == Some(true)) {
            Finding::Empty
        } else if tool.expects_one && records(body).is_some_and(|records| records.len() > 1) {
            Finding::Several
        } else {
            Finding::Success
        })
    }

    fn act_on(&mut self, call: &Call, finding: Finding) {
        if call.by == Caller::Code {
            return self.give_result_to_code(call);
        }
        if finding == Finding::Unknown {
            let reason = format!("Outcome unknown: {} may or may not have run. {}", call.tool, display(&call.result));
            return self.hand_off_with(reason, RunOutcome::Error, Phrase::OutcomeUnknown);
        }
        let own = self.state.run().is_none() || self.own_use(&call.tool).is_some();
        if call.writes || self.state.run().is_none() {
            self.emit(Event::ResultAdopted { call: call.id, pick: None, aside: false });
        } else {
            self.adopt_read(call, own);
        }
        let (kind, why) = match finding {
            Finding::Empty => (FailureKind::Empty, format!("{} found nothing.", call.tool)),
            Finding::Failure => (FailureKind::Failed, format!("{} failed: {}", call.tool, display(&call.result))),
            _ => return self.scratch.surprised |= finding != Finding::Success,
        };
        self.count_against_step(&call.tool, Failure { kind, gate: None, why, settled: false });
    }
}

/// A list, or an object that wraps one, as in `{"orders": [...], "count": 2}`.
fn records(body: &Value) -> Option<&Vec<Value>> {
    let Value::Object(fields) = body else { return body.as_array() };
    let is_wrapping =
        |(key, field): (&String, &Value)| field.is_number() && matches!(key.as_str(), "count" | "total_count" | "size");
    let mut rest = fields.iter().filter(|field| !is_wrapping(*field));
    rest.next().filter(|_| rest.next().is_none())?.1.as_array()
}

/// For `expects: one`: the record itself, or the bare list to pick from.
fn single_record(tool: Option<&Tool>, finding: Finding, body: Value) -> Value {
    match (finding, records(&body).filter(|_| tool.is_some_and(|tool| tool.expects_one)).map(Vec::as_slice)) {
        (Finding::Success, Some([record])) => record.clone(),
        (Finding::Several, Some(records)) => records.into(),
        _ => body,
    }
}

fn is_empty(body: &Value) -> bool {
    let is_nothing = |field: &Value| field.as_array().is_some_and(Vec::is_empty);
    let is_no_count = |(key, field): (&String, &Value)| {
        field.as_f64() == Some(0.0)
            && ["count", "total", "size", "found", "results", "matches", "hits"]
                .iter()
                .any(|word| key.to_lowercase().contains(word))
    };
    match body {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            let has_list = fields.values().any(is_nothing);
            fields
                .iter()
                .all(|field| is_nothing(field.1) || is_no_count(field) || (has_list && field.1.as_f64() == Some(0.0)))
        }
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(super) fn is_failure(body: &Value) -> bool {
    body.as_str().is_some_and(|text| text.trim_start().starts_with("Error"))
        || ["ok", "success", "verified"].iter().any(|flag| body.get(flag) == Some(&Value::Bool(false)))
}
