//! `hours` in `stepwell.yaml`.

use std::ops::Range;

use jiff::civil::Date;

use crate::{Hours, text::pattern, yaml::Node};

const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DAY_ENDS: u16 = 24 * 60;

pub(super) fn hours(node: Node) -> Hours {
    let mut hours = Hours::default();
    for entry in node.entries() {
        if entry.key() == "holidays" {
            let date =
                |day: Node| day.text()?.parse::<Date>().ok().or_else(|| day.expected("a date such as `2027-12-25`"));
            hours.holidays.extend(entry.one_or_many().into_iter().filter_map(date));
            continue;
        }
        let open = entry.one_or_many().into_iter().filter(|shift| shift.as_text() != Some("closed"));
        let shifts: Vec<_> = open.filter_map(shift).collect();
        days(entry).into_iter().for_each(|day| hours.week[day].extend(shifts.iter().cloned()));
    }
    if hours.week.iter().all(Vec::is_empty) && !node.report().has_errors() {
        node.key_error("By these hours staff are never there.").fix("Add a line such as `mon-fri: 09:00-17:00`.");
    }
    hours
}

/// `mon`, `Monday`, or a run of days such as `fri-sun`.
fn days(entry: Node) -> Vec<usize> {
    let key = entry.key().to_lowercase();
    let day = |name: &str| DAYS.iter().position(|day| name.trim().len() >= 3 && day.starts_with(name.trim()));
    let (first, last) = key.split_once(['-', '–']).unwrap_or((&key, &key));
    let Some((first, last)) = day(first).zip(day(last)) else {
        entry.key_error(format!("`{}` is not a day.", entry.key())).fix("Write `sat`, `mon-fri` or `holidays`.");
        return Vec::new();
    };
    (0..=(last + 7 - first) % 7).map(|later| (first + later) % 7).collect()
}

fn shift(node: Node) -> Option<Range<u16>> {
    let minutes = |hour: &str, minute: &str| Some(hour.parse::<u16>().ok()? * 60 + minute.parse::<u16>().ok()?);
    let found = pattern!(r"^(\d\d?):([0-5]\d) *[-–] *(\d\d?):([0-5]\d)$").captures(node.text()?.trim());
    let shift = found.and_then(|it| Some(minutes(&it[1], &it[2])?..minutes(&it[3], &it[4])?));
    let within_a_day = shift.filter(|shift| shift.start < shift.end && shift.end <= DAY_ENDS);
    within_a_day.or_else(|| node.expected("a stretch within one day on the 24-hour clock, such as `09:00-17:30`"))
}
