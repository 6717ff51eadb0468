//! Which procedure a message asks for. The router decides alone.

use stepwell_engine::Move;
use stepwell_lang::ProcedureId;
use stepwell_words::Phrase;

use super::{ANYTHING_ELSE, Plan, Turn};
use crate::english::{listed, says, sentences, shared, stems};
use crate::small::Try;
use crate::small::read::{Exchange, codes, plain_stance, record_meant};
use crate::text::cut;
use crate::{Route, Routed};

const ROUTED_BYTES: usize = 1_000;
const MOST_SENTENCES: usize = 6;
const MOST_LISTED: usize = 5;
/// Leaving a procedure that is under way takes more certainty than starting one.
const SURE_ENOUGH_TO_INTERRUPT: f32 = 0.8;
/// Below this, "which do you mean?" is an odd reply, and the agent says what it can do.
const WORTH_ASKING: f32 = 0.18;
const ANOTHER_REQUEST: &str = "also, as well, and, plus, another thing, separately";
const TURNS_ASIDE: &str = "first, before that, instead, by the way, btw, meanwhile, separately, another thing";
const GREETINGS: &str = "hi, hello, hey, morning, afternoon, evening, help, question, anyone";
const THANKS: &str = "thanks, thank, thx, cheers, thats all";

/// The parts of a message that can each be a request.
pub(super) fn requests(message: &str) -> Vec<&str> {
    let parts = sentences(message).into_iter().flat_map(|sentence| sentence.split(", and "));
    let parts = parts.flat_map(|part| part.split(" and also ")).flat_map(|part| part.split(", also "));
    parts.flat_map(|part| part.split(" and I ")).take(MOST_SENTENCES).collect()
}

fn is_likely(routed: &Routed, floor: f32) -> bool {
    routed.ranked.first().is_some_and(|(_, confidence)| *confidence >= floor)
}

fn reason(routed: &Routed) -> Option<String> {
    let ranked = routed.ranked.iter().take(3).map(|(id, confidence)| format!("{id} {:.0}%", confidence * 100.0));
    Some(format!("The router ranked: {}.", ranked.collect::<Vec<_>>().join(", ")))
}

