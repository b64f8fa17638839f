//! The time at the start of a text. What is only partly understood is refused, since the rest would become the task.

use super::{
    ScheduleRefusal, Timing,
    clock::{Clock, TimeOfDay, may_be_minutes, take_clock, take_part, time_of_day},
    days::{Days, ahead, take_days},
    rest::{goes_on, names_time_of_day},
    words::{Words, phrase, simplify, tens_in_digits},
};
use crate::chat::{Time, Zone};
use jiff::civil;
use std::time::Duration;

const DAY_SECONDS: u64 = 86_400;

type Read<T> = Result<T, ScheduleRefusal>;

impl Timing {
    /// A text that is a time and nothing else: what `/schedule` takes, or what `wait` does, however far ahead.
    pub fn read(text: &str, zone: &Zone, now: Time) -> Read<Self> {
        let simple = simplify(text);
        let mut words = Words(&simple);
        let timing = take_when(&mut words, zone, now)
            .and_then(|timing| if words.0.trim().is_empty() { Ok(timing) } else { Err(ScheduleRefusal::NoTime) });
        timing.or_else(|refusal| zone.read_moment(text, now).map(Self::Once).ok_or(refusal))
    }
}

pub(super) fn take_when(words: &mut Words, zone: &Zone, now: Time) -> Read<Timing> {
    if let Some(timing) = take_cron(words) {
        return timing;
    }
    let (timing, has_hour) = if words.skip(phrase!("(?:every hour|hourly),? on the hour%END|每个?(?:小时的?)?整点"))
    {
        (Timing::cron("0 * * * *")?, true)
    } else if let Some(period) = take_period(words, zone, now) {
        (Timing::Every { period, from: now }, whole_days(period).is_none())
    } else {
        take_calendar(words, zone, now)?
    };
    if goes_on(*words, &timing, zone.date(now)) {
        Err(ScheduleRefusal::PartlyRead)
    } else if !has_hour && names_time_of_day(*words) {
        Err(ScheduleRefusal::HourInTask)
    } else {
        Ok(timing)
    }
}

fn whole_days(length: Duration) -> Option<i64> {
    length.as_secs().is_multiple_of(DAY_SECONDS).then(|| (length.as_secs() / DAY_SECONDS).cast_signed())
}

fn take_cron(words: &mut Words) -> Option<Read<Timing>> {
    let found = words.take(phrase!(
        "(?:cron:? )?([\"'`])?((?:[0-9*/,-]+ +){2}[0-9*/,?lw-]+ +[0-9a-z*/,-]+ +[0-9a-z*/,?#+-]+|@[a-z]+)[\"'`]?"
    ))?;
    // With seconds in front, each field would be taken for the next larger one.
    let has_sixth = found.get(1).is_none()
        && words.begins_with(phrase!("(?:[0-9*?][0-9*/,#-]*|(?:mon|tue|wed|thu|fri|sat|sun)(?:[,-][a-z]{3})*)(?: |$)"));
    Some(if has_sixth { Err(ScheduleRefusal::BadCron) } else { Timing::cron(&found[2]) })
}

/// `every 2h`, `hourly`, `每隔半小时`.
fn take_period(words: &mut Words, zone: &Zone, now: Time) -> Option<Duration> {
    for (phrase, seconds) in [
        (phrase!("(?:every hour|each hour|hourly)%END|每个?(?:小时|钟头)"), 3600),
        (phrase!("every half(?: an)? hour%END"), 1800),
        (phrase!("(?:every|each) minute%END|每分钟"), 60),
    ] {
        if words.skip(phrase) {
            return Some(Duration::from_secs(seconds));
        }
    }
    // To some that is every day, and to most every other.
    if words.begins_with(phrase!("每隔 ?[一1] ?天")) {
        return None;
    }
    let mut rest = *words;
    rest.take(phrase!("every |each |每隔?"))?;
    let period = take_length(&mut rest, zone, now)?;
    *words = rest;
    Some(period)
}

fn take_length(words: &mut Words, zone: &Zone, now: Time) -> Option<Duration> {
    let found = words.take(phrase!(
        "half an hour|(?:[0-9.]+ ?|(?:an?|%COUNT|%TENS) )%UNIT(?:,? ?(?:and )?(?:[0-9]+|%TENS) ?%UNIT)*%END\
         |(?:(?:(?:[0-9.]+|%NUMBER) ?个?半?|半)个?(?:秒钟?|分钟?|小时|钟头|天|周|星期))+"
    ))?;
    Some(zone.read_moment(&tens_in_digits(&found[0]).replace(',', " "), now)?.since(now))
}

