//! The one gate that every call passes, whoever proposes it and whatever format offers it.
//!
//! It only reads. A draft goes through all of it again after every wait, just before it leaves.

mod arguments;
pub mod audit;
mod identifiers;
mod limits;
mod offered;
mod permit;
mod records;
mod tie;

use stepwell_lang::{Approval, Gate, GateTest, Tool, ToolUse};

pub(crate) use arguments::check_arguments;
pub use permit::Permit;
pub(crate) use records::{contradicts, is_another_record};

use crate::{
    CallId, Caller, FailureKind, Values,
    state::{Draft, Permission},
    turn::{Halt, Try, Turn},
};

/// The gate's checks, in their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Offered,
    Schema,
    FixedArguments,
    /// An identifier from the model must occur in the conversation.
    Origin,
    /// A write must be about the record that was checked.
    Tie,
    Locks,
    Gates,
    Limits,
    /// The same write a second time needs approval.
    Repeat,
    Confirmation,
    Approval,
}

impl Check {
    pub const ALL: [Self; 11] = [
        Self::Offered,
        Self::Schema,
        Self::FixedArguments,
        Self::Origin,
        Self::Tie,
        Self::Locks,
        Self::Gates,
        Self::Limits,
        Self::Repeat,
        Self::Confirmation,
        Self::Approval,
    ];
}

pub(crate) enum Ruling {
    Admit(Permit),
    Hold(Held),
    Refuse(Refusal),
}

pub(crate) struct Held {
    pub call: CallId,
    pub args: Values,
    pub chosen: Vec<String>,
    pub needs: Needs,
}

pub(crate) enum Needs {
    Consent,
    /// With the reason that staff are shown.
    Approval(String),
}

pub(crate) struct Refusal {
    /// For the model and the trace.
    pub reason: String,
    /// Set when the business's rules said no, which counts as an attempt. Otherwise the call itself was wrong.
    pub policy: Option<Policy>,
}

pub(crate) struct Policy {
    pub kind: FailureKind,
    pub gate: Option<String>,
    /// For the customer.
    pub message: Option<String>,
    pub escalates: bool,
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { reason, policy: None }
    }
}

/// A call with its final arguments.
struct Candidate<'c> {
    id: CallId,
    tool: &'c Tool,
    used: Option<&'c ToolUse>,
    args: Values,
    /// The arguments that came from the model, directly or through a variable.
    chosen: Vec<String>,
    draft: Option<&'c Draft>,
}

