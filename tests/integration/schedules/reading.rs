//! Times as people type them.

use goalpost::internals::timing::*;

/// It is Friday, 1 January 2027, 10:00 in Shanghai.
fn read(text: &str) -> Result<(String, ScheduleKind, String), ScheduleRefusal> {
    let (zone, now) = (Zone::parse("Asia/Shanghai").unwrap(), super::timing::at("2027-01-01T02:00:00Z"));
    let (timing, kind, task) = match read_schedule(text, &zone, now)? {
        ScheduleRequest::New(order) => (order.timing, order.kind, order.task),
        ScheduleRequest::ThisGoal(timing) => (timing, ScheduleKind::Goal, String::new()),
    };
    let when = match timing {
        Timing::Once(at) => zone.show(at),
        Timing::Cron(expression) => expression,
        Timing::Every { period, .. } => format!("{}m", period.as_secs() / 60),
    };
    Ok((when, kind, task))
}

#[test]
fn a_time_is_read_in_english_and_chinese_and_the_rest_is_the_task() {
    for (when, expected) in [
        ("in 20m", "2027-01-01 10:20"),
        ("1h30m", "2027-01-01 11:30"),
        ("in an hour", "2027-01-01 11:00"),
        ("in 2 hours and 5 minutes", "2027-01-01 12:05"),
        ("in 3 days at 8pm", "2027-01-04 20:00"),
        ("tomorrow 9:00", "2027-01-02 09:00"),
        ("Tomorrow morning", "2027-01-02 09:00"),
        ("9am tomorrow", "2027-01-02 09:00"),
        ("at 9:30", "2027-01-02 09:30"),
        ("at half past nine in the evening", "2027-01-01 21:30"),
        ("tonight at 8", "2027-01-01 20:00"),
        ("tonight at midnight", "2027-01-02 00:00"),
        ("Friday 12pm", "2027-01-01 12:00"),
        ("Friday 12am", "2027-01-08 00:00"),
        ("next Friday at noon", "2027-01-08 12:00"),
        ("2027-06-01T18:45", "2027-06-01 18:45"),
        ("on March 5th at 3 p.m.", "2027-03-05 15:00"),
        ("29 Feb", "2028-02-29 09:00"),
        ("every Monday at nine", "0 9 * * 1"),
        ("every weekday 9am", "0 9 * * 1,2,3,4,5"),
        ("every Mon, Wed and Fri at 17:30", "30 17 * * 1,3,5"),
        ("every fri-mon 8:00", "0 8 * * 5,6,0,1"),
        ("Sundays at 7pm", "0 19 * * 0"),
        ("every Saturday at midnight", "0 0 * * 0"),
        ("every evening at 6", "0 18 * * *"),
        ("7am every day", "0 7 * * *"),
        ("every month on the 15th", "0 9 15 * *"),
        ("the last day of every month at 5pm", "0 17 L * *"),
        ("every 90 minutes", "90m"),
        ("hourly", "60m"),
        ("0 9 * * 1", "0 9 * * 1"),
        ("\"*/15 8-18 * * MON-FRI\"", "*/15 8-18 * * mon-fri"),
        ("@daily", "@daily"),
        ("30分钟后", "2027-01-01 10:30"),
        ("一个半小时后", "2027-01-01 11:30"),
        ("明天下午3点", "2027-01-02 15:00"),
        ("明早八点半", "2027-01-02 08:30"),
        ("今晚12点", "2027-01-02 00:00"),
        ("后天中午", "2027-01-03 12:00"),
        ("下周三上午十点二十", "2027-01-06 10:20"),
        ("3月5日 ９：３０", "2027-03-05 09:30"),
        ("每周一早上九点", "0 9 * * 1"),
        ("每周一九点", "0 9 * * 1"),
        ("每周一三五晚上8点", "0 20 * * 1,3,5"),
        ("每周一到周五 8:30", "30 8 * * 1,2,3,4,5"),
        ("工作日九点一刻", "15 9 * * 1,2,3,4,5"),
        ("每天凌晨两点", "0 2 * * *"),
        ("每月1号9点整", "0 9 1 * *"),
        ("每隔半小时", "30m"),
    ] {
        let wanted = (expected.to_owned(), ScheduleKind::Prompt, "List Ｑ1 invoices".to_owned());
        assert_eq!(read(&format!("{when} List Ｑ1 invoices")), Ok(wanted), "{when}");
    }
}

#[test]
fn a_task_keeps_its_own_words_and_may_name_its_kind() {
    use ScheduleKind::*;
    for (text, kind, task) in [
        ("in 20m remind me to call Bo", Reminder, "call Bo"),
        ("Remind me tomorrow to call Bo", Reminder, "call Bo"),
        ("明天9点提醒我开会", Reminder, "开会"),
        ("提醒我明天9点，开会", Reminder, "开会"),
        ("every 2h watch: the price", Watch, "the price"),
        ("at 8pm watch the match", Prompt, "watch the match"),
        ("每天9点 目标：写日报", Goal, "写日报"),
        ("every day this goal", Goal, ""),
        ("at 8pm today's news", Prompt, "today's news"),
        ("every day 8am morning briefing", Prompt, "morning briefing"),
        ("in 20m a day off", Prompt, "a day off"),
        ("每天9点整理周报", Prompt, "整理周报"),
        ("每天9点30分析数据", Prompt, "分析数据"),
        ("下午三点一起喝茶", Prompt, "一起喝茶"),
        ("in 5m tidy\u{E0041}\u{200B} up", Prompt, "tidy up"),
    ] {
        assert_eq!(read(text).map(|(_, kind, task)| (kind, task)), Ok((kind, task.to_owned())), "{text}");
    }
}

#[test]
fn what_is_only_partly_understood_is_refused() {
    use ScheduleRefusal::*;
    for (text, expected) in [
        ("soon tidy up", NoTime),
        ("in 2 months tidy up", NoTime),
        ("in an hour and a half tidy up", NoTime),
        ("tomorrow 9 tidy up", NoTime),
        ("every other Monday tidy up", NoTime),
        ("every 2 days at 9am tidy up", NoTime),
        ("every day at 9am and 5pm tidy up", NoTime),
        ("every day at 9am except Sunday tidy up", NoTime),
        ("tomorrow 9am PST tidy up", NoTime),
        ("每两周周一打扫", NoTime),
        ("tomorrow at 3 tidy up", WhichHalf),
        ("明天3点打扫", WhichHalf),
        ("tomorrow 25:00 tidy up", NoSuchTime),
        ("2027-02-30 tidy up", NoSuchTime),
        ("every month on the 32nd tidy up", NoSuchTime),
        ("today 9am tidy up", Past),
        ("61 9 * * * tidy up", BadCron),
        ("0 0 9 * * 1 tidy up", BadCron),
    ] {
        assert_eq!(read(text), Err(expected), "{text}");
    }
}
