//! The list in the prompt, and loading a body.

use super::*;

#[tokio::test]
async fn a_skill_is_listed_from_when_it_is_added_until_it_is_removed_and_no_body_is_sent_unasked() {
    let bot = Bot::start().await;
    let before = next_prompt(&bot).await;
    assert!(!has_tool(&before) && !before.system.contains("Skills"));
    bot.chat.ask("/skills", says("skill-none")).await;

    for description in ["Writes the weekly report", "Writes the yearly report"] {
        bot.home.write("skills/office/report/SKILL.md", manifest("report", description, BODY));
        let prompt = next_prompt(&bot).await;
        assert!(has_tool(&prompt) && !prompt.mentions(BODY));
        assert_has(&prompt.system, &format!("- report: {description}"));
    }
    bot.chat.ask("/skills", says("skill-list").and("/report — Writes the yearly report")).await;

    std::fs::remove_dir_all(bot.home.path("skills")).unwrap();
    assert_eq!(next_prompt(&bot).await.system, before.system);
}

#[tokio::test]
async fn the_agent_loads_a_body_once_and_keeps_it_past_a_summary() {
    let bot = with_report("").await;
    assert_has(&load(&bot, "recipe").await, "no skill named recipe");
    assert_has(&load(&bot, "Report").await, BODY);
    assert_has(&load(&bot, "report").await, "already");
    assert!(!next_prompt(&bot).await.system.contains(BODY));

    bot.model.compaction("A report was begun.");
    bot.chat.ask("/compact", says("compacted")).await;
    assert_has(&next_prompt(&bot).await.system, BODY);
    bot.chat.ask("/new", says("new-thread")).await;
    assert!(!next_prompt(&bot).await.mentions(BODY));
}

#[tokio::test]
async fn a_slash_sends_the_body_with_the_message_and_its_files() {
    let bot = Bot::start().await;
    bot.home.write("skills/weekly/SKILL.md", manifest("周报", "Writes the report", "Cover $ARGUMENTS, briefly."));
    for command in ["/Weekly March", "/周报 March"] {
        bot.model.chat("Written");
        bot.chat.ask(Post::text(command).document("sales.csv", "a,b\n"), "Written").await;
        let asked = bot.model.last(Purpose::Chat);
        Matcher::from(command).and("Cover March, briefly.").and("sales.csv").assert(asked.last_user_text());
    }
    bot.private(BOB).ask("/stpo", says("unknown-command-suggestion")).await;
    bot.chat.echo("/tmp is full").await;
}

#[tokio::test]
async fn one_that_is_for_people_only_is_closed_to_the_agent_until_someone_calls_on_it() {
    let bot = Bot::start().await;
    let header = "Ships the site\ndisable-model-invocation: true";
    bot.home.write("skills/deploy/SKILL.md", manifest("deploy", header, BODY));
    bot.home.write("skills/deploy/steps.md", "First build");
    let prompt = next_prompt(&bot).await;
    assert!(!has_tool(&prompt) && !prompt.mentions("Ships the site"));
    bot.home.write("skills/other/SKILL.md", manifest("other", "Something else", ""));
    assert_has(&load(&bot, "deploy").await, "no skill named deploy");
    bot.chat.ask("/skills", "/deploy").await;

    let read = Reply::tool("skill", json!({"name": "deploy", "file": "steps.md"}));
    assert_eq!(after(&bot, &bot.chat, "/deploy now", read).await, "First build");
    next_prompt(&bot).await;
    bot.model.compaction("It is being deployed.");
    bot.chat.ask("/compact", says("compacted")).await;
    assert_has(&next_prompt(&bot).await.system, BODY);
}

#[tokio::test]
async fn a_long_list_keeps_every_name_in_a_small_context() {
    let bot = Bot::with("[model]\ncontext_tokens = 8000").await;
    for number in 0..20 {
        let name = format!("task-{number}");
        bot.home.write(&format!("skills/{name}/SKILL.md"), manifest(&name, &"Does a thing. ".repeat(70), BODY));
    }
    let system = next_prompt(&bot).await.system;
    assert!(system.matches("- task-").count() == 20 && system.len() < 4000, "{system}");
}

#[tokio::test]
async fn the_lists_of_tools_hold_for_the_slash_too() {
    let bot = with_report("[access]\nadmin_tools = ['skill']").await;
    bot.private(BOB).ask("/report", says("admins-only")).await;
    bot.chat.ask("/report", BODY).await;

    let bot = with_report("[tools]\ndisabled = ['skill']").await;
    bot.chat.ask("/report", says("unknown-command").or(says("unknown-command-suggestion"))).await;
    assert!(!next_prompt(&bot).await.mentions("weekly report"));
}