impl Turn<'_> {
    #[cfg(not(feature = "sabotage"))]
    fn checks(&self, _: Check) -> bool {
        true
    }

    #[cfg(feature = "sabotage")]
    fn checks(&self, check: Check) -> bool {
        self.library.disabled_check != Some(check)
    }

    pub fn rule_on_new(&self, name: &str, proposed: &Values, by: Caller) -> Try<Ruling> {
        let Some(tool) = self.tool(name) else { return Ok(refuse(format!("There is no tool {name}."))) };
        let used = self.use_of(name).filter(|_| by != Caller::Code);
        if self.checks(Check::Offered)
            && let Some(reason) = self.why_not_offered(tool, by)?
        {
            return Ok(refuse(reason));
        }
        let (args, chosen) = match self.complete_arguments(tool, used, proposed) {
            Err(Halt::Fault(fault)) => return self.too_early(tool, fault),
            completed => completed?,
        };
        let candidate = Candidate { id: self.state.next_call(), tool, used, args, chosen, draft: None };
        if let Err(reason) = self.check_schema(&candidate) {
            return Ok(refuse(reason));
        }
        if by == Caller::Model
            && let Err(reason) = self.check_proposal(&candidate)
        {
            return Ok(refuse(reason));
        }
        match self.rule(candidate) {
            Err(Halt::Fault(fault)) => self.too_early(tool, fault),
            ruling => ruling,
        }
    }

    /// A rule that reads what earlier steps find cannot be worked out before them. That is a call made too early,
    /// and nothing that staff must see.
    fn too_early(&self, tool: &Tool, fault: String) -> Try<Ruling> {
        if let Some(reason) = self.lock_on(&tool.name)? {
            return Ok(refuse(reason));
        }
        let not_completed =
            |gate: &&Gate| matches!(&gate.test, GateTest::Completed(id) if !self.state.completed.contains(id));
        if let Some(gate) = tool.gates.iter().find(not_completed) {
            return Ok(Ruling::Refuse(self.gate_refusal(gate, None)?));
        }
        let conditions = tool.gates.iter().filter_map(|gate| match &gate.test {
            GateTest::Holds(condition) => condition.reads(),
            GateTest::Completed(_) => None,
        });
        let results = self.state.results();
        let mut read = tool.with.values().map(|fixed| fixed.reads()).chain(conditions).flat_map(|reads| &reads.tools);
        // In a flow the author has set the order, so there the fault is real.
        match read.find(|name| self.tool(name).is_some() && !results.contains_key(name.as_str())) {
            Some(first) if self.state.run().is_none() => Ok(refuse(format!("Use {first} first."))),
            _ => Err(Halt::Fault(fault)),
        }
    }

    /// The call runs as it was shown, if all that guards it still holds.
    pub fn rule_on_draft(&self, draft: &Draft) -> Try<Ruling> {
        let Some(tool) = self.tool(&draft.tool) else { return Ok(refuse(format!("There is no tool {}.", draft.tool))) };
        let (used, args, chosen) = (self.use_of(&draft.tool), draft.args.clone(), draft.chosen.clone());
        let candidate = Candidate { id: draft.call, tool, used, args, chosen, draft: Some(draft) };
        match self.check_schema(&candidate).and_then(|()| self.check_still_fixed(&candidate)) {
            Ok(()) => self.rule(candidate),
            Err(reason) => Ok(refuse(reason)),
        }
    }

    fn rule(&self, candidate: Candidate<'_>) -> Try<Ruling> {
        if !candidate.tool.enabled {
            return Ok(refuse(offered::switched_off(candidate.tool)));
        }
        if self.checks(Check::Tie)
            && let Err(reason) = self.check_tie(&candidate)
        {
            return Ok(refuse(reason));
        }
        if self.checks(Check::Locks)
            && let Some(reason) = self.lock_on(&candidate.tool.name)?
        {
            return Ok(refuse(reason));
        }
        if let Some(refusal) = self.failed_gate(&candidate)? {
            return Ok(Ruling::Refuse(refusal));
        }
        let has = |permission: fn(&Draft) -> Permission| candidate.draft.map(permission) == Some(Permission::Given);
        let (consented, approved) = (has(|draft| draft.consent), has(|draft| draft.approval));
        let needs_consent = !consented && self.asks_customer(candidate.tool);
        let for_staff = if approved { None } else { self.why_staff_decide(&candidate)? };
        let over_limit = match self.check_limits(&candidate, approved, !needs_consent && for_staff.is_none())? {
            Ok(over_limit) => over_limit,
            Err(refusal) => return Ok(Ruling::Refuse(refusal)),
        };
        let needs = match over_limit.or(for_staff) {
            _ if needs_consent => Needs::Consent,
            Some(why) => Needs::Approval(why),
            None => return Ok(self.admit(candidate)),
        };
        Ok(Ruling::Hold(Held { call: candidate.id, args: candidate.args, chosen: candidate.chosen, needs }))
    }

    fn failed_gate(&self, candidate: &Candidate<'_>) -> Try<Option<Refusal>> {
        for gate in candidate.tool.gates.iter().filter(|_| self.checks(Check::Gates)) {
            if !self.passes(&gate.test, Some(&candidate.args))? {
                return self.gate_refusal(gate, Some(&candidate.args)).map(Some);
            }
        }
        Ok(None)
    }

    fn gate_refusal(&self, gate: &Gate, args: Option<&Values>) -> Try<Refusal> {
        let message = gate.message.as_ref().map(|message| message.text(&self.scope(args))).transpose()?;
        let told = message.as_ref().map(|message| format!(" {message}")).unwrap_or_default();
        let policy =
            Policy { kind: FailureKind::Gate, gate: Some(gate.name.clone()), message, escalates: gate.escalates };
        Ok(Refusal { reason: format!("The gate {} does not hold.{told}", gate.name), policy: Some(policy) })
    }

    /// Whether the engine asks the customer before this tool runs at the open step.
    pub fn asks_customer(&self, tool: &Tool) -> bool {
        let covered = tool.writes && self.state.task().guard().is_some_and(|guard| guard.customer.is_some());
        self.checks(Check::Confirmation) && (covered || tool.confirm.is_some())
    }

    fn why_staff_decide(&self, candidate: &Candidate<'_>) -> Try<Option<String>> {
        let tool = candidate.tool;
        if self.checks(Check::Repeat) && self.repeats_a_write(candidate) {
            return Ok(Some(format!("{} has been used for this in this conversation already.", tool.name)));
        }
        let covered = tool.writes && self.state.task().guard().is_some_and(|guard| guard.staff.is_some());
        Ok(match &tool.approval {
            _ if !self.checks(Check::Approval) => None,
            _ if covered => Some("The procedure has a checkpoint for staff here.".into()),
            Some(Approval::Always) => Some(format!("{} always needs approval.", tool.name)),
            Some(Approval::When(condition)) if self.holds(condition, Some(&candidate.args))? => {
                Some(format!("{} needs approval when: {condition}", tool.name))
            }
            _ => None,
        })
    }
}

fn refuse(reason: String) -> Ruling {
    Ruling::Refuse(reason.into())
}
