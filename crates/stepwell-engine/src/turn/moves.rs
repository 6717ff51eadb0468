//! Trying the model's moves, each against the state that the last one left.

use stepwell_lang::{AgentId, Parameters, Procedure, ProcedureId, Prompt, Step, StepKind};
use stepwell_words::Phrase;

use super::{Try, Turn};
use crate::{
    Assumes, Caller, Event, Handoff, Move, Proposal, Reply, RunOutcome, Setter, Shown, Start, Values, Voice,
    gate::check_arguments,
};

/// The reason, when a move is refused.
pub(super) type Tried = Try<Result<(), String>>;

fn refused(reason: impl Into<String>) -> Tried {
    Ok(Err(reason.into()))
}

impl Turn<'_> {
    pub fn try_next_move(&mut self) -> Try<bool> {
        let Some(Proposal { mv, assumes }) = self.scratch.moves.front().filter(|_| !self.is_over()).cloned() else {
            return Ok(false);
        };
        if !self.is_as_assumed(&assumes) {
            self.scratch.moves.clear();
            self.scratch.replan = self.state.run().is_some() || self.state.replies().is_empty();
            return Ok(true);
        }
        if matches!((&mv, &assumes), (Move::Say(_), Assumes::Step(_))) && self.was_introduced_since_planning() {
            self.scratch.moves.pop_front();
            return Ok(true);
        }
        // The move stays at the front while it waits for an outcome, and is then tried again.
        let tried = self.try_move(&mv)?;
        self.scratch.moves.pop_front();
        if let Err(reason) = tried {
            self.refuse(mv, reason);
        }
        Ok(true)
    }

    pub fn refuse(&mut self, mv: Move, reason: String) {
        self.scratch.surprised = true;
        self.emit(Event::MoveRefused { mv, reason });
    }

    /// The procedure has put the question that the model drafted its own words for.
    fn was_introduced_since_planning(&self) -> bool {
        let progress = &self.state.task().progress;
        progress.introduced && progress.opened > self.state.marks.modelled
    }

    fn is_as_assumed(&self, assumes: &Assumes) -> bool {
        match assumes {
            Assumes::Nothing => true,
            Assumes::Success => !self.scratch.surprised,
            Assumes::Step(at) => !self.scratch.surprised && self.state.task().place.at().as_ref() == Some(at),
        }
    }

    /// At a prompt step the model speaks and escalates only through the step's tools.
    pub fn may_talk(&self) -> bool {
        !matches!(self.open_step().map(|step| &step.kind), Some(StepKind::Prompt(_)))
    }

    fn try_move(&mut self, mv: &Move) -> Tried {
        match mv {
            Move::Say(_) | Move::Show { .. } | Move::Clarify(_) | Move::Cancel | Move::Escalate(_)
                if !self.may_talk() =>
            {
                return refused("At this step, pick one of its tools.");
            }
            Move::Start(id) => return self.try_start(id),
            Move::Queue(id) => return self.try_queue(id),
            Move::Clarify(ids) => return self.try_clarify(ids),
            Move::Set(values) => return self.try_set(values),
            Move::Call { tool, args } => {
                if let Some(StepKind::Prompt(prompt)) = self.open_step().map(|step| &step.kind)
                    && prompt.all_tools().iter().any(|option| option.name == tool.as_str())
                {
                    return self.try_prompt_tool(prompt, tool, args);
                }
                self.make_call(tool, args, Caller::Model)?;
            }
            Move::Pick(index) => return Ok(self.try_pick(*index)),
            Move::Done => return self.declare_done(),
            Move::Back(step) => return Ok(self.try_back(step)),
            Move::Consent(consent) => return Ok(self.try_consent(*consent)),
            Move::Say(text) => match self.objection_to(text, None)? {
                Some(objection) => return refused(objection),
                None => self.say_as_model(text.trim().to_owned()),
            },
            Move::Note(text) => self.emit(Event::Noted { text: text.clone() }),
            Move::Show { component, args } => return self.try_show(component, args),
            Move::Handover(agent) => return self.try_handover(agent),
            Move::Cancel if !self.may_cancel() => return refused("Nothing is running that can be cancelled."),
            Move::Cancel => {
                self.end_task(RunOutcome::Cancelled, "The customer gave up.");
                self.scratch.owed = self.state.replies().is_empty().then_some(Phrase::Cancelled);
            }
            Move::Escalate(_) if self.state.task().meanwhile => return refused("Staff have been called already."),
            Move::Escalate(reason) => {
                let team = self.state.deferred_handoff.as_ref().and_then(|planned| planned.team.clone());
                self.hand_off_as_planned(Handoff { team, reason: reason.clone(), ..Handoff::default() });
            }
        }
        Ok(Ok(()))
    }

    pub fn may_cancel(&self) -> bool {
        let task = self.state.task();
        self.may_talk() && !task.meanwhile && (self.state.run().is_some() || !task.drafts.is_empty())
    }

    fn try_start(&mut self, id: &ProcedureId) -> Tried {
        if let Some(index) = self.running_at(id) {
            if index + 1 < self.state.flows.len() {
                self.emit(Event::Resumed { task: Some(index) });
            }
            return Ok(Ok(()));
        }
        let Some(procedure) = self.startable(id)? else { return refused("That procedure cannot be started.") };
        self.start(self.live(), procedure, Start::Intent, "the customer asked for this".into());
        Ok(Ok(()))
    }

    fn try_queue(&mut self, id: &ProcedureId) -> Tried {
        if self.startable(id)?.is_none() {
            return refused("That procedure cannot be started.");
        }
        if self.running_at(id).is_none() && !self.state.queued.contains(id) {
            self.emit(Event::RunQueued { procedure: id.clone() });
        }
        Ok(Ok(()))
    }

    fn try_clarify(&mut self, ids: &[ProcedureId]) -> Tried {
        let (mut procedures, mut choices) = (Vec::new(), Vec::new());
        for id in ids {
            if let Some(procedure) = self.startable(id)?.filter(|_| !procedures.contains(id)) {
                procedures.push(id.clone());
                choices.push(label_of(procedure));
            }
        }
        if procedures.is_empty() {
            return refused("None of those procedures can be started.");
        }
        // The names are in the text too, for channels without buttons.
        let text = format!("{}\n- {}", self.phrase(Phrase::WhichOne), choices.join("\n- "));
        self.reply(Reply { text, choices, component: None }, Voice::Engine);
        self.emit(Event::Clarified { procedures });
        self.scratch.over = true;
        Ok(Ok(()))
    }

    fn try_prompt_tool(&mut self, prompt: &Prompt, name: &str, args: &Values) -> Tried {
        let Some(tool) = self.shown_tools(&prompt.tools)?.into_iter().find(|tool| tool.name == name) else {
            return refused("That tool is not offered now.");
        };
        let args = match self.accept_arguments(&tool.parameters, args) {
            Ok(args) => args,
            Err(reason) => return refused(reason),
        };
        let procedure = self.state.run().and_then(|run| self.procedure_of(run));
        let is_say =
            |step: &Step| matches!(&step.kind, StepKind::Say { text, .. } if text.reads().names.contains("args"));
        let is_prompt = |step: &Step| matches!(step.kind, StepKind::Prompt(_));
        if procedure.is_some_and(|procedure| self.project().reaches(procedure, &tool.then, is_say, is_prompt)) {
            for text in args.values().filter_map(|value| value.as_str()) {
                if let Some(objection) = self.objection_to(text, Some(&tool.then))? {
                    return refused(objection);
                }
            }
        }
        let values = Values::from_iter([("args".to_owned(), args.into())]);
        self.emit(Event::VariablesSet { values, by: Setter::Procedure });
        self.go(&tool.then, format!("the model picked {name}"));
        Ok(Ok(()))
    }

    /// The model's arguments for something other than a call, held to the same schema and identifier checks.
    fn accept_arguments(&self, parameters: &Parameters, args: &Values) -> Result<Values, String> {
        let args: Values = args.iter().filter(|(_, v)| !v.is_null()).map(|(k, v)| (k.clone(), v.clone())).collect();
        check_arguments(parameters, &args)?;
        args.iter().try_for_each(|(name, value)| self.check_origin(name, parameters.get(name), value))?;
        Ok(args)
    }

    fn try_show(&mut self, name: &str, args: &Values) -> Tried {
        let offered = self.offered_components()?.iter().any(|offered| offered == name);
        let Some(component) = self.live().settings.components.get(name).filter(|_| offered) else {
            return refused("That component is not offered.");
        };
        Ok(self.accept_arguments(&component.parameters, args).map(|args| {
            let component = Some(Shown { name: name.to_owned(), args });
            self.reply(Reply { component, ..Reply::default() }, Voice::Model);
        }))
    }

    fn try_handover(&mut self, agent: &AgentId) -> Tried {
        if !self.offered_handovers()?.contains(agent) {
            return refused("That agent is not offered.");
        }
        self.emit(Event::HandedOver { agent: agent.clone() });
        Ok(Ok(()))
    }
}

/// A procedure's name for a customer. One that has only its id gets that, written as words.
fn label_of(procedure: &Procedure) -> String {
    if procedure.name != procedure.id.as_str() {
        return procedure.name.clone();
    }
    let words = procedure.id.replace(['-', '_'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
