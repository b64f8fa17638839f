//! How time zones are named, and how a moment to wait for is read.

use goalpost::internals::timing::{Time, Zone};

fn zone(name: &str) -> Zone {
    Zone::parse(name).unwrap_or_else(|| panic!("{name} is no zone"))
}

fn at(moment: &str) -> Time {
    Time(chrono::DateTime::parse_from_rfc3339(moment).unwrap().timestamp_millis())
}

/// A Friday.
const NOW: &str = "2027-01-01T17:23:00+08:00";

#[test]
fn a_zone_is_read_as_people_type_it_and_stored_as_its_name() {
    let cases: &[(&str, &[&str])] = &[
        (
            "Asia/Shanghai",
            &["asia/SHANGHAI", " Shanghai. ", "上海", "上海市", "北京时间", "Beijing time", "Asia/Beijing"],
        ),
        ("America/New_York", &["new york", "America/New York", "纽约", "ET", "est", "US/Eastern", "Eastern Time"]),
        ("America/Sao_Paulo", &["Sao Paulo", "São Paulo", "Sa\u{303}o paulo"]),
        ("America/Los_Angeles", &["San Francisco", "PST", "ｐｄｔ", "Pacific Standard Time"]),
        ("America/Argentina/Buenos_Aires", &["buenos aires"]),
        ("Asia/Kolkata", &["Mumbai", "Calcutta"]),
        ("Asia/Tokyo", &["JST", "Japan"]),
        ("Europe/London", &["伦敦"]),
        ("Europe/Berlin", &["CET"]),
        ("Europe/Istanbul", &["istanbul"]),
        ("UTC", &["utc", "GMT", "Z", "Etc/UTC", "+0", "UTC-00:00"]),
        ("UTC+08:00", &["+8", "UTC+8", "GMT+8", "utc + 8", "+0800", "东八区", "东8区", "ＵＴＣ＋８", "Etc/GMT-8"]),
        ("UTC-03:00", &["GMT-3", "−3", "西三区", "－０３：００"]),
        ("UTC+05:30", &["+05:30", "utc+5.5", "+5.30", "+530"]),
        ("UTC+05:45", &["+5.75"]),
        ("UTC-03:30", &["-3.5"]),
        ("UTC+12:00", &["东十二区"]),
        ("UTC+14:00", &["+14"]),
    ];
    for (name, spellings) in cases {
        for spelling in *spellings {
            let read = zone(spelling);
            assert_eq!(read.to_string(), *name, "{spelling}");
            let stored = serde_json::to_string(&read).unwrap();
            assert_eq!(stored, format!("\"{name}\""));
            assert_eq!(serde_json::from_str::<Zone>(&stored).unwrap(), read, "{spelling}");
        }
    }
}

#[test]
fn what_is_unknown_or_ambiguous_is_no_zone() {
    let unknown = ["", "time", "Atlantis", "Mars/Olympus", "Asia", "Etc/Unknown", "Factory", "auto", "8", "Etc/GMT 8"];
    for name in unknown.into_iter().chain(["CST", "IST", "west", "+15", "-13", "+8:60", "+5.1", "东二十区"]) {
        assert_eq!(Zone::parse(name), None, "{name}");
    }
}

#[test]
fn every_listed_place_leads_to_its_zone() {
    for line in include_str!("../../src/chat/zone_names.txt").lines() {
        let (name, places) = line.split_once(": ").unwrap();
        for place in places.split(", ") {
            assert_eq!(zone(place).to_string(), name, "{place}");
        }
    }
}

#[test]
fn a_moment_is_shown_in_local_time() {
    for (name, moment, stamp) in [
        ("Shanghai", NOW, "Fri 2027-01-01 17:23 Asia/Shanghai"),
        ("-10", NOW, "Thu 2026-12-31 23:23 UTC-10:00"),
        ("EST", "2027-01-01T12:00:00Z", "Fri 2027-01-01 07:00 America/New_York"),
        ("EST", "2027-07-01T12:00:00Z", "Thu 2027-07-01 08:00 America/New_York"),
    ] {
        let (zone, moment) = (zone(name), at(moment));
        assert_eq!(zone.stamp(moment), stamp);
        assert_eq!(zone.show(moment), stamp[4..20]);
        assert_eq!(zone.date(moment).to_string(), stamp[4..14]);
    }
}

