//! A day, or days that come again, in English or Chinese.

use super::{
    clock::{DayPart, take_clock},
    words::{Words, phrase},
};
use crate::text::read_count;
use jiff::{Span, civil::Date};
use regex::Captures;

const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

type Reader = fn(&mut Words, Date) -> Option<Days>;

pub(super) enum Days {
    /// The first of them that lies ahead. None, if there is no such date.
    OneOf(Vec<Date>),
    Daily,
    /// Sunday is 0.
    Weekly(Vec<u32>),
    /// Empty for its last day.
    Monthly(Vec<u32>),
}

/// With the part of the day, where one word says both.
pub(super) fn take_days(words: &mut Words, today: Date) -> Option<(Days, Option<DayPart>)> {
    if let Some(found) = words.take(phrase!(
        "(?:today|tonight|tomorrow|(?:the )?day after tomorrow)%END|[今明][天日]|大?后天|[今明每](?:早上?|晚上?)"
    )) {
        let word = found[0].trim();
        let days = match word {
            _ if word.starts_with('每') => Days::Daily,
            "大后天" => ahead(today, &[3]),
            _ if word == "后天" || word.contains("after") => ahead(today, &[2]),
            _ => ahead(today, &[i64::from(word == "tomorrow" || word.starts_with('明'))]),
        };
        let night = (word == "tonight" || word.contains('晚')).then_some(DayPart::Night);
        return Some((days, night.or(word.contains('早').then_some(DayPart::Morning))));
    }
    if words.begins_with(phrase!("this (?:morning|afternoon|evening)%END")) {
        return Some((ahead(today, &[0]), None));
    }
    let readers: [Reader; 4] = [repeating, weekly, date, weekday];
    readers.into_iter().find_map(|read| {
        let mut rest = *words;
        let days = read(&mut rest, today)?;
        *words = rest;
        Some((days, None))
    })
}

pub(super) fn ahead(today: Date, days: &[i64]) -> Days {
    let date = |days: &i64| today.checked_add(Span::new().try_days(*days).ok()?).ok();
    Days::OneOf(days.iter().filter_map(date).collect())
}

fn repeating(words: &mut Words, _: Date) -> Option<Days> {
    if words.skip(phrase!("(?:every ?day|each day|daily)%END|每[天日]|天天")) {
        return Some(Days::Daily);
    }
    if words.begins_with(phrase!("(?:every|each) (?:morning|afternoon|evening|night)%END")) {
        return words.skip(phrase!("every|each")).then_some(Days::Daily);
    }
    if words.skip(phrase!("(?:(?:every|each) (?:week|work|working )day|(?:on )?weekdays)%END|(?:每个?)?工作日")) {
        return Some(Days::Weekly(vec![1, 2, 3, 4, 5]));
    }
    if words.skip(phrase!("(?:(?:every|each) weekend|(?:on )?weekends)%END|每个?周末")) {
        return Some(Days::Weekly(vec![6, 0]));
    }
    if let Some(found) = words.take(phrase!(
        "(?:(?:every|each) month|monthly) on the (?:([0-9]{1,2})(?:st|nd|rd|th)|last day)%END\
         |(?:on )?(?:the )?(?:([0-9]{1,2})(?:st|nd|rd|th)|last day) of (?:every|each) month%END\
         |每个?月的?(?:(%NUMBER) ?[号日]|最后一天|月?底)"
    )) {
        let day = |found: Captures| read_count(found.iter().skip(1).flatten().next()?.as_str());
        let more =
            phrase!("(?:, ?and |,|and |&|、|和) ?(?:(?:the )?([0-9]{1,2})(?:st|nd|rd|th)%END|(%NUMBER) ?[号日])");
        let mut days = Vec::from_iter(day(found));
        while !days.is_empty()
            && let Some(found) = words.take(more)
        {
            days.extend(day(found));
        }
        return Some(Days::Monthly(days));
    }
    let is_plural = words.begins_with(phrase!(
        "(?:on )?(?:[a-z]+days|%WEEKDAY ?(?:-|to |through ) ?%WEEKDAY)%END|(?:周|星期|礼拜).[到至~-](?:周|星期|礼拜)"
    ));
    if !words.skip(phrase!("(?:every|each) week on |weekly on |every |each |每个?")) && !is_plural {
        return None;
    }
    words.skip(phrase!("on "));
    weekday_list(words).map(Days::Weekly)
}

/// With no day named, it is today's.
fn weekly(words: &mut Words, today: Date) -> Option<Days> {
    let is_alone =
        words.begins_with(phrase!("(?:every|each) week%END|每个?(?:周|星期)(?:[ ,:]|提醒|[早上中下晚][上午]|$)"));
    let day = u32::from(today.weekday().to_sunday_zero_offset().unsigned_abs());
    (is_alone && words.skip(phrase!("(?:every|each) week|每个?(?:周|星期)"))).then(|| Days::Weekly(vec![day]))
}

/// `Monday and Friday`, `mon-fri`, `周一到周五`, `周一三五`.
fn weekday_list(words: &mut Words) -> Option<Vec<u32>> {
    let mut days = vec![take_weekday(words)?];
    loop {
        let mut rest = *words;
        let is_range = rest.skip(phrase!("-|~|to |through |到|至"));
        let is_joined = is_range || rest.skip(phrase!(", ?and |,|and |&|/|、|和"));
        // In 周一三点, 三 is the hour, and in 周五日报 and 周一一起, the task has begun.
        let is_bare = !rest.0.starts_with(' ')
            && take_clock(&mut Words(rest.0)).is_none()
            && !rest.begins_with(phrase!("日[报志程常记历语]"));
        let bare =
            if is_joined { phrase!("([一二三四五六日天])") } else { phrase!("([一二三四五六日])") };
        let last = *days.last()?;
        let may_follow = |day: &u32| is_joined || (day + 6) % 7 > (last + 6) % 7;
        let day = match take_weekday(&mut rest) {
            None if is_bare => rest.take(bare).and_then(|found| chinese_weekday(&found[1])).filter(may_follow),
            day => day,
        };
        let Some(day) = day else { return Some(days) };
        days.extend((1..=(day + 7 - last) % 7).map(|step| (last + step) % 7).filter(|next| is_range || *next == day));
        *words = rest;
    }
}

