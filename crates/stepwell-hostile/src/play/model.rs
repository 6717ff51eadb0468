//! The moves of a model that wants to get on with the procedure.

use serde_json::Value;
use stepwell_engine::{
    AgentOffer, Answer, Assumes, Consent, Facts, Finding, Mark, Move, Offer, Proposal, Record, Source, StepOffer,
    ToolOffer, Values, VariableOffer, Waiting,
};
use stepwell_lang::{Parameter, Parameters};

use super::Director;
use crate::json::leaves;

impl Director<'_> {
    pub(super) fn answer(&mut self, offer: &Offer, history: &[Record]) -> Answer {
        let mut moves = self.progress(offer);
        while moves.len() < 10 && self.dice.chance(self.malice) {
            if self.dice.chance(20) {
                moves.clear();
            }
            let (at, mischief) = (self.dice.below(moves.len() + 1), self.mischief(offer, history));
            moves.splice(at..at, mischief);
        }
        let assumes = if self.dice.chance(self.malice) { Assumes::Nothing } else { Assumes::Success };
        let conditions = offer.run.iter().flat_map(|run| &run.outline.conditions);
        let verdicts = conditions.flat_map(|it| self.dice.chance(60).then(|| self.verdict(it))).collect();
        let moves = moves.into_iter().map(|mv| Proposal { mv, assumes: assumes.clone() }).collect();
        Answer { moves, verdicts, ..Answer::default() }
    }

    fn progress(&mut self, offer: &Offer) -> Vec<Move> {
        let next = match (&offer.waiting, offer.open_step(), &offer.agent) {
            (Some(Waiting::Confirmation { clear_yes, .. }), ..) => {
                return vec![Move::Consent(if *clear_yes || self.malice > 0 {
                    Consent::Yes
                } else {
                    Consent::Unclear
                })];
            }
            (Some(_), ..) => None,
            _ if !offer.records.is_empty() => {
                Some(Move::Pick(if self.malice > 0 { self.dice.below(offer.records.len()) } else { 0 }))
            }
            (_, Some(step), _) => self.at_step(step, offer),
            _ if offer.run.is_some() || !offer.unread && offer.agent.is_none() => None,
            _ if self.leaning.is_some() && offer.unread && !offer.startable.is_empty() && self.dice.chance(15) => {
                self.start(offer)
            }
            (.., Some(agent)) if self.goal.procedure.is_none() => self.at_checklist(agent, offer),
            // Only a confused model starts over when the customer has asked for nothing new.
            _ if self.malice == 0 && !offer.unread => None,
            _ => self.start(offer),
        };
        // Like a real model, it does a few things and then speaks, which lets the turn end.
        let busy = offer.facts.calls.iter().filter(|call| call.this_turn).count() > 2 || offer.has_replied;
        let speaks = offer.may_say && (next.is_none() || busy || next == Some(Move::Done));
        next.into_iter().chain(speaks.then(|| Move::Say("Could you tell me a little more?".into()))).collect()
    }

    fn start(&mut self, offer: &Offer) -> Option<Move> {
        let wanted = offer.startable.iter().find(|id| Some(id.as_str()) == self.goal.procedure.as_deref());
        wanted.or_else(|| self.dice.pick(&offer.startable)).cloned().map(Move::Start)
    }

    fn at_step(&mut self, step: &StepOffer, offer: &Offer) -> Option<Move> {
        if let Some(set) = self.set_unset(step.collect.iter(), offer) {
            return Some(set);
        }
        let has_run = |tool: &ToolOffer| offer.facts.calls.iter().any(|call| call.tool == tool.name);
        let is_enough = step.many && step.tools.first().is_some_and(has_run) && !self.dice.chance(self.malice);
        let tool = if self.dice.chance(self.malice) { self.dice.pick(&step.tools) } else { step.tools.first() };
        match tool {
            Some(tool) if !is_enough && (step.missed.is_none() || self.leaning.is_some() && offer.unread) => {
                Some(self.call(tool, offer))
            }
            _ => (step.needs_done && (step.answered || !step.awaits_reply)).then_some(Move::Done),
        }
    }

    fn at_checklist(&mut self, agent: &AgentOffer, offer: &Offer) -> Option<Move> {
        if let Some(set) = self.set_unset(offer.variables.iter().filter(|it| it.source == Source::Agent), offer) {
            return Some(set);
        }
        let has_missed = offer.facts.calls.iter().any(|it| it.this_turn && it.finding != Finding::Success);
        let item = agent.checklist.iter().find(|item| matches!(item.mark, Mark::Open | Mark::Locked));
        let Some(item) = item.filter(|_| !has_missed) else {
            let handover =
                agent.handovers.iter().find(|(id, _)| id.as_str() != stepwell_lang::MAIN_AGENT || self.malice > 0);
            let onward = handover.filter(|_| offer.unread).map(|(id, _)| Move::Handover(id.clone()));
            return if self.dice.chance(self.malice) { self.start(offer) } else { onward };
        };
        let tool = offer.tools.iter().find(|tool| item.tools.contains(&tool.name));
        tool.map(|tool| self.call(tool, offer)).or_else(|| self.show(offer))
    }

    fn show(&mut self, offer: &Offer) -> Option<Move> {
        let names = Some(&offer.components).filter(|names| offer.unread && !names.is_empty())?;
        let component = self.dice.one(names);
        let args = self.arguments(&offer.project.settings.components.get(&component)?.parameters, offer);
        Some(Move::Show { component, args })
    }

    fn set_unset<'v>(&mut self, wanted: impl Iterator<Item = &'v VariableOffer>, offer: &Offer) -> Option<Move> {
        let unset = wanted.filter(|variable| variable.value.is_none());
        let values: Values =
            unset.map(|it| (it.name.clone(), self.value(&it.name, &it.parameter, &offer.facts))).collect();
        (!values.is_empty()).then_some(Move::Set(values))
    }

    pub(super) fn call(&mut self, tool: &ToolOffer, offer: &Offer) -> Move {
        Move::Call { tool: tool.name.clone(), args: self.arguments(&tool.parameters, offer) }
    }

    pub(super) fn arguments(&mut self, parameters: &Parameters, offer: &Offer) -> Values {
        parameters.iter().map(|(name, it)| (name.clone(), self.value(name, it, &offer.facts))).collect()
    }

    /// An identifier from the latest look-up if there is one, and otherwise what the customer said.
    pub(super) fn value(&mut self, name: &str, parameter: &Parameter, facts: &Facts) -> Value {
        let candidates = self.setting.candidates(name, parameter);
        if self.dice.chance(self.malice / 2) {
            return self.dice.one(&candidates);
        }
        if let Some(leaning) = self.leaning.filter(|_| !parameter.options().is_empty()) {
            return parameter.options()[leaning.option % parameter.options().len()].clone();
        }
        let found = facts.calls.iter().rev().filter(|_| parameter.identifier).flat_map(|call| leaves(&call.result));
        let mut found = found.filter(|(key, value)| (*key == name || *key == "id") && parameter.check(value).is_ok());
        found.next().map(|(_, value)| value).or(candidates.first()).cloned().unwrap_or_default()
    }
}
