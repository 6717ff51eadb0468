//! A condition such as "the total is over $400", read as one comparison.

use super::fields::{Field, Holds};
use crate::text::{is_prohibition, pattern, stem, words};

const OPERATORS: [(&str, &str); 4] = [
    ("<=", "no more than|not more than|at most|up to|within"),
    (">=", "no less than|not less than|at least"),
    (">", "more than|greater than|higher than|longer than|older than|over|above|exceeds|exceed"),
    ("<", "less than|fewer than|lower than|newer than|under|below"),
];
/// Words that name the same thing. The first stands for them all.
const SYNONYMS: [&str; 3] = [
    "total amount price cost costs value worth",
    "purchased bought ordered placed purchase",
    "delivered arrived received delivery",
];
const FILLER: &str = "the a an their its this that it they he she there customer customers guest caller is are was were \
has have had been be of for at on in ago old since passed last past date made comes to item order orders";

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Plain,
    Money,
    Days(u32),
    Hours,
}

pub(super) struct Comparison {
    operator: &'static str,
    number: String,
    unit: Unit,
    is_past: bool,
    /// What it says besides the comparison.
    subject: Vec<String>,
}

fn meaning(word: &str) -> String {
    let group = SYNONYMS.iter().find(|group| group.split(' ').any(|other| other == word));
    stem(group.and_then(|group| group.split(' ').next()).unwrap_or(word))
}

impl Comparison {
    /// Nothing unless it is one comparison with one clear number, in the project's currency if in any.
    pub fn read(condition: &str, currency: &str) -> Option<Self> {
        let form = pattern!(format!(
            r"(?i)^(?<before>\D*?)(?:\b(?<word>{}) (?:the (?:last|past) )?)?(?<sign>[$€£])? ?(?<number>\d{{1,3}}(?:,\d{{3}})+|\d+)(?<cents>\.\d\d?)?(?: (?<unit>days?|weeks?|hours?|dollars|euros|pounds|usd|eur|gbp)\b)?(?<after>(?: \D*)?)$",
            OPERATORS.map(|(_, words)| words).join("|")
        ));
        let condition = pattern!(r"(?i)\b(an?|one) (day|week|hour)\b").replace(condition, "1 $2");
        let found = form.captures(condition.trim_end_matches('.'))?;
        let part = |name| found.name(name).map_or(String::new(), |part| part.as_str().to_lowercase());
        let bound = pattern!(" or (?:(more|over|above|longer|older)|less|fewer|under|below)");
        let operator = match (bound.captures(&part("after")), part("word").as_str()) {
            (Some(bound), "") => bound.get(1).map_or("<=", |_| ">="),
            (None, word) => OPERATORS.iter().find(|(_, words)| words.split('|').any(|other| other == word))?.0,
            _ => return None,
        };
        let rest = format!("{} {}", part("before"), bound.replace(&part("after"), ""));
        if is_prohibition(&rest)
            || pattern!(r"\b(and|or|but|unless|months?|years?|business|working)\b|%").is_match(&rest)
        {
            return None;
        }
        let unit = match (part("sign") + &part("unit")).trim_end_matches('s') {
            "" => Unit::Plain,
            "day" => Unit::Days(1),
            "week" => Unit::Days(7),
            "hour" => Unit::Hours,
            money => stepwell_lang::text::is_currency(money, currency)?.then_some(Unit::Money)?,
        };
        let is_past = pattern!(r"(?i)\b(ago|old|older|since|last|past|was|were)\b").is_match(&condition);
        let subject = words(&rest).into_iter().filter(|word| !FILLER.split(' ').any(|filler| filler == word));
        let number = part("number").replace(',', "") + &part("cents");
        Some(Self { operator, number, unit, is_past, subject: subject.map(|word| meaning(&word)).collect() })
    }

    /// Nothing if the field holds another kind of thing.
    pub fn rule(&self, field: &Field) -> Option<String> {
        let (Self { operator, number, .. }, path) = (self, &field.path);
        let has = |word: &str| words(path).iter().any(|part| part == word);
        let value = if field.holds == Holds::NumberAsText { format!("number({path})") } else { path.clone() };
        let days = |each: u32| number.parse::<u32>().ok()?.checked_mul(each);
        Some(match (self.unit, field.holds) {
            (Unit::Days(each), Holds::Date) if self.is_past => format!("days_since({path}) {operator} {}", days(each)?),
            (Unit::Hours, Holds::Date) if self.is_past => {
                format!("now - timestamp({path}) {operator} duration(\"{number}h\")")
            }
            (_, Holds::Date) => return None,
            (Unit::Days(each), _) if has("days") => format!("{value} {operator} {}", days(each)?),
            (Unit::Hours, _) if has("hours") => format!("{value} {operator} {number}"),
            (Unit::Money | Unit::Plain, _) if !has("cents") => format!("{value} {operator} {number}"),
            _ => return None,
        })
    }

    /// The place of the one field that accounts for every word. A word left over could be a second condition.
    pub fn best<'a>(&self, fields: impl Iterator<Item = &'a Field>) -> Option<usize> {
        let meanings = |text: &str| words(text).iter().map(|word| meaning(word)).collect::<Vec<_>>();
        let implied = meaning(if self.unit == Unit::Money { "total" } else { "purchased" });
        let fits = |(_, field): &(usize, &Field)| {
            let (whole, name) = (meanings(&field.path), meanings(field.path.rsplit('.').next().unwrap_or_default()));
            let is_named = name.iter().any(|word| self.subject.contains(word) || *word == implied);
            is_named && self.subject.iter().all(|word| whole.contains(word))
        };
        let fitting: Vec<_> = fields.enumerate().filter(fits).collect();
        fitting.first().filter(|_| fitting.len() == 1).map(|(index, _)| *index)
    }
}
