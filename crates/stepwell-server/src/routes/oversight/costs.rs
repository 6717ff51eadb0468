//! What the models cost, and are likely to by the end of the month.

use std::collections::BTreeSet;

use axum::{Json, extract::State};
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use stepwell_lang::Settings;
use stepwell_store::statistics::{Hour, Spending, Tokens};
use utoipa::ToSchema;

use super::outcomes::Period;
use crate::{
    extract::Query,
    problem::{Problem, Result},
    server::App,
};

/// A whole week, so that no weekday counts more than another.
const PACE_HOURS: i64 = 7 * 24;
/// One busy hour says little about a month.
const SHORTEST_PACE_HOURS: f64 = 24.0;

#[derive(Serialize, ToSchema)]
pub(super) struct Costs {
    currency: String,
    models: Vec<OfModel>,
    /// An estimate: this month so far, and the rest of it at the pace of the last seven days.
    forecast: Forecast,
}

#[derive(Serialize, ToSchema)]
struct OfModel {
    model: String,
    /// `agent` or `checker`.
    role: &'static str,
    calls: u64,
    /// Cached ones included.
    input_tokens: u64,
    cached_tokens: u64,
    output_tokens: u64,
    /// At today's `prices` in stepwell.yaml. Null for a model that has none.
    cost: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct Forecast {
    so_far: Amount,
    whole_month: Amount,
    /// The checker's part of `whole_month`.
    checker: Amount,
    /// The models whose tokens are counted, and whose cost is not.
    unpriced: Vec<String>,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
struct Amount {
    tokens: f64,
    cost: f64,
}

/// Tokens and cost by model, with the checker apart, and a forecast for the month.
#[utoipa::path(
    get, path = "/v1/statistics/costs", operation_id = "read_costs", params(Period),
    responses((status = OK, description = "The costs.", body = Costs))
)]
pub(super) async fn read(State(app): State<App>, Query(period): Query<Period>) -> Result<Json<Costs>> {
    let project = app.runtime.live().project;
    let (settings, store) = (&project.settings, app.store());
    let now = app.now().to_zoned_datetime(settings.timezone.clone());
    let since = period.starts(&now)?.first().copied().unwrap_or_default();
    let models = store.spending(Hour::of(since)).await?.iter().map(|spent| OfModel::new(spent, settings)).collect();
    let (first, last) = month_of(&now).map_err(Problem::internal)?;
    let month = store.spending(Hour::of(first)).await?;
    let week = store.spending(Hour(Hour::of(now.timestamp()).0 - PACE_HOURS)).await?;
    let forecast = Forecast::new(&month, &week, now.timestamp(), last, settings);
    Ok(Json(Costs { currency: settings.currency.clone(), models, forecast }))
}

fn month_of(now: &ZonedDateTime) -> std::result::Result<(Timestamp, Timestamp), jiff::Error> {
    Ok((now.first_of_month()?.start_of_day()?.timestamp(), now.last_of_month()?.end_of_day()?.timestamp()))
}

impl OfModel {
    fn new(spent: &Spending, settings: &Settings) -> Self {
        let Tokens { calls, input: input_tokens, cached: cached_tokens, output: output_tokens } = spent.tokens;
        let (model, role) = (spent.model.clone(), if spent.by_checker { "checker" } else { "agent" });
        Self { model, role, calls, input_tokens, cached_tokens, output_tokens, cost: cost(spent, settings) }
    }
}

impl Forecast {
    fn new(month: &[Spending], week: &[Spending], now: Timestamp, end: Timestamp, settings: &Settings) -> Self {
        let hours = |from: Timestamp, to: Timestamp| to.duration_since(from).as_secs_f64() / 3_600.0;
        let began = week.iter().map(|spent| spent.hour.start()).min().unwrap_or(now);
        let to_come = hours(now, end) / hours(began, now).max(SHORTEST_PACE_HOURS);
        let sum = |only_checker: bool, to_come: f64| {
            let weighed = month.iter().map(|spent| (spent, 1.0)).chain(week.iter().map(|spent| (spent, to_come)));
            let counted = weighed.filter(|(spent, _)| spent.by_checker || !only_checker);
            counted.fold(Amount { tokens: 0.0, cost: 0.0 }, |sum, (spent, weight)| Amount {
                tokens: sum.tokens + (weight * (spent.tokens.input + spent.tokens.output) as f64).round(),
                cost: sum.cost + weight * cost(spent, settings).unwrap_or_default(),
            })
        };
        let unpriced = month.iter().chain(week).filter(|spent| cost(spent, settings).is_none());
        let unpriced: BTreeSet<String> = unpriced.map(|spent| spent.model.clone()).collect();
        Self {
            so_far: sum(false, 0.0),
            whole_month: sum(false, to_come),
            checker: sum(true, to_come),
            unpriced: unpriced.into_iter().collect(),
        }
    }
}

fn cost(Spending { model, tokens, .. }: &Spending, settings: &Settings) -> Option<f64> {
    settings.prices.get(model)?.of(tokens.input, tokens.cached, tokens.output).try_into().ok()
}
