//! Discord's slash commands, and their deadlines.

use super::{adapter::Adapter, *};
use crate::support::discord::{SEND_IN_THREADS, SEND_MESSAGES};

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
async fn commands_show_only_where_the_bot_is() {
    let bot = start(Channel::Discord, "").await;
    for command in bot.discord.commands().await {
        assert_eq!((&command["integration_types"], &command["contexts"]), (&json!([0]), &json!([0, 1])));
    }
}

#[tokio::test]
async fn a_picked_subcommand_is_set_off_from_its_argument() {
    let adapter = Adapter::open(Channel::Discord).await;
    adapter.listen().await;
    let chat = adapter.private(ADA);
    let argument = json!([{"type": 3, "name": "text", "value": "up a rota"}]);
    let commands = [
        ("goal", json!([{"type": 1, "name": "set", "options": argument}])),
        ("goal", json!([{"type": 1, "name": "clear", "options": []}])),
        ("instructions", argument),
        ("help", Value::Null),
    ];
    for (id, (name, options)) in (1_u8..).zip(commands) {
        let event = json!({
            "id": id.to_string(), "application_id": "100", "type": 2, "token": "t", "user": {"id": "7"},
            "channel_id": chat.place.chat.to_string(), "data": {"name": name, "options": options},
        });
        adapter.discord.dispatch("INTERACTION_CREATE", event);
    }
    let typed = ["/goal set: up a rota", "/goal clear", "/instructions up a rota", "/help"];
    assert_eq!(adapter.heard(&chat, 4).await, typed);
}

#[tokio::test]
async fn where_the_bot_cannot_post_a_command_starts_nothing_and_names_the_permission() {
    let bot = start(Channel::Discord, "").await;
    let (channel, other) = (bot.group(), bot.discord.channel(700));
    bot.discord.deny(&channel, SEND_MESSAGES);
    bot.discord.deny(&other, SEND_IN_THREADS);
    let closed_thread = bot.discord.thread(&other, 701);
    for (chat, permission) in [(&channel, "Send Messages."), (&closed_thread, "Send Messages in Threads.")] {
        bot.discord.slash(chat, "goal set", "plan the trip").await;
        assert!(chat.expect(says("discord-cannot-post").and(permission)).await.ephemeral);
    }
    assert_eq!(bot.home.count("inbox").await, 0);

    bot.discord.slash(&channel, "help", "").await;
    channel.expect(says("command-goal-from-chat")).await;
    let open_thread = bot.discord.thread(&channel, 401);
    bot.discord.slash(&open_thread, "goal set", "plan the trip").await;
    open_thread.expect("echo:").await;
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
