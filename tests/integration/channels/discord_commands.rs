//! Discord's slash commands, and their deadlines.

use super::*;

#[tokio::test]
async fn every_command_is_published_with_its_chinese() {
    let bot = start(Channel::Discord, "").await;
    let published = bot.discord.commands().await;
    let named = |list: &[Value], name: &str| list.iter().find(|entry| entry["name"] == name).cloned();
    for spec in goalpost::internals::COMMANDS {
        let Some(mut command) = named(&published, spec.name) else {
            assert!(spec.needs_catalog, "{} is missing", spec.name);
            continue;
        };
        if let Some(sub) = spec.sub {
            command = named(command["options"].as_array().unwrap(), sub).unwrap();
        }
        let key = format!("command-{}", spec.words().replace(' ', "-"));
        says(&key).assert(command["description"].as_str().unwrap());
        says_zh(&key).assert(command["description_localizations"]["zh-CN"].as_str().unwrap());
    }
}

#[tokio::test]
async fn help_is_whispered_whole_in_the_users_language() {
    let bot = start(Channel::Discord, "").await;
    for (user, last_line) in [(ADA, says("command-help")), (BOB.speaking("zh"), says_zh("command-help"))] {
        bot.discord.slash(&bot.group().by(user), "help", "all").await;
        bot.group().expect(last_line).await;
    }
    assert!(bot.group().messages().iter().all(|sent| sent.ephemeral));
    assert!(bot.discord.refusals.all().is_empty());
}

#[tokio::test]
async fn a_stranger_is_refused_in_private() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.slash(&bot.group().by(STRANGER), "goal set", "take over").await;
    assert!(bot.group().expect(says("not-allowed")).await.ephemeral);
    assert_eq!(runs(&bot), 0);
}

#[tokio::test]
async fn a_run_outlives_its_interaction() {
    let bot = start(Channel::Discord, "").await;
    let thinking = Barrier::new();
    bot.model.chat(Reply::text("Here is the limerick.").after(&thinking));
    bot.discord.slash(&bot.chat, "goal set", "write a limerick").await;
    bot.chat.expect_where(|sent| sent.ephemeral).await;
    thinking.reached().await;
    bot.discord.expire_interactions();
    thinking.release();
    assert!(!bot.chat.expect("Here is the limerick.").await.ephemeral);
    assert!(bot.model.asked(Purpose::Chat)[0].last_user_text().contains("write a limerick"));
}

#[tokio::test]
async fn a_command_acknowledged_too_late_is_answered_once_in_the_channel() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on("callback").inject(Fault::Answer(Discord::error(404, 10062, "Unknown interaction")));
    let said = bot.discord.slash(&bot.chat, "help", "").await;
    assert!(!bot.chat.expect(says("command-goal-from-chat")).await.ephemeral);
    bot.discord.expire_interactions();
    bot.chat.redeliver(&said);
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count(says("command-goal-from-chat")), 1);
}

#[tokio::test]
async fn neither_an_acknowledgement_nor_another_chat_waits_for_a_slow_chat() {
    let bot = start(Channel::Discord, "").await;
    let opening = bot.discord.faults.on("threads").hold_before();
    bot.group().say(Post::mention("hello"));
    opening.reached().await;
    bot.discord.slash(&bot.group(), "help", "").await;
    let deferral = bot.discord.called("callback").await.body;
    assert_eq!((&deferral["type"], &deferral["data"]["flags"]), (&json!(5), &json!(64)));
    bot.chat.echo("ping").await;
    assert_eq!(bot.discord.calls_to("threads").len(), 1);
    opening.release();
    bot.group().expect(says("command-goal-from-chat")).await;
}
