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
        ("at 09:30", "2027-01-02 09:30"),
        ("at 11", "2027-01-01 11:00"),
        ("tomorrow 02:30", "2027-01-02 02:30"),
        ("tomorrow at 9 p.m", "2027-01-02 21:00"),
        ("tomorrow at 9 pm.", "2027-01-02 21:00"),
        ("tomorrow at nine twenty", "2027-01-02 09:20"),
        ("tomorrow around 3pm", "2027-01-02 15:00"),
        ("3pm, tomorrow", "2027-01-02 15:00"),
        ("at 4 this afternoon", "2027-01-01 16:00"),
        ("in twenty minutes", "2027-01-01 10:20"),
        ("in one hour and thirty minutes", "2027-01-01 11:30"),
        ("in 2 hours, 15 minutes", "2027-01-01 12:15"),
        ("in 2 days' time", "2027-01-03 10:00"),
        ("in 2 days in the evening", "2027-01-03 20:00"),
        ("Friday, January 15 at 3pm", "2027-01-15 15:00"),
        ("Mon-Fri 9am", "0 9 * * 1,2,3,4,5"),
        ("every month on the 1st and 15th", "0 9 1,15 * *"),
        ("every hour on the hour", "0 * * * *"),
        ("at half past nine in the evening", "2027-01-01 21:30"),
        ("at 7 evening,", "2027-01-01 19:00"),
        ("at 7:30 evening tomorrow", "2027-01-02 19:30"),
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
        ("every week", "0 9 * * 5"),
        ("every week at 5pm", "0 17 * * 5"),
        ("每周下午3点", "0 15 * * 5"),
        ("on the 5th of next month at 3pm", "2027-02-05 15:00"),
        ("下个月5号", "2027-02-05 09:00"),
        ("本月二十号下午3点", "2027-01-20 15:00"),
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
        ("明天9点 30分", "2027-01-02 09:30"),
        ("明天九点零五", "2027-01-02 09:05"),
        ("3月5日 ９：３０", "2027-03-05 09:30"),
        ("每周一早上九点", "0 9 * * 1"),
        ("每周一九点", "0 9 * * 1"),
        ("每周一三五晚上8点", "0 20 * * 1,3,5"),
        ("每周一到周五 8:30", "30 8 * * 1,2,3,4,5"),
        ("工作日九点一刻", "15 9 * * 1,2,3,4,5"),
        ("每天凌晨两点", "0 2 * * *"),
        ("每月1号9点整", "0 9 1 * *"),
        ("每隔半小时", "30m"),
        ("请在明天晚间8点左右", "2027-01-02 20:00"),
        ("三天后的上午十点", "2027-01-04 10:00"),
        ("1月15日（周五）下午3点", "2027-01-15 15:00"),
        ("30分鐘後", "2027-01-01 10:30"),
        ("每週一早上九點", "0 9 * * 1"),
        ("周一到周五早上8点", "0 8 * * 1,2,3,4,5"),
        ("每周六日早上8点", "0 8 * * 6,0"),
        ("每月1号、15号", "0 9 1,15 * *"),
        ("每小时整点", "0 * * * *"),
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
        ("tomorrow 9am evening to do list", Prompt, "evening to do list"),
        ("every day 7pm evening news", Prompt, "evening news"),
        ("tomorrow at 7 evening remind me to call Bo", Reminder, "call Bo"),
        ("in 20m a day off", Prompt, "a day off"),
        ("每天9点整理周报", Prompt, "整理周报"),
        ("每天9点30分析数据", Prompt, "分析数据"),
        ("每天9点10个单词", Prompt, "10个单词"),
        ("每天九点二十个俯卧撑", Prompt, "二十个俯卧撑"),
        ("每天9点 10分钟冥想", Prompt, "10分钟冥想"),
        ("每天9点，10张图", Prompt, "10张图"),
        ("下午三点一起喝茶", Prompt, "一起喝茶"),
        ("每周一一起吃饭", Prompt, "一起吃饭"),
        ("每周五日报汇总", Prompt, "日报汇总"),
        ("每天8点今日新闻", Prompt, "今日新闻"),
        ("明天9点和张三开会", Prompt, "和张三开会"),
        ("明天下午3点的时候记得提醒我交報告", Reminder, "交報告"),
        ("明天早上7点叫我起床", Reminder, "起床"),
        ("every weekday 9am daily standup", Prompt, "daily standup"),
        ("every day 7am 10 minutes of yoga", Prompt, "10 minutes of yoga"),
        ("every day 9pm screen time report", Prompt, "screen time report"),
        ("remind me tomorrow at 9 to work out", Reminder, "work out"),
        ("tomorrow 2pm remind me of the 3pm meeting", Reminder, "the 3pm meeting"),
        ("tomorrow 9am: Monday plans", Prompt, "Monday plans"),
        ("in 5m tidy\u{E0041}\u{200B} up", Prompt, "tidy up"),
    ] {
        assert_eq!(read(text).map(|(_, kind, task)| (kind, task)), Ok((kind, task.to_owned())), "{text}");
    }
}

