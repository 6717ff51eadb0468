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
    asides: Vec<Call>,
    /// The stop that the reply is for.
    reply_at: Option<usize>,
}

struct Stop<'a> {
    step: &'a StepOffer,
    calls: Vec<Call>,
    done: bool,
    /// The customer's words or a pick give the step what it needs.
    is_answered: bool,
}

struct Call {
    mv: Move,
    reads: bool,
}

impl<'a> Path<'a> {
    pub fn new(plan: &Plan, outline: &'a Outline) -> Self {
        let reply = plan.reply;
        let done = reply.names("done");
        let is_ruled_out = |step: &StepOffer| {
            let mut branches = step.when.iter().map(|when| branch(when));
            branches.any(|(text, holds)| plan.verdicts.iter().any(|it| it.question == text && it.holds != holds))
        };
        let stop = |(index, step): (usize, &'a StepOffer)| {
            let is_given = |name: &String| !reply.get("set")[name].is_null();
            let is_collected =
                step.collect.iter().all(|it| it.parameter.optional || it.value.is_some() || is_given(&it.name));
            let is_named = done.contains(&label(step, outline)) || index == 0 && reply.flag("done") == Some(true);
            let is_picked = index == 0 && plan.pick().is_some();
            let is_answered = is_picked || step.tools.is_empty() && !step.collect.is_empty() && is_collected;
            Stop { step, calls: Vec::new(), done: step.needs_done && is_named, is_answered }
        };
        let stops = outline.steps.iter().enumerate().filter(|(_, step)| !is_ruled_out(step)).map(stop).collect();
        let mut path = Self { stops, asides: Vec::new(), reply_at: None };
        reply.calls().into_iter().for_each(|(tool, args)| path.place(plan, tool, args));
        let named = reply.names("step");
        let named = path.stops.iter().position(|stop| named.contains(&label(stop.step, outline)));
        let reached = named.or_else(|| path.stops.iter().position(|stop| !stop.is_complete()));
        // Nothing can be said after the step at which the engine takes over.
        let farewell = path.stops.iter().position(|stop| stop.done && stop.step.last);
        path.reply_at = reached.into_iter().chain(farewell).min();
        path
    }

    /// A call belongs to the first step that has its tool, unless that step is out of reach and it is allowed now.
    fn place(&mut self, plan: &Plan, name: &str, args: &Value) {
        let has_name = |tool: &&ToolOffer| *tool.name == *name;
        let at_step =
            self.stops.iter().enumerate().find_map(|(at, stop)| Some((at, stop.step.tools.iter().find(has_name)?)));
        let now = plan.offer.tools.iter().find(has_name);
        let is_in_reach =
            |at: usize| self.stops[..at].iter().all(|stop| stop.is_complete() || !stop.step.when.is_empty());
        match at_step {
            Some((at, tool)) if now.is_none_or(|now| now.source == Source::Step) || is_in_reach(at) => {
                self.stops[at].calls.push(Call::of(tool, args));
            }
            // A tool that is on offer nowhere goes to the engine, which refuses it in the trace.
            _ => self.asides.push(now.map_or_else(|| Call::unknown(name, args), |tool| Call::of(tool, args))),
        }
    }
}

impl Stop<'_> {
    fn is_complete(&self) -> bool {
        let is_waiting = self.step.awaits_reply && !self.step.answered;
        !is_waiting && if self.step.needs_done { self.done } else { self.is_answered || !self.calls.is_empty() }
    }
}

impl Call {
    fn of(tool: &ToolOffer, args: &Value) -> Self {
        let args = parameters::arguments(args, &tool.parameters);
        Self { mv: Move::Call { tool: tool.name.clone(), args }, reads: !tool.writes }
    }

    fn unknown(name: &str, args: &Value) -> Self {
        let args = args.as_object().cloned().unwrap_or_default();
        Self { mv: Move::Call { tool: name.into(), args }, reads: false }
    }

    fn searches(&self) -> bool {
        matches!(&self.mv, Move::Call { tool, .. } if tool.as_str() == SEARCH_KNOWLEDGE)
    }
}

impl Plan<'_> {
    pub(super) fn walk(&mut self, path: &Path) {
        let calls = || path.stops.iter().flat_map(|stop| &stop.calls).chain(&path.asides);
        // A verdict given before a read's result is known could be a guess about that result.
        if calls().any(|call| call.reads) {
            self.verdicts.clear();
        }
        if let Some(index) = self.pick() {
            self.push(Move::Pick(index));
        }
        if !path.asides.is_empty() {
            // Whatever follows depends on their results, so the model is asked again once it can see them.
            return path.asides.iter().for_each(|call| self.push(call.mv.clone()));
        }
        self.show();
        let may_speak = !calls().any(Call::searches);
        let is_confirming = matches!(self.offer.waiting, Some(Waiting::Confirmation { .. }));
        for (index, stop) in path.stops.iter().enumerate() {
            let here = || Assumes::Step(stop.step.at.clone());
            self.set(self.new_values(Some(&stop.step.collect)));
            self.moves.extend(stop.calls.iter().map(|call| Proposal { mv: call.mv.clone(), assumes: here() }));
            if may_speak && path.reply_at == Some(index) {
                self.say(if is_confirming { Assumes::Success } else { here() });
            }
            if stop.done {
                self.moves.push(Proposal { mv: Move::Done, assumes: here() });
            }
        }
        // Past the last step shown, the run may be anywhere: only a reply outside any step is safe.
        if path.stops.is_empty() {
            self.say(Assumes::Success);
        }
    }

    fn pick(&self) -> Option<usize> {
        self.reply.names("pick").first()?.parse().ok().filter(|_| !self.offer.records.is_empty())
    }
}
