//! A scheduled run names no command that would act on the chat's own thread.

use super::*;

#[test]
fn each_failure_and_ending_that_names_a_command_has_a_wording_for_schedules() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("locales/en");
    let files = std::fs::read_dir(folder).unwrap();
    let source: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let has = |key: &str| source.contains(&format!("\n{key} = "));
    for (key, text) in source.lines().filter_map(|line| line.split_once(" = ")) {
        let names_command = text.replace(" /schedules ", "").contains(" /");
        if let Some(usual) = key.strip_prefix("scheduled-") {
            assert!(has(usual) && !names_command, "{key}");
        } else if names_command && (key.starts_with("failure-") || key.starts_with("goal-ended-")) {
            assert!(has(&format!("scheduled-{key}")), "{key}");
        }
    }
}

#[tokio::test]
async fn a_failed_run_names_the_command_that_runs_it_again() {
    let bot = Bot::with("[model]\nretries = 0").await;
    let path = add(&bot, &bot.chat, "every 24h count the stock").await;
    bot.model.chat(Reply::error(500, "down"));
    make_due(&bot, &path).await;
    assert!(!bot.chat.expect("/schedules run 1").await.text.contains("/retry"));
    ended(&bot, &path, "failed").await;
    bot.chat.ask("/schedules run 1", "echo:").await;
}

#[tokio::test]
async fn a_goal_that_is_blocked_goes_on_from_the_message_that_says_so() {
    let bot = Bot::start().await;
    let path = add(&bot, &bot.chat, "every 24h goal: Name a river").await;
    let blocked = json!({"criteria": [{"met": false, "reason": "No atlas"}], "status": "blocked", "progress": false});
    bot.model.criteria(&["A river is named"]).chat("I have no atlas.").judge(Reply::json(blocked));
    make_due(&bot, &path).await;
    let ending = bot.chat.expect(says("scheduled-goal-ended-blocked")).await;

    bot.model.chat("The Danube.").judge(met("The Danube"));
    bot.chat.press(&ending, "Resume");
    bot.chat.expect(says("goal-met").and("⏰ 1")).await;
}
