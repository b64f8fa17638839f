//! A time of day, in English or Chinese.

use super::{
    ScheduleRefusal,
    words::{Words, phrase, tens_in_digits},
};
use crate::text::read_count;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DayPart {
    /// Twelve is midnight.
    Am,
    Morning,
    Noon,
    Afternoon,
    Night,
}

/// As it was written.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    hour: u32,
    minute: u32,
    part: Option<DayPart>,
    /// As in `03:00`, which only the 24-hour clock has.
    is_padded: bool,
}

impl Clock {
    /// Whether it does not say itself if it is before or after noon.
    pub fn is_open(self) -> bool {
        self.part.is_none() && !self.is_padded && (1..=12).contains(&self.hour)
    }
}

pub(super) struct TimeOfDay {
    pub hour: i8,
    pub minute: i8,
    /// "Friday at midnight" is on Saturday.
    pub is_next_day: bool,
}

pub(super) fn take_part(words: &mut Words) -> Option<DayPart> {
    let found = words.take(phrase!(
        "(?:in the |at |this )?(morning|afternoon|evening|night)%END\
         |(凌晨|清晨|一早|早上|早晨|上午|中午|下午|午后|傍晚|晚上|晚间|夜里|夜间)"
    ))?;
    Some(match found.get(1).or(found.get(2))?.as_str() {
        "凌晨" => DayPart::Am,
        "morning" | "清晨" | "一早" | "早上" | "早晨" | "上午" => DayPart::Morning,
        "中午" => DayPart::Noon,
        "afternoon" | "下午" | "午后" => DayPart::Afternoon,
        _ => DayPart::Night,
    })
}

pub(super) fn take_clock(words: &mut Words) -> Option<Clock> {
    let clock = |hour, minute, part| Some(Clock { hour, minute, part, is_padded: false });
    if let Some(found) = words.take(phrase!("(?:at )?(noon|midday|midnight)%END")) {
        return clock(12, 0, Some(if &found[1] == "midnight" { DayPart::Night } else { DayPart::Noon }));
    }
    if let Some(found) = words.take(phrase!("(%NUMBER|零) ?[点时]钟?")) {
        return clock(read_count(&found[1]).unwrap_or(0), take_minutes(words)?, None);
    }
    take_english(words)
}

/// What follows 点.
fn take_minutes(words: &mut Words) -> Option<u32> {
    // The number in 9点10个单词 counts words.
    if may_be_minutes(*words) || words.begins_with(phrase!("%NUMBER ?(?:个|分钟|小时|公里|[篇颗粒杯])")) {
        return Some(0);
    }
    let found = if words.0.starts_with(' ') {
        words.take(phrase!("(%NUMBER) ?分"))
    } else {
        words.take(phrase!("(半|一刻|三刻|%MINUTES)|零(%NUMBER)|(%NUMBER)分"))
    };
    // Either may be the first character of the task.
    if !words.begins_with(phrase!("分[析享类配发]|整[理个合顿体]")) {
        words.skip(phrase!("[分整]"));
    }
    match found.and_then(|found| found.get(1).or(found.get(2)).or(found.get(3))).map(|minute| minute.as_str()) {
        None => Some(0),
        Some("半") => Some(30),
        Some("一刻") => Some(15),
        Some("三刻") => Some(45),
        Some(number) => read_count(number),
    }
}

/// Only the sense tells that the number is the task's in 9点10张图, and the minutes in 9点10张三来.
pub(super) fn may_be_minutes(words: Words) -> bool {
    !words.0.starts_with(' ')
        && words.begins_with(phrase!(
            "[0-9]{3}|半个?小时|%NUMBER分钟|%MINUTES(?:个[人别股税性体案]|[条张件份本组封次位名人首节章题句块元道页遍片])"
        ))
}

fn take_english(words: &mut Words) -> Option<Clock> {
    let mut rest = *words;
    let found = rest.take(phrase!(
        "(?<at>(?:at )?around |at |@ ?)?(?<half>half past )?(?:t?(?<hour>[0-9]{1,2})(?:[:.](?<minute>[0-9]{2})(?::00)?)?\
         |(?<word>%COUNT)(?:[ -](?<words>%TENS))?)\
         (?: ?(?<suffix>[ap]\\.m%END\\.?|[ap]m%END|o'?clock%END)|%END)"
    ))?;
    // A number alone is no time.
    ["at", "half", "minute", "suffix"].into_iter().find_map(|name| found.name(name))?;
    let text = |name: &str| found.name(name).map(|part| part.as_str());
    let minutes = text("minute").or(text("words")).or(text("half").map(|_| "30"));
    // Of "at 9 30" and "at nine twenty five", only a part has been read.
    let may_go_on = text("suffix").is_none() && text("minute").is_none();
    if may_go_on && rest.begins_with(phrase!("-?(?:[0-9]{2}|oh|%COUNT|%TENS)%END")) {
        return None;
    }
    let minute = tens_in_digits(minutes.unwrap_or("0")).parse().ok()?;
    let part = match text("suffix").and_then(|suffix| suffix.chars().next()) {
        Some('a') => Some(DayPart::Am),
        Some('p') => Some(DayPart::Afternoon),
        _ => None,
    };
    let hour = read_count(text("hour").or(text("word"))?)?;
    *words = rest;
    Some(Clock { hour, minute, part, is_padded: text("hour").is_some_and(|hour| hour.starts_with('0')) })
}

/// A day alone means nine in the morning.
pub(super) fn time_of_day(clock: Option<Clock>, part: Option<DayPart>) -> Result<TimeOfDay, ScheduleRefusal> {
    let Some(clock) = clock else {
        let hour = match part {
            Some(DayPart::Am) => return Err(ScheduleRefusal::NoTime),
            None | Some(DayPart::Morning) => 9,
            Some(DayPart::Noon) => 12,
            Some(DayPart::Afternoon) => 15,
            Some(DayPart::Night) => 20,
        };
        return Ok(TimeOfDay { hour, minute: 0, is_next_day: false });
    };
    let is_tonight = part == Some(DayPart::Night);
    let hour = match (clock.part.or(part), clock.hour) {
        (_, 25..) | (Some(DayPart::Am), 13..) => return Err(ScheduleRefusal::NoSuchTime),
        (None, 1..=6) if clock.is_open() => return Err(ScheduleRefusal::WhichHalf),
        (Some(DayPart::Am), hour) => hour % 12 + if is_tonight { 24 } else { 0 },
        (Some(DayPart::Night), hour @ (0..=4 | 12)) => hour % 12 + 24,
        (Some(DayPart::Noon), hour @ 1..=3) | (Some(DayPart::Afternoon | DayPart::Night), hour @ 1..=11) => hour + 12,
        (_, hour) => hour,
    };
    if clock.minute > 59 {
        return Err(ScheduleRefusal::NoSuchTime);
    }
    Ok(TimeOfDay { hour: (hour % 24) as i8, minute: clock.minute as i8, is_next_day: hour >= 24 })
}
