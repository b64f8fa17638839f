//! How a schedule is shown, and why one is refused.

use super::{Schedule, ScheduleAction, ScheduleState, Timing};
use crate::{
    chat::{Action, Button, MAX_OBJECTIVE_CHARS, Time, clip},
    i18n::{Lang, t},
};
use std::time::Duration;

const SHOWN_TIMES: usize = 3;
const LABEL_CHARS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ScheduleRefusal {
    NoTime,
    /// What follows it is about time too.
    PartlyRead,
    /// The time has no hour, and the task has one.
    HourInTask,
    NoSuchTime,
    /// An hour with nothing to say whether it is before or after noon.
    WhichHalf,
    BadCron,
    Past,
    TooFar,
    TooOften(Duration),
    NoTask,
    TooLong,
    TooMany(usize),
    /// The chat has the same one, under this number.
    Duplicate(i64),
    /// Nobody would hear its answers.
    Nowhere,
    Unknown,
    /// Its owner may not have schedules, or not of this kind.
    NotAllowed,
    Unconfirmed,
    Ended,
    Running,
    NotRunning,
}

impl ScheduleRefusal {
    pub fn describe(self, lang: Lang) -> String {
        match self {
            Self::TooOften(least) => t!(lang, "schedule-refused-too-often", interval = length(least, lang)),
            Self::TooLong => t!(lang, "schedule-refused-too-long", limit = MAX_OBJECTIVE_CHARS),
            Self::TooMany(limit) => t!(lang, "schedule-refused-too-many", limit = limit),
            Self::Duplicate(number) => t!(lang, "schedule-refused-duplicate", number = number),
            _ => t!(lang, &format!("schedule-refused-{}", <&str>::from(self))),
        }
    }
}

/// In the largest unit that measures it exactly.
fn length(length: Duration, lang: Lang) -> String {
    let units = [("days", 86_400), ("hours", 3600), ("minutes", 60)];
    let seconds = length.as_secs();
    let (unit, size) = units.into_iter().find(|(_, size)| seconds.is_multiple_of(*size)).unwrap_or(("seconds", 1));
    t!(lang, &format!("schedule-{unit}"), count = seconds / size)
}

/// For one time of day on listed days, which is all that people's words become.
fn cron_in_words(expression: &str, lang: Lang) -> Option<String> {
    let fields: Vec<_> = expression.split(' ').collect();
    let [minute, hour, days, "*", weekdays] = fields[..] else { return None };
    let time = format!("{:02}:{:02}", hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
    let list = |field: &str, name: &dyn Fn(u8) -> String| {
        let names: Option<Vec<_>> = field.split(',').map(|number| number.parse::<u8>().ok().map(name)).collect();
        names.map(|names| names.join(if lang == Lang::Zh { "、" } else { ", " }))
    };
    Some(match (days, weekdays) {
        ("*", "*") => t!(lang, "schedule-daily", time = time),
        ("*", "1-5" | "1,2,3,4,5") => t!(lang, "schedule-on-weekdays", time = time),
        ("*", _) => {
            let days =
                list(weekdays, &|day: u8| t!(lang, &format!("schedule-weekday-{}", if day == 0 { 7 } else { day })))?;
            t!(lang, "schedule-weekly", days = days, time = time)
        }
        ("L", "*") => t!(lang, "schedule-month-end", time = time),
        (_, "*") => {
            let days = list(days, &|day: u8| day.to_string())?;
            t!(lang, "schedule-monthly", days = days, time = time)
        }
        _ => return None,
    })
}

impl Schedule {
    /// The start of its task, on one line.
    pub fn label(&self) -> String {
        clip(&self.order.task, LABEL_CHARS).replace(char::is_whitespace, " ")
    }

    /// With its weekday, in the schedule's zone.
    pub fn show_time(&self, at: Time, lang: Lang) -> String {
        let day = self.zone.date(at).weekday().to_monday_one_offset();
        t!(lang, "schedule-time", weekday = t!(lang, &format!("schedule-weekday-{day}")), time = self.zone.show(at))
    }

    /// Those that it would have, if it is not active.
    pub fn next_times(&self, now: Time) -> Vec<Time> {
        let later = self.order.timing.times_after(&self.zone, self.due.unwrap_or(now));
        self.due.into_iter().chain(later).take(SHOWN_TIMES).collect()
    }

    /// Its line of `/schedules`.
    pub fn summary(&self, lang: Lang) -> String {
        let when = self.due.map(|due| format!("{} {}", self.show_time(due, lang), self.zone));
        let is_last_run = self.is_running && self.state == ScheduleState::Ended;
        let state = when.or_else(|| (!is_last_run).then(|| self.state_text(lang)));
        let running = self.is_running.then(|| t!(lang, "schedule-state-running"));
        let parts = [format!("{}. {}", self.number, self.label())].into_iter().chain(state).chain(running);
        parts.collect::<Vec<_>>().join(" · ")
    }

    /// Nothing of the task is left out, so that nothing can hide in it.
    pub fn describe(&self, lang: Lang, now: Time) -> String {
        let (order, state) = (&self.order, self.state_text(lang));
        let kind = t!(lang, &format!("schedule-kind-{}", <&str>::from(order.kind)));
        let mut lines = vec![t!(lang, "schedule-heading", number = self.number, kind = kind, state = state)];
        lines.push(order.task.clone());
        if let Some(plan) = &order.plan {
            let criteria = plan.criteria.iter().filter(|criterion| criterion.text != plan.objective);
            lines.extend(criteria.map(|criterion| format!("• {}", criterion.text)));
            let checks = plan.checks.iter().map(|check| t!(lang, "goal-check-item", command = &*check.command));
            lines.extend(checks.map(|check| format!("• {check}")));
        }
        lines.push(String::new());
        lines.push(match &order.timing {
            Timing::Once(_) => t!(lang, "schedule-once"),
            Timing::Cron(expression) => cron_in_words(expression, lang)
                .unwrap_or_else(|| t!(lang, "schedule-cron", expression = expression.as_str())),
            Timing::Every { period, .. } => t!(lang, "schedule-every", interval = length(*period, lang)),
        });
        let times = self.next_times(now);
        if matches!(self.state, ScheduleState::Active | ScheduleState::Proposed) && !times.is_empty() {
            lines.push(t!(lang, "schedule-next", zone = self.zone.to_string()));
            lines.extend(times.into_iter().map(|at| format!("• {}", self.show_time(at, lang))));
        }
        lines.extend(self.workplace.project.as_deref().map(|name| t!(lang, "status-project", name = name)));
        if let Some((at, outcome)) = self.last_run {
            let outcome = t!(lang, &format!("schedule-outcome-{}", <&str>::from(outcome)));
            lines.push(t!(lang, "schedule-last-run", time = self.show_time(at, lang), outcome = outcome));
        }
        lines.extend(self.last_error.clone());
        lines.join("\n")
    }

    /// `key` names its label in the locales.
    pub fn button(&self, lang: Lang, key: &str, action: ScheduleAction) -> Button {
        Button { label: t!(lang, key), action: Action::Schedule(self.id.clone(), action) }
    }

    fn state_text(&self, lang: Lang) -> String {
        t!(lang, &format!("schedule-state-{}", <&str>::from(self.state)))
    }
}
