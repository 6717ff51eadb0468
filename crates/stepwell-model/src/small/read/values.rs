//! Values for parameters and variables, from the customer's words or from what is known.

use serde_json::Value;
use stepwell_engine::Values;
use stepwell_lang::Parameter;
use stepwell_lang::rules::{display, json_number};
use stepwell_words::numbers;

use super::dates::date;
use super::{Exchange, Scene, plain_stance};
use crate::codes::{Code, codes, unusual_code};
use crate::english::{is_in, says, shared, spelled, stems, words};
use crate::small::Try;

const CODE_NAMES: &str =
    "number, id, code, pin, zip, postcode, zipcode, reference, ref, digits, phone, iban, sku, otp, last4";
/// The customer's whole message is the value of one of these.
const STORY_NAMES: &str =
    "reason, description, details, message, issue, problem, summary, comment, feedback, note, notes, query, question";
/// The likeliest first.
const WHOLE_SUMS: &str =
    "refundable amount, amount due, total, total amount, order total, total price, balance, amount, price, fare";
const HEDGES: &str = "but, if, wait, instead, except, unless, actually, not, dont, wrong";
const COUNTING: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

/// A parameter or a variable to fill.
#[derive(Clone, Copy)]
pub(in crate::small) struct Slot<'a> {
    pub name: &'a str,
    pub parameter: &'a Parameter,
}

impl<'a> Slot<'a> {
    pub fn label(&self) -> String {
        let label = spelled(self.name);
        label.strip_suffix(" id").map_or(label.clone(), |thing| format!("{thing} number"))
    }

    pub fn options(&self) -> Vec<String> {
        self.parameter.options().iter().map(display).collect()
    }

    fn keyword(&self, name: &str) -> Option<&'a str> {
        self.parameter.schema().get(name)?.as_str()
    }

    fn is_email(&self) -> bool {
        self.keyword("format") == Some("email") || says(&self.label(), "email")
    }

    pub fn is_date(&self) -> bool {
        self.keyword("format") == Some("date")
    }

    pub fn is_sum(&self) -> bool {
        self.parameter.is_numeric() && says(&self.label(), "amount, total")
    }

    /// It is found by its shape.
    pub fn is_code(&self) -> bool {
        let is_named = self.label().rsplit(' ').next().is_some_and(|last| is_in(last, CODE_NAMES));
        self.parameter.options().is_empty()
            && (self.parameter.identifier || is_named || self.is_email() || self.keyword("pattern").is_some())
    }

    /// The value in the parameter's type, if it fits.
    pub fn fitted(&self, value: &Value) -> Option<Value> {
        let text = display(value);
        let joined = text.replace(' ', "");
        let mut forms = vec![joined.clone().into(), text.clone().into(), joined.to_uppercase().into()];
        if text.contains(char::is_alphabetic) || !value.is_string() {
            forms.insert(0, value.clone());
        }
        forms.extend(joined.parse::<serde_json::Number>().ok().map(Value::Number));
        forms.push(Value::Array(vec![value.clone()]));
        forms.into_iter().find(|form| self.parameter.check(form).is_ok())
    }

    fn takes(&self, code: &Code) -> Option<Value> {
        self.fitted(&code.text.as_str().into()).filter(|_| self.is_code() && self.is_email() == code.is_email())
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let label = self.label();
        shared(label.strip_suffix(" number").unwrap_or(&label), text) > 0
    }
}

