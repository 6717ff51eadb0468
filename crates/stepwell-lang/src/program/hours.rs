//! When staff are there.

use std::{collections::BTreeSet, ops::Range};

use jiff::civil::{Date, DateTime};

const DAYS_LOOKED_AHEAD: usize = 366;

/// In the project's time zone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hours {
    /// Minutes after midnight, for each day from Monday.
    pub week: [Vec<Range<u16>>; 7],
    pub holidays: BTreeSet<Date>,
}

impl Hours {
    /// `None` while staff are there.
    pub fn next_opening(&self, now: DateTime) -> Option<DateTime> {
        let minute = now.hour() as u16 * 60 + now.minute() as u16;
        let days = std::iter::successors(Some(now.date()), |day| day.tomorrow().ok()).take(DAYS_LOOKED_AHEAD);
        let (day, start) = days.filter(|day| !self.holidays.contains(day)).find_map(|day| {
            let shifts = self.week[day.weekday().to_monday_zero_offset() as usize].iter();
            Some((day, shifts.filter(|shift| day > now.date() || shift.end > minute).map(|shift| shift.start).min()?))
        })?;
        Some(day.at((start / 60) as i8, (start % 60) as i8, 0, 0)).filter(|opening| *opening > now)
    }
}
