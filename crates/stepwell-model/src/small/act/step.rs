//! The open step of a flow.

use stepwell_engine::{Move, StepOffer, ToolOffer};
use stepwell_lang::Step;

use super::calls::label_of;
use super::{Plan, Turn};
use crate::english::{listed, says, shared, spelled};
use crate::small::Try;
use crate::small::read::{Act, Slot, codes};
use crate::small::speak::{WHICH_ONE, asking_for};

impl Turn<'_> {
    pub(super) async fn in_run(&self) -> Try<Plan> {
        let Some(step) = self.offer.open_step() else { return Ok(self.other_request().await?.unwrap_or_default()) };
        if self.is_fresh()
            && self.turns_aside(self.message()).await?
            && let Some(plan) = self.other_request().await?
        {
            return Ok(plan);
        }
        if !self.offer.records.is_empty() {
            return self.among_records().await;
        }
        if step.missed.is_some() {
            return self.after_miss(self.source(step).and_then(|step| step.work()?.on_empty.as_deref())).await;
        }
        let mut earlier = self.offer.run.iter().flat_map(|run| &run.earlier);
        if earlier.any(|(_, text)| says(text, "which"))
            && let Some(plan) = self.settle_record().await?
        {
            return Ok(plan);
        }
        if let Some(plan) = self.collect(step).await? {
            return Ok(plan);
        }
        let has_run =
            |tool: &ToolOffer| self.scene.known.successes().any(|call| call.tool == tool.name && call.this_turn);
        let is_judged = self.source(step).and_then(Step::work).is_some_and(|work| work.done_when.is_some());
        if step.tools.is_empty() || (step.awaits_reply && !self.was_answered(step)) {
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

    /// Whether some path from the step comes to one that is `wanted` before one that `blocks`.
    pub(super) fn leads_to(
        &self,
        step: &StepOffer,
        wanted: impl Fn(&Step) -> bool,
        blocks: impl Fn(&Step) -> bool,
    ) -> bool {
        let project = &self.offer.project;
        let found = project.procedures.get(&step.at.procedure).zip(self.source(step));
        found.is_some_and(|(procedure, step)| project.reaches(procedure, &step.next, wanted, blocks))
    }

    /// The engine counts any words at a step, but asking which record was meant is not the step's own question.
    pub(super) fn was_answered(&self, step: &StepOffer) -> bool {
        step.answered && !self.scene.talk.latest.question().contains(WHICH_ONE)
    }

    /// An earlier branch has offered something "instead of" this.
    pub(super) fn is_barred(&self, option: &str) -> bool {
        let in_force = self.offer.run.iter().flat_map(|run| &run.in_force);
        in_force.filter_map(|words| words.split_once("instead of")).any(|(_, barred)| shared(barred, option) > 0)
    }

    /// What else a message may be, when it is no answer to the open question.
    pub(super) async fn digression(&self) -> Try<Option<Plan>> {
        if let Some(plan) = self.change_of_course(true).await? {
            return Ok(Some(plan));
        }
        let may_ask = self.offer.unread && self.aside.is_none() && self.message().contains('?');
        let search = self.search_for(self.message()).filter(|_| may_ask);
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
        // A step that takes only options has no use for a new number, which must be a correction.
        let may_correct = slots.iter().all(|slot| !slot.options().is_empty()) && !codes(self.message()).is_empty();
        if may_correct && let Some(plan) = self.change_of_course(true).await? {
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
        let options = missing.first().map(Slot::options).unwrap_or_default();
        // A customer who is lost needs the options, which the instruction may not name.
        let hides_options = step.answered && options.iter().any(|option| shared(&spelled(option), &step.text) == 0);
        let question = if instruction.asks() && is_whole && !hides_options {
            self.scene.wording(&instruction, None).await?
        } else {
            asking_for(&missing)
        };
        self.ask_among(&options, question).await.map(Some)
    }

    async fn call(&self, step: &StepOffer) -> Try<Plan> {
        if step.awaits_reply
            && self.is_fresh()
            && self.instruction(&step.text).has(Act::Confirm)
            && self.scene.stance(&self.scene.talk.latest).await? != Some(true)
        {
            return self.talk(step).await;
        }
        let labels: Vec<String> = step.tools.iter().map(label_of).collect();
        let open: Vec<usize> =
            (0..labels.len()).filter(|&at| labels.len() == 1 || !self.is_barred(&labels[at])).collect();
        let chosen = match open[..] {
            [only] if labels.len() == 1 || step.tools[only].confirmed_by_engine => Some(only),
            _ if step.tools.iter().all(|tool| !tool.writes) => self.first_callable(step).await?,
            _ => self.scene.choice(&labels, step.answered).await?.filter(|chosen| open.contains(chosen)),
        };
        if let Some(index) = chosen {
            return self.use_tool(&step.tools[index], &step.text, step.answered).await;
        }
        if let Some(plan) = self.digression().await? {
            return Ok(plan);
        }
        let open: Vec<String> = open.iter().map(|&at| labels[at].to_lowercase()).collect();
        self.ask_among(&open, format!("Which would you like: {}?", listed(&open, "or"))).await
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
}
