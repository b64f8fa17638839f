//! Frames, acknowledgements, pings, tokens and downtime.

use super::*;
use crate::support::sockets::Frame;
use chrono::{TimeDelta, Utc};

async fn first_ping(feishu: &Feishu) -> String {
    let Frame::Binary(bytes) = feishu.sockets.frames.wait_for(|_| true).await else { panic!("frames are binary") };
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[tokio::test]
async fn an_event_is_confirmed_only_once_it_is_stored_and_is_refused_meanwhile() {
    let (bot, feishu) = start("").await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away").await;
    bot.chat.say("meanwhile");
    assert_eq!(feishu.acks.wait_for(|_| true).await.code, 500);
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox").await;
    feishu.acks.wait_for(|ack| ack.code == 200).await;
    bot.chat.expect("echo: meanwhile").await;
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "meanwhile")), (2, 1));
}

#[tokio::test]
async fn an_event_is_confirmed_before_its_run_ends_and_whatever_becomes_of_its_senders_name() {
    let (bot, feishu) = start("").await;
    feishu.faults.on("GET /users/*").hang();
    bot.model.chat(Reply::hang());
    bot.chat.say("take your time");
    feishu.acks.wait_for(|ack| ack.code == 200).await;
}

#[tokio::test]
async fn pieces_are_joined_as_bytes_in_their_order() {
    let (bot, feishu) = start("").await;
    feishu.split_events(7);
    bot.chat.echo("一二三四五六七八九十").await;
}

#[tokio::test]
async fn what_does_not_concern_the_bot_is_confirmed_and_ends_nothing() {
    let (bot, feishu) = start("").await;
    feishu.sockets.connection(1).await.send(Frame::Binary(vec![0xFF; 3].into()));
    feishu.emit("im.message.message_read_v1", &json!({}));
    feishu.emit("im.message.receive_v1", &json!({"message": 7}));
    feishu.acks.wait_for(|ack| ack.code == 200 && ack.event["event"]["message"] == 7).await;
    bot.chat.echo("ping").await;
    assert_eq!((feishu.connections(), feishu.acks.all()[0].code, runs(&bot)), (1, 200, 1));
}

#[tokio::test]
async fn a_socket_that_answers_no_ping_is_replaced_without_spending_the_quota() {
    let (mut bot, feishu) = prepare("").await;
    feishu.ask_for_pings_every(1);
    feishu.answer_pings(false);
    bot.serve().await;
    assert_eq!(first_ping(&feishu).await, "08001000180720002a0c0a0474797065120470696e67");
    feishu.sockets.connection(2).await;
    feishu.answer_pings(true);
    bot.chat.echo("ping").await;
    readiness(&bot.api(), 200).await;
    assert_eq!([feishu.calls_to("bot/v3/info").len(), feishu.calls_to("scopes").len()], [1, 1]);
}

#[tokio::test]
async fn a_revoked_token_is_renewed_for_a_send_and_for_a_download() {
    let (bot, feishu) = start("").await;
    bot.chat.echo("before").await;
    feishu.revoke_token();
    bot.chat.echo("afterwards").await;
    feishu.revoke_token();
    bot.chat.ask(Post::text("look").photo(b"\xFF\xD8\xFF\xE0"), "echo: look").await;
    assert_eq!(bot.model.last(Purpose::Chat).turns.last().unwrap().images, 1);
    assert_eq!((feishu.calls_to("internal").len(), feishu.calls_to("GET /users/*").len()), (3, 1));
}

#[tokio::test]
async fn groups_and_topics_are_caught_up_on_over_several_pages() {
    let (mut bot, feishu) = start("").await;
    let group = bot.group();
    let topic = feishu.topic(&group, &group.by(BOB).say("the offsite"));
    group.ask(Post::mention("before"), "before").await;
    topic.ask(Post::mention("earlier"), "earlier").await;
    bot.kill().await;
    feishu.outlast_downtime();
    feishu.recall(&group.say(Post::mention("taken back")));
    group.say(Post::mention("missed in the group"));
    for _ in 0..55 {
        group.by(BOB).say("small talk");
    }
    topic.say(Post::mention("missed in the topic"));
    bot.serve().await;
    group.expect("missed in the group").await;
    topic.expect("missed in the topic").await;
    assert_eq!(runs(&bot), 4);
    assert!(!bot.model.asked(Purpose::Chat).iter().any(|prompt| prompt.mentions("taken back")));
}

#[tokio::test]
async fn a_broken_connection_is_caught_up_on_but_not_the_time_that_was_heard() {
    let (bot, feishu) = start("").await;
    first_ping(&feishu).await;
    bot.chat.echo("before").await;
    feishu.outlast_downtime();
    bot.chat.say(Post::text("long ago").written_at(Utc::now() - TimeDelta::hours(1)));
    bot.chat.say("missed");
    feishu.faults.on("GET /im/v1/messages").answer(502, "Bad Gateway");
    feishu.sockets.connection(1).await.close(1006);
    bot.chat.expect("missed").await;
    assert_eq!((runs(&bot), times_heard(&bot, "long ago")), (2, 0));
}

#[tokio::test]
async fn a_chat_whose_history_fails_past_a_calls_retries_is_read_later() {
    let (mut bot, feishu) = start("").await;
    bot.chat.echo("before").await;
    bot.kill().await;
    feishu.outlast_downtime();
    bot.chat.say("missed");
    feishu.faults.on("GET /im/v1/messages").times(3).answer(502, "Bad Gateway");
    bot.serve().await;
    bot.server().logged("cannot catch up on a chat").await;
    bot.chat.expect("echo: missed").await;
}

#[tokio::test]
async fn catching_up_can_be_turned_off() {
    let (mut bot, feishu) = start("[channels.feishu]\ncatch_up_chats = 0").await;
    bot.chat.echo("before").await;
    bot.restart().await;
    bot.chat.echo("afterwards").await;
    assert!(feishu.calls_to("GET /im/v1/messages").is_empty());
}
