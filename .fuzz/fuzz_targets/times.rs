//! A schedule, a moment to wait for, and a text with deadlines. Of several lines, the first names the time zone.
#![no_main]

use goalpost::internals::{
    goals::with_dates,
    timing::{ScheduleRequest, Time, Timing, Zone, read_schedule},
    without_unseen,
};
use std::time::Duration;

/// 2027-03-13 17:00 UTC, the day before summer time begins in New York.
const NOW: Time = Time(1_804_957_200_000);
const MINUTE: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 86_400);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (name, text) = text.split_once('\n').unwrap_or(("America/New_York", text));
    let Some(zone) = Zone::parse(name) else { return };
    // It is stored as its name.
    assert_eq!(Zone::parse(&zone.to_string()).map(|stored| stored.to_string()), Some(zone.to_string()));
    match read_schedule(text, &zone, NOW) {
        Ok(ScheduleRequest::New(order)) => {
            assert!(without_unseen(text).contains(&order.task), "{order:?}");
            check(&order.timing, &zone);
        }
        Ok(ScheduleRequest::ThisGoal(timing)) => check(&timing, &zone),
        Err(_) => {}
    }
    if let Ok(timing) = Timing::read(text, &zone, NOW) {
        check(&timing, &zone);
    }
    if let Ok(at) = zone.read_until(text, NOW) {
        assert!(at > NOW && at.since(NOW) <= LONGEST_WAIT);
    }
    assert_only_adds(text, &with_dates(text, zone.date(NOW)));
});

/// One that may be saved comes due, and is then run once.
fn check(timing: &Timing, zone: &Zone) {
    let stored = serde_json::to_string(timing).unwrap();
    assert_eq!(serde_json::from_str::<Timing>(&stored).unwrap(), *timing);
    if timing.check(zone, NOW, MINUTE).is_ok() {
        let first = timing.times_after(zone, NOW).next().expect("it lies ahead");
        let due = timing.catch_up(zone, first, first, MINUTE);
        assert_eq!((due.run, due.skipped), (Some(first), 0), "{timing:?}");
    }
}

/// In one place.
fn assert_only_adds(text: &str, dated: &str) {
    let same = text.bytes().zip(dated.bytes()).take_while(|(one, other)| one == other).count();
    assert!(dated.as_bytes()[same..].ends_with(&text.as_bytes()[same..]), "{dated}");
}
