//! A reply that can go at once is stored with its claim. No other is, and only a send leaves a doubt.

use super::{
    fixture::{CAPABILITIES, Fixture},
    settled, until_stored,
};
use crate::support::*;
use goalpost::internals::sending::RequestId;
use std::{future::poll_fn, task::Poll};

#[tokio::test]
async fn a_reply_that_is_stored_behind_an_owed_one_goes_after_it() {
    let mut bot = Bot::start().await;
    bot.telegram.faults.on("sendMessage").inject(Fault::Answer(Telegram::flood(600)));
    bot.chat.say("/timezone Asia/Tokyo");
    until_stored(&bot, "outbox WHERE attempts > 0").await;
    // The new process has no worker and no hold for the chat, so only the outbox stands in the way.
    bot.restart().await;
    bot.chat.say("/timezone Asia/Dubai");
    until_stored(&bot, "outbox WHERE position = 2").await;
    bot.home.sql("UPDATE outbox SET due = 0").await;
    let shown = bot.chat.until(|all| all.len() == 2).await;
    assert!(shown[0].text.contains("Tokyo") && shown[1].text.contains("Dubai"), "{shown:#?}");
}

#[tokio::test]
async fn a_kill_while_a_reply_waits_for_its_budget_leaves_no_mark() {
    const BURST: usize = 4;
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.configure_channel("chat_messages_per_second = 0.01");
    bot.serve().await;
    for _ in 0..BURST {
        bot.chat.ask("/timezone", says("timezone-default")).await;
        settled(&bot.home).await;
    }
    bot.chat.say("/timezone Asia/Tokyo");
    until_stored(&bot, "outbox").await;
    bot.kill().await;
    assert_eq!(bot.chat.messages().len(), BURST);
    bot.serve().await;
    bot.chat.expect(says("timezone-own")).await;
    assert_eq!(bot.chat.count(says("delivery-possible-repeat")), 0);
}

#[tokio::test]
async fn a_kill_during_the_send_leaves_a_mark() {
    let mut bot = Bot::start().await;
    let sending = bot.telegram.faults.on("sendMessage").hold_after();
    bot.chat.say("/timezone");
    sending.reached().await;
    bot.restart().await;
    bot.chat.expect(says("delivery-possible-repeat").and(says("timezone-default"))).await;
}

/// As when the caller of a webhook hangs up.
#[tokio::test]
async fn a_step_that_is_dropped_as_it_commits_leaves_no_mark() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.run();
    let mut step = fixture.store.step_at(&fixture.address.conversation(), &fixture.address).await.unwrap();
    step.send(&RequestId::new("fake:1"), fixture.plain("Hello"));
    let mut commit = Box::pin(step.commit());
    while fixture.home.count("conversations").await == 0 {
        // One poll, and the wait for what it has begun. So the step never hears that it is committed.
        let mut once = Some(commit.as_mut());
        poll_fn(|context| once.take().map_or(Poll::Ready(()), |commit| commit.poll(context).map(drop))).await;
    }
    drop(commit);
    assert_eq!(fixture.channel.calls.wait_for(|_| true).await, "send 1 Hello");
}
