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
const CODE_WORDS: &str = "id, number, code, reference";
/// Nothing in these lists says anything about the answer, as "fine" does in "the lamp is fine".
const COURTESY: &str = "please, thanks, thank you, thx, merci, danke, bitte, gracias, por favor, grazie, per favore, \
    obrigado, obrigada, bedankt, graag, tack, tak, dziękuję";
const OPENINGS: &str = "ok, okay, sure, yes, oh, hi, hello, it is, its, that is, thats, this is";
const HANDING_OVER: &str = "done, sent, here, here it is, here you go";
const YESES: &str = "yes, yeah, yep";
const NOES: &str = "no, nope";
const ECHOES: &str = "i do, i have, i did, i am, it is, it does";
const WISHES: &str = "like, want, wants, wish, wishes, need, needs, get, prefer, prefers";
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
        consists_of(&words(reply.text), &[COURTESY, OPENINGS, HANDING_OVER]).then(Vec::new)?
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

    /// The last sentence that asks something or, if none does, the last.
    fn asked(&self) -> &str {
        let sentences = self.question.split_inclusive(['.', '!', '?']).filter(|it| !it.trim().is_empty());
        sentences.max_by_key(|sentence| sentence.ends_with('?')).unwrap_or_default()
    }

    /// Only the very word: "it's fine" approves a draft, but is a no to "Is it damaged?".
    fn stance(&self) -> Option<bool> {
        let said = words(self.text);
        let (first, rest) = said.split_first()?;
        let is = |list, own: Phrase| is_in(first, list) || words(own.text(self.offer.language)) == [first.as_str()];
        let is_yes = is(YESES, Phrase::Yes) && consists_of(rest, &[COURTESY, ECHOES]);
        let is_no = is(NOES, Phrase::No) && consists_of(rest, &[COURTESY]);
        (is_yes || is_no).then_some(is_yes)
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
        let Some(stance) = self.stance() else { return self.option(name, parameter) };
        // "Yes" to "Have you used it?" is no yes to `unused`, so the question must be in the variable's own words.
        let (asked, own) = (stems(self.asked()), [&spelled(name), parameter.description().unwrap_or_default()]);
        let is_asked = |own: &&str| {
            let is_same_mood = says(own, WISHES) == says(self.asked(), WISHES);
            stems(own) == asked && is_same_mood && !says(&format!("{own} {}", self.asked()), NEGATIONS)
        };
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
        let (asked, label) = (words(self.asked()), words(&spelled(name)));
        let is_named = |word: &String| !is_in(word, GENERAL_LABELS) && label.iter().any(|own| stem(own) == stem(word));
        // "The postcode of your order" names the order, and asks for something else.
        let asks_for_it = |pair: &[String]| {
            (is_named(&pair[0]) && is_in(&pair[1], CODE_WORDS)) || (pair[0] == "which" && is_named(&pair[1]))
        };
        let is_asked = if code.is_email() { asked.iter().any(is_named) } else { asked.windows(2).any(asks_for_it) };
        let is_its_kind = match code.is_email() {
            true => parameter.schema()["format"] == "email" || name == "email",
            false => parameter.identifier && is_as_wanted(&code.text, parameter, step),
        };
        let fits =
            is_its_kind && is_asked && is_whole(before, after) && self.only_frames(name, &words(before), &words(after));
        parameters::value(&code.text.into(), parameter).filter(|value| fits && parameter.check(value).is_ok())
    }

    /// Whether the words around an answer add nothing, as in "my order number is" or "I'd like a", and "please".
    fn only_frames(&self, name: &str, before: &[String], after: &[String]) -> bool {
        let label = words(&spelled(name));
        let adds = |word: &&String| !(is_in(word, ARTICLES) || is_in(word, GENERAL_LABELS) || label.contains(word));
        let before: Vec<String> = before.iter().filter(adds).cloned().collect();
        consists_of(&before, &[COURTESY, OPENINGS, LEAD_INS, "is"]) && consists_of(after, &[COURTESY])
    }
}

/// Whether the words are phrases of these lists and nothing else.
fn consists_of(said: &[String], lists: &[&str]) -> bool {
    let (phrases, mut rest) = (lists.iter().flat_map(|list| list.split(", ")), said);
    let length_in = |rest: &[String], phrase: &str| {
        let length = phrase.split(' ').count();
        rest.iter().take(length).eq(phrase.split(' ')).then_some(length)
    };
    while let Some(length) = phrases.clone().filter_map(|phrase| length_in(rest, phrase)).max() {
        rest = &rest[length..];
    }
    rest.is_empty()
}

/// Whether nothing beside a code could belong to it, as in "A 1001" or "_jo@example.com".
fn is_whole(before: &str, after: &str) -> bool {
    let may_belong = |word: &str| word.len() == 1 || !word.contains(char::is_lowercase);
    let neighbours = before.split_whitespace().next_back().into_iter().chain(after.split_whitespace().next());
    !before.ends_with(|sign: char| !" #:,".contains(sign))
        && !after.starts_with(|sign: char| !" .,!".contains(sign))
        && !neighbours.filter(|word| word.chars().all(char::is_alphanumeric)).any(may_belong)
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
