//! When a schedule is due.

use super::ScheduleRefusal;
use crate::chat::{Time, Zone};
use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use serde::{Deserialize, Serialize};
use std::{iter, time::Duration};

const FARTHEST: Duration = Duration::from_secs(10 * 366 * 86_400);
/// How many times are compared to find the shortest gap.
const SAMPLED_TIMES: usize = 150;
/// Missed times are counted up to here.
const MOST_COUNTED: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    Once(Time),
    /// Five fields, in the schedule's zone.
    Cron(String),
    /// Time that passes, whatever the clocks do.
    Every {
        period: Duration,
        from: Time,
    },
}

/// How often a goal is repeated from its card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cadence {
    Daily,
    Weekdays,
    Weekly,
}

/// What has become of the times up to now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DueTimes {
    /// The latest of them, if it is within the grace period.
    pub run: Option<Time>,
    /// How many get no run, up to 1,000.
    pub skipped: usize,
    pub next: Option<Time>,
}

/// Without `NoWildcard`, `30 1,13 * * *` would run twice as summer time ends, and not at all as it begins.
fn parse(expression: &str) -> Option<Cron> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).sloppy_ranges(true);
    parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(expression).ok()
}

impl Timing {
    pub fn cron(expression: &str) -> Result<Self, ScheduleRefusal> {
        let expression = expression.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_valid = expression.is_ascii() && parse(&expression).is_some();
        if is_valid { Ok(Self::Cron(expression)) } else { Err(ScheduleRefusal::BadCron) }
    }

    /// At the time of day of `at`, and weekly on its day.
    pub fn like(at: Time, zone: &Zone, cadence: Cadence) -> Self {
        let local = zone.zoned(at).datetime();
        let days = match cadence {
            Cadence::Daily => "*".to_owned(),
            Cadence::Weekdays => "1-5".to_owned(),
            Cadence::Weekly => local.weekday().to_sunday_zero_offset().to_string(),
        };
        Self::Cron(format!("{} {} * * {days}", local.minute(), local.hour()))
    }

    pub fn repeats(&self) -> bool {
        !matches!(self, Self::Once(_))
    }

    /// In order, and each later than `after`.
    pub fn times_after(&self, zone: &Zone, after: Time) -> impl Iterator<Item = Time> {
        let cron = if let Self::Cron(expression) = self { parse(expression) } else { None };
        let next = move |after: Time| {
            let next = match self {
                Self::Once(at) => *at,
                Self::Cron(_) => {
                    cron.as_ref()?.find_next_occurrence(&zone.zoned(after), false).ok()?.timestamp().into()
                }
                Self::Every { period, from } => {
                    let period = i64::try_from(period.as_millis()).ok()?;
                    let periods = (after.0 - from.0).checked_div_euclid(period)? + 1;
                    Time(from.0.checked_add(periods.checked_mul(period)?)?)
                }
            };
            (next > after).then_some(next)
        };
        iter::successors(Some(after), move |last| next(*last)).skip(1)
    }

    /// Whether it may be saved.
    pub fn check(&self, zone: &Zone, now: Time, least_interval: Duration) -> Result<(), ScheduleRefusal> {
        // In UTC, since a change of the clocks shortens a gap only once.
        let times: Vec<_> = self.times_after(&Zone::UTC, now).take(SAMPLED_TIMES).collect();
        if times.windows(2).any(|pair| pair[1].since(pair[0]) < least_interval) {
            return Err(ScheduleRefusal::TooOften(least_interval));
        }
        match self.times_after(zone, now).next() {
            Some(first) if first.since(now) > FARTHEST => Err(ScheduleRefusal::TooFar),
            None if self.repeats() => Err(ScheduleRefusal::NoSuchTime),
            // A single time was ahead when it was read, and may have come since.
            _ => Ok(()),
        }
    }

    /// `due` is the first time that has not been dealt with. It is not after `now`.
    pub fn catch_up(&self, zone: &Zone, due: Time, now: Time, grace: Duration) -> DueTimes {
        let passed = |after: Time| self.times_after(zone, after).take_while(move |at| *at <= now);
        let oldest = now - grace;
        let run = passed(due.max(oldest)).last().or((due > oldest).then_some(due));
        let skipped = passed(due).take(MOST_COUNTED).count() + usize::from(run.is_none());
        let next = self.times_after(zone, now).next().filter(|_| self.repeats());
        DueTimes { run, skipped: skipped.min(MOST_COUNTED), next }
    }
}
