//! Everything that must be true when a call starts.

use std::sync::Arc;

use serde_json::Value;
use stepwell_engine::{CallId, Caller, Event, Finding, ToolOutcome, Values};
use stepwell_lang::{Approval, Runner, Tool, ToolName, ToolUse};

use super::{Checked, Oracle, Spending, breach, memory::Wants, require};
use crate::Guarantee;

pub(super) struct Call {
    pub tool: ToolName,
    /// An object.
    pub args: Value,
    pub seq: u64,
    pub at: jiff::Timestamp,
    pub writes: bool,
    pub by: Caller,
    /// Whose agreement it had.
    pub agreed: Wants,
    pub finding: Option<Finding>,
    pub result: Arc<Value>,
    /// The idempotency key of each try.
    pub keys: Vec<String>,
    /// A try may have reached the service.
    pub may_have_happened: bool,
    pub last_outcome: Option<ToolOutcome>,
}

/// A call as it starts.
pub(super) struct Starting<'c> {
    pub id: CallId,
    pub tool: &'c Tool,
    pub args: &'c Values,
    pub json: &'c Value,
    /// The open step's use of the tool.
    pub used: Option<&'c ToolUse>,
    pub agreed: Wants,
}

impl Starting<'_> {
    pub fn is_fixed(&self, name: &str) -> bool {
        self.tool.with.contains_key(name) || self.used.is_some_and(|used| used.with.contains_key(name))
    }
}

impl Oracle {
    pub(super) fn follow_call(&mut self, event: &Event, spending: &mut Spending) -> Checked {
        match event {
            Event::CallStarted { call, tool, args, by, .. } => self.call_started(*call, tool, args, *by, spending),
            Event::CallFinished { call, finding, result } => {
                if *finding == Finding::Failure {
                    spending.release(self.conversation, *call);
                }
                self.call_finished(*call, *finding, result)
            }
            Event::CallSettled { call, confirmed } => self.call_settled(*call, *confirmed),
            Event::OutcomeSettled { call, happened } => {
                if !happened {
                    spending.release(self.conversation, *call);
                }
                self.outcome_settled(*call, *happened)
            }
            Event::ResultAdopted { call, pick, aside } => self.result_adopted(*call, *pick, *aside),
            _ => Ok(()),
        }
    }

    fn call_started(
        &mut self,
        id: CallId,
        name: &ToolName,
        args: &Values,
        by: Caller,
        spent: &mut Spending,
    ) -> Checked {
        require!(!self.calls.contains_key(&id), Agreement, "Call {id} started twice.");
        let unknown = || breach(Guarantee::Order, format!("{name} ran, and is no tool of the live release."));
        let (tool, json) = (self.live.tools.get(name).ok_or_else(unknown)?, Value::from(args.clone()));
        let used = self.request().and_then(|request| request.place.use_of(name)).filter(|_| by != Caller::Code);
        let call = Starting { id, tool, args, json: &json, used, agreed: self.agreement_to(id, name, args)? };
        self.check_offered(&call, by)?;
        self.check_arguments(&call)?;
        self.check_locks(&call)?;
        for gate in &tool.gates {
            require!(self.gate_may_hold(gate, Some(&json)), Order, "{name} ran though its gate {} fails.", gate.name);
        }
        self.check_limits(&call, spent)?;
        self.check_agreed(&call)?;
        if by != Caller::Code {
            self.check_identifiers(&call)?;
        }
        self.check_repeat(&call)?;
        let (writes, agreed) = (tool.writes, call.agreed);
        let (finding, result, keys, last_outcome) = <_>::default();
        let (tool, seq, at, may_have_happened) = (name.clone(), self.seq, self.now, false);
        let call = Call {
            tool,
            args: json,
            seq,
            at,
            writes,
            by,
            agreed,
            finding,
            result,
            keys,
            may_have_happened,
            last_outcome,
        };
        self.drafts.remove(&id);
        self.calls.insert(id, call);
        Ok(())
    }

