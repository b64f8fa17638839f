//! On Slack and Feishu, a new message goes ahead of a history that fails, and what it has overtaken is still read.

use super::times_heard;
use crate::support::{feishu::Feishu, slack::Slack, *};

async fn a_gap_outlasts_a_restart(platform: impl StandIn, history: &str) {
    let mut bot = Bot::prepare_on(platform, "").await;
    bot.serve().await;
    bot.chat.echo("before").await;
    bot.kill().await;
    bot.platform.outlast_downtime();
    bot.chat.say("missed");
    bot.platform.wire().faults.on(history).always().answer(502, "Bad Gateway");
    bot.serve().await;
    bot.chat.echo("overtaking").await;
    bot.kill().await;
    bot.platform.wire().faults.clear();
    bot.serve().await;
    bot.chat.expect("echo: missed").await;
    bot.chat.echo("ping").await;
    assert_eq!(["before", "missed", "overtaking"].map(|text| times_heard(&bot, text)), [1, 1, 1]);
}

#[tokio::test]
async fn on_slack_a_gap_outlasts_a_restart() {
    a_gap_outlasts_a_restart(Slack::start().await, "conversations.history").await;
}

#[tokio::test]
async fn on_feishu_a_gap_outlasts_a_restart() {
    a_gap_outlasts_a_restart(Feishu::start().await, "GET /im/v1/messages").await;
}
