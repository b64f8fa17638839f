//! `/schedule`, `/schedules` and their buttons.

use super::*;

#[tokio::test]
async fn the_confirmation_has_the_next_three_times_in_the_persons_zone_and_can_cancel() {
    let bot = Bot::start().await;
    bot.chat.ask("/timezone Tokyo", says("timezone-own")).await;
    let saved = bot.chat.ask("/schedule every Monday at nine list the invoices", says("schedule-saved")).await;
    Matcher::from("Asia/Tokyo").and("list the invoices").assert(&saved.text);
    assert_eq!(saved.text.lines().filter(|line| line.starts_with("• Mon ") && line.ends_with("09:00")).count(), 3);
    let next = bot.api().get(&newest(&bot).await).await.ok()["next_run_at"].clone();
    assert!(next.as_str().unwrap().ends_with("T00:00:00.000Z"), "{next}");

    bot.chat.press(&saved, "Cancel");
    bot.chat.expect(says("schedule-deleted")).await;
    bot.chat.ask("/schedules", says("schedules-none")).await;
    bot.private(BOB).ask("/schedule 每周一早上九点列出发票", says_zh("schedule-saved").and("09:00 周一")).await;
    assert_eq!(runs(&bot), 0);
}

#[tokio::test]
async fn a_reminder_comes_in_its_topic_with_no_model_and_on_any_gateway() {
    let (bot, backend) = Backend::with_bot(Flavour::LangGraph, "").await;
    let topic = bot.telegram.topic(Telegram::GROUP, 7);
    topic.ask(Post::mention("/schedule in 1s remind me to stretch"), says("schedule-saved")).await;
    assert_eq!(topic.expect(says("schedule-reminder").and("stretch")).await.mentions, [ADA.id]);
    assert_eq!(ended(&bot, &newest(&bot).await, "succeeded").await["state"], "ended");
    assert!(backend.runs.all().is_empty() && bot.group().messages().is_empty());

    bot.chat.ask("/schedule in 1s count the stock", says("schedule-saved")).await;
    bot.chat.expect("echo: count the stock").await;
}

#[tokio::test]
async fn schedules_are_listed_paused_run_and_deleted_under_numbers_that_stay() {
    let bot = Bot::start().await;
    add(&bot, &bot.chat, "every day 9am remind me to eat").await;
    let path = add(&bot, &bot.chat, "every day 10am remind me to walk").await;
    bot.chat.ask("/schedules delete 1", says("schedule-deleted").and("eat")).await;
    let list = bot.chat.ask("/schedules", says("schedules").and("2. walk")).await;
    bot.chat.press(&list, "walk");
    let shown = bot.chat.expect_where(|sent| sent.buttons.iter().any(|button| button.label == "Pause")).await;
    bot.chat.press(&shown, "Pause");
    assert!(until(&bot, &path, |schedule| schedule["state"] == "paused").await["next_run_at"].is_null());

    bot.chat.ask("/schedules run 2", says("schedule-reminder").and("walk")).await;
    bot.chat.ask("/schedules resume #2", says("schedule-next")).await;
    bot.chat.ask("/schedule pause 1", says("schedule-refused-unknown")).await;
    bot.chat.ask("/schedules explode 2", says("schedules-usage")).await;
}

#[tokio::test]
async fn bad_input_and_the_limits_are_refused_with_their_cause() {
    let bot = Bot::with("[schedules]\nper_person = 2\nmin_interval = '1h'").await;
    add(&bot, &bot.chat, "every day 9am tidy up").await;
    for (words, key) in [
        ("", "schedule-usage"),
        ("soon tidy up", "schedule-refused-no-time"),
        ("in 20m", "schedule-refused-no-task"),
        ("every 30m tidy up", "schedule-refused-too-often"),
        ("every day 9am tidy up", "schedule-refused-duplicate"),
        ("every day this goal", "goal-none"),
    ] {
        bot.chat.ask(format!("/schedule {words}"), says(key)).await;
    }
    bot.group().ask(Post::mention("/schedule every hour tidy up"), says("schedule-saved")).await;
    bot.group().ask(Post::mention("/schedule hourly tidy up"), says("schedule-refused-duplicate")).await;
    bot.chat.ask("/schedule in 20m one more", says("schedule-refused-too-many")).await;
    add(&bot, &bot.private(BOB), "in 20m one more").await;
}

