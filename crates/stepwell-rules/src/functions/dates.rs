//! Functions on times and durations.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use rust_decimal::prelude::ToPrimitive;

use super::Args;
use crate::error::{Outcome, RuleError};
use crate::time;
use crate::val::Val;

fn instant(args: &Args) -> Outcome<Timestamp> {
    let time = args.values[0].as_time(args.scope.zone());
    time.ok_or_else(|| args.wrong(0, "a time such as \"2027-01-31\" or \"2027-01-31T09:00:00Z\""))
}

pub(super) fn timestamp<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let Val::Number(seconds) = args.values[0] else { return instant(args).map(Val::Time) };
    let time = seconds.to_i64().and_then(|seconds| Timestamp::from_second(seconds).ok());
    time.map(Val::Time).ok_or_else(RuleError::out_of_range)
}

pub(super) fn duration<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let duration = match &args.values[0] {
        Val::Duration(duration) => Some(*duration),
        Val::Text(text) => time::signed_duration(text),
        _ => None,
    };
    duration.map(Val::Duration).ok_or_else(|| args.wrong(0, "a duration such as \"1h 30m\""))
}

/// Calendar days for a date alone, so that the answer holds all day. Whole spans of 24 hours for a time.
pub(super) fn days_since<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let now = args.scope.now();
    let elapsed = if let Val::Text(text) = &args.values[0]
        && let Some(date) = time::date_alone(text)
    {
        args.scope.zone().to_datetime(now).date().duration_since(date)
    } else {
        now.duration_since(instant(args)?)
    };
    Ok(Val::number(elapsed.as_hours() / 24))
}

/// The time on the wall, in the zone that the call names or else the project's.
pub(super) fn local(args: &Args) -> Outcome<DateTime> {
    let time = instant(args)?;
    if args.values.len() == 1 {
        return Ok(args.scope.zone().to_datetime(time));
    }
    let zone = TimeZone::get(args.text(1)?).map_err(|_| args.wrong(1, "a time zone such as \"Europe/Paris\""))?;
    Ok(zone.to_datetime(time))
}

pub(super) fn day_of_week<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    Ok(Val::number(local(args)?.weekday().to_sunday_zero_offset()))
}

/// One field of a time's clock, or a duration's whole length in that unit.
pub(super) fn clock<'a>(args: &Args<'_, 'a>, unit_seconds: i64, field: fn(DateTime) -> i8) -> Outcome<Val<'a>> {
    match args.values {
        [Val::Duration(duration)] => Ok(Val::number(duration.as_secs() / unit_seconds)),
        _ => Ok(Val::number(field(local(args)?))),
    }
}
