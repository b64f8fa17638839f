//! Reads a moment to wait for, as a model writes it.

use super::{Time, Zone, clip};
use crate::text::{NUMERALS, read_count};
use jiff::{
    Span, SpanRelativeTo,
    civil::{self, Date},
};
use regex::{Captures, Regex};
use std::{sync::LazyLock, time::Duration};
use unicode_normalization::UnicodeNormalization;

const MAX_DAYS: u64 = 30;
const DAY: Duration = Duration::from_secs(86_400);

/// With the weekday and the zone of [`Zone::stamp`], which a model may copy.
static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    let date = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>[0-9]{4}-[0-9]{2}-[0-9]{2})";
    let clock = r"t?(?<hour>[0-9]{1,2})(?<minutes>:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)";
    Regex::new(&format!("^(?:{date})? ?(?:{clock})?(?<zone>.*)$")).expect("a valid pattern")
});
static CHINESE_LENGTH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!("([0-9.]+|[{NUMERALS}]+)? ?个?(半)?个?(秒钟?|分钟?|小时|钟头|天|周|星期)");
    Regex::new(&pattern).expect("a valid pattern")
});

enum Fault {
    Unreadable,
    NoSuchTime,
    Past,
    TooFar,
}

impl Zone {
    /// The moment that a length or a local time stands for, at most 30 days after `now`. The error is for a model.
    pub fn read_until(&self, text: &str, now: Time) -> Result<Time, String> {
        self.until(text, now).map_err(|fault| {
            let cause = match fault {
                Fault::Unreadable => "is neither a length nor a time",
                Fault::NoSuchTime => "is a date or a time that does not exist",
                Fault::Past => "is not in the future",
                Fault::TooFar => "is too far ahead",
            };
            format!(
                "{:?} {cause}: give a length such as \"20m\" or \"1h30m\", or a local time such as \"{}T09:00\", \
                 at most {MAX_DAYS} days from now, which is {}.",
                clip(text, 60),
                self.date(now + DAY),
                self.stamp(now),
            )
        })
    }

    /// As [`Self::read_until`], however far ahead.
    pub(super) fn read_moment(&self, text: &str, now: Time) -> Option<Time> {
        self.moment(text, now).ok()
    }

    fn until(&self, text: &str, now: Time) -> Result<Time, Fault> {
        let at = self.moment(text, now)?;
        if at.since(now) > Duration::from_secs(MAX_DAYS * DAY.as_secs()) { Err(Fault::TooFar) } else { Ok(at) }
    }

    fn moment(&self, text: &str, now: Time) -> Result<Time, Fault> {
        let text = text.nfkc().collect::<String>().to_lowercase();
        let words = text.trim().trim_matches(['"', '\'']).trim_end_matches(['.', '。']).split_whitespace();
        let words: Vec<_> = words.filter(|word| !matches!(*word, "in" | "for" | "until" | "at" | "and")).collect();
        let text = words.join(" ");
        let moment = MOMENT.captures(&text).filter(|found| found.name("date").or(found.name("hour")).is_some());
        let candidates = match moment {
            Some(found) => self.candidates(&found, now)?,
            None => vec![now + length(&text)?],
        };
        candidates.into_iter().filter(|at| *at > now).min().ok_or(Fault::Past)
    }

    /// A time without a date is today's or tomorrow's, and a date without a time is the start of that day.
    fn candidates(&self, found: &Captures<'_>, now: Time) -> Result<Vec<Time>, Fault> {
        // Of `+08:00[Asia/Shanghai]`, the offset counts.
        let zone = match found["zone"].split(['[', ']']).find(|part| !part.trim().is_empty()) {
            Some(name) => Self::parse(name).ok_or(Fault::Unreadable)?,
            None => self.clone(),
        };
        let time: civil::Time = match found.name("hour") {
            Some(hour) => {
                format!("{:0>2}{}", hour.as_str(), &found["minutes"]).parse().map_err(|_| Fault::NoSuchTime)?
            }
            None => civil::Time::MIN,
        };
        let today = zone.date(now);
        let dates: Vec<Date> = match found.name("date") {
            Some(date) => vec![date.as_str().parse().map_err(|_| Fault::NoSuchTime)?],
            None => vec![today, today.tomorrow().unwrap_or(today)],
        };
        Ok(dates.into_iter().flat_map(|date| zone.moments(date.to_datetime(time))).collect())
    }
}

/// Time that passes, whatever the clocks do: a day is 24 hours.
fn length(text: &str) -> Result<Duration, Fault> {
    let text = text.trim_start_matches('等').trim_end_matches(['之', '以', '后']).trim_end_matches(" from now");
    let text = text.replace("half an hour", "30m");
    let text = CHINESE_LENGTH.replace_all(&text, |found: &Captures<'_>| {
        let amount = found.get(1).map_or("0", |amount| amount.as_str());
        let unit = match &found[3] {
            "秒" | "秒钟" => "s",
            "分" | "分钟" => "m",
            "小时" | "钟头" => "h",
            "天" => "d",
            _ => "w",
        };
        format!("{}{}{unit} ", in_digits(amount), if found.get(2).is_some() { ".5" } else { "" })
    });
    let words: Vec<_> = text.split_whitespace().map(in_digits).collect();
    let span: Span = words.join(" ").parse().map_err(|_| Fault::Unreadable)?;
    if span.is_negative() {
        return Err(Fault::Past);
    }
    // Only months and years have no fixed length.
    span.to_duration(SpanRelativeTo::days_are_24_hours()).map(|length| length.unsigned_abs()).map_err(|_| Fault::TooFar)
}

fn in_digits(word: &str) -> String {
    read_count(word).map_or_else(|| word.to_owned(), |count| count.to_string())
}
