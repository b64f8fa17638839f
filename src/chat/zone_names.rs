//! What people call time zones.

use super::fold;
use crate::text::read_count;
use jiff::{
    Timestamp,
    tz::{Offset, TimeZone, TimeZoneDatabase},
};
use regex::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// A zone on each line, with names for it that IANA lacks or uses otherwise: its EST has no summer time.
const PLACES: &str = include_str!("zone_names.txt");
/// Last parts of IANA names that most people would mean as somewhere else.
const AMBIGUOUS: &[&str] = &["center", "east", "general", "north", "petersburg", "south", "victoria", "west"];
const SUFFIXES: &[&str] = &["timezone", "time", "standard", "daylight", "summer", "时区", "时间", "标准", "市"];

static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:utc|gmt)?([+-])([0-9]{1,2})(?::?([0-5][0-9])|\.([0-9]{1,2}))?$").expect("a valid pattern")
});

pub(super) fn find(text: &str) -> Option<TimeZone> {
    // Names without an area or a digit, such as EST, may be in the list of places.
    if (text.contains(|c: char| c == '/' || c.is_ascii_digit()) || text == "UTC")
        && let Some(zone) = iana(text)
    {
        return Some(zone);
    }
    let text = fold(&text.split_whitespace().collect::<String>());
    match offset_minutes(&text) {
        Some(minutes) if (-12 * 60..=14 * 60).contains(&minutes) => {
            Offset::from_seconds(minutes * 60).ok().map(TimeZone::fixed)
        }
        Some(_) => None,
        None => place(&key(&text)),
    }
}

/// Under its name of today, so that a zone has one name.
fn iana(name: &str) -> Option<TimeZone> {
    let database = TimeZoneDatabase::bundled();
    let zone = database.get(name).ok()?;
    match zone.primary_iana_name()? {
        "Factory" => None,
        // Etc/GMT+8 lies eight hours west, which few readers know.
        name if name.starts_with("Etc/") => Some(TimeZone::fixed(zone.to_offset(Timestamp::UNIX_EPOCH))),
        name => database.get(name).ok(),
    }
}

/// East of Greenwich.
fn offset_minutes(text: &str) -> Option<i32> {
    for (side, sign) in [('东', 1), ('西', -1)] {
        if let Some(hours) = text.strip_prefix(side).and_then(|rest| rest.strip_suffix('区')) {
            return Some(sign * 60 * i32::from(u8::try_from(read_count(hours)?).ok()?));
        }
    }
    let found = OFFSET.captures(text)?;
    let minutes: i32 = match found.get(4).map(|fraction| fraction.as_str()) {
        None => found.get(3).map_or("0", |minutes| minutes.as_str()).parse().ok()?,
        Some("0" | "00") => 0,
        // Some write the minutes after a point.
        Some("5" | "50" | "30") => 30,
        Some("75" | "45") => 45,
        Some(_) => return None,
    };
    let minutes = found[2].parse::<i32>().ok()? * 60 + minutes;
    Some(if &found[1] == "-" { -minutes } else { minutes })
}

fn place(wanted: &str) -> Option<TimeZone> {
    let is_wanted = |name: &str| key(name) == wanted;
    let mut listed = PLACES.lines().filter_map(|line| line.split_once(": "));
    if let Some((zone, _)) = listed.find(|(_, names)| names.split(", ").any(is_wanted)) {
        return iana(zone);
    }
    // The names with digits are offsets, whose sign a key has lost.
    if AMBIGUOUS.contains(&wanted) || wanted.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let fits = |name: &str| is_wanted(name) || name.rsplit('/').next().is_some_and(is_wanted);
    let database = TimeZoneDatabase::bundled();
    let name = database.available().find(|name| fits(name.as_str()))?;
    iana(name.as_str())
}

/// Without case, accents, spaces and punctuation, or a word such as "time" at the end.
fn key(name: &str) -> String {
    let letters: String = name.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let mut key = letters.as_str();
    for suffix in SUFFIXES {
        key = key.strip_suffix(*suffix).unwrap_or(key);
    }
    key.to_owned()
}