/// `in 20m`, `30分钟后`.
fn take_delay(words: &mut Words, zone: &Zone, now: Time) -> Option<Duration> {
    let mut rest = *words;
    rest.skip(phrase!("in |after |再?过"));
    let delay = take_length(&mut rest, zone, now).filter(|_| !rest.begins_with(phrase!("and a half|半|of ")))?;
    // As in "in 1 hour 30".
    let is_in_hours = delay.as_secs().is_multiple_of(3600) && whole_days(delay).is_none();
    if is_in_hours && rest.begins_with(phrase!("[0-9]{2}%END")) {
        return None;
    }
    rest.skip(phrase!("(?:from now|later|' time)%END|[之以]?后"));
    *words = rest;
    Some(delay)
}

/// With whether it says the hour.
fn take_calendar(words: &mut Words, zone: &Zone, now: Time) -> Read<(Timing, bool)> {
    let today = zone.date(now);
    let mut days = match take_delay(words, zone, now) {
        Some(delay) => {
            let mut rest = *words;
            rest.skip(phrase!(",|的"));
            let has_time_of_day = take_part(&mut rest).is_some() || take_clock(&mut rest).is_some();
            match whole_days(delay) {
                Some(days) if has_time_of_day => Some((ahead(today, &[days]), None)),
                days => return Ok((Timing::Once(now + delay), days.is_none())),
            }
        }
        None => take_days(words, today),
    };
    words.skip(phrase!(",|的"));
    let (mut part, clock) = (take_part(words), take_clock(words));
    if clock.is_some() && may_be_minutes(*words) {
        return Err(ScheduleRefusal::PartlyRead);
    }
    let ends_with_part =
        phrase!("(?:morning|afternoon|evening|night)(?: *[,:]| *$| to | (?:remind|today|tomorrow|every)%END)");
    let is_part_next = words.begins_with(phrase!("in the |at "))
        || clock.is_some_and(Clock::is_open) && words.begins_with(ends_with_part);
    if clock.is_some() && part.is_none() && is_part_next {
        part = take_part(words);
    }
    // Only English puts the day last.
    if days.is_none() && words.begins_with(phrase!(",? ?[a-z]")) {
        words.skip(phrase!(","));
        days = take_days(words, today);
        part = part.or_else(|| days.as_ref().and_then(|_| take_part(words)));
    }
    words.skip(phrase!("左右|的时候|准时"));
    let is_cut_short = match clock {
        Some(_) => words.begins_with(phrase!(":[0-9]")),
        None => words.begins_with(phrase!("[0-9]|(?:at|%COUNT)%END")),
    };
    if is_cut_short || days.is_none() && part.is_none() && clock.is_none() {
        return Err(ScheduleRefusal::NoTime);
    }
    let is_open = days.is_none() && part.is_none() && clock.is_some_and(Clock::is_open);
    let (days, implied) = days.unwrap_or_else(|| (ahead(today, &[-1, 0, 1]), None));
    // In "at 7 evening walk" the word tells the hour, and in "at 7 evening forecast" it may not.
    let lacks_half = part.or(implied).is_none() && clock.is_some_and(Clock::is_open);
    if lacks_half && words.begins_with(phrase!(",? ?(?:afternoon|evening|night)%END")) {
        return Err(ScheduleRefusal::WhichHalf);
    }
    match combine(days, time_of_day(clock, part.or(implied))?, zone, now)? {
        // The same hour of the day's other half comes first.
        Timing::Once(at) if is_open && at.since(now).as_secs() > DAY_SECONDS / 2 => Err(ScheduleRefusal::WhichHalf),
        timing => Ok((timing, clock.is_some())),
    }
}

fn combine(days: Days, TimeOfDay { hour, minute, is_next_day }: TimeOfDay, zone: &Zone, now: Time) -> Read<Timing> {
    let fields = match days {
        Days::OneOf(dates) if dates.is_empty() => return Err(ScheduleRefusal::NoSuchTime),
        Days::OneOf(dates) => {
            let time = civil::Time::new(hour, minute, 0, 0).map_err(|_| ScheduleRefusal::NoSuchTime)?;
            let dates =
                dates.into_iter().filter_map(|date| if is_next_day { date.tomorrow().ok() } else { Some(date) });
            let moments = dates.flat_map(|date| zone.moments(date.to_datetime(time)));
            return moments.filter(|at| *at > now).min().map(Timing::Once).ok_or(ScheduleRefusal::Past);
        }
        Days::Daily => "* * *".to_owned(),
        Days::Weekly(days) => {
            let days: Vec<_> = days.iter().map(|day| ((day + u32::from(is_next_day)) % 7).to_string()).collect();
            format!("* * {}", days.join(","))
        }
        Days::Monthly(_) if is_next_day => return Err(ScheduleRefusal::NoTime),
        Days::Monthly(days) if days.is_empty() => "L * *".to_owned(),
        Days::Monthly(days) => format!("{} * *", days.iter().map(u32::to_string).collect::<Vec<_>>().join(",")),
    };
    Timing::cron(&format!("{minute} {hour} {fields}")).map_err(|_| ScheduleRefusal::NoSuchTime)
}
