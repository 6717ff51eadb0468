//! Reading times and durations.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ZonedDateTime, tz::TimeZone};

/// `10m`, `1h 30m`, `3d`, `2 weeks`. A day is 24 hours. Never negative.
pub fn duration(text: &str) -> Option<SignedDuration> {
    signed_duration(text).filter(|duration| !duration.is_negative())
}

pub(crate) fn signed_duration(text: &str) -> Option<SignedDuration> {
    text.trim().parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}

/// An ISO 8601 time. Without an offset it is in `zone`, and a date alone is the start of that day.
pub(crate) fn timestamp(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    let text = text.trim();
    // Without this, an order number such as 20270110 would pass for a date.
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    if let Ok(instant) = text.parse() {
        Some(instant)
    } else if text.ends_with(']') {
        text.parse::<ZonedDateTime>().ok().map(|zoned| zoned.timestamp())
    } else {
        zone.to_timestamp(text.parse::<DateTime>().ok()?).ok()
    }
}

/// A date with no time of day.
pub(crate) fn date_alone(text: &str) -> Option<Date> {
    Some(text.trim()).filter(|text| text.len() == "2000-01-01".len())?.parse().ok()
}
