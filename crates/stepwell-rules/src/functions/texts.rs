//! Functions on text.

use regex::{Regex, RegexBuilder};

use super::Args;
use crate::error::{Outcome, RuleError, excerpt};
use crate::val::Val;

const MAX_PATTERN_LENGTH: usize = 4096;
const MAX_PATTERN_MEMORY: usize = 4 << 20;
const STEPS_TO_COMPILE_A_PATTERN: usize = 5_000;

pub(crate) fn pattern(text: &str) -> Outcome<Regex> {
    let compile = || RegexBuilder::new(text).size_limit(MAX_PATTERN_MEMORY).build().ok();
    let compiled = if text.len() <= MAX_PATTERN_LENGTH { compile() } else { None };
    compiled.ok_or_else(|| RuleError::new(format!("The pattern \"{}\" is not valid, or is too large.", excerpt(text))))
}

pub(super) fn matches<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    args.budget.spend(STEPS_TO_COMPILE_A_PATTERN)?;
    Ok(Val::Bool(pattern(args.text(1)?)?.is_match(args.text(0)?)))
}

pub(super) fn size<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    Ok(Val::number(match &args.values[0] {
        Val::Text(text) => text.chars().count(),
        Val::List(items) => items.len(),
        Val::Map(fields) => fields.len(),
        _ => return Err(args.wrong(0, "a list or text")),
    }))
}

pub(super) fn contains<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    Ok(Val::Bool(match &args.values[0] {
        list @ Val::List(_) => args.operators().contains(list, &args.values[1])?,
        _ => args.text(0)?.contains(args.text(1)?),
    }))
}

pub(super) fn split<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let (text, separator) = (args.text(0)?, args.text(1)?);
    let parts = text.split(separator).filter(|part| !(separator.is_empty() && part.is_empty()));
    args.budget.spend(parts.clone().count())?;
    Ok(Val::list(parts.map(Val::text)))
}

pub(super) fn replace<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let (text, old, new) = (args.text(0)?, args.text(1)?, args.text(2)?);
    args.budget.spend_bytes(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(Val::text(text.replace(old, new)))
}

pub(super) fn substring<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let text = args.text(0)?;
    let length = text.chars().count();
    let (start, end) = (args.count_or(1, 0)?, args.count_or(2, length)?);
    if start > end || end > length {
        return Err(args.wrong(0, &format!("the characters from {start} to {end}")));
    }
    Ok(Val::text(text.chars().take(end).skip(start).collect::<String>()))
}

pub(super) fn join<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let (items, separator) = (args.list(0)?, args.text_or(1, ", ")?);
    args.budget.spend_bytes(items.len().saturating_mul(separator.len()))?;
    let parts = items.iter().map(|item| item.display(args.budget)).collect::<Outcome<Vec<_>>>()?;
    Ok(Val::text(parts.join(separator)))
}

pub(super) fn truth<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    match &args.values[0] {
        Val::Bool(truth) => Ok(Val::Bool(*truth)),
        Val::Text(text) if text.eq_ignore_ascii_case("true") || **text == *"1" => Ok(Val::Bool(true)),
        Val::Text(text) if text.eq_ignore_ascii_case("false") || **text == *"0" => Ok(Val::Bool(false)),
        _ => Err(args.wrong(0, "\"true\" or \"false\"")),
    }
}
