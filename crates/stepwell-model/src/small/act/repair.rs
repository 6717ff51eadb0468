//! Corrections, and replies to a confirmation that are more than a yes or a no.

use stepwell_engine::{Consent, Move, Source, StepOffer, Values, Waiting};
use stepwell_lang::rules::{display, same};
use stepwell_words::{occurs, same_identifier};

use super::calls::{label_of, slots_of};
use super::{Plan, Turn};
use crate::english::{YESES, says, shared};
use crate::small::Try;
use crate::small::read::{Act, Aside, Slot, plain_stance};

const CORRECTS: &str =
    "wrong, not, meant, mean, sorry, oops, typo, mistake, correction, instead, should be, rather, actually";
const TURNS_AWAY: &str = "actually, wait, hang on, hold on, meant, second thought, second thoughts, can i, could i";

impl Turn<'_> {
    pub(super) async fn at_confirmation(&self, clear_yes: bool) -> Try<Plan> {
        if !self.is_fresh() {
            return Ok(Plan::default());
        }
        let latest = &self.scene.talk.latest;
        if let Some(plan) = self.change_of_course(!clear_yes).await? {
            return Ok(plan);
        }
        if let Some(call) = self.other_call().await? {
            return Ok([call].into());
        }
        let stance = match plain_stance(latest) {
            Some(false) => Some(false),
            _ if latest.statements().is_empty() || (!clear_yes && self.aside.is_some_and(|it| it != Aside::Drops)) => {
                None
            }
            _ => self.scene.jobs.stance(latest.question(), &latest.reply).await?,
        };
        Ok([Move::Consent(match stance {
            Some(true) if clear_yes => Consent::Yes,
            // "Yes, but…" wants something else, and ending the procedure is not it.
            Some(false) if !says(&latest.reply, "yes, yeah") => Consent::No,
            _ => Consent::Unclear,
        })]
        .into())
    }

    /// A correction, or another request. A new number can be either, and the words around it decide.
    pub(super) async fn change_of_course(&self, may_interrupt: bool) -> Try<Option<Plan>> {
        if !self.is_fresh() {
            return Ok(None);
        }
        let correction = self.correction().await?;
        let is_plain =
            matches!(correction, Some(Move::Set(_))) || (correction.is_some() && says(self.message(), CORRECTS));
        let other = if may_interrupt && !is_plain { self.other_request().await? } else { None };
        Ok(other.or(correction.map(|correction| [correction].into())))
    }

    /// A new value for an earlier look-up or variable.
    async fn correction(&self) -> Try<Option<Move>> {
        let (offer, latest) = (self.offer, &self.scene.talk.latest);
        let is_marked = says(self.message(), CORRECTS);
        // The answer to an open question, such as a new address, can hold any number.
        let takes_anything = |step: &StepOffer| {
            step.tools.is_empty() && step.collect.is_empty() && self.instruction(&step.text).has(Act::Ask)
        };
        if offer.open_step().is_some_and(takes_anything) && !is_marked {
            return Ok(None);
        }
        for tool in offer.tools.iter().filter(|tool| tool.source == Source::Earlier) {
            let slots: Vec<Slot> = slots_of(&tool.parameters).into_iter().filter(Slot::is_code).collect();
            let Some(last) = offer.facts.calls.iter().rfind(|call| call.tool == tool.name) else { continue };
            let mut given = self.scene.values_in(&slots, latest, false).await?;
            let record = format!("{} {}", last.result, serde_json::Value::from(last.args.clone()));
            given.retain(|_, value| !occurs(&display(value), &record));
            if !given.is_empty() {
                let is_required = |name: &String| tool.parameters.get(name).is_some_and(|it| !it.optional);
                let kept = last.args.clone().into_iter().filter(|(name, _)| is_required(name));
                return Ok(Some(Move::Call { tool: tool.name.clone(), args: kept.chain(given).collect() }));
            }
        }
        let mut changed = Values::new();
        for variable in offer.variables.iter().filter(|variable| variable.source == Source::Earlier) {
            let slot = Slot { name: &variable.name, parameter: &variable.parameter };
            let is_figure = slot.parameter.is_numeric() || slot.is_date();
            let is_named = is_marked && slot.is_named_in(self.message());
            if slot.is_code() || !slot.options().is_empty() || is_named || (is_figure && offer.waiting.is_some()) {
                let is_new = |value: &serde_json::Value| {
                    variable
                        .value
                        .as_ref()
                        .is_some_and(|old| !same(old, value) && !same_identifier(&display(old), &display(value)))
                };
                let may_choose = !slot.options().is_empty() && self.may_choose_again();
                let given = self.scene.values_in(&[slot], latest, may_choose).await?;
                // One code cannot correct two variables.
                let given: Values =
                    given.into_iter().filter(|(_, new)| is_new(new) && changed.values().all(|it| it != new)).collect();
                changed.extend(given);
            }
        }
        Ok((!changed.is_empty()).then_some(Move::Set(changed)))
    }

    /// The reply to a confirmation may ask for another option in other words, which is then confirmed in its turn.
    /// It must turn away from the question: a customer who meant yes may not read the next one.
    fn may_choose_again(&self) -> bool {
        let message = self.message();
        let turns_away = plain_stance(&self.scene.talk.latest) == Some(false) || says(message, TURNS_AWAY);
        matches!(self.offer.waiting, Some(Waiting::Confirmation { clear_yes: false, .. }))
            && turns_away
            && !says(message, YESES)
    }

    /// Another of the step's alternatives than the one in the question.
    async fn other_call(&self) -> Try<Option<Move>> {
        let latest = &self.scene.talk.latest;
        let tools = self.offer.open_step().map(|step| step.tools.as_slice()).unwrap_or_default();
        let Some(step) = self.offer.open_step().filter(|_| tools.len() > 1) else { return Ok(None) };
        let labels: Vec<String> = tools.iter().map(label_of).collect();
        let chosen = self.scene.choice_in(&labels, latest, self.may_choose_again()).await?;
        let is_other = |index: &usize| shared(&labels[*index], &latest.asked) == 0 && !self.is_barred(&labels[*index]);
        let Some(tool) = chosen.filter(is_other).map(|index| &tools[index]) else { return Ok(None) };
        let args = self.arguments(tool, &step.text, false).await?;
        Ok(args.ok().map(|args| Move::Call { tool: tool.name.clone(), args }))
    }
}
