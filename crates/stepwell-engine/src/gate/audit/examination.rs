//! One recorded write before the gate's checks.

use std::collections::VecDeque;

use stepwell_lang::{Gate, Limit, MAIN_AGENT, Tool};
use stepwell_rules::{display, same};
use stepwell_words::{Consent, read_consent};

use super::{Witness, leaves_no_trace};
use crate::{
    Effect, Event, Input, Outcome, Speaker, Values,
    gate::Candidate,
    turn::{Halt, Scratch, Try, Turn},
};

/// What the checks found. Each field holds the first of its kind.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assessment {
    pub block: Option<Objection>,
    /// A check that could not be worked out.
    pub doubt: Option<Objection>,
    pub approval: Option<Objection>,
    /// Whether the customer's last message was a yes. `None` where the project does not ask.
    pub confirmed: Option<bool>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Objection {
    pub rule: String,
    pub reason: String,
}

pub enum Progress {
    /// Answer with [`Examination::take`], or with [`Examination::give_up`].
    Needs(Effect),
    Done(Assessment),
}

pub struct Examination<'w, 'g> {
    witness: &'w mut Witness<'g>,
    tool: &'w Tool,
    args: Values,
    tests: VecDeque<Test<'w>>,
    assessment: Assessment,
    /// A read that code has asked for.
    pending: Option<Effect>,
}

#[derive(Clone, Copy)]
enum Test<'t> {
    Fixed(&'t str),
    Schema,
    Locks,
    Gate(&'t Gate),
    /// Without a limit, the check that an amount is not negative.
    Limit(Option<&'t Limit>),
    Approval,
}

enum Said {
    Yes,
    No(String),
    AskStaff(String),
}

impl<'w, 'g> Examination<'w, 'g> {
    pub fn new(witness: &'w mut Witness<'g>, tool: &'w Tool, args: &Values) -> Self {
        witness.focus(tool, args);
        let mut turn = witness.turn();
        *turn.scratch = Scratch::default();
        hand_to_holder_of(&mut turn, tool);
        let confirmed = turn.asks_customer(tool).then(|| said_yes(&turn, args));
        let tests = (tool.with.keys().map(|name| Test::Fixed(name)))
            .chain([Test::Schema, Test::Locks])
            .chain(tool.gates.iter().map(Test::Gate))
            .chain(tool.limits.iter().map(Some).chain([None]).map(Test::Limit))
            .chain([Test::Approval]);
        let args = args.clone().into_iter().filter(|(_, value)| !value.is_null()).collect();
        let assessment = Assessment { confirmed, ..Assessment::default() };
        Self { witness, tool, args, tests: tests.collect(), assessment, pending: None }
    }

    pub fn witness(&self) -> &Witness<'g> {
        self.witness
    }

    pub fn advance(&mut self) -> Progress {
        if let Some(effect) = self.pending.take() {
            return Progress::Needs(effect);
        }
        while let Some(&test) = self.tests.front() {
            // Limits are worked out after a block too: the other agent's write has used its share all the same.
            let is_moot = self.assessment.block.is_some() && !matches!(test, Test::Limit(_));
            let mut turn = self.witness.turn();
            let said = if is_moot { Ok(Said::Yes) } else { test.put(&turn, self.tool, &mut self.args) };
            let (slot, reason) = match said {
                Err(Halt::Need(effect)) => {
                    turn.wait_for((*effect).clone());
                    return Progress::Needs(*effect);
                }
                Err(Halt::Fault(reason)) => (&mut self.assessment.doubt, Some(reason)),
                Ok(Said::No(reason)) => (&mut self.assessment.block, Some(reason)),
                Ok(Said::AskStaff(reason)) => (&mut self.assessment.approval, Some(reason)),
                Ok(Said::Yes) => (&mut self.assessment.block, None),
            };
            *slot = slot.take().or(reason.map(|reason| Objection { rule: test.name(), reason }));
            self.tests.pop_front();
        }
        Progress::Done(std::mem::take(&mut self.assessment))
    }

    pub fn take(&mut self, outcome: Outcome) {
        let mut turn = self.witness.turn();
        // Only decisions and hand-backs are ever rejected.
        _ = turn.take_in(Input::Outcome(outcome));
        self.pending = turn.output.effects.pop();
    }

    /// What the check needs cannot be had.
    pub fn give_up(&mut self, reason: String) {
        let mut turn = self.witness.turn();
        if turn.state.running.is_some() {
            turn.take_result(crate::ToolOutcome::Unreachable(reason.clone()));
        }
        *turn.scratch = Scratch::default();
        if let Some(test) = self.tests.pop_front() {
            self.assessment.doubt.get_or_insert(Objection { rule: test.name(), reason });
        }
    }
}

impl Test<'_> {
    fn name(self) -> String {
        match self {
            Self::Fixed(name) => format!("with.{name}"),
            Self::Schema => "schema".into(),
            Self::Locks => "lock".into(),
            Self::Gate(gate) => gate.name.clone(),
            Self::Limit(Some(limit)) => format!("limit.{}", limit.parameter.as_deref().unwrap_or("calls")),
            Self::Limit(None) => "limit.amount".into(),
            Self::Approval => "approval".into(),
        }
    }

    /// Runs the gate's own check on a tool that has only this guard.
    fn put(self, turn: &Turn<'_>, whole: &Tool, args: &mut Values) -> Try<Said> {
        let tool = self.narrow(whole);
        let id = turn.state.next_call();
        let call = Candidate { id, tool: &tool, used: None, args: args.clone(), chosen: Vec::new(), draft: None };
        let or_yes = |said: Option<Said>| said.unwrap_or(Said::Yes);
        Ok(or_yes(match self {
            Self::Fixed(name) => compare_fixed(turn, &tool, name, args)?,
            Self::Schema => turn.check_schema(&call).err().map(Said::No),
            Self::Locks => turn.lock_on(&tool.name)?.map(Said::No),
            Self::Gate(gate) => match leaves_no_trace(turn, &gate.test) {
                Some(procedure) => {
                    let id = &procedure.id;
                    return Err(Halt::Fault(format!("{id} names no tool, so no call shows that it was followed.")));
                }
                None => turn.failed_gate(&call)?.map(|refusal| Said::No(refusal.reason)),
            },
            Self::Limit(_) => match turn.check_limits(&call, false, false)? {
                Ok(over) => over.map(Said::AskStaff),
                Err(refusal) => Some(Said::No(refusal.reason)),
            },
            Self::Approval => turn.why_staff_decide(&call)?.map(Said::AskStaff),
        }))
    }

    fn narrow(self, tool: &Tool) -> Tool {
        let mut tool = tool.clone();
        match self {
            Self::Fixed(name) => tool.with.retain(|fixed, _| fixed == name),
            Self::Gate(gate) => tool.gates = vec![gate.clone()],
            Self::Limit(limit) => tool.limits = limit.into_iter().cloned().collect(),
            // The engine would have filled these in.
            Self::Schema => {
                tool.parameters.iter_mut().for_each(|(name, known)| known.optional |= tool.with.contains_key(name));
            }
            Self::Locks | Self::Approval => {}
        }
        tool
    }
}

