//! Checks what goalpost sends against the platforms' published specifications, so that the stand-ins are not the only
//! judges of it.
//!
//! `GOALPOST_SPECS` names a folder with `telegram-api.json` (PaulSonOfLars/telegram-bot-api-spec) and
//! `discord-openapi.json` (discord/discord-api-spec). The test makes every kind of call itself. If
//! `GOALPOST_TEST_TRAFFIC` names a folder, what an earlier run of the tests recorded there is checked too.

mod discord;
mod discord_shapes;
mod telegram;
mod telegram_messages;

use super::{adapter::Adapter, *};
use goalpost::internals::sending;
use serde::Deserialize;
use std::{collections::BTreeMap, collections::BTreeSet, fs, path::Path};

#[derive(Debug, Deserialize)]
struct Recorded {
    method: String,
    path: String,
    query: BTreeMap<String, String>,
    body: Value,
    file_fields: Vec<String>,
}

impl From<Call> for Recorded {
    fn from(Call { method, path, query, body, file_fields, .. }: Call) -> Self {
        Self { method, path, query, body, file_fields }
    }
}

fn specification(name: &str) -> Value {
    let folder = std::env::var("GOALPOST_SPECS").expect("GOALPOST_SPECS names the folder of specifications");
    serde_json::from_slice(&fs::read(Path::new(&folder).join(name)).unwrap()).unwrap()
}

#[tokio::test]
#[ignore = "needs the specifications in GOALPOST_SPECS"]
async fn specs() {
    let telegram = telegram::Spec::new(&specification("telegram-api.json"));
    let mut discord = discord::Spec::new(specification("discord-openapi.json"));

    let wrong = |path: &str, body| Recorded {
        method: "POST".into(),
        path: path.into(),
        query: BTreeMap::new(),
        body,
        file_fields: Vec::new(),
    };
    assert!(
        telegram
            .check(&wrong("/bot1:a/SendMessage", json!({"chat_id": 1, "text": "a", "reply_parameters": {}})))
            .is_err()
    );
    assert!(discord.check(&wrong("/api/v10/channels/1/messages", json!({"content": 7}))).is_err());

    let mut problems = BTreeSet::new();
    for call in traffic(Channel::Telegram, "telegram.jsonl").await {
        problems.extend(telegram.check(&call).err());
    }
    for call in traffic(Channel::Discord, "discord.jsonl").await {
        problems.extend(discord.check(&call).err());
    }
    assert!(problems.is_empty(), "{problems:#?}");
}

async fn traffic(channel: Channel, recording: &str) -> Vec<Recorded> {
    let earlier = std::env::var("GOALPOST_TEST_TRAFFIC").ok();
    let earlier = earlier.and_then(|folder| fs::read_to_string(Path::new(&folder).join(recording)).ok());
    let mut calls: Vec<Recorded> =
        earlier.iter().flat_map(|lines| lines.lines()).map(|line| serde_json::from_str(line).unwrap()).collect();
    calls.extend(tour(channel).await.into_iter().map(Recorded::from));
    calls.extend(mentions_and_pins(channel).await.into_iter().map(Recorded::from));
    calls
}

async fn mentions_and_pins(channel: Channel) -> Vec<Call> {
    let adapter = Adapter::open(channel).await;
    let group = adapter.address_of_group();
    for is_marked_up in [false, true] {
        let mention = Some(adapter.sender(ADA));
        let post = sending::Post { text: "The card".to_owned(), is_marked_up, mention, ..Default::default() };
        let card = adapter.channel.send(&group, &post).await.unwrap();
        adapter.channel.edit(&group, &card, &post).await.unwrap();
        adapter.channel.pin(&group, &card).await.unwrap();
        adapter.channel.unpin(&group, &card).await.unwrap();
    }
    adapter.wire().calls.all()
}

async fn tour(channel: Channel) -> Vec<Call> {
    let mut bot = start(channel, "open_threads = false").await;
    bot.chat.ask(Post::text("look").photo(b"\xFF\xD8\xFF\xE0"), "echo:").await;
    report(&bot, &bot.chat).await;
    bot.chat.expect("Here it is.").await;
    let asked = question(&bot, &bot.chat).await;
    bot.model.chat("Booked.");
    bot.chat.press(&asked, "Oslo");
    bot.chat.expect("Booked.").await;

    let (group, rest) = (bot.group(), Barrier::new());
    bot.model.chat(Reply::text("**Half**").hold(&rest).then(" and the rest."));
    group.say(Post::mention("go"));
    group.expect_preview("Half").await;
    group.expect_reaction(&group.say(Post::mention("more"))).await;
    rest.release();
    group.expect("more").await;

    bot.home.configure(&table(channel, "open_threads = true"));
    bot.restart().await;
    bot.model.chat(Reply::text("Half").stall());
    if channel == Channel::Telegram {
        bot.chat.say("go on");
        bot.chat.expect_preview("Half").await;
        bot.home.configure(&table(channel, "webhook_url = \"https://bot.example.test\""));
        bot.restart().await;
        bot.telegram.webhook().await;
    } else {
        bot.discord
            .thread_on(&group.say(format!("<@&{}> hello", Discord::BOT_ROLE)))
            .await
            .expect_preview("Half")
            .await;
        bot.discord.slash(&bot.chat, "help", "all").await;
        bot.chat.expect(says("command-help")).await;
    }
    bot.home.run(&["doctor"]).await;
    wire(&bot).calls.all()
}
