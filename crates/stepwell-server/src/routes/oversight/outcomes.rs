//! How runs come out: over time, by procedure and release, and where they stop.

use std::{cmp::Reverse, collections::BTreeMap};

use axum::{Json, extract::State};
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};
use stepwell_lang::Project;
use stepwell_store::statistics::{Hour, RunCount};
use utoipa::{IntoParams, ToSchema};

use super::names::{procedure_name, step_titles};
use crate::{
    extract::Query,
    problem::{Problem, Result},
    server::App,
};

const MOST_DAYS: u16 = 366;

/// A run's outcome or, until it has one, whom it waits for.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum RunState {
    /// It reached the end of `main`.
    Completed,
    /// It took another of its author's ways out.
    Ended,
    Switched,
    /// The customer or staff said no, or a gate or a limit did.
    Failed,
    Cancelled,
    Escalated,
    /// It was handed to staff because something broke.
    Error,
    /// The next move is the customer's.
    Open,
    /// The same, and a whole clock hour has passed.
    Silent,
    /// For staff, or for an outside event.
    Waiting,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Period {
    /// Today and the days before it, in the project's time zone: 7 by default. 1 is the last 24 hours.
    #[param(minimum = 1, maximum = 366)]
    days: Option<u16>,
}

impl Period {
    /// The start of each hour or day in it.
    pub fn starts(&self, now: &ZonedDateTime) -> Result<Vec<Timestamp>> {
        let hour = Hour::of(now.timestamp());
        let day = |back: u16| Some(now.checked_sub(i64::from(back).days()).ok()?.start_of_day().ok()?.timestamp());
        match self.days.unwrap_or(7) {
            1 => Ok((0..24).rev().map(|back| Hour(hour.0 - back).start()).collect()),
            days @ 2..=MOST_DAYS => Ok((0..days).rev().filter_map(day).collect()),
            _ => Err(Problem::invalid(format!("`days` is a number from 1 to {MOST_DAYS}."))),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Of {
    /// Only this procedure or checklist.
    procedure: Option<String>,
}

/// How many runs are in each state. A state with none is left out.
#[derive(Default, Serialize, ToSchema)]
struct States(BTreeMap<String, u32>);

impl States {
    fn add(&mut self, state: &str, runs: u32) {
        *self.0.entry(state.to_owned()).or_default() += runs;
    }

    fn of<'c>(counts: impl IntoIterator<Item = &'c RunCount>) -> Self {
        let mut states = Self::default();
        counts.into_iter().for_each(|count| states.add(&count.state, count.runs));
        states
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct Outcomes {
    timezone: String,
    states: States,
    /// By the hour for one day, and otherwise by the day.
    over_time: Vec<Slice>,
    /// The busiest first.
    procedures: Vec<OfProcedure>,
}

#[derive(Serialize, ToSchema)]
struct Slice {
    #[schema(value_type = String, format = DateTime)]
    from: Timestamp,
    states: States,
}

#[derive(Serialize, ToSchema)]
struct OfProcedure {
    id: String,
    name: String,
    states: States,
    /// The latest first.
    releases: Vec<OfRelease>,
    /// Where the runs stand or stopped, in the order of the live source. Steps that it no longer has come last.
    steps: Vec<OfStep>,
}

#[derive(Serialize, ToSchema)]
struct OfRelease {
    id: String,
    /// Absent for one that was never published here, such as a folder that `stepwell chat` ran.
    number: Option<u32>,
    live: bool,
    states: States,
}

#[derive(Serialize, ToSchema)]
struct OfStep {
    id: String,
    title: Option<String>,
    states: States,
}

/// Count the runs by state. Each counts once, at the time when it last moved.
#[utoipa::path(
    get, path = "/v1/statistics/runs", operation_id = "count_runs", params(Period, Of),
    responses((status = OK, description = "The counts.", body = Outcomes))
)]
pub(super) async fn read(
    State(app): State<App>,
    Query(period): Query<Period>,
    Query(of): Query<Of>,
) -> Result<Json<Outcomes>> {
    let (project, now) = (app.runtime.live().project, app.now());
    let zone = &project.settings.timezone;
    let starts = period.starts(&now.to_zoned_datetime(zone.clone()))?;
    let hours: Vec<Hour> = starts.iter().map(|start| Hour::of(*start)).collect();
    let (since, procedure) = (hours.first().copied().unwrap_or_default(), of.procedure.filter(|id| !id.is_empty()));
    let counts = app.store().run_counts(since, Hour::of(now), procedure).await?;
    let mut over_time: Vec<Slice> = starts.into_iter().map(|from| Slice { from, states: States::default() }).collect();
    for (hour, state, runs) in &counts.by_hour {
        let slice = over_time.get_mut(hours.partition_point(|start| start <= hour).saturating_sub(1));
        slice.into_iter().for_each(|slice| slice.states.add(state, *runs));
    }
    let numbers = app.store().release_numbers().await?;
    let by_procedure = grouped(&counts.by_step, |count| &count.procedure).into_iter();
    let mut procedures: Vec<_> = by_procedure.map(|(id, own)| OfProcedure::new(id, &own, &project, &numbers)).collect();
    procedures.sort_by_key(|procedure| Reverse(procedure.states.0.values().sum::<u32>()));
    let timezone = zone.iana_name().unwrap_or("UTC").to_owned();
    Ok(Json(Outcomes { timezone, states: States::of(&counts.by_step), over_time, procedures }))
}

impl OfProcedure {
    fn new(id: &str, counts: &[&RunCount], live: &Project, numbers: &BTreeMap<String, u32>) -> Self {
        let release = |(id, counts): (&str, Vec<&RunCount>)| OfRelease {
            id: id.to_owned(),
            number: numbers.get(id).copied(),
            live: id == live.release.as_str(),
            states: States::of(counts),
        };
        let by_release = grouped(counts.iter().copied(), |count| &count.release);
        let mut releases: Vec<_> = by_release.into_iter().map(release).collect();
        releases.sort_by_key(|release| Reverse(release.number));
        let mut by_step = grouped(counts.iter().copied(), |count| &count.step);
        let step = |id: &str, title, counts| OfStep { id: id.to_owned(), title, states: States::of(counts) };
        let titled = step_titles(live, id).into_iter();
        let mut steps: Vec<_> =
            titled.filter_map(|(id, title)| Some(step(id, Some(title), by_step.remove(id)?))).collect();
        steps.extend(by_step.into_iter().map(|(id, counts)| step(id, None, counts)));
        let states = States::of(counts.iter().copied());
        Self { id: id.to_owned(), name: procedure_name(live, id), states, releases, steps }
    }
}

fn grouped<'c>(
    counts: impl IntoIterator<Item = &'c RunCount>,
    key: fn(&RunCount) -> &String,
) -> BTreeMap<&'c str, Vec<&'c RunCount>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    counts.into_iter().for_each(|count| groups.entry(key(count).as_str()).or_default().push(count));
    groups
}