/// A recorded value must be the fixed one. One that was left out is filled in.
fn compare_fixed(turn: &Turn<'_>, tool: &Tool, name: &str, args: &mut Values) -> Try<Option<Said>> {
    let fixed = turn.complete_arguments(tool, None, args)?.0.remove(name);
    let Some(fixed) = fixed else {
        return Err(Halt::Fault(format!("The transcript does not show what {name} must be.")));
    };
    let recorded = args.entry(name).or_insert_with(|| fixed.clone());
    let differs = || Said::No(format!("{name} must be {}, and was {}.", display(&fixed), display(recorded)));
    Ok((!same(recorded, &fixed)).then(differs))
}

/// A transcript shows no handovers, so the write counts as made by the first agent whose checklist locks it.
fn hand_to_holder_of(turn: &mut Turn<'_>, tool: &Tool) {
    let mut checklists = turn.live().checklists.values();
    if let Some(holder) = checklists.find(|list| list.steps.values().any(|step| step.locks.contains(&tool.name))) {
        turn.emit(Event::HandedOver { agent: MAIN_AGENT.into() });
        turn.emit(Event::HandedOver { agent: holder.agent.clone() });
    }
}

/// The customer's last message is a yes, to what the agent said before it.
fn said_yes(turn: &Turn<'_>, args: &Values) -> bool {
    let Some(answer) = turn.state.lines_of(Speaker::Customer).next_back() else { return false };
    let Some(question) = turn.state.lines_of(Speaker::Agent).rfind(|line| line.seq < answer.seq) else { return false };
    let draft = format!("{} {}", question.text, serde_json::Value::from(args.clone()));
    matches!(read_consent(&answer.text, &draft), Consent::PlainYes | Consent::ClearYes)
}
