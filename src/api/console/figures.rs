//! Goals, spending and errors by day.

use super::requests::filter;
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::InQuery,
    },
    chat::{Time, UserId},
    store::Figures,
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub const USUAL_DAYS: u16 = 30;
const MOST_DAYS: u16 = 366;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(get_figures))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FiguresQuery {
    /// How many, with today.
    #[param(minimum = 1, maximum = 366, default = 30)]
    days: Option<u16>,
    /// Only this person's.
    person: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct DailyFigures {
    /// Every day, oldest first.
    days: Vec<DayFigures>,
}

#[derive(Serialize, ToSchema)]
struct DayFigures {
    /// In UTC, as the daily limits count.
    #[schema(example = "2027-01-04")]
    date: String,
    tokens: u64,
    /// In the currency of the models' prices; zero where there are none.
    cost: f64,
    goals_set: u64,
    goals_met: u64,
    /// Turns that failed.
    errors: u64,
}

/// The first of the last `days`.
pub fn first_day(days: u16) -> i64 {
    Time::now().day() + 1 - i64::from(days)
}

/// Goals, spending and errors by day
#[utoipa::path(get, path = "/api/v1/console/figures", tag = "Console", params(FiguresQuery), responses(
    (status = 200, body = DailyFigures),
))]
async fn get_figures(State(api): State<Api>, InQuery(query): InQuery<FiguresQuery>) -> Result<Json<DailyFigures>> {
    let count = query.days.unwrap_or(USUAL_DAYS);
    if !(1..=MOST_DAYS).contains(&count) {
        return Err(ApiError::invalid(format!("`days` must be from 1 to {MOST_DAYS}.")));
    }
    let (first, person) = (first_day(count), filter("person", query.person)?.map(UserId::new));
    let found: HashMap<_, _> = api.store.daily_figures(person.as_ref(), first).await?.into_iter().collect();
    let days = (first..first + i64::from(count)).map(|day| {
        let Figures { tokens, cost, goals_set, goals_met, errors } = found.get(&day).copied().unwrap_or_default();
        let date = Time(day * 86_400_000).rfc3339().chars().take_while(|c| *c != 'T').collect();
        DayFigures { date, tokens, cost, goals_set, goals_met, errors }
    });
    Ok(Json(DailyFigures { days: days.collect() }))
}
