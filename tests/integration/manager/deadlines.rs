//! The dates that relative deadlines are given.

use goalpost::internals::goals::with_dates;
use jiff::civil::{Date, date};

const WEDNESDAY: Date = date(2027, 1, 6);
const FRIDAY: Date = date(2027, 1, 1);

#[test]
fn a_deadline_means_its_day() {
    let cases: &[(Date, &str, &[&str])] = &[
        (WEDNESDAY, "01-06", &["by today", "before tonight", "by end of day", "by this Wednesday", "今天之内"]),
        (WEDNESDAY, "01-07", &["until tomorrow", "by 5pm tomorrow", "due tomorrow morning", "明天前", "明天下午3点前"]),
        (WEDNESDAY, "01-08", &["by Friday", "BY FRI", "due on Friday", "no later than Friday at 17:00"]),
        (WEDNESDAY, "01-08", &["by end of day Friday", "by the day after tomorrow", "最晚后天"]),
        (WEDNESDAY, "01-08", &["周五前", "星期五之前", "截止周五", "本周五下班前"]),
        (WEDNESDAY, "01-09", &["within 3 days", "within three days from now", "三天内", "3天之内", "大后天前"]),
        (WEDNESDAY, "01-10", &["by the end of the week", "by Sunday", "本周内", "周日前", "星期天前"]),
        (WEDNESDAY, "01-11", &["by Monday", "by this Monday", "by next Monday", "下周一以前", "周一前"]),
        (WEDNESDAY, "01-13", &["by Wednesday", "within a week", "周三前", "一周内"]),
        (WEDNESDAY, "01-15", &["by next Friday", "by Friday next week", "下个星期五前"]),
        (WEDNESDAY, "01-17", &["by the end of next week", "下周内"]),
        (WEDNESDAY, "01-18", &["下下周一前"]),
        (WEDNESDAY, "01-31", &["by the end of the month", "月底前", "本月底之前", "这个月内"]),
        (WEDNESDAY, "02-06", &["within 1 month", "一个月内"]),
        (date(2027, 1, 31), "02-28", &["by end of next month", "下个月底前"]),
        (FRIDAY, "01-08", &["by Friday", "周五前"]),
        (FRIDAY, "01-01", &["by this Friday", "本周五前"]),
        (date(2027, 1, 3), "01-03", &["by the end of the week"]),
    ];
    for (today, day, phrases) in cases {
        for phrase in *phrases {
            let note = if phrase.is_ascii() { format!(" (2027-{day})") } else { format!("（2027-{day}）") };
            assert_eq!(with_dates(phrase, *today), format!("{phrase}{note}"));
        }
    }
}

#[test]
fn the_text_stays_whole_and_gets_its_dates_once() {
    for (text, dated) in [
        ("Book the room by Friday", "Book the room by Friday (2027-01-08)"),
        ("Book the room by Friday.\n", "Book the room by Friday (2027-01-08).\n"),
        ("Book a room by Friday for six", "Book a room by Friday for six (by Friday: 2027-01-08)"),
        ("By Friday, buy cups, plates etc.", "By Friday, buy cups, plates etc. (By Friday: 2027-01-08)"),
        (
            "Draft by Monday, send by Friday!",
            "Draft by Monday, send by Friday (by Monday: 2027-01-04; by Friday: 2027-01-08)!",
        ),
        ("Pay by Friday, and ship by Friday", "Pay by Friday, and ship by Friday (2027-01-08)"),
        ("Send the weekly report by Friday", "Send the weekly report by Friday (2027-01-08)"),
        ("Sum up 2026-12-31 by Friday", "Sum up 2026-12-31 by Friday (2027-01-08)"),
        ("订好会议室，最晚周五。", "订好会议室，最晚周五（2027-01-08）。"),
        ("周五前订好会议室。", "周五前订好会议室（周五前：2027-01-08）。"),
        ("统一周五前提交", "统一周五前提交（周五前：2027-01-08）"),
        ("三天内部署，月底前验收", "三天内部署，月底前验收（三天内：2027-01-04；月底前：2027-01-31）"),
    ] {
        assert_eq!(with_dates(text, FRIDAY), dated);
        for today in [FRIDAY, date(2027, 3, 2)] {
            assert_eq!(with_dates(dated, today), dated);
        }
    }
}

#[test]
fn what_is_no_deadline_or_has_its_date_is_left_alone() {
    for text in [
        "",
        "Find deals before Black Friday",
        "Send it every Friday",
        "Send it by Friday each week",
        "Every week, send it by Friday",
        "List what was due last Friday",
        "List what was due Friday last week",
        "A list sorted by Monday's sales",
        "Find a nearby Friday market",
        "Refund within 3 days of a return",
        "Stay within working days",
        "Finish within 99999999 days",
        "Book it for 2027-01-08, so by Friday",
        "Book it by Friday, January 15",
        "Book it by Friday 15 Jan",
        "Book it by Friday the 15th",
        "Book it by Friday (1/15)",
        "每周五前交周报",
        "每周都在周五前交",
        "汇总上周五前签的合同",
        "汇总本周一前签的合同",
        "黑色星期五前备货",
        "整理周五前的数据",
        "周五开会",
        "明天前往北京",
        "三天前下的单",
        "统计最近三天内下单人数",
        "3月底前完成",
        "1月15日周五前完成",
        "最晚周五（1月15日）完成",
    ] {
        assert_eq!(with_dates(text, FRIDAY), text);
    }
}

#[test]
fn dates_never_make_an_objective_too_long() {
    for (before, after) in [(3987, 4000), (3988, 3988), (4000, 4000)] {
        let text = format!("{} by Friday", "é".repeat(before - 10));
        assert_eq!(with_dates(&text, FRIDAY).chars().count(), after);
    }
}
