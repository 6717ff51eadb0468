//! The open step of a flow.

use stepwell_engine::{Move, StepOffer, ToolOffer};
use stepwell_lang::{Next, Predicate, Step, StepKind};

use super::calls::label_of;
use super::{ANYTHING_ELSE, Plan, Turn};
use crate::small::Try;
use crate::small::english::{NEGATIONS, listed, says, shared};
use crate::small::read::{Act, Instruction, Slot, alternatives};
use crate::small::speak::asking_for;

const FILES: &str = "photo, photos, picture, pictures, screenshot, attachment, scan, video";

impl Turn<'_> {
    pub(super) async fn in_run(&self) -> Try<Plan> {
        let Some(step) = self.offer.open_step() else { return Ok(self.other_request().await?.unwrap_or_default()) };
        if !self.offer.records.is_empty() {
            return self.among_records().await;
        }
        if step.missed.is_some() {
            return self.after_miss(self.source(step).and_then(|step| step.work()?.on_empty.as_deref())).await;
        }
        if let Some(plan) = self.collect(step).await? {
            return Ok(plan);
        }
        let has_run =
            |tool: &ToolOffer| self.scene.known.successes().any(|call| call.tool == tool.name && call.this_turn);
        let is_judged = self.source(step).and_then(Step::work).is_some_and(|work| work.done_when.is_some());
        if step.tools.is_empty() || (step.awaits_reply && !step.answered) {
            self.talk(step).await
        } else if (step.many || is_judged) && step.tools.iter().any(has_run) {
            if self.was_refused("done") { self.after_miss(None).await } else { Ok([Move::Done].into()) }
        } else {
            self.call(step).await
        }
    }

    /// The step as its author wrote it.
    fn source(&self, step: &StepOffer) -> Option<&Step> {
        self.offer.project.procedures.get(&step.at.procedure)?.steps.get(&step.at.step)
    }

    /// The language condition whose branch begins with this step.
    fn because(&self, step: &StepOffer) -> Option<&str> {
        let steps = self.offer.project.procedures.get(&step.at.procedure)?.steps.values();
        let mut arms =
            steps.flat_map(|step| if let StepKind::Decide(arms) = &step.kind { arms.as_slice() } else { &[] });
        match &arms.find(|arm| arm.then == Next::Step(step.at.step.clone()))?.when {
            Predicate::Language(sentence) => Some(sentence),
            _ => None,
        }
    }

    /// What else a message may be, when it is no answer to the open question.
    pub(super) async fn digression(&self) -> Try<Option<Plan>> {
        if let Some(plan) = self.change_of_course(true).await? {
            return Ok(Some(plan));
        }
        let search = self.search_for(self.message()).filter(|_| self.offer.unread && self.message().contains('?'));
        Ok(search.map(|search| [search].into()))
    }

    /// Sets what the customer has given, or asks for what is missing. None once the step has all its values.
    async fn collect(&self, step: &StepOffer) -> Try<Option<Plan>> {
        let unset = step.collect.iter().filter(|variable| variable.value.is_none());
        let slots: Vec<Slot> =
            unset.map(|variable| Slot { name: &variable.name, parameter: &variable.parameter }).collect();
        if slots.is_empty() {
            return Ok(None);
        }
        // A new number here is for this step if it takes one, and otherwise corrects an earlier step.
        if !slots.iter().any(Slot::is_code)
            && !crate::small::read::codes(self.message()).is_empty()
            && !slots.iter().any(|slot| slot.options().is_empty())
            && let Some(plan) = self.change_of_course(true).await?
        {
            return Ok(Some(plan));
        }
        let mut sources = self.sources().await?;
        // At a step that has been asked, older messages have been read already.
        sources.truncate(if step.answered { 1 } else { usize::MAX });
        let mut values = self.scene.values(&slots, &sources.iter().collect::<Vec<_>>(), step.answered).await?;
        // An earlier step's answer is not this one's.
        let taken = |value: &serde_json::Value| {
            self.offer.facts.variables.iter().any(|(_, known)| **known == *value && value.is_string())
        };
        values.retain(|_, value| step.answered || !taken(value));
        if !values.is_empty() {
            return Ok(Some([Move::Set(values)].into()));
        }
        let missing: Vec<Slot> = slots.into_iter().filter(|slot| !slot.parameter.optional).collect();
        if missing.is_empty() {
            return Ok(None);
        }
        if let Some(plan) = self.digression().await? {
            return Ok(Some(plan));
        }
        if step.introduced {
            return Ok(Some(Plan::default()));
        }
        let instruction = self.instruction(&step.text);
        let instruction = if step.answered { instruction.only(|act| act != Act::Tell) } else { instruction };
        let is_whole = step.collect.iter().all(|variable| variable.value.is_none());
        let question = if instruction.asks() && is_whole {
            self.scene.wording(&instruction, None).await?
        } else {
            asking_for(&missing)
        };
        self.ask(question).await.map(Some)
    }

    async fn call(&self, step: &StepOffer) -> Try<Plan> {
        if step.awaits_reply
            && self.is_fresh()
            && self.instruction(&step.text).has(Act::Confirm)
            && self.scene.stance(&self.scene.talk.latest).await? != Some(true)
        {
            return self.talk(step).await;
        }
        let in_force = self.offer.run.iter().flat_map(|run| &run.in_force);
        let barred: Vec<&str> = in_force.filter_map(|words| Some(words.split_once("instead of")?.1)).collect();
        let labels: Vec<String> = step.tools.iter().map(label_of).collect();
        let chosen = match step.tools.as_slice() {
            [_] => Some(0),
            tools if tools.iter().all(|tool| !tool.writes) => self.first_callable(step).await?,
            _ => self.scene.choice(&labels, step.answered).await?,
        };
        let is_barred = |label: &String| labels.len() > 1 && barred.iter().any(|words| shared(words, label) > 0);
        if let Some(index) = chosen.filter(|index| !is_barred(&labels[*index])) {
            return self.use_tool(&step.tools[index], &step.text, step.answered).await;
        }
        if chosen.is_some() && self.offer.may_escalate {
            return Ok([Move::Escalate("The customer wants something that the procedure has ruled out.".into())].into());
        }
        if let Some(plan) = self.digression().await? {
            return Ok(plan);
        }
        let open: Vec<String> =
            labels.iter().filter(|label| !is_barred(label)).map(|label| label.to_lowercase()).collect();
        self.ask(format!("Which would you like: {}?", listed(&open, "or"))).await
    }

    /// Of several look-ups, the first whose arguments are at hand.
    async fn first_callable(&self, step: &StepOffer) -> Try<Option<usize>> {
        for (index, tool) in step.tools.iter().enumerate() {
            if self.arguments(tool, &step.text, step.answered).await?.is_ok() {
                return Ok(Some(index));
            }
        }
        Ok(Some(0))
    }

    /// A step that only talks is done once it has been said or, if it asks, once it has been answered.
    async fn talk(&self, step: &StepOffer) -> Try<Plan> {
        let mut instruction = self.instruction(&step.text);
        let awaits = step.awaits_reply || !step.needs_done;
        if awaits && !instruction.asks() {
            instruction.parts.extend(
                self.instruction(if step.awaits_reply { "Get a yes." } else { "Ask them to tell you more." }).parts,
            );
        }
        if !instruction.asks() {
            let told = if step.answered {
                String::new()
            } else {
                self.scene.wording(&instruction, self.because(step)).await?
            };
            return Ok([Move::Say(told), Move::Done].into());
        }
        if step.answered {
            if let Some(plan) = self.change_of_course(true).await? {
                return Ok(plan);
            }
            if let Some(plan) = self.take_answer(step, &instruction).await? {
                return Ok(plan);
            }
            instruction = instruction.only(|act| act != Act::Tell);
        } else if !awaits && self.is_answered_already(&instruction).await? {
            return Ok([Move::Done].into());
        } else if step.introduced {
            return Ok(Plan::default());
        }
        self.ask(self.scene.wording(&instruction, self.because(step)).await?).await
    }

    fn offered(instruction: &Instruction) -> Vec<String> {
        instruction.parts.iter().flat_map(|part| alternatives(&part.text)).collect()
    }

    async fn is_answered_already(&self, instruction: &Instruction) -> Try<bool> {
        let options = Self::offered(instruction);
        let has_file = self.scene.talk.matter().iter().any(|exchange| exchange.attachments > 0);
        let is_chosen = !options.is_empty() && self.scene.choice(&options, false).await?.is_some();
        Ok(!instruction.has(Act::Tell) && (is_chosen || (has_file && says(&instruction.text(), FILES))))
    }

    /// None if the question has to be put again.
    async fn take_answer(&self, step: &StepOffer, instruction: &Instruction) -> Try<Option<Plan>> {
        let (scene, latest) = (&self.scene, &self.scene.talk.latest);
        if self.was_refused("done") || (latest.statements().is_empty() && latest.attachments == 0) {
            return Ok(None);
        }
        let options = Self::offered(instruction);
        if !options.is_empty() {
            return Ok(match scene.choice_in(&options, latest, true).await? {
                Some(_) => Some([Move::Done].into()),
                None => (says(&latest.reply, "neither") && self.offer.may_cancel).then(|| [Move::Cancel].into()),
            });
        }
        let is_last_offer = instruction.has(Act::Offer) && step.last;
        if instruction.has(Act::Confirm) || is_last_offer {
            return Ok(match scene.stance(latest).await? {
                // No step is left that would carry out what was offered.
                Some(true) if is_last_offer && self.offer.may_escalate && !self.hands_off_next(step) => {
                    Some([Move::Escalate(format!("The customer accepted this offer: {}", latest.question()))].into())
                }
                Some(false) if !step.last && self.offer.may_cancel => {
                    Some([Move::Say(format!("Okay, I won't go ahead. {ANYTHING_ELSE}")), Move::Cancel].into())
                }
                Some(_) if step.tools.is_empty() => Some([Move::Done].into()),
                _ => None,
            });
        }
        let gave_none = latest.attachments == 0 && (says(&instruction.text(), FILES) || says(&latest.reply, NEGATIONS));
        let note = instruction.note_if_not.clone().filter(|_| gave_none).map(Move::Note);
        Ok(Some(note.into_iter().chain([Move::Done]).collect::<Vec<_>>().into()))
    }

    fn hands_off_next(&self, step: &StepOffer) -> bool {
        let project = &self.offer.project;
        let found = project.procedures.get(&step.at.procedure).zip(self.source(step));
        found.is_some_and(|(procedure, step)| {
            project.reaches(procedure, &step.next, |next| matches!(next.kind, StepKind::Escalate(_)), |_| false)
        })
    }
}