#[tokio::test]
async fn only_its_owner_or_an_admin_changes_one_and_only_in_its_chat() {
    let bot = Bot::start().await;
    let (bob, carol) = (bot.group().by(BOB), bot.group().by(CAROL));
    let saved = bob.ask(Post::mention("/schedule every day 9am tidy up"), says("schedule-saved")).await;
    carol.ask(Post::mention("/schedules delete 1"), says("not-yours")).await;

    let elsewhere = bot.chat.ask("/schedule in 5 days rest", says("schedule-saved")).await;
    bot.chat.press_data(&elsewhere, &saved.buttons[0].data);
    bot.chat.expect(says("schedule-refused-unknown")).await;
    bot.group().ask(Post::mention("/schedules delete 1"), says("schedule-deleted")).await;
}

#[tokio::test]
async fn a_met_goal_repeats_from_its_card_with_its_criteria_in_a_fresh_thread() {
    let bot = Bot::start().await;
    bot.model.criteria(&["A river is named"]).chat("The Danube.").judge(met("The Danube"));
    bot.chat.ask("/goal Name a river", says("goal-met")).await;
    let card = bot.chat.expect_where(|sent| sent.buttons.iter().any(|button| button.label == "Repeat")).await;
    bot.chat.press(&card, "Repeat");
    bot.chat.press(&bot.chat.expect(says("schedule-repeat")).await, "Every day");
    bot.chat.expect(says("schedule-saved").and("A river is named")).await;
    let path = newest(&bot).await;

    for river in ["The Rhine", "The Seine"] {
        bot.model.chat(format!("{river}.")).judge(met(river));
        make_due(&bot, &path).await;
        bot.chat.expect(says("goal-met").and(river).and("⏰ 1")).await;
        ended(&bot, &path, "succeeded").await;
        assert!(bot.model.last(Purpose::Chat).texts("assistant").is_empty());
    }
    assert_eq!(bot.model.asked(Purpose::Criteria).len(), 1);
}

#[tokio::test]
async fn a_rule_is_shown_in_words_where_it_can_be() {
    let bot = Bot::start().await;
    for (when, expected) in [
        ("every day 7am", "every day at 07:00"),
        ("every weekday 8:30", "from Monday to Friday at 08:30"),
        ("every Sat and Sun 5pm", "every Sat, Sun at 17:00"),
        ("every month on the 1st and 15th", "on day 1, 15 of each month at 09:00"),
        ("the last day of every month", "on the last day of each month at 09:00"),
        ("0 9 1 * 1", "cron rule 0 9 1"),
    ] {
        bot.chat.ask(format!("/schedule {when} tidy up"), says("schedule-saved").and(expected)).await;
    }
}

#[tokio::test]
async fn a_repeated_goals_grant_goes_on_to_its_next_thread_and_leaves_no_copy() {
    let bot = Bot::with("[tools]\nask = ['calculator']").await;
    bot.model.criteria(&["A river is named"]).chat("The Danube.").judge(met("The Danube"));
    bot.chat.ask("/goal Name a river", says("goal-met")).await;
    let card = bot.chat.expect_where(|sent| sent.buttons.iter().any(|button| button.label == "Repeat")).await;
    bot.chat.press(&card, "Repeat");
    bot.chat.press(&bot.chat.expect(says("schedule-repeat")).await, "Every day");
    bot.chat.expect(says("schedule-saved")).await;
    let path = newest(&bot).await;

    for (river, asks) in [("The Rhine", true), ("The Seine", false)] {
        bot.model.chat(sum()).chat(format!("{river}.")).judge(met(river));
        make_due(&bot, &path).await;
        if asks {
            bot.chat.press(&bot.chat.expect(says("approval-request")).await, "Always approve");
        }
        bot.chat.expect(says("goal-met").and(river)).await;
        ended(&bot, &path, "succeeded").await;
    }
    assert_eq!(bot.home.count("grants").await, 1);
}
