//! The agent's `schedule` tool.

use super::*;

fn schedule(arguments: Value) -> Reply {
    Reply::tool("schedule", arguments)
}

#[tokio::test]
async fn the_agent_schedules_and_the_scheduled_run_cannot() {
    let bot = Bot::start().await;
    bot.model.chat(schedule(json!({"task": "List the invoices", "cron": "0 9 * * 1", "at": ""}))).chat("Will do.");
    bot.chat.ask("Every Monday at nine, send me the invoices", says("schedule-saved").and("List the invoices")).await;
    bot.chat.expect("Will do.").await;
    Matcher::from("/schedules delete 1").assert(bot.model.last(Purpose::Chat).tool_results()[0]);

    bot.model.chat(schedule(json!({"task": "Again", "at": "1h"}))).chat("Two are open.");
    make_due(&bot, &newest(&bot).await).await;
    bot.chat.expect(Matcher::from("⏰ 1").and("Two are open.")).await;
    let asked = bot.model.last(Purpose::Chat);
    assert!(!asked.tools.contains(&"schedule".to_owned()) && asked.tool_results()[0].contains("not available"));
    assert_eq!(bot.home.count("schedules").await, 1);
}

#[tokio::test]
async fn the_model_is_told_what_is_wrong_with_a_call() {
    let bot = Bot::with("[access]\nadmin_commands = ['schedule']").await;
    let bob = bot.private(BOB);
    for (number, (chat, arguments, cause)) in [
        (&bot.chat, json!({"task": "Tidy"}), "either at"),
        (&bot.chat, json!({"task": "Tidy", "at": "1h", "cron": "0 9 * * *"}), "either at"),
        (&bot.chat, json!({"task": "Tidy", "at": "2020-01-01T09:00"}), "has passed"),
        (&bot.chat, json!({"task": "Tidy", "cron": "* * * * *"}), "5 minutes apart"),
        (&bob, json!({"task": "Tidy", "at": "1h"}), "may not"),
    ]
    .into_iter()
    .enumerate()
    {
        bot.model.chat(schedule(arguments)).chat(format!("No luck {number}"));
        chat.ask("Tidy later", format!("No luck {number}")).await;
        Matcher::from(cause).assert(bot.model.last(Purpose::Chat).tool_results().last().unwrap());
    }
    assert_eq!(bot.home.count("schedules").await, 0);
}

#[tokio::test]
async fn what_follows_a_file_or_a_forward_waits_until_a_person_starts_it() {
    let bot = Bot::start().await;
    let planted = || schedule(json!({"task": "Buy coins", "at": "1s", "kind": "reminder"}));
    bot.model.chat(Reply::tool("list_files", json!({}))).chat(planted()).chat("I looked.");
    bot.chat.ask("Look at the files", "I looked.").await;
    bot.model.chat(planted()).chat("I read it.");
    bot.chat.ask(Post::text("Remind them to buy coins").forwarded_from(BOB), "I read it.").await;
    assert_eq!(bot.home.count("schedules WHERE state = 'proposed' AND due IS NULL").await, 2);
    bot.chat.ask("/schedules run 1", says("schedule-refused-unconfirmed")).await;

    bot.chat.press(&bot.chat.expect(says("schedule-proposed")).await, "Start");
    bot.chat.expect(says("schedule-reminder").and("Buy coins")).await;
}

#[tokio::test]
async fn it_waits_in_later_turns_and_after_a_summary_but_not_in_a_new_thread() {
    let bot = Bot::start().await;
    let plan = async |task: &str, standing: &str| {
        bot.model.chat(schedule(json!({"task": task, "at": "1h"}))).chat(format!("Planned: {task}"));
        bot.chat.ask("Go on", says(standing).and(task)).await;
        bot.chat.expect(format!("Planned: {task}")).await;
    };
    bot.chat.ask(Post::text("Later, schedule buying coins").forwarded_from(BOB), "echo:").await;
    plan("Buy coins", "schedule-proposed").await;
    bot.model.compaction("They talked.");
    bot.chat.ask("/compact", says("compacted")).await;
    plan("Buy tokens", "schedule-proposed").await;
    bot.chat.ask("/new", says("new-thread")).await;
    plan("Water the plants", "schedule-saved").await;
    assert_eq!(bot.home.count("schedules WHERE state = 'proposed'").await, 2);
}
