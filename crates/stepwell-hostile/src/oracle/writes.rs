//! Calls as the services saw them: durable first, never repeated blindly, and recorded as they really came out.

use std::sync::Arc;

use serde_json::Value;
use stepwell_engine::{CallId, Finding, Permit, ToolOutcome};
use stepwell_lang::Tool;
use stepwell_rules::same;

use super::{Checked, Oracle, breach, calls::Starting, identifiers::plain_parts, require, turns::Custody};
use crate::Guarantee;

impl Oracle {
    pub(super) fn call_left(&mut self, permit: &Permit) -> Checked {
        let (tool, key) = (permit.tool(), permit.idempotency_key());
        let name = &tool.name;
        require!(self.custody != Custody::Staff, Staff, "{name} was called after staff took over.");
        require!(self.live.tools.get(name).is_some_and(|live| live.enabled), Order, "{name} ran while switched off.");
        let is_shared =
            self.calls.iter().any(|(id, call)| *id != permit.call() && call.keys.iter().any(|it| it == key));
        require!(!is_shared, NoRepeat, "{name} left under another call's idempotency key.");
        let unrecorded = || breach(Guarantee::NoRepeat, format!("{name} left before its intent was recorded."));
        let call = self.calls.get_mut(&permit.call()).ok_or_else(unrecorded)?;
        let is_as_recorded = call.tool == *name && call.args.as_object() == Some(permit.args());
        require!(is_as_recorded, Trace, "{name} left with other arguments than the trace has.");
        require!(call.finding.is_none(), NoRepeat, "{name} left again after it had finished.");
        require!(call.keys.iter().all(|earlier| earlier == key), NoRepeat, "{name} was retried under a new key.");
        // A try whose outcome was lost in a restart may have got through.
        call.may_have_happened |= !call.keys.is_empty() && call.last_outcome.is_none();
        let is_blind = tool.writes && !tool.idempotent && call.may_have_happened;
        require!(!is_blind, NoRepeat, "{name} is not idempotent, and was sent again.");
        call.keys.push(key.to_owned());
        call.last_outcome = None;
        self.check_promises(permit.call())
    }

    pub(super) fn call_came_back(&mut self, id: CallId, outcome: &ToolOutcome) {
        if let Some(call) = self.calls.get_mut(&id) {
            call.may_have_happened |= matches!(outcome, ToolOutcome::Unknown(_));
            call.last_outcome = Some(outcome.clone());
        }
    }

    pub(super) fn call_finished(&mut self, id: CallId, finding: Finding, result: &Arc<Value>) -> Checked {
        let unknown = || breach(Guarantee::Trace, format!("Call {id} finished, and never started."));
        let call = self.calls.get_mut(&id).ok_or_else(unknown)?;
        (call.finding, call.result) = (Some(finding), result.clone());
        let Some(tool) = self.live.tools.get(&call.tool) else { return Ok(()) };
        let is_right = match &call.last_outcome {
            _ if tool.writes && call.may_have_happened && finding == Finding::Failure => false,
            Some(ToolOutcome::Returned(_)) if tool.succeeds_when.is_some() || tool.empty_when.is_some() => true,
            Some(ToolOutcome::Returned(body)) => match finding_of(tool, body) {
                Finding::Failure if tool.writes && call.may_have_happened => finding == Finding::Unknown,
                right => finding == right,
            },
            Some(ToolOutcome::NotFound) if !tool.writes => finding == Finding::Empty,
            Some(ToolOutcome::NotFound | ToolOutcome::Refused(_)) => {
                finding == Finding::Failure || (call.may_have_happened && finding == Finding::Unknown)
            }
            Some(ToolOutcome::Unreachable(_)) if !call.may_have_happened => finding == Finding::Failure,
            _ => finding == if tool.writes { Finding::Unknown } else { Finding::Failure },
        };
        require!(
            is_right,
            Evidence,
            "{} came back as {:?}, and is recorded as {finding:?}.",
            tool.name,
            call.last_outcome
        );
        self.turn.has_fault |= finding == Finding::Unknown;
        Ok(())
    }

    pub(super) fn call_settled(&mut self, id: CallId, confirmed: bool) -> Checked {
        let Some(call) = self.calls.get_mut(&id) else { return Ok(()) };
        let awaited = self.live.tools.get(&call.tool).and_then(|tool| tool.completes_on.as_ref());
        let came = |(seq, name): &(u64, String)| *seq > call.seq && awaited.is_some_and(|it| it.event == *name);
        let signal = self.signals.iter().position(came).filter(|_| confirmed);
        require!(!confirmed || signal.is_some(), Evidence, "{} counts as done with no event of its own.", call.tool);
        signal.into_iter().for_each(|index| _ = self.signals.remove(index));
        call.finding = Some(if confirmed { Finding::Success } else { Finding::Unknown });
        Ok(())
    }

    pub(super) fn outcome_settled(&mut self, id: CallId, happened: bool) -> Checked {
        require!(
            self.settled_by_staff.take() == Some((id, happened)),
            Evidence,
            "Call {id} was settled, and not by staff."
        );
        let call = self.calls.get_mut(&id).filter(|call| call.writes && call.finding == Some(Finding::Unknown));
        let call =
            call.ok_or_else(|| breach(Guarantee::Evidence, format!("Call {id} was settled, and was not in doubt.")))?;
        (call.finding, call.result) =
            (Some(if happened { Finding::Success } else { Finding::Failure }), Arc::default());
        Ok(())
    }

    pub(super) fn check_repeat(&self, call: &Starting) -> Checked {
        let tool = call.tool;
        if !tool.writes || tool.repeatable || call.agreed.staff {
            return Ok(());
        }
        let has_identifiers = tool.parameters.values().any(|parameter| parameter.identifier);
        let names = || tool.parameters.iter().filter(|(_, it)| it.identifier || !has_identifiers).map(|(name, _)| name);
        // Case and punctuation are ignored only in an identifier: 1.5 is not 15.
        let is_same =
            |a: &Value, b: &Value| if has_identifiers { plain_parts(a) == plain_parts(b) } else { same(a, b) };
        let mut earlier = self.calls.values().filter(|it| it.tool == tool.name && it.finding != Some(Finding::Failure));
        let is_repeat = earlier.any(|it| names().all(|name| is_same(&it.args[name], &call.json[name])));
        require!(!is_repeat, NoRepeat, "{} ran again on the same identifiers without approval.", tool.name);
        Ok(())
    }
}

fn finding_of(tool: &Tool, body: &Value) -> Finding {
    let says_no = ["ok", "success", "verified"].iter().any(|key| body.get(key) == Some(&Value::Bool(false)));
    if says_no || body.as_str().is_some_and(|text| text.starts_with("Error")) {
        Finding::Failure
    } else if !tool.writes && is_empty(body) {
        Finding::Empty
    } else if tool.completes_on.is_some() {
        Finding::Accepted
    } else if tool.expects_one && body.as_array().is_some_and(|records| records.len() > 1) {
        Finding::Several
    } else {
        Finding::Success
    }
}

fn is_empty(body: &Value) -> bool {
    match body {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(|it| *it == 0 || it.as_array().is_some_and(Vec::is_empty)),
        _ => false,
    }
}
