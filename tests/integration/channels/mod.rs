//! The chat platforms: what holds on all of them, and what only one can do.

/// Makes two tests of each `async fn name(Channel)`.
macro_rules! on_every_channel {
    ($($name:ident),* $(,)?) => {
        mod on_telegram {
            $(#[tokio::test] async fn $name() { super::$name(super::Channel::Telegram).await })*
        }
        mod on_discord {
            $(#[tokio::test] async fn $name() { super::$name(super::Channel::Discord).await })*
        }
    };
}

/// Makes a test for each platform of each `async fn name<S: StandIn>()`. A further platform adds its line here.
macro_rules! on_every_platform {
    ($($name:ident),* $(,)?) => {
        on_platform!(with_telegram, crate::support::telegram::Telegram, $($name),*);
        on_platform!(with_discord, crate::support::discord::Discord, $($name),*);
        on_platform!(with_slack, crate::support::slack::Slack, $($name),*);
        on_platform!(with_dingtalk, crate::support::dingtalk::DingTalk, $($name),*);
        on_platform!(with_qq, crate::support::qq::Qq, $($name),*);
        on_platform!(with_feishu, crate::support::feishu::Feishu, $($name),*);
    };
}

macro_rules! on_platform {
    ($module:ident, $stand_in:ty, $($name:ident),*) => {
        mod $module {
            $(#[tokio::test] async fn $name() { super::$name::<$stand_in>().await })*
        }
    };
}

/// Ends a test that needs what the platform lacks.
macro_rules! needs {
    ($bot:expr, $($feature:ident),+) => {
        if [$(crate::support::Feature::$feature),+].into_iter().any(|feature| $bot.platform.lacks(feature)) {
            return;
        }
    };
}

pub mod adapter;
mod backlogs;
mod contract;
mod dingtalk;
mod discord_commands;
mod discord_downtime;
mod discord_gateway;
mod discord_heartbeat;
mod discord_messages;
mod discord_peer;
mod discord_refusals;
mod discord_servers;
mod discord_threads;
mod downloads;
mod feishu;
mod files;
mod groups;
mod named;
mod overtaken;
mod pins;
mod proxies;
mod qq;
mod settings;
mod slack;
mod sockets;
mod specs;
mod telegram_chats;
mod telegram_deferral;
mod telegram_formatting;
mod telegram_local;
mod telegram_parts;
mod telegram_polling;
mod telegram_shapes;
mod telegram_threads;
mod telegram_webhook;
mod tls;
mod tokens;

use crate::support::*;

const DISCORD_SEND: &str = "POST /channels/*/messages";

/// `keys`, under the channel's table.
fn table(channel: Channel, keys: &str) -> String {
    format!("[channels.{}]\n{keys}", format!("{channel:?}").to_lowercase())
}

async fn start(channel: Channel, keys: &str) -> Bot {
    Bot::on(channel, &table(channel, keys)).await
}

/// With `keys` under the channel's table.
async fn start_on<S: StandIn>(keys: &str) -> Bot {
    let mut bot = Bot::prepare_on(S::start().await, "").await;
    bot.configure_channel(&format!("{}\n{keys}", bot.platform.facts().group_keys));
    bot.serve().await;
    bot
}

fn wire(bot: &Bot) -> &Wire {
    bot.platform.wire()
}

/// Has Discord's next answer about its gateway name this URL and this many sign-ins left.
fn next_gateway(bot: &Bot, url: &str, sign_ins: u32) {
    let limit = json!({"total": 1000, "remaining": sign_ins, "reset_after": 3_600_000, "max_concurrency": 1});
    bot.discord.faults.on("gateway/bot").answer(200, json!({"url": url, "shards": 1, "session_start_limit": limit}));
}

/// Waits for the heartbeat after which the bot has stored that it has heard Discord up to `said`.
async fn until_heard(bot: &Bot, said: &Said) {
    for beats in 1..100 {
        bot.discord.frames.wait_for_count(beats, |frame| frame["op"] == 1).await;
        let rows = bot.home.sql("SELECT message FROM heard").await;
        let heard: i64 = rows[0][0].as_str().unwrap().split(' ').next().unwrap().parse().unwrap();
        if heard >= said.id {
            return;
        }
    }
    panic!("what was heard is never noted");
}

fn runs(bot: &Bot) -> usize {
    bot.model.asked(Purpose::Chat).len()
}

/// How often the agent's latest request holds `text` as a user's words.
fn times_heard(bot: &Bot, text: &str) -> usize {
    bot.model.last(Purpose::Chat).texts("user").iter().map(|said| said.matches(text).count()).sum()
}

/// Asks until `/ready` gives `status`. Nothing else tells when the server has taken in a stand-in's answer.
async fn readiness(api: &Api, status: u16) {
    let reached = async {
        while api.get("/ready").await.status != status {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    };
    in_time(reached, || format!("/ready to give {status}")).await;
}

/// Has the agent ask a question with two choices.
async fn question(bot: &Bot, chat: &Chat) -> Sent {
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
    chat.say("plan a trip");
    chat.expect_where(|sent| sent.buttons.len() == 2 || sent.text.contains("Hangzhou")).await
}

/// Has the agent write `report.txt` and send it.
async fn report(bot: &Bot, chat: &Chat) -> Sent {
    bot.model.chat(Reply::tool("write_file", json!({"path": "report.txt", "content": "all is well"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "report.txt"}))).chat("Here it is.");
    chat.say("write a report");
    chat.expect_where(|sent| !sent.files.is_empty()).await
}
