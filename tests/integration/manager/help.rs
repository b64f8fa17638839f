use goalpost::internals::{COMMANDS, Lang};

use super::*;

#[tokio::test]
async fn help_is_short_and_with_the_page_on_goals_names_every_command() {
    let bot = Bot::start().await;
    let short = bot.chat.ask("/help", says("help").and(says("help-more"))).await.text;
    assert!(short.lines().count() <= 15, "{short}");
    Matcher::from("/goal from-chat").assert(short.lines().nth(1).unwrap());
    Matcher::from("/undo /checkpoints /restore").assert(&short);

    let goals = bot.chat.ask("/help goal", says("help-goal")).await.text;
    let all = bot.chat.ask("/help all", says("command-help")).await.text;
    assert!(!goals.contains("/undo"), "{goals}");
    for spec in COMMANDS.iter().filter(|spec| !spec.needs_catalog && !["gateway", "project"].contains(&spec.name)) {
        let page = if spec.name == "goal" { &goals } else { &short };
        assert!(spec.name == "start" || page.contains(&format!("/{}", spec.words())), "{spec:?}");
        assert!(all.contains(&spec.describe(Lang::En)), "{spec:?}");
    }
}

#[tokio::test]
async fn a_topic_is_a_command_or_a_group_in_either_language() {
    let bot = Bot::start().await;
    for (topic, expected) in [
        ("undo", "command-undo"),
        ("/UNDO?", "command-undo"),
        ("goal from chat", "command-goal-from-chat"),
        ("budget", "command-goal-budget"),
    ] {
        assert_eq!(bot.chat.ask(format!("/help {topic}"), says(expected)).await.text.lines().count(), 1, "{topic}");
    }
    bot.chat.ask("/help history", says("command-undo").and(says("command-threads"))).await;
    bot.chat.ask("/help udno", says("help-unknown-suggestion").and("/help undo")).await;
    bot.chat.ask("/help me with my taxes", says("help-unknown")).await;

    let chinese = bot.private(BOB.speaking("zh-hans"));
    for (topic, expected) in
        [("目标", "help-goal"), ("全部", "command-help"), ("设置", "command-lang"), ("撤销", "command-undo")]
    {
        chinese.ask(format!("/help {topic}"), says_zh(expected)).await;
    }
}

#[tokio::test]
async fn no_page_shows_what_the_person_may_not_use() {
    let bot = Bot::with("[access]\nadmin_commands = ['undo', 'goal budget']").await;
    let bob = bot.private(BOB);
    for command in ["/help", "/help goal", "/help all", "/help history"] {
        let page = bob.ask(command, " — ").await.text;
        assert!(["/undo", "/goal budget", "/revoke", "Admin"].iter().all(|hidden| !page.contains(hidden)), "{page}");
    }
    bob.ask("/help revoke", says("help-unknown")).await;
    bot.chat.ask("/help revoke", says("command-revoke")).await;
}