#[test]
fn a_time_may_follow_its_task() {
    use ScheduleKind::*;
    for (text, when, kind, task) in [
        ("call mum tomorrow at 9", "2027-01-02 09:00", Prompt, "call mum"),
        ("Remind me to call Zoë in 20 minutes.", "2027-01-01 10:20", Reminder, "call Zoë"),
        ("buy 2 tickets at the desk, Monday at 3pm", "2027-01-04 15:00", Prompt, "buy 2 tickets at the desk"),
        ("turn the heating on at 7pm every weekday", "0 19 * * 1,2,3,4,5", Prompt, "turn the heating on"),
        ("watch: the price every 2h", "120m", Watch, "the price"),
        ("this goal every day at 7am", "0 7 * * *", Goal, ""),
        ("at 8pm: say that I run every day", "2027-01-01 20:00", Prompt, "say that I run every day"),
    ] {
        assert_eq!(read(text), Ok((when.to_owned(), kind, task.to_owned())), "{text}");
    }
}

#[test]
fn what_is_only_partly_understood_is_refused() {
    use ScheduleRefusal::*;
    for (text, expected) in [
        ("soon tidy up", NoTime),
        ("boil eggs 10 minutes", NoTime),
        ("10 minutes of yoga tomorrow at 9", NoTime),
        ("list what is due tomorrow", NoTime),
        ("pay rent on the 15th at 9am", NoTime),
        ("tidy up every other Monday at 9am", NoTime),
        ("call mum tomorrow at 9 about the trip", NoTime),
        ("call mum tomorrow at 3", WhichHalf),
        ("at 8pm remind me to stretch every day", PartlyRead),
        ("in 2 months tidy up", NoTime),
        ("in an hour and a half tidy up", NoTime),
        ("tomorrow 9 tidy up", NoTime),
        ("every other Monday tidy up", NoTime),
        ("tomorrow at 9 30 tidy up", NoTime),
        ("tomorrow at nine twenty-five tidy up", NoTime),
        ("in 1 hour 30 tidy up", NoTime),
        ("每隔一天打扫", NoTime),
        ("每天9点10张图", PartlyRead),
        ("每天9点30个人总结", PartlyRead),
        ("每天9点100个单词", PartlyRead),
        ("每天9点10分钟冥想", PartlyRead),
        ("每天9点半小时跑步", PartlyRead),
        ("每周三次跑步", PartlyRead),
        ("remind me tomorrow to call at 3pm", HourInTask),
        ("every day remind me at 8 to tidy up", HourInTask),
        ("in 3 days tidy up after lunch", HourInTask),
        ("2027-06-01T18:45Z tidy up", HourInTask),
        ("每天提醒我晚上8点吃药", HourInTask),
        ("每天半夜12点备份", HourInTask),
        ("tomorrow at 2:30 tidy up", WhichHalf),
        ("at 9 tidy up", WhichHalf),
        ("tomorrow at 7 evening walk", WhichHalf),
        ("9点提醒我吃药", WhichHalf),
        ("Monday, January 15 tidy up", NoSuchTime),
        ("this morning at 8 tidy up", Past),
        ("tomorrow at 3 tidy up", WhichHalf),
        ("明天3点打扫", WhichHalf),
        ("tomorrow 25:00 tidy up", NoSuchTime),
        ("下个月30号交租", NoSuchTime),
        ("下个月5号、15号交租", NoTime),
        ("2027-02-30 tidy up", NoSuchTime),
        ("every month on the 32nd tidy up", NoSuchTime),
        ("today 9am tidy up", Past),
        ("61 9 * * * tidy up", BadCron),
        ("0 0 9 * * 1 tidy up", BadCron),
    ] {
        assert_eq!(read(text), Err(expected), "{text}");
    }
}

#[test]
fn the_end_of_a_time_never_becomes_the_task() {
    for when in [
        "every 2 days at 9am",
        "every day at 9am and 5pm",
        "every day at 9am except Sunday",
        "every day at 9am, except Sunday",
        "every day at 9am (but not Sunday)",
        "every day at 9am on weekdays",
        "every day at 9am for 5 days",
        "every day at 9am starting Monday",
        "every morning and evening",
        "every Monday 9am, Friday 5pm",
        "every Monday of March",
        "every 2 hours, from 9am to 5pm",
        "every 30 min 9-5",
        "every hour at :15",
        "Monday and Wednesday at 9am",
        "Monday next week",
        "every week Monday",
        "Friday the 15th at 3pm",
        "3pm on the 15th",
        "9am in 3 days",
        "9am every other day",
        "March 5 annually",
        "a week from Friday",
        "20 minutes before 5pm",
        "tomorrow at ten past nine",
        "tomorrow at ten to nine",
        "tomorrow 9am PST",
        "tomorrow 9am (UTC)",
        "tomorrow 9am New York time",
        "tomorrow 9am Europe/Berlin",
        "2027-06-01T18:45+02:00",
        "每两周周一",
        "每3天早上",
        "每天早上和晚上",
        "每天9点（周末除外）",
        "每天9点连续7天",
        "明天十点差五分",
        "明天下午3点之前",
        "明天9点纽约时间",
    ] {
        assert_eq!(read(&format!("{when} tidy up")), Err(ScheduleRefusal::PartlyRead), "{when}");
    }
}

#[test]
fn a_model_may_give_a_zone_and_its_day_alone_is_at_nine() {
    let (zone, at) = (Zone::parse("Asia/Shanghai").unwrap(), super::timing::at);
    for (text, expected) in [
        ("2027-02-03", "2027-02-03T01:00:00Z"),
        ("2027-02-03T03:00", "2027-02-02T19:00:00Z"),
        ("2027-02-03T18:45Z", "2027-02-03T18:45:00Z"),
        ("2027-02-03T18:45+02:00", "2027-02-03T16:45:00Z"),
    ] {
        assert_eq!(Timing::read(text, &zone, at("2027-01-01T02:00:00Z")), Ok(Timing::Once(at(expected))), "{text}");
    }
}
