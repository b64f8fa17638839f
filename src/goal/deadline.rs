//! Gives relative deadlines their dates, since "by Friday" means another day a week later. Weeks begin on Monday.

use crate::{
    chat::MAX_OBJECTIVE_CHARS,
    text::{NUMERALS, read_count},
};
use jiff::{Span, civil::Date};
use regex::{Captures, Regex};
use std::{ops::Range, sync::LazyLock};

/// Each is checked against the whole text.
const MAX_DEADLINES: usize = 32;
/// How much of what follows a phrase can change its meaning.
const CONTEXT_CHARS: usize = 40;
const STOPS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constants")
}

static ENGLISH: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(?:noon|midnight|[0-9][0-9]?(?::[0-9][0-9])?\x20?[ap]m|[0-9][0-9]?:[0-9][0-9])";
    let weekday = "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu|thurs?|fri)";
    compile(&format!(
        r"(?xi) (?-u:\b) (?:
            (?: by | before | until | till | due (?:\s+on|\s+by)? | not?\s+later\s+than | deadline (?:\s+is|:)? ) \s+
            (?: (?: {clock} | eod | cob | (?:the\s+)?end\s+of(?:\s+(?:the\s+)?day)? ) \s+ (?:on\s+)? )?
            (?<day> (?:(?:this|next)\s+)? {weekday} (?:\s+(?:of\s+)?(?:this|next)\s+week)?
                | today | tonight | (?:the\s+day\s+after\s+)?tomorrow
                | (?:the\s+)?end\s+of\s+(?:(?:the|this|next)\s+)?(?:day|week|month) )
            (?: \s+(?:morning|afternoon|evening|night) )? (?: \s+(?:at\s+)?{clock} )?
          | within \s+ (?:the\s+next\s+)? (?<count>[a-z0-9]+) \s+ (?<unit>day|week|month)s? (?:\s+from\s+(?:now|today))?
        ) (?-u:\b)"
    ))
});

/// A day is a deadline only with a `lead` or a `tail`.
static CHINESE: LazyLock<Regex> = LazyLock::new(|| {
    let (week, number) = ("(?:周|星期|礼拜)", format!("(?:[0-9]+|[{NUMERALS}]+)"));
    compile(&format!(
        r"(?x)
          (?<period> [本这下]个?(?:{week}|月) ) [之以]?内
        | (?<count>{number}) \x20? (?<unit> 天 | 日 | 个?{week} | 个月 ) [之以]?内
        | (?<lead> 截止(?:日期|时间)?[到于至是为：:]? | 最[晚迟][在到于是]? | 不[晚迟]于 | 直到 )?
          (?<day> (?:(?:[本这]|下下?)个?)? {week}[一二三四五六日天] | [今明][天日早晚] | 大?后天 | (?:[本这下]个?月?)?月[底末] )
          (?: 早上 | 上午 | 中午 | 下午 | 晚上 | 下班 )?
          (?: \x20?{number} (?: \x20?点(?:半|钟|{number}分?)? | [:：][0-9][0-9] ) )?
          (?<tail> \x20?[之以]?[前内] | 为止 | 截止 )?"
    ))
});

/// Matches a sentence whose phrase, between ⟨ and ⟩, is no single deadline ahead.
static OTHER_SENSE: LazyLock<Regex> = LazyLock::new(|| {
    let (week, numeral) = ("(?:周|星期|礼拜)", format!("[0-9{NUMERALS}]"));
    compile(&format!(
        r"(?xi)
        # It comes again.
          ^\s* (?:every|each) \s+ (?:week|month|[a-z]*day) [\s,]
        | ⟩ ,? \s* (?: (?:every|each) \s+ (?:other\s+)? (?:week|month|day) | weekly | monthly )
        | 每[个逢]? (?: (?:{week}|月|天) (?:[^的⟨][^⟨]*)? )? ⟨
        # It describes something, or is part of a name.
        | ⟩ (?: ['’]s | \.com | -[a-z] | 的 ) | 黑色⟨ | [^之以]前⟩[往端台后夕] | [^之以]内⟩(?:容|部[^署])
        # It is counted from another day than today.
        | ⟩ \s+ (?: of | last\s+week | after\s+next ) (?-u:\b) | ⟨within [^⟩]* ⟩ \s+ (?:after|from|before|following)
        | 上个?⟨(?:{week}|月) | (?:{numeral}\x20?|月)⟨月 | (?:近|过去|前|第|月|[^然今]后)的?\x20?⟨{numeral}
        # Its date comes first. And 一下周五 can be read in two ways.
        | {numeral}\x20?[日号][（(\s]*⟨ | 一⟨下"
    ))
});

static WRITTEN_DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?(?-u:\b)";
    compile(&format!(
        r"(?xi) ^[\s,，:：(（]* (?:
            [0-9]+/[0-9] | [0-9]+[-.][0-9]+[-.] | (?:the\s+)?[0-9][0-9]?(?:st|nd|rd|th) | [0-9][0-9]?\s+{month}
          | {month}\.?\s+[0-9] | [0-9{NUMERALS}]+\x20?(?:[年月]\x20?[0-9{NUMERALS}]|[日号]) )"
    ))
});