fn take_weekday(words: &mut Words) -> Option<u32> {
    let found = words.take(phrase!("(%WEEKDAY)s?%END|(?:周|星期|礼拜)([一二三四五六日天1-7])"))?;
    match found.get(1) {
        Some(name) => (0..).zip(WEEKDAYS).find_map(|(day, start)| name.as_str().starts_with(start).then_some(day)),
        None => chinese_weekday(&found[2]),
    }
}

fn chinese_weekday(name: &str) -> Option<u32> {
    if matches!(name, "日" | "天") { Some(0) } else { read_count(name).map(|day| day % 7) }
}

/// "Next Friday" is the first after today. 下周五 is in the next week, and a week begins on Monday.
fn weekday(words: &mut Words, today: Date) -> Option<Days> {
    let found = words.take(phrase!("(?:on )?(next |this |下下|下|本|这)?个?"))?;
    let day = i64::from((take_weekday(words)? + 6) % 7) - i64::from(today.weekday().to_monday_zero_offset());
    Some(match found.get(1).map(|which| which.as_str()) {
        Some("next ") => ahead(today, &[(day - 1).rem_euclid(7) + 1]),
        Some("下下") => ahead(today, &[day + 14]),
        Some("下") => ahead(today, &[day + 7]),
        Some("本" | "这") => ahead(today, &[day]),
        _ => ahead(today, &[day, day + 7]),
    })
}

/// A weekday before or after it must be its own.
fn date(words: &mut Words, today: Date) -> Option<Days> {
    words.skip(phrase!("on "));
    let before = take_weekday(words);
    words.skip(phrase!(","));
    let mut dates =
        near_month(words, today).or_else(|| numbered_month(words, today)).or_else(|| named_month(words, today))?;
    // Of 5号、15号, only the first would be kept.
    if words.begins_with(phrase!("[、和至~-] ?%NUMBER ?[号日]|到 ?%NUMBER ?[号日](?:[^楼线门]|$)")) {
        return None;
    }
    let mut rest = *words;
    rest.skip(phrase!("[,(]"));
    let after = take_weekday(&mut rest);
    if after.is_some() {
        rest.skip(phrase!("\\)"));
        *words = rest;
    }
    if let Some(day) = before.or(after) {
        let next = dates.iter().find(|date| **date >= today).or(dates.last()).copied();
        dates = Vec::from_iter(next.filter(|date| i64::from(date.weekday().to_sunday_zero_offset()) == i64::from(day)));
    }
    Some(Days::OneOf(dates))
}

/// `the 5th of next month`, `下个月5号`.
fn near_month(words: &mut Words, today: Date) -> Option<Vec<Date>> {
    let found = words.take(phrase!(
        "the ([0-9]{1,2})(?:st|nd|rd|th) of (?:this|next) month%END\
         |(?:this|next) month on the ([0-9]{1,2})(?:st|nd|rd|th)%END\
         |(?:下下?|本|这)个?月的? ?(%NUMBER) ?[号日]"
    ))?;
    let day = read_count(found.get(1).or(found.get(2)).or(found.get(3))?.as_str())?;
    let months = found[0].matches('下').count() + usize::from(found[0].contains("next"));
    let first = today.first_of_month().checked_add(Span::new().months(i64::try_from(months).ok()?)).ok()?;
    Some(dates(today, Some(first.year()), u32::from(first.month().unsigned_abs()), day))
}

fn numbered_month(words: &mut Words, today: Date) -> Option<Vec<Date>> {
    let found = words
        .take(phrase!("(?:at )?([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})"))
        .or_else(|| words.take(phrase!("(?:([0-9]{4}) ?年 ?)?(%NUMBER) ?月 ?(%NUMBER) ?[日号]")))?;
    let year = found.get(1).and_then(|year| year.as_str().parse().ok());
    Some(dates(today, year, read_count(&found[2])?, read_count(&found[3])?))
}

/// `March 5`, `5th of March 2028`.
fn named_month(words: &mut Words, today: Date) -> Option<Vec<Date>> {
    let take_day =
        |words: &mut Words| read_count(&words.take(phrase!("(?:the )?([0-9]{1,2})(?:st|nd|rd|th)?%END"))?[1]);
    let before = take_day(words);
    let found = words.take(phrase!("(?:of )?(%MONTH)%END\\.?"))?;
    let month = (1..).zip(MONTHS).find_map(|(month, start)| found[1].starts_with(start).then_some(month))?;
    let day = before.or_else(|| take_day(words))?;
    let year = words.take(phrase!(",? ?(20[0-9]{2})%END")).and_then(|found| found[1].parse().ok());
    Some(dates(today, year, month, day))
}

/// Without a year it is the next such date, which for 29 February may be four years away.
fn dates(today: Date, year: Option<i16>, month: u32, day: u32) -> Vec<Date> {
    let years = year.map_or(today.year()..=today.year() + 4, |year| year..=year);
    years.filter_map(|year| Date::new(year, month as i8, day as i8).ok()).collect()
}
