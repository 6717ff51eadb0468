//! A step that only talks. It is done once it has been said or, if it asks, once it has been answered.

use stepwell_engine::{Move, StepOffer};
use stepwell_lang::{Next, Predicate, Step, StepKind};

use super::{Plan, Turn};
use crate::english::{NEGATIONS, after, says, shared};
use crate::small::Try;
use crate::small::read::{Act, Instruction, plain_stance};

const FILES: &str = "photo, photos, picture, pictures, screenshot, attachment, scan, video";

impl Turn<'_> {
    pub(super) async fn talk(&self, step: &StepOffer) -> Try<Plan> {
        let (mut instruction, answered) = (self.words_of(step), self.was_answered(step));
        if !instruction.asks() {
            let told =
                if answered { String::new() } else { self.scene.wording(&instruction, self.because(step)).await? };
            return Ok([Move::Say(told), Move::Done].into());
        }
        if answered {
            if let Some(plan) = self.change_of_course(true).await? {
                return Ok(plan);
            }
            if let Some(plan) = self.take_answer(step, &instruction).await? {
                return Ok(plan);
            }
            instruction = instruction.only(|act| act != Act::Tell);
        } else if step.needs_done && !step.awaits_reply && self.is_answered_already(&instruction).await? {
            return Ok([Move::Done].into());
        } else if step.introduced {
            return Ok(Plan::default());
        }
        self.ask_among(&instruction.options(), self.scene.wording(&instruction, self.because(step)).await?).await
    }

    /// The step's instruction without what an earlier branch has ruled out, and with a question if it must wait.
    fn words_of(&self, step: &StepOffer) -> Instruction {
        let instruction = self.instruction(&step.text);
        let (barred, open): (Vec<_>, Vec<_>) = instruction.options().into_iter().partition(|it| self.is_barred(it));
        match (instruction.asks(), open.as_slice()) {
            (true, [only]) if !barred.is_empty() => self.instruction(&format!("Offer a {only}.")),
            (false, _) if step.awaits_reply => self.instruction(&format!("{}\nGet a yes.", instruction.text())),
            (false, _) if !step.needs_done => {
                self.instruction(&format!("{}\nAsk them to tell you more.", instruction.text()))
            }
            _ => instruction,
        }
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

    async fn is_answered_already(&self, instruction: &Instruction) -> Try<bool> {
        let options = instruction.options();
        let has_file = self.scene.talk.matter().iter().any(|exchange| exchange.attachments > 0);
        let is_chosen = !options.is_empty() && self.scene.choice(&options, false).await?.is_some();
        Ok(!instruction.has(Act::Tell) && (is_chosen || (has_file && says(&instruction.text(), FILES))))
    }

    /// None if the question has to be put again.
    async fn take_answer(&self, step: &StepOffer, instruction: &Instruction) -> Try<Option<Plan>> {
        let latest = &self.scene.talk.latest;
        if self.was_refused("done") || (latest.statements().is_empty() && latest.attachments == 0) {
            return Ok(None);
        }
        let options = instruction.options();
        if !options.is_empty() {
            let chosen = self.scene.choice_in(&options, latest, true).await?;
            let leaves = says(&latest.reply, "neither") && self.offer.may_cancel;
            return Ok(chosen.map(|_| Move::Done).or(leaves.then_some(Move::Cancel)).map(|mv| [mv].into()));
        }
        if plain_stance(latest).is_none() && self.scene.stalls(latest).await? {
            return Ok(None);
        }
        if instruction.has(Act::Confirm) || instruction.has(Act::Offer) {
            return self.take_yes_or_no(step, instruction).await;
        }
        let gave_none = latest.attachments == 0 && (says(&instruction.text(), FILES) || says(&latest.reply, NEGATIONS));
        let note = instruction.note_if_not.clone().filter(|_| gave_none).map(Move::Note);
        Ok(Some(note.into_iter().chain([Move::Done]).collect::<Vec<_>>().into()))
    }

    async fn take_yes_or_no(&self, step: &StepOffer, instruction: &Instruction) -> Try<Option<Plan>> {
        let offer = instruction.parts.iter().find(|part| part.act == Act::Offer).map(|part| part.text.as_str());
        let stance = self.scene.stance(&self.scene.talk.latest).await?;
        let is_branching = self.leads_to(step, |next| matches!(next.kind, StepKind::Decide(_)), |_| true);
        Ok(match (stance, offer) {
            (Some(true), Some(offer)) if !self.can_fulfil(step, offer) => {
                Some(self.escalate(format!("The customer accepted an offer that no step carries out: {offer}")))
            }
            // What follows may be the very write that they have just turned down.
            (Some(false), _)
                if self.is_before_write(step) && (step.awaits_reply || !is_branching) && !self.is_aside(step) =>
            {
                Some([Move::Cancel].into())
            }
            (None, None) => None,
            (None, Some(_)) if self.is_before_write(step) && !self.is_aside(step) => None,
            _ => step.tools.is_empty().then(|| [Move::Done].into()),
        })
    }

    fn is_before_write(&self, step: &StepOffer) -> bool {
        !step.tools.is_empty() || self.leads_to(step, |next| self.offer.project.writes_at(next), |_| false)
    }

    /// It offers something in place of what the rest of the procedure does.
    fn is_aside(&self, step: &StepOffer) -> bool {
        says(&step.text, "instead, alternative")
            && self.leads_to(
                step,
                |next| next.work().is_some_and(|work| work.tools.is_empty()),
                |next| next.work().is_some(),
            )
    }

    /// Whether the run goes on to do what was offered, or to staff who can.
    fn can_fulfil(&self, step: &StepOffer, offer: &str) -> bool {
        let thing = offer.split(" instead").next().unwrap_or(offer);
        let does_it = |next: &Step| match &next.kind {
            StepKind::Work(work) => {
                work.tools.iter().any(|used| shared(&format!("{} {}", used.tool, work.text), thing) > 0)
            }
            kind => matches!(kind, StepKind::Escalate(_)),
        };
        let is_courtesy = after(offer, "offer to help, offer further, offer help, offer more").is_some();
        is_courtesy || !(step.last || self.is_aside(step)) || self.leads_to(step, does_it, |_| false)
    }
}
