//! A scheduled run beside the chat's own work.

use super::*;

#[tokio::test]
async fn a_run_neither_waits_for_the_chats_goal_nor_shows_in_its_thread() {
    let (bot, held) = (Bot::start().await, Barrier::new());
    let path = add(&bot, &bot.chat, "every 24h count the stock").await;
    bot.model.chat(sum().after(&held)).chat("Twelve left.").chat("The Danube.").judge(met("The Danube"));
    bot.chat.say("/goal Name a river");
    held.reached().await;
    make_due(&bot, &path).await;
    bot.chat.expect("Twelve left.").await;
    assert!(!bot.model.last(Purpose::Chat).mentions("river"));

    held.release();
    bot.chat.expect(says("goal-met")).await;
    assert!(!bot.model.last(Purpose::Chat).mentions("stock"));
}

#[tokio::test]
async fn an_approval_is_decided_from_the_chat_holds_up_no_message_and_can_last() {
    let bot = Bot::with("[tools]\nask = ['calculator']").await;
    let bob = bot.group().by(BOB);
    bob.ask(Post::mention("/schedule every 24h work it out"), says("schedule-saved")).await;
    let path = newest(&bot).await;
    for round in 0..3 {
        bot.model.chat(sum());
        if round == 2 {
            bot.model.chat("Result 2");
        }
        make_due(&bot, &path).await;
        if round < 2 {
            let card = bob.expect(says("approval-request")).await;
            bob.ask(Post::mention("ping"), "echo:").await;
            bob.by(CAROL).ask(Post::mention("/approve"), says("approval-not-yours")).await;
            bot.model.chat(format!("Result {round}"));
            if round == 0 {
                bob.say(Post::mention("/approve"));
            } else {
                bob.press(&card, "Always approve");
            }
        }
        bob.expect(format!("Result {round}")).await;
        ended(&bot, &path, "succeeded").await;
    }
}

#[tokio::test]
async fn a_question_takes_a_button_a_reply_or_a_command_and_no_other_message() {
    let bot = Bot::start().await;
    let path = add(&bot, &bot.chat, "every 24h book a room").await;
    for way in ["button", "reply", "command"] {
        bot.model.chat(Reply::tool("ask_user", json!({"question": "Which room?", "options": ["Red", "Blue"]})));
        make_due(&bot, &path).await;
        let asked = bot.chat.expect(says("schedule-how-to-answer").and("Which room?")).await;
        bot.chat.echo("Something else").await;
        bot.model.chat(format!("Booked by {way}"));
        match way {
            "button" => bot.chat.press(&asked, "Blue"),
            "reply" => bot.chat.say(Post::text("Blue").replying_to(asked.id)),
            _ => bot.chat.say("/schedules answer 1 Blue"),
        };
        bot.chat.expect(format!("Booked by {way}")).await;
        assert_eq!(bot.model.last(Purpose::Chat).tool_results().last(), Some(&"Blue"), "{way}");
    }
}

#[tokio::test]
async fn a_question_that_nobody_answers_gives_way_to_the_next_run() {
    let bot = Bot::start().await;
    let path = add(&bot, &bot.chat, "every 24h book a room").await;
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which room?"}))).chat("Booked the usual.");
    make_due(&bot, &path).await;
    bot.chat.expect("Which room?").await;
    make_due(&bot, &path).await;
    bot.chat.expect("Booked the usual.").await;
    bot.chat.ask("/schedules answer 1 Blue", says("question-closed")).await;
}

#[tokio::test]
async fn a_watcher_is_silent_without_news_and_remembers_its_last_report_but_not_every_run() {
    let bot = Bot::start().await;
    let path = add(&bot, &bot.chat, "every 24h watch: the price").await;
    for (answer, outcome) in [
        ("It is 99 now.", "succeeded"),
        ("NOTHING_TO_REPORT. It is still 99.", "quiet"),
        ("Nothing to report.", "quiet"),
        ("NOTHING_TO_REPORT", "quiet"),
        ("Same. **NOTHING_TO_REPORT**", "quiet"),
    ] {
        let before = bot.api().get(&path).await.ok()["last_run_at"].clone();
        bot.model.chat(answer);
        make_due(&bot, &path).await;
        until(&bot, &path, |schedule| schedule["last_run_at"] != before && schedule["last_outcome"] == outcome).await;
    }
    let asked = bot.model.last(Purpose::Chat);
    assert!(asked.last_user_text().contains("It is 99 now.") && asked.texts("assistant") == ["NOTHING_TO_REPORT"]);
    bot.chat.expect("It is 99 now.").await;
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count("NOTHING"), 0);
}

#[tokio::test]
async fn one_that_keeps_failing_is_paused_with_its_cause() {
    let bot = Bot::with("[model]\nretries = 0\n[schedules]\nmax_failures = 2").await;
    let path = add(&bot, &bot.chat, "every 24h count the stock").await;
    for failures in 1..=2 {
        bot.model.chat(Reply::error(500, "down"));
        make_due(&bot, &path).await;
        until(&bot, &path, |schedule| schedule["failures"] == failures).await;
    }
    let notice = bot.chat.expect(says("schedule-keeps-failing")).await;
    let schedule = ended(&bot, &path, "failed").await;
    assert!(schedule["state"] == "paused" && notice.text.contains(schedule["last_error"].as_str().unwrap()));

    bot.chat.press(&notice, "Resume");
    until(&bot, &path, |schedule| schedule["state"] == "active" && schedule["failures"] == 0).await;
}

#[tokio::test]
async fn an_answer_that_cannot_be_delivered_is_no_success() {
    let bot = Bot::start().await;
    let path = add(&bot, &bot.chat, "every 24h remind me to drink").await;
    bot.telegram.set_blocked(&bot.chat, true);
    make_due(&bot, &path).await;
    let schedule = until(&bot, &path, |schedule| schedule["state"] == "paused").await;
    says("schedule-undelivered").assert(schedule["last_error"].as_str().unwrap());
}

#[tokio::test]
async fn a_run_reads_its_own_chats_memory_and_cannot_change_it() {
    let bot = Bot::start().await;
    for (chat, fact) in [(&bot.chat, "Is vegetarian"), (&bot.private(BOB), "Has a cat")] {
        bot.model.chat(Reply::tool("remember", json!({"fact": fact}))).chat("Noted.");
        chat.ask("Remember this", "Noted.").await;
    }
    let path = add(&bot, &bot.chat, "every day 11am suggest a lunch").await;
    make_due(&bot, &path).await;
    ended(&bot, &path, "succeeded").await;
    let asked = bot.model.last(Purpose::Chat);
    assert!(asked.system.contains("Is vegetarian") && !asked.mentions("Has a cat"));
    assert!(!asked.tools.iter().any(|tool| tool == "remember"));
}