/// Gives each code to the slot that the words before it name, and the rest in order to those that were asked for.
fn assign_codes(slots: &[Slot], exchange: &Exchange) -> Values {
    let (mut values, mut unlabelled) = (Values::new(), Vec::new());
    for code in codes(&exchange.reply) {
        let labelled = slots.iter().filter(|slot| slot.is_named_in(&code.label) && !values.contains_key(slot.name));
        let nearest = |slot: &&Slot| words(&code.label).iter().rposition(|word| slot.is_named_in(word));
        match labelled.filter(|slot| slot.takes(&code).is_some()).max_by_key(nearest) {
            Some(slot) => values.extend(slot.takes(&code).map(|value| (slot.name.to_owned(), value))),
            None => unlabelled.push(code),
        }
    }
    // A code with letters is likelier a postcode than a number, so digits choose first.
    unlabelled.sort_by_key(|code| code.text.contains(char::is_alphabetic));
    let mut open = slots.to_vec();
    open.sort_by_key(|slot| shared(&slot.label(), exchange.question()) == 0);
    for code in unlabelled {
        let free = open.iter().filter(|slot| !values.contains_key(slot.name));
        let taken = free.filter_map(|slot| Some((slot.name.to_owned(), slot.takes(&code)?))).next();
        values.extend(taken);
    }
    values
}

fn quantity(slot: Slot, exchange: &Exchange, was_asked: bool) -> Option<Value> {
    let about = |clause: &&str| {
        was_asked || slot.is_named_in(clause) || (says(slot.name, "amount") && clause.contains(['$', '€', '£']))
    };
    let text = exchange.statements().into_iter().filter(about).collect::<Vec<_>>().join(" ");
    let mut found: Vec<Value> = numbers(&text).into_iter().map(json_number).collect();
    if found.is_empty() {
        found.extend(
            words(&text).iter().filter_map(|word| Some(Value::from(COUNTING.iter().position(|it| it == word)? + 1))),
        );
    }
    found.retain(|number| slot.parameter.check(number).is_ok());
    found.pop().filter(|_| found.is_empty())
}