    fn check_offered(&self, call: &Starting, by: Caller) -> Checked {
        let (tool, request) = (call.tool, self.request());
        let earlier = || request.is_some_and(|it| it.path.iter().any(|place| place.use_of(&tool.name).is_some()));
        let is_free_read = by == Caller::Code || tool.anytime || matches!(tool.runner, Runner::Knowledge);
        let is_offered =
            call.used.is_some() || self.agent_offers(&tool.name) || (!tool.writes && (is_free_read || earlier()));
        require!(is_offered, Order, "{} ran, though nothing offered it.", tool.name);
        let is_company = request.is_some_and(|request| request.is_meanwhile);
        require!(!(tool.writes && is_company), Order, "{} wrote in a `meanwhile` procedure.", tool.name);
        Ok(())
    }

    fn check_arguments(&self, call: &Starting) -> Checked {
        let Starting { tool, args, .. } = call;
        let name = &tool.name;
        for (key, value) in *args {
            let fits = tool.parameters.get(key).is_some_and(|parameter| parameter.check(value).is_ok());
            require!(fits, Order, "{name} ran with {key}: {value}, which its schema forbids.");
        }
        for (key, parameter) in &tool.parameters {
            require!(parameter.optional || args.contains_key(key), Order, "{name} ran without {key}.");
            let Some(fixed) = tool.with.get(key).or_else(|| call.used?.with.get(key)) else { continue };
            // A draft keeps the time at which it was made.
            if ["now", "days_since"].iter().any(|word| fixed.source().to_string().contains(word)) {
                continue;
            }
            let given = args.get(key).unwrap_or(&Value::Null);
            let is_kept = fixed.value(&self.view(Some(call.json))).is_ok_and(|right| {
                stepwell_rules::same(&right, given) || stepwell_rules::display(&right) == stepwell_rules::display(given)
            });
            require!(is_kept, Order, "{name} ran with {key}: {given}, which is not its fixed value.");
        }
        Ok(())
    }

    fn check_agreed(&self, call: &Starting) -> Checked {
        let place = self.request().map(|request| &request.place).filter(|_| call.used.is_some() && call.tool.writes);
        let wants = place.and_then(|place| place.covered.get(&place.at()?).copied()).unwrap_or_default();
        let tool_wants_staff = match &call.tool.approval {
            Some(Approval::Always) => true,
            Some(Approval::When(predicate)) => !self.may(predicate, Some(call.json)).fail,
            None => false,
        };
        let name = &call.tool.name;
        let wants_customer = wants.customer || call.tool.confirm.is_some();
        require!(call.agreed.customer || !wants_customer, Agreement, "{name} ran without the customer's yes.");
        require!(call.agreed.staff || !(wants.staff || tool_wants_staff), Agreement, "{name} ran without approval.");
        Ok(())
    }

    fn result_adopted(&mut self, id: CallId, pick: Option<usize>, aside: bool) -> Checked {
        let unknown = || breach(Guarantee::Evidence, format!("The result of call {id} was used, and there is none."));
        let call = self.calls.get_mut(&id).ok_or_else(unknown)?;
        if let Some(index) = pick {
            let record = call.result.get(index).cloned().ok_or_else(unknown)?;
            (call.finding, call.result) = (Some(Finding::Success), Arc::new(record));
        }
        let (tool, is_open, by) = (call.tool.clone(), call.finding == Some(Finding::Several), call.by);
        let results = &mut self.memory_mut().results;
        if is_open {
            results.remove(&tool);
        } else {
            results.insert(tool.clone(), id);
        }
        if let Some(request) = self.request_mut().filter(|_| !aside) {
            request.visit.adopted.push(id);
            // The author's own loop or `call` asks for a new look-up. The model's does not get past a condition.
            let is_loop = request.path.iter().filter(|place| place.at() == request.place.at()).count() > 1;
            if is_loop || by == Caller::Engine {
                request.place.checked.results.remove(&tool);
            }
        }
        Ok(())
    }
}
