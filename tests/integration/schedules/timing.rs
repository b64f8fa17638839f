//! Due times, through changes of the clocks and downtime.

use std::time::Duration;

use goalpost::internals::timing::*;

const HOUR: Duration = Duration::from_secs(3600);

pub fn at(text: &str) -> Time {
    text.parse::<jiff::Timestamp>().unwrap().into()
}

fn cron(expression: &str) -> Timing {
    Timing::cron(expression).unwrap()
}

#[test]
fn a_fixed_time_comes_once_a_day_at_both_ends_of_summer_time() {
    let zone = Zone::parse("America/New_York").unwrap();
    for (expression, after, expected) in [
        // The clocks go from 02:00 to 03:00.
        ("30 2 * * *", "2027-03-13T12:00:00Z", ["2027-03-14T07:00:00Z", "2027-03-15T06:30:00Z"]),
        ("30 2,14 * * *", "2027-03-14T05:00:00Z", ["2027-03-14T07:00:00Z", "2027-03-14T18:30:00Z"]),
        ("0 9 * * *", "2027-03-13T00:00:00Z", ["2027-03-13T14:00:00Z", "2027-03-14T13:00:00Z"]),
        // They go from 02:00 back to 01:00.
        ("30 1 * * *", "2027-11-07T04:00:00Z", ["2027-11-07T05:30:00Z", "2027-11-08T06:30:00Z"]),
        ("30 1,13 * * *", "2027-11-07T04:00:00Z", ["2027-11-07T05:30:00Z", "2027-11-07T18:30:00Z"]),
        ("30 1 * * *", "2027-11-07T06:10:00Z", ["2027-11-08T06:30:00Z", "2027-11-09T06:30:00Z"]),
        ("30 * * * *", "2027-11-07T05:00:00Z", ["2027-11-07T05:30:00Z", "2027-11-07T06:30:00Z"]),
    ] {
        let times: Vec<_> = cron(expression).times_after(&zone, at(after)).take(2).collect();
        assert_eq!(times, expected.map(at), "{expression} after {after}");
    }
}

#[test]
fn only_the_latest_missed_time_runs_and_only_within_the_grace_period() {
    let day = |time: &str| at(&format!("2027-01-04T{time}:00Z"));
    let every = Timing::Every { period: 2 * HOUR, from: day("07:00") };
    for (timing, now, run, skipped, next) in [
        (cron("0 9,18 * * *"), "09:00", Some("09:00"), 0, Some("18:00")),
        (cron("0 9,18 * * *"), "09:59", Some("09:00"), 0, Some("18:00")),
        (cron("0 9,18 * * *"), "11:00", None, 1, Some("18:00")),
        (cron("*/10 * * * *"), "12:05", Some("12:00"), 18, Some("12:10")),
        (every.clone(), "13:30", Some("13:00"), 2, Some("15:00")),
        (every, "14:30", None, 3, Some("15:00")),
        (Timing::Once(day("09:00")), "09:30", Some("09:00"), 0, None),
        (Timing::Once(day("09:00")), "22:00", None, 1, None),
    ] {
        let expected = DueTimes { run: run.map(day), skipped, next: next.map(day) };
        assert_eq!(timing.catch_up(&Zone::UTC, day("09:00"), day(now), HOUR), expected, "{timing:?} at {now}");
    }
    let years_later = cron("* * * * *").catch_up(&Zone::UTC, day("09:00"), at("2037-01-01T00:00:30Z"), HOUR);
    assert_eq!((years_later.run, years_later.skipped), (Some(at("2037-01-01T00:00:00Z")), 1000));
}

#[test]
fn the_shortest_gap_counts_and_a_time_must_come() {
    let (now, least) = (at("2027-01-01T00:00:00Z"), Duration::from_secs(300));
    for (timing, expected) in [
        (cron("*/5 * * * *"), Ok(())),
        (cron("0 0 29 2 *"), Ok(())),
        (Timing::Once(now + Duration::from_secs(1)), Ok(())),
        (cron("*/7 * * * *"), Err(ScheduleRefusal::TooOften(least))),
        (cron("0,1 9 * * 1"), Err(ScheduleRefusal::TooOften(least))),
        (Timing::Every { period: least / 2, from: now }, Err(ScheduleRefusal::TooOften(least))),
        (cron("0 0 30 2 *"), Err(ScheduleRefusal::NoSuchTime)),
        (Timing::Once(at("2072-01-01T00:00:00Z")), Err(ScheduleRefusal::TooFar)),
    ] {
        assert_eq!(timing.check(&Zone::UTC, now, least), expected, "{timing:?}");
    }
}
