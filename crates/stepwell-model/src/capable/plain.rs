//! A message that is plainly just the answer is read in code. With one word more, the model reads it.
//!
//! The move is the one that a model would make, and passes the same checks.

use serde_json::Value;
use stepwell_engine::{Answer, Assumes, Line, Move, Offer, Proposal, Speaker, StepOffer, Values};
use stepwell_lang::{Parameter, rules::display};
use stepwell_words::{Consent, Phrase, asks_for_person, gives_up, read_consent};

use super::parameters;
use crate::codes::{Code, codes};
use crate::english::{NEGATIONS, is_in, is_question, says, spelled, stem, stems, words};

const REASON: &str = "The message is just the answer, so code read it.";
const LONGEST_BYTES: usize = 120;
/// Any other sign, such as a question mark or an emoji, may change the meaning.
const HARMLESS_SIGNS: &str = ".,!:'’-_#@+";
const ARTICLES: &str = "a, an, the, my";
/// "I'd" is spelled as the label "id" is, and has gone with it.
const LEAD_INS: &str = "like, prefer, i would like, i want, i prefer, i would prefer, i choose, ill take, ill have, \
    ill go with, lets go with, here is, heres";
const GENERAL_LABELS: &str = "id, number, address";
const FAREWELLS: &str = "bye, goodbye";

pub(super) fn answer(offer: &Offer) -> Option<Answer> {
    let is_settled = offer.waiting.is_none() && offer.feedback.is_empty() && offer.records.is_empty();
    let outline = &offer.run.as_ref().filter(|_| offer.unread && is_settled)?.outline;
    let (step, next) = (outline.steps.first().filter(|step| !step.prompt)?, outline.steps.get(1));
    // Where a model is needed in this turn anyway, it reads the message too.
    if !outline.conditions.is_empty() {
        return None;
    }
    let reply = Reply::to(offer)?;
    let moves = if step.introduced {
        // The message only ended a wait, and the procedure has asked its next question.
        reply.is_padding(reply.text).then(Vec::new)?
    } else if step.answered && !step.needs_done && !offer.has_replied && next.is_none_or(|next| next.introduced) {
        vec![Proposal { mv: reply.move_at(step)?, assumes: Assumes::Success }]
    } else {
        return None;
    };
    Some(Answer { moves, reason: Some(REASON.to_owned()), ..Answer::default() })
}

struct Reply<'a> {
    offer: &'a Offer,
    question: &'a str,
    text: &'a str,
}

impl<'a> Reply<'a> {
    /// The customer's one short message since the agent last wrote, unless it asks or wishes something.
    fn to(offer: &'a Offer) -> Option<Self> {
        let at = offer.messages.iter().rposition(|line| line.speaker == Speaker::Customer)?;
        let question = match offer.messages[..at].last() {
            Some(Line { speaker: Speaker::Agent, text, .. }) => text,
            Some(_) => return None,
            None => "",
        };
        let text = offer.messages[at].text.trim();
        let is_harmless = |sign: char| sign.is_alphanumeric() || sign == ' ' || HARMLESS_SIGNS.contains(sign);
        let is_plain = text.len() <= LONGEST_BYTES
            && text.chars().all(is_harmless)
            && !is_question(&format!("{text}?"))
            && !(says(text, FAREWELLS) || gives_up(text) || asks_for_person(text));
        is_plain.then_some(Self { offer, question, text })
    }

    /// Whether the text is at most courtesy and agreement, which is all that may stand beside a plain yes.
    fn is_padding(&self, text: &str) -> bool {
        read_consent(&format!("{}, {text}", Phrase::Yes.text(self.offer.language)), "") == Consent::PlainYes
    }

    /// The one value that the step lacks, or its one look-up.
    fn move_at(&self, step: &StepOffer) -> Option<Move> {
        let missing: Vec<_> = step.collect.iter().filter(|it| !it.parameter.optional && it.value.is_none()).collect();
        match (missing.as_slice(), step.tools.as_slice()) {
            ([variable], []) => {
                let (name, parameter) = (&variable.name, &variable.parameter);
                let value = self.choice(name, parameter).or_else(|| self.identifier(name, parameter, step))?;
                Some(Move::Set(Values::from_iter([(name.clone(), value)])))
            }
            ([], [tool]) if !tool.writes => {
                let given =
                    |(name, parameter): (&String, _)| Some((name.clone(), self.identifier(name, parameter, step)?));
                let args: Values = tool.parameters.iter().filter_map(given).collect();
                let has_all = tool.parameters.iter().all(|(name, it)| it.optional || args.contains_key(name));
                (args.len() == 1 && has_all).then(|| Move::Call { tool: tool.name.clone(), args })
            }
            _ => None,
        }
    }

