//! Whether one condition is at least as tight as another.
//!
//! It understands `&&`, `||`, `!`, and comparisons with written-out numbers, texts and lists. Anything else is the
//! same only when it is spelled the same. "No" therefore means "not shown", never "shown not to be".

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use rust_decimal::Decimal;

use crate::{Predicate, proof::Condition, spelling::tokens};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Formula {
    All(Vec<Formula>),
    Any(Vec<Formula>),
    /// The subject is below a bound, or, with `true`, its negative is.
    Below(String, bool, Bound<Decimal>),
    /// The subject is this literal, or with `false` is not.
    Is(String, String, bool),
    Opaque(String, bool),
}

impl Formula {
    pub fn of(condition: &Condition) -> Self {
        match &condition.predicate {
            Predicate::Rule(rule) | Predicate::Audience { rule, .. } => parse(&tokens(rule.source()), condition.holds),
            other => Self::Opaque(Condition::key(other), condition.holds),
        }
    }

    pub fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::All(parts)) => parts.iter().all(|part| self.implies(part)),
            (Self::Any(parts), _) => parts.iter().all(|part| part.implies(other)),
            (Self::All(ours), Self::Any(theirs)) => {
                ours.iter().any(|part| part.implies(other)) || theirs.iter().any(|part| self.implies(part))
            }
            (Self::All(parts), _) => parts.iter().any(|part| part.implies(other)),
            (_, Self::Any(parts)) => parts.iter().any(|part| self.implies(part)),
            (Self::Below(ours, side, tight), Self::Below(theirs, other_side, loose)) => {
                (ours, side) == (theirs, other_side) && is_within(*tight, *loose)
            }
            (Self::Is(ours, value, true), Self::Is(theirs, other, false)) => ours == theirs && value != other,
            (Self::Is(ours, value, true), Self::Below(theirs, negated, bound)) => {
                let value = value.parse::<Decimal>().ok().map(|value| if *negated { -value } else { value });
                ours == theirs && value.is_some_and(|value| is_within(Included(value), *bound))
            }
            _ => self == other,
        }
    }
}

fn is_within(tight: Bound<Decimal>, loose: Bound<Decimal>) -> bool {
    match (tight, loose) {
        (Included(tight), Excluded(loose)) => tight < loose,
        (Included(tight) | Excluded(tight), Included(loose) | Excluded(loose)) => tight <= loose,
        (_, loose) => loose == Unbounded,
    }
}

/// The places of the tokens that stand within no bracket.
fn outermost(tokens: &[String]) -> Vec<usize> {
    let mut depth = 0;
    let mut is_outermost = |token: &str| {
        let opens = matches!(token, "(" | "[" | "{");
        depth += i32::from(opens) - i32::from(matches!(token, ")" | "]" | "}"));
        depth == i32::from(opens)
    };
    (0..tokens.len()).filter(|at| is_outermost(&tokens[*at])).collect()
}

fn split<'t>(tokens: &'t [String], sign: &str) -> Vec<&'t [String]> {
    let ends: Vec<usize> =
        outermost(tokens).into_iter().filter(|at| tokens[*at] == sign).chain([tokens.len()]).collect();
    let starts = [0].into_iter().chain(ends.iter().map(|end| end + 1));
    starts.zip(&ends).map(|(start, end)| &tokens[start..*end]).collect()
}

fn inside<'t>(tokens: &'t [String], opening: &str) -> Option<&'t [String]> {
    let [first, inner @ .., _] = tokens else { return None };
    (first == opening && outermost(tokens).len() == 2).then_some(inner)
}

fn parse(tokens: &[String], holds: bool) -> Formula {
    let opaque = || Formula::Opaque(tokens.join(" "), holds);
    if split(tokens, "?").len() > 1 {
        return opaque();
    }
    for (sign, is_all) in [("||", false), ("&&", true)] {
        let parts = split(tokens, sign);
        if parts.len() > 1 {
            let parts = parts.into_iter().map(|part| parse(part, holds)).collect();
            return if is_all == holds { Formula::All(parts) } else { Formula::Any(parts) };
        }
    }
    let signs = ["<", "<=", ">", ">=", "==", "!=", "in"];
    let comparing: Vec<usize> = outermost(tokens).into_iter().filter(|at| signs.contains(&&*tokens[*at])).collect();
    match (comparing.as_slice(), tokens) {
        (&[at], _) => comparison(&tokens[..at], &tokens[at], &tokens[at + 1..], holds).unwrap_or_else(opaque),
        ([], [not, rest @ ..]) if not == "!" => parse(rest, !holds),
        _ => inside(tokens, "(").map_or_else(opaque, |inner| parse(inner, holds)),
    }
}

/// Only those with one spelling, so that two which differ are different values.
fn literal(tokens: &[String]) -> Option<String> {
    let written = tokens.concat();
    let is_text = tokens.len() == 1 && written.starts_with('"') && !written.contains('\\');
    if is_text || ["true", "false", "null"].contains(&written.as_str()) {
        return Some(written);
    }
    Some(Decimal::from_str_exact(&written).ok()?.normalize().to_string())
}

fn comparison(left: &[String], sign: &str, right: &[String], holds: bool) -> Option<Formula> {
    if sign == "in" {
        let is = |item| Some(Formula::Is(left.join(" "), literal(item)?, holds));
        let items = split(inside(right, "[")?, ",").into_iter().map(is).collect::<Option<_>>()?;
        return Some(if holds { Formula::Any(items) } else { Formula::All(items) });
    }
    let (subject, value, mirrored) = match (literal(left), literal(right)) {
        (_, Some(value)) => (left.join(" "), value, false),
        (Some(value), None) => (right.join(" "), value, true),
        _ if matches!(sign, "==" | "!=") => {
            let mut sides = [left.join(" "), right.join(" ")];
            sides.sort();
            return Some(Formula::Opaque(sides.join(" == "), holds == (sign == "==")));
        }
        // Two subjects compare as their difference does with zero.
        _ => {
            let (left, right) = (left.join(" "), right.join(" "));
            let mirrored = left > right;
            (
                if mirrored { format!("{right} minus {left}") } else { format!("{left} minus {right}") },
                "0".into(),
                mirrored,
            )
        }
    };
    if matches!(sign, "==" | "!=") {
        return Some(Formula::Is(subject, value, holds == (sign == "==")));
    }
    let is_above = sign.starts_with('>') ^ mirrored ^ !holds;
    let value = value.parse::<Decimal>().ok().map(|value| if is_above { -value } else { value })?;
    Some(Formula::Below(
        subject,
        is_above,
        if sign.ends_with('=') == holds { Included(value) } else { Excluded(value) },
    ))
}
