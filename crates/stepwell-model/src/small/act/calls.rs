//! Calling a tool: its arguments, what to ask when some are missing, and what to say when it finds nothing.

use stepwell_engine::{Finding, Move, ToolOffer, Values};
use stepwell_lang::Parameters;
use stepwell_words::Phrase;

use super::route::requests;
use super::{Plan, Turn};
use crate::english::{says, spelled};
use crate::small::Try;
use crate::small::read::{Act, Exchange, Slot, codes, record_meant, record_names};
use crate::small::speak::{asking_for, which_of};

pub(super) fn slots_of(parameters: &Parameters) -> Vec<Slot<'_>> {
    parameters.iter().map(|(name, parameter)| Slot { name, parameter }).collect()
}

/// What the customer would call this alternative.
pub(super) fn label_of(tool: &ToolOffer) -> String {
    let name = spelled(&tool.name);
    tool.use_cases
        .first()
        .cloned()
        .unwrap_or_else(|| name.split_once(' ').map_or(name.clone(), |(_, thing)| thing.to_owned()))
}

impl Turn<'_> {
    /// The messages that values may come from, newest first.
    pub(super) async fn sources(&self) -> Try<Vec<Exchange>> {
        let talk = &self.scene.talk;
        let mut sources: Vec<Exchange> = talk.matter().into_iter().cloned().collect();
        // What came before "my other order" was about the first one.
        let other = sources.iter().position(|exchange| says(&exchange.reply, "my other, the other, a different"));
        sources.truncate(other.map_or(usize::MAX, |other| other + 1));
        for exchange in &mut sources {
            exchange.reply = self.about_this_run(&exchange.reply).await?;
        }
        // "Cancel it" goes on about the last matter's record.
        let request = sources.last().map(|first| first.reply.as_str()).unwrap_or_default();
        if other.is_none()
            && says(request, "it, that, same, them")
            && !says(request, "other, another, different, second")
        {
            sources.extend(
                talk.newest_first().skip(sources.len()).find(|exchange| !codes(&exchange.reply).is_empty()).cloned(),
            );
        }
        Ok(sources)
    }

    /// Without what belongs to another request, whose number is not this run's.
    async fn about_this_run(&self, message: &str) -> Try<String> {
        let parts = requests(message);
        let has_several = parts.iter().filter(|part| !codes(part).is_empty()).count() > 1;
        let Some(run) = self.offer.run.as_ref().filter(|_| has_several) else {
            return Ok(if self.turns_aside(message).await? { String::new() } else { message.to_owned() });
        };
        let mut kept = Vec::new();
        for part in parts {
            if !matches!(self.route(part).await?.decision, crate::Route::Start(id) if id != run.procedure) {
                kept.push(part);
            }
        }
        Ok(kept.join(" "))
    }

    /// The arguments, or the slots that are still empty. A write is aimed at what was looked up, where it can be.
    pub(super) async fn arguments<'t>(
        &self,
        tool: &'t ToolOffer,
        instruction: &str,
        was_asked: bool,
    ) -> Try<Result<Values, Vec<Slot<'t>>>> {
        let (scene, slots) = (&self.scene, slots_of(&tool.parameters));
        let settled = |slot: &Slot| Some((slot.name.to_owned(), self.settled(*slot, tool, instruction)?));
        let mut args: Values = slots.iter().filter_map(settled).collect();
        let is_theirs = |slot: &Slot| match slot.is_sum() {
            true => !tool.writes || says(instruction, "ask"),
            false => !(tool.writes && slot.parameter.optional && slot.is_code()),
        };
        let open: Vec<Slot> =
            slots.iter().copied().filter(|slot| !args.contains_key(slot.name) && is_theirs(slot)).collect();
        let sources = self.sources().await?;
        args.extend(scene.values(&open, &sources.iter().collect::<Vec<_>>(), was_asked).await?);
        let needs_any = !tool.writes && args.is_empty() && slots.iter().all(|slot| slot.parameter.optional);
        let mut missing = slots;
        missing.retain(|slot| !args.contains_key(slot.name) && (needs_any || !slot.parameter.optional));
        args.extend(missing.iter().filter_map(|slot| Some((slot.name.to_owned(), self.fallback(*slot, tool)?))));
        missing.retain(|slot| !args.contains_key(slot.name));
        Ok(if missing.is_empty() || (needs_any && !args.is_empty()) { Ok(args) } else { Err(missing) })
    }

    /// A value that stands whatever the messages say: one that was collected, or the record and sum of a write.
    fn settled(&self, slot: Slot, tool: &ToolOffer, instruction: &str) -> Option<serde_json::Value> {
        let is_collected = self.offer.facts.variables.iter().any(|(name, _)| name == slot.name);
        if slot.is_sum() && !is_collected {
            return self.scene.known_amount(instruction).filter(|_| !says(instruction, "how much"));
        }
        let is_record = slot.parameter.identifier || (slot.is_code() && !says(instruction, "ask, new"));
        // A look-up that the customer was not asked about follows on from an earlier one.
        let follows = !slot.parameter.optional && !says(instruction, "ask") && !slot.is_named_in(self.message());
        let known = if tool.writes || is_collected { self.scene.known_value(slot) } else { self.fallback(slot, tool) };
        known.filter(|_| is_collected || (is_record && (tool.writes || follows)))
    }

    /// A value for a slot that the customer has said nothing about.
    fn fallback(&self, slot: Slot, tool: &ToolOffer) -> Option<serde_json::Value> {
        // What this tool found before may be the very thing that the customer is not asking about.
        let was_used = !tool.writes && self.offer.facts.calls.iter().any(|call| call.tool == tool.name);
        let known = self.scene.known_value(slot).filter(|_| !was_used && (slot.is_code() || !tool.writes));
        known.or_else(|| slot.parameter.default().cloned())
    }

    /// Calls the tool if that could give something new, and otherwise asks for what it needs.
    pub(super) async fn use_tool(&self, tool: &ToolOffer, instruction: &str, was_asked: bool) -> Try<Plan> {
        let slots = slots_of(&tool.parameters);
        if tool.writes
            && !slots.is_empty()
            && let Some(plan) = self.settle_record().await?
        {
            return Ok(plan);
        }
        let missing = match self.arguments(tool, instruction, was_asked).await? {
            Ok(args) if self.is_worth_calling(tool, &args) => {
                return Ok([Move::Call { tool: tool.name.clone(), args }].into());
            }
            Ok(_) if slots.is_empty() || tool.writes => {
                return Ok(self.escalate(format!("The agent could not get {} to run.", tool.name)));
            }
            Ok(_) => slots.clone(),
            // The customer does not get to name the sum that they are paid.
            Err(missing) if tool.writes && missing.iter().any(Slot::is_sum) && !says(instruction, "ask") => {
                return Ok(self.escalate(format!("The agent could not work out the amount for {}.", tool.name)));
            }
            Err(missing) => missing,
        };
        if let Some(plan) = self.digression().await? {
            return Ok(plan);
        }
        let asking = self.instruction(instruction);
        let asking = if was_asked || tool.writes { asking.only(|act| act == Act::Ask) } else { asking };
        let is_whole = missing.len() == slots.len() || missing.iter().any(|slot| !slot.is_code());
        let question = if asking.has(Act::Ask) && is_whole {
            self.scene.wording(&asking, None).await?
        } else {
            asking_for(&missing)
        };
        self.ask(question).await
    }

    /// A call that has just been refused or found nothing is not made again until the customer gives its values again.
    fn is_worth_calling(&self, tool: &ToolOffer, args: &Values) -> bool {
        let last = self.offer.facts.calls.iter().rfind(|call| call.tool == tool.name && call.args == *args);
        let is_repeated =
            || args.values().any(|value| stepwell_words::occurs(&stepwell_lang::rules::display(value), self.message()));
        !self.was_refused(&format!("call {}", tool.name))
            && last.is_none_or(|call| match call.finding {
                Finding::Success => true,
                Finding::Failure => !call.this_turn,
                _ => !call.this_turn && is_repeated(),
            })
    }

    /// Tells the customer that the step's tool came to nothing. `advice` is the author's `on_empty`.
    pub(super) async fn after_miss(&self, advice: Option<&str>) -> Try<Plan> {
        let last = self.offer.facts.calls.iter().rfind(|call| call.this_turn).map(|call| call.finding);
        let (general, lead) = match last {
            Some(Finding::Empty | Finding::Success) => {
                (self.phrase(Phrase::NotFound), "I couldn't find that.".to_owned())
            }
            Some(_) => (
                format!("{} Could you check the details?", self.phrase(Phrase::DidNotWork)),
                self.phrase(Phrase::DidNotWork),
            ),
            None => return Ok([Move::Say(self.phrase(Phrase::NotAllowed))].into()),
        };
        let advice = self.instruction(advice.unwrap_or_default());
        let worded = self.scene.wording(&advice, None).await?;
        Ok([Move::Say(match worded.is_empty() {
            true => general,
            false if advice.has(Act::Tell) => worded,
            false => format!("{lead} {worded}"),
        })]
        .into())
    }

    /// Asks which record is meant, if a look-up without `expects: one` has found several.
    pub(super) async fn settle_record(&self) -> Try<Option<Plan>> {
        let Some(records) = self.scene.known.unsettled else { return Ok(None) };
        match self.digression().await? {
            None => self.ask(which_of(&record_names(records))).await.map(Some),
            plan => Ok(plan),
        }
    }

    pub(super) async fn among_records(&self) -> Try<Plan> {
        let names = record_names(&self.offer.records);
        let sources = self.sources().await?;
        if let Some(index) = sources.iter().find_map(|exchange| record_meant(&names, exchange)) {
            return Ok([Move::Pick(index)].into());
        }
        let tool = self.offer.open_step().and_then(|step| Some((step, step.tools.first()?)));
        if let Some((step, tool)) = tool.filter(|_| self.is_fresh() && !codes(self.message()).is_empty()) {
            return self.use_tool(tool, &step.text, true).await;
        }
        match self.digression().await? {
            Some(plan) => Ok(plan),
            None => self.ask(which_of(&names)).await,
        }
    }
}