    fn choice(&self, name: &str, parameter: &Parameter) -> Option<Value> {
        let stance = match read_consent(self.text, "") {
            Consent::PlainYes => true,
            Consent::PlainNo => false,
            _ if self.is_padding(self.text) => return None,
            _ => return self.option(name, parameter),
        };
        // "Yes" to "Have you used it?" is no yes to `unused`, so the question must be in the variable's own words.
        let (asked, own) = (stems(self.question), [&spelled(name), parameter.description().unwrap_or_default()]);
        let is_asked = |own: &&str| stems(own) == asked && !says(&format!("{own} {}", self.question), NEGATIONS);
        let readings = [Value::from(stance), Value::from(if stance { "yes" } else { "no" })];
        let is_closed = parameter.kind() == Some("boolean") || !parameter.options().is_empty();
        let value = readings.into_iter().find(|value| parameter.check(value).is_ok());
        value.filter(|_| is_closed && !asked.is_empty() && own.iter().any(is_asked))
    }

    fn option(&self, name: &str, parameter: &Parameter) -> Option<Value> {
        let said = words(self.text);
        let is_all = |option: &&Value| {
            let option = words(&spelled(&display(option)));
            let at = said.windows(option.len().max(1)).position(|stretch| stretch == option);
            // An everyday word, as in "that's all", names an option only by itself.
            let is_everyday = || stems(&option.join(" ")).is_empty() || self.is_padding(&option.join(" "));
            let is_framed = |at: usize| self.only_frames(name, &said[..at], &said[at + option.len()..]);
            at.is_some_and(|at| said == option || (is_framed(at) && !is_everyday()))
        };
        let mut named = parameter.options().iter().filter(is_all);
        named.next().filter(|_| named.next().is_none()).cloned()
    }

    /// A code or an email, if that is what the agent asked for and it can be passed on as it was typed.
    fn identifier(&self, name: &str, parameter: &Parameter, step: &StepOffer) -> Option<Value> {
        let [code] = <[Code; 1]>::try_from(codes(self.text)).ok()?;
        let (before, after) = self.text.split_once(&code.text)?;
        let asked: Vec<String> = words(self.question).iter().map(|word| stem(word)).collect();
        let is_asked = |word: &String| !is_in(word, GENERAL_LABELS) && asked.contains(&stem(word));
        let is_its_kind = match code.is_email() {
            true => parameter.schema()["format"] == "email" || name == "email",
            false => parameter.identifier && is_as_wanted(&code.text, parameter, step),
        };
        let fits = is_its_kind
            && words(&spelled(name)).iter().any(is_asked)
            && self.only_frames(name, &words(before), &words(after));
        parameters::value(&code.text.into(), parameter).filter(|value| fits && parameter.check(value).is_ok())
    }

    /// Whether the words around an answer add nothing, as in "my order number is" or "I'd like a", and "please".
    fn only_frames(&self, name: &str, before: &[String], after: &[String]) -> bool {
        let label = words(&spelled(name));
        let adds = |word: &&String| !(is_in(word, ARTICLES) || is_in(word, GENERAL_LABELS) || label.contains(word));
        let before: String = before.iter().filter(adds).flat_map(|word| [" ", word]).collect();
        let rests = LEAD_INS.split(", ").filter_map(|lead_in| before.strip_suffix(&format!(" {lead_in}")));
        let rest = rests.min_by_key(|rest| rest.len()).unwrap_or(&before);
        self.is_padding(&format!("{rest}, {}", after.join(" ")))
    }
}

/// A model puts right what is typed in small letters, in groups, or unlike the author's example. A date is no code.
fn is_as_wanted(code: &str, parameter: &Parameter, step: &StepOffer) -> bool {
    let shape = |code: &str| code.replace(|sign: char| sign.is_ascii_digit(), "0");
    let advice = format!("{} {}", parameter.description().unwrap_or_default(), step.text);
    let examples = codes(&advice);
    !code.contains(|sign: char| sign.is_lowercase() || sign == ' ')
        && code.parse::<jiff::civil::Date>().ok().is_none_or(|_| !code.contains('-'))
        && !advice.contains('#')
        && (examples.is_empty() || examples.iter().any(|example| shape(&example.text) == shape(code)))
}