#[test]
fn a_wait_is_a_length() {
    let cases: &[(i64, &[&str])] = &[
        (20, &["20m", "20 min", "in 20 minutes", "20分钟", "二十分钟后", "２０ｍ", "PT20M", " 20M. "]),
        (30, &["half an hour", "半小时", "1800s"]),
        (60, &["1 hour", "an hour", "one hour from now"]),
        (90, &["1h30m", "1.5h", "1 hour and 30 minutes", "1小时30分", "一个半小时"]),
        (2 * 1440, &["2 days", "P2D", "两天"]),
        (7 * 1440, &["1 week", "一周"]),
        (30 * 1440, &["30d"]),
    ];
    for (minutes, spellings) in cases {
        for text in *spellings {
            assert_eq!(zone("Shanghai").read_until(text, at(NOW)), Ok(Time(at(NOW).0 + minutes * 60_000)), "{text}");
        }
    }
}

#[test]
fn a_wait_is_a_local_time() {
    for (text, expected) in [
        ("2027-01-04T09:00", "2027-01-04T09:00:00+08:00"),
        ("2027-01-04 9:00", "2027-01-04T09:00:00+08:00"),
        ("2027-01-04T09:00:30", "2027-01-04T09:00:30+08:00"),
        ("2027-01-04", "2027-01-04T00:00:00+08:00"),
        ("2027-01-31T17:23", "2027-01-31T17:23:00+08:00"),
        ("18:00", "2027-01-01T18:00:00+08:00"),
        ("17:23", "2027-01-02T17:23:00+08:00"),
        ("09:00", "2027-01-02T09:00:00+08:00"),
        ("09:00:00", "2027-01-02T09:00:00+08:00"),
        ("10:00Z", "2027-01-01T10:00:00Z"),
        ("2027-01-04T09:00:00.000Z", "2027-01-04T09:00:00Z"),
        ("2027-01-04T09:00-05:00", "2027-01-04T09:00:00-05:00"),
        ("2027-01-04T09:00+09:00[Asia/Tokyo]", "2027-01-04T09:00:00+09:00"),
        ("Mon 2027-01-04 09:00 America/New_York", "2027-01-04T09:00:00-05:00"),
    ] {
        assert_eq!(zone("Shanghai").read_until(text, at(NOW)), Ok(at(expected)), "{text}");
    }
}

#[test]
fn a_wait_crosses_both_ends_of_summer_time() {
    for (now, text, expected) in [
        // The clocks go from 02:00 to 03:00.
        ("2027-03-13T12:00:00-05:00", "09:00", "2027-03-14T09:00:00-04:00"),
        ("2027-03-13T12:00:00-05:00", "2027-03-14T02:30", "2027-03-14T03:30:00-04:00"),
        ("2027-03-13T12:00:00-05:00", "1 day", "2027-03-14T13:00:00-04:00"),
        // They go from 02:00 back to 01:00.
        ("2027-11-06T12:00:00-04:00", "09:00", "2027-11-07T09:00:00-05:00"),
        ("2027-11-06T12:00:00-04:00", "2027-11-07T01:30", "2027-11-07T01:30:00-04:00"),
        ("2027-11-07T01:10:00-05:00", "2027-11-07T01:30", "2027-11-07T01:30:00-05:00"),
        ("2027-11-07T01:45:00-04:00", "01:30", "2027-11-07T01:30:00-05:00"),
    ] {
        assert_eq!(zone("New York").read_until(text, at(now)), Ok(at(expected)), "{text} at {now}");
    }
}

#[test]
fn a_bad_wait_is_told_its_cause_the_forms_and_the_time() {
    let cases: &[(&str, &[&str])] = &[
        ("neither a length nor a time", &["", "soon", "20", "5:00 pm", "2027-01-04T09:00 CST"]),
        ("does not exist", &["2027-02-30", "25:00"]),
        ("not in the future", &["0m", "-5m", "5 minutes ago", "2027-01-01", "2027-01-01T17:23"]),
        ("too far ahead", &["31d", "30d 1s", "2 months", "2027-01-31T17:24", "9000-01-01"]),
    ];
    for (cause, texts) in cases {
        for text in *texts {
            let error = zone("Shanghai").read_until(text, at(NOW)).unwrap_err();
            let parts = [*cause, "\"20m\"", "\"2027-01-02T09:00\"", "30 days", "Fri 2027-01-01 17:23 Asia/Shanghai"];
            assert!(parts.iter().all(|part| error.contains(part)), "{error}");
        }
    }
}
