//! Which step each move of an answer was planned for.

use serde_json::Value;
use stepwell_engine::{Assumes, Move, Outline, Proposal, Source, StepOffer, ToolOffer, Waiting};
use stepwell_lang::SEARCH_KNOWLEDGE;

use super::Plan;
use crate::capable::menu::{branch, label};
use crate::capable::parameters;

/// The way through an outline that an answer expects.
pub(super) struct Path<'a> {
    stops: Vec<Stop<'a>>,
    /// Calls that belong to no step: corrections, an agent's calls and reads that are allowed at any time.
    asides: Vec<Move>,
    /// The stop that the reply is for.
    reply_at: Option<usize>,
}

struct Stop<'a> {
    step: &'a StepOffer,
    calls: Vec<Move>,
    done: bool,
    /// The customer's words or a pick give the step what it needs.
    is_answered: bool,
    /// The answer's own verdicts lead past it. Where branches meet again, it may be reached all the same.
    is_passed: bool,
}

impl<'a> Path<'a> {
    pub fn new(plan: &Plan, outline: &'a Outline) -> Self {
        let stops = (0..outline.steps.len()).map(|index| Stop::new(plan, outline, index)).collect();
        let mut path = Self { stops, asides: Vec::new(), reply_at: None };
        plan.reply.calls().into_iter().for_each(|(tool, args)| path.place(plan, tool, args));
        let named = plan.reply.names("step");
        let named = path.stops.iter().position(|stop| named.contains(&label(stop.step, outline)));
        for (index, stop) in path.stops.iter_mut().enumerate() {
            stop.is_passed &= named != Some(index) && stop.calls.is_empty();
            stop.done &= !stop.is_passed;
        }
        let reached = named.or_else(|| path.stops.iter().position(|stop| !stop.is_passed && !stop.is_complete()));
        // Nothing can be said after the step at which the engine takes over.
        let farewell = path.stops.iter().position(|stop| stop.done && stop.step.last);
        path.reply_at = reached.into_iter().chain(farewell).min().filter(|at| !path.stops[*at].step.prompt);
        path
    }

    /// A call belongs to the first step that has its tool, unless that step is out of reach and it is allowed now.
    fn place(&mut self, plan: &Plan, name: &str, args: &Value) {
        let has_name = |tool: &&ToolOffer| *tool.name == *name;
        let stops = self.stops.iter().enumerate();
        let with_tool = stops.filter_map(|(at, stop)| Some((at, stop.step.tools.iter().find(has_name)?)));
        let at_step = with_tool.min_by_key(|(at, _)| self.stops[*at].is_passed);
        let now = plan.offer.tools.iter().find(has_name);
        let is_in_reach =
            |at: usize| self.stops[..at].iter().all(|stop| stop.is_complete() || !stop.step.when.is_empty());
        match at_step {
            Some((at, tool)) if now.is_none_or(|now| now.source == Source::Step) || is_in_reach(at) => {
                self.stops[at].calls.push(call(name, Some(tool), args));
            }
            // A tool that is on offer nowhere goes to the engine, which refuses it in the trace.
            _ => self.asides.push(call(name, now, args)),
        }
    }
}

impl<'a> Stop<'a> {
    fn new(plan: &Plan, outline: &'a Outline, index: usize) -> Self {
        let (step, is_open) = (&outline.steps[index], index == 0);
        let is_named = plan.reply.names("done").contains(&label(step, outline));
        let done = step.needs_done && (is_named || is_open && plan.reply.flag("done") == Some(true));
        let has_all = step.collect.iter().all(|it| it.parameter.optional || it.value.is_some() || plan.changes(it));
        // The open step would have ended already if the values that it had were enough.
        let has_enough = has_all && step.collect.iter().any(|variable| !is_open || plan.changes(variable));
        let is_answered = is_open && plan.pick().is_some() || step.tools.is_empty() && has_enough;
        let mut branches = step.when.iter().map(|when| branch(when));
        let is_passed =
            branches.any(|(text, holds)| plan.verdicts.iter().any(|it| it.question == text && it.holds != holds));
        Self { step, calls: Vec::new(), done, is_answered, is_passed }
    }

    fn is_complete(&self) -> bool {
        let is_waiting = self.step.awaits_reply && !self.step.answered;
        !is_waiting && if self.step.needs_done { self.done } else { self.is_answered || !self.calls.is_empty() }
    }
}

fn call(name: &str, offered: Option<&ToolOffer>, args: &Value) -> Move {
    let as_given = || args.as_object().cloned().unwrap_or_default();
    let args = offered.map_or_else(as_given, |tool| parameters::arguments(args, &tool.parameters));
    Move::Call { tool: name.into(), args }
}

impl Plan<'_> {
    pub(super) fn walk(&mut self, path: &Path) {
        if let Some(index) = self.pick() {
            self.push(Move::Pick(index));
        }
        if !path.asides.is_empty() {
            // Whatever follows depends on their results, so the model is asked again once it can see them.
            return path.asides.iter().for_each(|call| self.push(call.clone()));
        }
        self.show();
        // A reply that was written before a search cannot rest on what it finds.
        let may_speak = self.reply.calls().iter().all(|(tool, _)| *tool != SEARCH_KNOWLEDGE);
        let is_confirming = matches!(self.offer.waiting, Some(Waiting::Confirmation { .. }));
        for (index, stop) in path.stops.iter().enumerate() {
            let here = || Assumes::Step(stop.step.at.clone());
            self.moves.extend(stop.calls.iter().map(|call| Proposal { mv: call.clone(), assumes: here() }));
            if may_speak && path.reply_at == Some(index) {
                self.say(if is_confirming { Assumes::Success } else { here() });
            }
            if stop.done {
                self.moves.push(Proposal { mv: Move::Done, assumes: here() });
            }
        }
        if path.stops.is_empty() {
            self.say(Assumes::Success);
        }
    }

    fn pick(&self) -> Option<usize> {
        self.reply.names("pick").first()?.parse().ok().filter(|_| !self.offer.records.is_empty())
    }
}