impl Turn<'_> {
    /// The running procedure competes too, or an answer to its question would be taken for the next best thing.
    pub(super) async fn route(&self, text: &str) -> Try<Routed> {
        let offer = self.offer;
        if offer.startable.is_empty() {
            return Ok(Routed { ranked: Vec::new(), decision: Route::None });
        }
        let mut among = offer.startable.clone();
        among.extend(offer.run.iter().map(|run| run.procedure.clone()));
        // A number says nothing about what is wanted, and the procedures' examples have other ones.
        let text =
            codes(text).iter().fold(cut(text, ROUTED_BYTES).into_owned(), |text, code| text.replace(&code.text, ""));
        self.local.route(&offer.project, &text, &among).await
    }

    /// A request for another procedure in the middle of one.
    pub(super) async fn other_request(&self) -> Try<Option<Plan>> {
        if !self.is_fresh() || !self.passages().is_empty() || stems(self.message()).len() < 2 {
            return Ok(None);
        }
        let routed = self.route(self.message()).await?;
        let is_sure = is_likely(&routed, SURE_ENOUGH_TO_INTERRUPT);
        Ok(match &routed.decision {
            Route::Start(id) if is_sure && self.offer.startable.contains(id) => {
                Some(Plan::because(vec![Move::Start(id.clone())], reason(&routed)))
            }
            _ => None,
        })
    }

    /// Whether a message turns to another procedure, so that a number in it is no answer to this one.
    pub(super) async fn turns_aside(&self, message: &str) -> Try<bool> {
        let Some(run) = self.offer.run.as_ref().filter(|_| says(message, TURNS_ASIDE) && !codes(message).is_empty())
        else {
            return Ok(false);
        };
        let routed = self.route(message).await?;
        Ok(is_likely(&routed, SURE_ENOUGH_TO_INTERRUPT)
            && matches!(routed.decision, Route::Start(id) if id != run.procedure))
    }

    pub(super) async fn between_runs(&self) -> Try<Plan> {
        if !self.is_fresh() {
            return self.sign_off().await;
        }
        if self.aside.is_some() && stems(self.message()).len() <= 3 {
            return Ok(Plan::default());
        }
        if !self.passages().is_empty()
            && self.scene.talk.latest.statements().iter().all(|clause| stems(clause).len() < 2)
        {
            return Ok(Plan::default());
        }
        Ok(match self.new_request().await? {
            Some(plan) => plan,
            None => self.without_request(),
        })
    }

    /// A run has ended, and nothing has been said.
    pub(super) async fn sign_off(&self) -> Try<Plan> {
        if self.offer.has_replied || self.offer.feedback.iter().any(|line| line.starts_with("Refused")) {
            return Ok(Plan::default());
        }
        let told = match self.scene.known.successes().next().filter(|call| call.this_turn) {
            Some(_) => {
                let result = self.scene.wording(&self.instruction("Tell the customer the result."), None).await?;
                format!("{result} {ANYTHING_ELSE}").trim_start().to_owned()
            }
            None if self.scene.talk.latest.is_answered() => format!("Okay. {ANYTHING_ELSE}"),
            None => String::new(),
        };
        Ok([Move::Say(told)].into())
    }

    pub(super) async fn new_request(&self) -> Try<Option<Plan>> {
        if let Some(id) = self.clarified() {
            return Ok(Some(Plan::because(vec![Move::Start(id)], Some("The customer chose it.".into()))));
        }
        let whole = self.route(self.message()).await?;
        let mut wanted: Vec<(ProcedureId, Routed)> = Vec::new();
        let parts = requests(self.message());
        for part in parts.iter().filter(|_| parts.len() > 1) {
            let routed = self.route(part).await?;
            if let Route::Start(id) = routed.decision.clone()
                && wanted.iter().all(|(known, _)| *known != id)
            {
                wanted.push((id, routed));
            }
        }
        let has_several =
            wanted.len() > 1 && (says(self.message(), ANOTHER_REQUEST) || codes(self.message()).len() > 1);
        let routed = match (&whole.decision, wanted.as_slice()) {
            (_, [(first, routed), rest @ ..]) if has_several => {
                let queued = rest.iter().map(|(id, _)| Move::Queue(id.clone()));
                return Ok(Some(Plan::because(
                    [Move::Start(first.clone())].into_iter().chain(queued).collect(),
                    reason(routed),
                )));
            }
            (Route::None | Route::Clarify(_), [(_, only)]) => only,
            _ => &whole,
        };
        let first = match &routed.decision {
            Route::Start(id) if self.may_be_general_question(id) => match self.search_for(self.message()) {
                None if !self.passages().is_empty() || self.is_impersonal() => return Ok(None),
                search => search.unwrap_or_else(|| Move::Start(id.clone())),
            },
            Route::Start(id) => Move::Start(id.clone()),
            Route::Clarify(ids) if self.passages().is_empty() && is_likely(routed, WORTH_ASKING) => {
                let search = self.search_for(self.message()).filter(|_| self.message().contains('?'));
                search.unwrap_or_else(|| Move::Clarify(ids.clone()))
            }
            _ => return Ok(None),
        };
        Ok(Some(Plan::because(vec![first], reason(routed))))
    }

    /// A question that has no word in common with the procedure may only sound like its examples.
    fn may_be_general_question(&self, id: &ProcedureId) -> bool {
        let words = self
            .offer
            .project
            .procedures
            .get(id)
            .map(|it| format!("{} {} {}", it.name, it.trigger, it.examples.join(" ")));
        self.message().contains('?') && shared(self.message(), &words.unwrap_or_default()) == 0
    }

    /// The message only asks something, and not about the customer's own case.
    fn is_impersonal(&self) -> bool {
        self.scene.talk.latest.statements().is_empty() && !says(self.message(), "i, my, me, we, our, it, mine")
    }

    /// The procedure that the customer has picked in their own words from a list just given.
    fn clarified(&self) -> Option<ProcedureId> {
        let latest: &Exchange = &self.scene.talk.latest;
        let (_, list) = latest.asked.split_once(&self.phrase(Phrase::WhichOne))?;
        let names: Vec<String> = list.lines().filter_map(|line| line.strip_prefix("- ")).map(str::to_owned).collect();
        let only = (names.len() == 1 && plain_stance(latest) == Some(true)).then_some(0);
        let name = names.get(only.or_else(|| record_meant(&names, latest))?)?;
        let is_named = |id: &&ProcedureId| self.offer.project.procedures.get(*id).is_some_and(|it| it.name == *name);
        self.offer.startable.iter().find(is_named).cloned()
    }

    /// Small talk, or something that no procedure is for.
    pub(super) fn without_request(&self) -> Plan {
        let (message, latest) = (self.message(), &self.scene.talk.latest);
        let is_short = stems(message).len() <= 3;
        let reply = if !self.passages().is_empty() || self.aside.is_some() {
            String::new()
        } else if is_short && says(message, "bye, goodbye") {
            "Goodbye!".to_owned()
        } else if is_short && says(message, THANKS) {
            "You're welcome!".to_owned()
        } else if is_short && (says(message, GREETINGS) || !latest.is_answered()) && latest.side_question().is_none() {
            self.phrase(Phrase::Greeting)
        } else if is_short && !codes(message).is_empty() {
            "Thanks. What can I help you with?".to_owned()
        } else if is_short && (plain_stance(latest).is_some()) {
            "Okay. Just write if you need anything.".to_owned()
        } else if let Some(search) = self.search_for(message) {
            return [search].into();
        } else {
            self.out_of_scope()
        };
        [Move::Say(reply)].into()
    }

    fn out_of_scope(&self) -> String {
        let is_question = self.message().contains('?') && self.search().is_some();
        let sorry = if is_question {
            self.phrase(Phrase::NoAnswer)
        } else {
            "Sorry, I'm not sure I can help with that.".to_owned()
        };
        format!("{sorry} {}", self.abilities())
    }

    pub(super) fn abilities(&self) -> String {
        let procedures = self.offer.startable.iter().filter_map(|id| self.offer.project.procedures.get(id));
        let names: Vec<String> = procedures.map(|procedure| format!("“{}”", procedure.name)).collect();
        match names.len() {
            1..=MOST_LISTED => {
                format!("I can help with {}, or you can ask for a person.", listed(&names, "and"))
            }
            _ => "You can tell me what you need in your own words, or ask for a person.".to_owned(),
        }
    }
}