/// `text` with the date of each relative deadline in it, in brackets at its end. One that has its date is left alone,
/// and so is a text that would become too long for an objective.
pub fn with_dates(text: &str, today: Date) -> String {
    let (body, closing) = split_closing(text);
    let mut deadlines: Vec<(&str, Date)> = Vec::new();
    for (place, date) in find(text, today) {
        let phrase = &text[place];
        let is_dated = text.contains(&date.to_string())
            || text.match_indices(phrase).any(|(start, _)| WRITTEN_DATE.is_match(&text[start + phrase.len()..]));
        if !is_dated && !deadlines.contains(&(phrase, date)) {
            deadlines.push((phrase, date));
        }
    }
    let is_chinese =
        deadlines.iter().any(|(phrase, _)| phrase.contains(|c: char| matches!(c, '\u{4E00}'..='\u{9FFF}')));
    let (open, colon, between, close) = if is_chinese { ("（", "：", "；", "）") } else { (" (", ": ", "; ", ")") };
    let note = match deadlines.as_slice() {
        [] => return text.to_owned(),
        [(phrase, date)] if body.ends_with(*phrase) => date.to_string(),
        all => all.iter().map(|(phrase, date)| format!("{phrase}{colon}{date}")).collect::<Vec<_>>().join(between),
    };
    let dated = format!("{body}{open}{note}{close}{closing}");
    if dated.chars().count() > MAX_OBJECTIVE_CHARS { text.to_owned() } else { dated }
}

/// The stop in "etc." or in `git add .` closes nothing.
fn split_closing(text: &str) -> (&str, &str) {
    let (whole, body) = (text.trim_end(), text.trim_end().trim_end_matches(STOPS));
    let owns_stop = [" ", "a.m", "p.m", " etc"].iter().any(|ending| body.ends_with(*ending));
    text.split_at(if owns_stop { whole.len() } else { body.len() })
}

/// In the order of the text.
fn find(text: &str, today: Date) -> Vec<(Range<usize>, Date)> {
    let is_marked =
        |found: &Captures<'_>| ["lead", "tail", "period", "count"].iter().any(|name| found.name(name).is_some());
    let phrases = ENGLISH.captures_iter(text).chain(CHINESE.captures_iter(text).filter(is_marked));
    let mut deadlines: Vec<_> = phrases
        .take(MAX_DEADLINES)
        .filter_map(|found| Some((found.get(0)?.range(), date_of(&found, today)?)))
        .filter(|(place, _)| !has_other_sense(text, place))
        .collect();
    deadlines.sort_by_key(|(place, _)| place.start);
    deadlines
}

fn has_other_sense(text: &str, place: &Range<usize>) -> bool {
    let before = text[..place.start].rsplit(|c: char| STOPS.contains(&c) || matches!(c, '\n' | ';' | '；')).next();
    let after: String = text[place.end..].chars().take(CONTEXT_CHARS).collect();
    OTHER_SENSE.is_match(&format!("{}⟨{}⟩{after}", before.unwrap_or_default(), &text[place.clone()]))
}

fn date_of(found: &Captures<'_>, today: Date) -> Option<Date> {
    if let Some(day) = found.name("day").or(found.name("period")) {
        return named_day(&day.as_str().to_lowercase(), today);
    }
    let count = read_count(&found["count"].to_lowercase())?;
    let span = match found["unit"].to_lowercase().as_str() {
        "day" | "天" | "日" => Span::new().try_days(count),
        "month" | "个月" => Span::new().try_months(count),
        _ => Span::new().try_weeks(count),
    };
    today.checked_add(span.ok()?).ok()
}

fn named_day(day: &str, today: Date) -> Option<Date> {
    let has = |words: &[&str]| words.iter().any(|word| day.contains(*word));
    let periods_ahead = if has(&["下下"]) { 2 } else { i64::from(has(&["next", "下"])) };
    if has(&["month", "月"]) {
        return Some(today.checked_add(Span::new().try_months(periods_ahead).ok()?).ok()?.last_of_month());
    }
    let weekdays: [&[&str]; 7] =
        [&["mon", "一"], &["tue", "二"], &["wed", "三"], &["thu", "四"], &["fri", "五"], &["sat", "六"], &["sun"]];
    let weekday = (0_i64..).zip(weekdays).find_map(|(number, names)| has(names).then_some(number));
    // A week ends with its Sunday.
    let weekday = weekday.or_else(|| has(&["week", "周", "星期", "礼拜"]).then_some(6));
    let days = match weekday.map(|number| number - i64::from(today.weekday().to_monday_zero_offset())) {
        None if has(&["大后天"]) => 3,
        None if has(&["after", "后天"]) => 2,
        None => i64::from(has(&["tomorrow", "明"])),
        Some(days) if periods_ahead > 0 => days + 7 * periods_ahead,
        // 本周一 may have passed, and is then no deadline, while "this Monday" is the coming one.
        Some(days) if days < 0 && has(&["本", "这", "week"]) => return None,
        Some(0) if !has(&["this", "本", "这", "week"]) => 7,
        Some(days) => days.rem_euclid(7),
    };
    today.checked_add(Span::new().try_days(days).ok()?).ok()
}
