//! From a filled-in form to moves, in the order in which the engine should try them.

mod route;
mod steps;

use stepwell_engine::{
    Answer, Assumes, Consent, Move, Offer, Outline, Proposal, Source, VariableOffer, Verdict, Waiting,
};
use stepwell_lang::ProcedureId;

use super::menu::Menu;
use super::parameters;
use super::reply::Reply;
use route::Routing;
use steps::Path;

/// An error is the reason why the model is asked again.
pub(super) fn answer(menu: &Menu, reply: &Reply) -> Result<Answer, String> {
    let offer = menu.offer;
    let judge = |(name, condition): (String, &str)| {
        Some(Verdict { question: condition.to_owned(), holds: reply.flag(&name)?, missing: None })
    };
    let verdicts = menu.conditions().into_iter().filter_map(judge).collect();
    let mut plan = Plan { menu, offer, reply, moves: Vec::new(), verdicts };
    plan.make();
    let Plan { moves, verdicts, .. } = plan;
    let may_stay_silent =
        offer.has_replied || offer.waiting.is_some() || offer.open_step().is_some_and(|step| step.introduced);
    if moves.is_empty() && !(may_stay_silent && offer.open_step().is_none_or(|step| !step.prompt)) {
        return Err(if offer.may_say { "it has no move and nothing in `say`" } else { "it has no `call`" }.to_owned());
    }
    let routes = moves.iter().any(|proposal| matches!(proposal.mv, Move::Start(_) | Move::Clarify(_)));
    let reason = reply.text("reason").filter(|_| routes).map(String::from);
    Ok(Answer { moves, verdicts, reason, ..Answer::default() })
}

struct Plan<'a> {
    menu: &'a Menu<'a>,
    offer: &'a Offer,
    reply: &'a Reply,
    moves: Vec<Proposal>,
    verdicts: Vec<Verdict>,
}

impl<'a> Plan<'a> {
    fn make(&mut self) {
        let (offer, reply) = (self.offer, self.reply);
        if let Some(note) = reply.text("note") {
            self.push(Move::Note(note.to_owned()));
        }
        // The engine words the one notice of a handoff.
        if let Some(reason) = reply.text("escalate").filter(|_| offer.may_escalate) {
            return self.push(Move::Escalate(reason.to_owned()));
        }
        let routing = Routing::read(offer, reply);
        if offer.may_cancel && reply.flag("cancel") == Some(true) {
            self.push(Move::Cancel);
            return if routing.is_empty() { self.say(Assumes::Success) } else { self.moves.extend(routing.moves()) };
        }
        let consent = self.consent();
        self.moves.extend(consent.map(|consent| planned(Move::Consent(consent))));
        // After "no, the other one" the change follows. Otherwise nothing can be planned past an answer.
        if consent.is_none() || consent == Some(Consent::No) && (self.corrects() || !reply.calls().is_empty()) {
            self.carry_on(routing);
        } else {
            self.moves.extend(routing.moves());
        }
    }

    /// An unclear answer needs no move: the engine asks again by itself.
    fn consent(&self) -> Option<Consent> {
        let Some(Waiting::Confirmation { clear_yes, .. }) = self.offer.waiting else { return None };
        match self.reply.text("consent")?.to_ascii_lowercase().as_str() {
            "yes" if clear_yes && !self.corrects() => Some(Consent::Yes),
            "no" => Some(Consent::No),
            _ => None,
        }
    }

    fn corrects(&self) -> bool {
        let mut of_the_run = self.offer.variables.iter().filter(|variable| variable.source != Source::Agent);
        self.back().is_some() || of_the_run.any(|variable| self.changes(variable))
    }

    /// Whether the answer gives the variable a value that it does not have yet.
    fn changes(&self, variable: &VariableOffer) -> bool {
        let given = parameters::value(&self.reply.get("set")[&variable.name], &variable.parameter);
        given.is_some_and(|value| !parameters::is_known(variable, &value))
    }

    fn carry_on(&mut self, routing: Routing) {
        let offer = self.offer;
        if let Some(back) = self.back() {
            self.push(back);
            return self.set(offer.variables.iter());
        }
        let outline = offer.run.as_ref().map(|run| &run.outline);
        // The engine keeps a value for a step ahead, so none is lost if a later move is dropped.
        self.set(offer.variables.iter().chain(outline.into_iter().flat_map(collected)));
        let started = routing.started().cloned();
        let asks_which = routing.asks_which();
        self.moves.extend(routing.moves());
        let handovers = offer.agent.iter().flat_map(|agent| &agent.handovers);
        let handover = handovers.map(|(id, _)| id).find(|id| self.reply.text("handover") == Some(id));
        match (started, handover) {
            _ if asks_which => {}
            (Some(id), _) => self.begin(&id),
            (None, Some(agent)) => self.push(Move::Handover(agent.clone())),
            (None, None) => self.follow(outline.unwrap_or(&Outline::default())),
        }
    }

    /// A model that was not shown the procedure's steps has planned nothing for them, and is asked again.
    fn begin(&mut self, id: &ProcedureId) {
        let shown =
            self.menu.listed.iter().find(|(procedure, outline)| procedure.id == *id && !outline.steps.is_empty());
        if let Some((_, outline)) = shown {
            self.set(collected(outline));
            self.follow(outline);
        }
    }

    fn follow(&mut self, outline: &Outline) {
        let path = Path::new(self, outline);
        self.walk(&path);
    }

    fn back(&self) -> Option<Move> {
        let named = self.reply.names("back");
        let (step, _) = self.offer.run.as_ref()?.earlier.iter().find(|(id, _)| named.contains(&id.as_str().into()))?;
        Some(Move::Back(step.clone()))
    }

    /// Repeating a known value is no correction, but at the step that collects it, it is an answer.
    fn set<'v>(&mut self, variables: impl Iterator<Item = &'v VariableOffer>) {
        let is_asked = |variable: &VariableOffer| variable.source == Source::Step && self.offer.waiting.is_none();
        let wanted = variables.filter(|variable| is_asked(variable) || self.changes(variable));
        let values = parameters::values(self.reply.get("set"), wanted);
        if !values.is_empty() {
            self.push(Move::Set(values));
        }
    }

    fn show(&mut self) {
        let Some(name) = self.offer.components.iter().find(|name| self.reply.text("show") == Some(name)) else {
            return;
        };
        let component = self.offer.project.settings.components.get(name);
        let args = component.map(|component| parameters::arguments(self.reply.get("show_args"), &component.parameters));
        self.push(Move::Show { component: name.clone(), args: args.unwrap_or_default() });
    }

    fn say(&mut self, assumes: Assumes) {
        if let Some(text) = self.reply.text("say").filter(|_| self.offer.may_say) {
            self.moves.push(Proposal { mv: Move::Say(text.to_owned()), assumes });
        }
    }

    fn push(&mut self, mv: Move) {
        self.moves.push(planned(mv));
    }
}

fn collected(outline: &Outline) -> impl Iterator<Item = &VariableOffer> {
    outline.steps.iter().flat_map(|step| &step.collect)
}

fn planned(mv: Move) -> Proposal {
    Proposal { mv, assumes: Assumes::Success }
}