impl Scene<'_> {
    /// What one reply gives for these slots. `was_asked`: it answers a question about them.
    pub async fn values_in(&self, slots: &[Slot<'_>], exchange: &Exchange, was_asked: bool) -> Try<Values> {
        let mut values = assign_codes(slots, exchange);
        if let Some(slot) = slots.iter().find(|slot| slot.is_code() && slot.is_named_in(exchange.question()))
            && values.is_empty()
        {
            let value = unusual_code(&exchange.reply).and_then(|code| slot.takes(&code));
            values.extend(value.map(|value| (slot.name.to_owned(), value)));
        }
        for slot in slots.iter().filter(|slot| !slot.is_code()) {
            let was_asked = was_asked
                && (slots.len() == 1 || !slots.iter().any(|it| it.is_named_in(exchange.question())))
                || slot.is_named_in(exchange.question()) && exchange.question().contains('?');
            let value = self.value_in(*slot, exchange, was_asked).await?;
            values.extend(value.and_then(|value| slot.fitted(&value)).map(|value| (slot.name.to_owned(), value)));
        }
        Ok(values)
    }

    async fn value_in(&self, slot: Slot<'_>, exchange: &Exchange, was_asked: bool) -> Try<Option<Value>> {
        let (options, statements) = (slot.parameter.options(), exchange.statements().join(" "));
        if statements.is_empty() {
            return Ok(None);
        }
        if !options.is_empty() {
            let chosen = self.choice_in(&slot.options(), exchange, was_asked).await?;
            return Ok(chosen.and_then(|index| options.get(index).cloned()));
        }
        if was_asked && !slot.parameter.is_numeric() && !slot.is_date() && self.stalls(exchange).await? {
            return Ok(None);
        }
        Ok(match slot.parameter.kind() {
            Some("boolean") if was_asked => self.stance(exchange).await?.map(Value::from),
            Some("boolean" | "object") => None,
            Some("number" | "integer") => quantity(slot, exchange, was_asked),
            _ if slot.is_date() => {
                let today = Some(self.known.today()).filter(|_| !says(&slot.label(), "birth, birthday, dob"));
                date(&statements, today).map(|date| date.to_string().into())
            }
            _ if slot.label().rsplit(' ').next().is_some_and(|last| is_in(last, STORY_NAMES)) => {
                let is_request = exchange.begins_a_matter() && stems(&statements).len() > 2;
                match says(&slot.label(), "reason") {
                    _ if was_asked || says(exchange.question(), "why, describe, what happened") => {
                        Some(exchange.reply.clone().into())
                    }
                    true if is_request => self.jobs.copy("reason", &exchange.reply).await?.map(Value::from),
                    _ => is_request.then(|| exchange.reply.clone().into()),
                }
            }
            _ if was_asked || exchange.asked.is_empty() || slot.is_named_in(&statements) => {
                let copied = self.jobs.copy(&slot.label(), &exchange.reply).await?;
                // "Change my address" names the thing and gives no value for it.
                copied.filter(|text| !stems(text).is_subset(&stems(&slot.label()))).map(Value::from)
            }
            _ => None,
        })
    }

    /// The latest value that these exchanges, newest first, give for each slot.
    pub async fn values(&self, slots: &[Slot<'_>], exchanges: &[&Exchange], was_asked: bool) -> Try<Values> {
        let mut values = Values::new();
        for (age, exchange) in exchanges.iter().enumerate() {
            // Codes are all read again, so that an old value does not land in another slot.
            let open: Vec<Slot> =
                slots.iter().filter(|slot| slot.is_code() || !values.contains_key(slot.name)).copied().collect();
            for (name, value) in self.values_in(&open, exchange, was_asked && age == 0).await? {
                values.entry(name).or_insert(value);
            }
            // Optional slots are ways to find the same thing, and an older one may be the mistake.
            if !values.is_empty() && slots.iter().all(|slot| slot.parameter.optional || values.contains_key(slot.name))
            {
                break;
            }
        }
        Ok(values)
    }

    /// Whether the reply says yes or no to the agent's question.
    pub async fn stance(&self, exchange: &Exchange) -> Try<Option<bool>> {
        match plain_stance(exchange) {
            None if !exchange.statements().is_empty() && !self.stalls(exchange).await? => {
                let is_hedged =
                    says(&exchange.reply, HEDGES) || exchange.reply.contains(|c: char| c == '?' || c.is_ascii_digit());
                let stance = self.jobs.stance(exchange.question(), &exchange.reply).await?;
                Ok(stance.filter(|is_yes| !(*is_yes && is_hedged)))
            }
            stance => Ok(stance),
        }
    }

    /// A variable, result or earlier argument of this name, or the `id` of the thing that the name is about.
    pub fn known_value(&self, slot: Slot) -> Option<Value> {
        let (label, fields) = (slot.label(), &self.known.fields);
        let by_name = fields.iter().filter(|field| field.key == slot.name).map(|field| field.value);
        let by_label =
            fields.iter().filter(|field| field.label.replace(" id", " number") == label).map(|field| field.value);
        let argued = self.known.successes().filter_map(|call| call.args.get(slot.name));
        by_name.chain(by_label).chain(argued).find_map(|value| slot.fitted(value))
    }

    /// The sum that an instruction is about: one that it states, or a field that it names, or else the total.
    pub fn known_amount(&self, instruction: &str) -> Option<Value> {
        let stated = |mark: &[char]| numbers(instruction.split(' ').find(|word| word.contains(mark))?).pop();
        let sums =
            || self.known.fields.iter().filter(|field| field.is_money() && field.call.is_none_or(|call| !call.writes));
        let named = sums().find(|field| stems(&field.label).is_subset(&stems(instruction)) && field.label != "amount");
        let whole = WHOLE_SUMS.split(", ").find_map(|name| sums().find(|field| field.label == name));
        let base = named.or(whole).and_then(|field| stepwell_lang::rules::decimal(field.value));
        if let Some(percent) = stated(&['%']) {
            let hundred = numbers("100").pop()?;
            return Some(json_number((base?.checked_mul(percent)? / hundred).round_dp(2)));
        }
        let is_part =
            says(instruction, "partial, part, half, difference, prorated, remaining, unused") && named.is_none();
        let is_bound = says(instruction, "up to, above, over, under, limit, at most, more than");
        stated(&['$', '€', '£']).filter(|_| !is_bound).or(base.filter(|_| !is_part)).map(json_number)
    }
}
