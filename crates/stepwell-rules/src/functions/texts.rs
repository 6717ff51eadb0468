//! Functions on text.

use super::Args;
use crate::error::Outcome;
use crate::pattern::Pattern;
use crate::val::Val;

const STEPS_PER_BYTE_OF_PATTERN: usize = 50;

pub(super) fn matches<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let text = args.text(1)?;
    // Paid first, since reading a pattern takes time even if it is not valid.
    args.budget.spend(STEPS_PER_BYTE_OF_PATTERN.saturating_mul(text.len()))?;
    let pattern = Pattern::read(text)?;
    pattern.pay_to_compile(args.budget)?;
    pattern.is_in(args.text(0)?, args.budget).map(Val::Bool)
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
