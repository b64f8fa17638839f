//! A platform that gives no answer, for a long time.

use super::{
    answering,
    fixture::{CAPABILITIES, Fixture},
};
use crate::support::*;
use goalpost::internals::sending::SendError;

const ANSWER: &str = "The room is booked.";

fn bad_gateway() -> Canned {
    Canned::new(502, "Bad Gateway")
}

async fn failed_more_than(home: &Home, attempts: i64) {
    let rows = format!("outbox WHERE attempts > {attempts}");
    in_time(async { while home.count(&rows).await == 0 {} }, || rows.clone()).await;
}

async fn outlasts_a_day_of(fault: Fault) {
    let mut bot = answering(ANSWER).await;
    bot.telegram.faults.on("sendMessage").always().inject(fault);
    bot.chat.say("hi");
    failed_more_than(&bot.home, 0).await;
    bot.kill().await;
    // More than a day of attempts, and one more copy would be too many.
    bot.home.sql("UPDATE outbox SET attempts = 3000, unconfirmed = 19, due = 0, owner = NULL").await;
    bot.serve().await;
    failed_more_than(&bot.home, 3000).await;
    assert_eq!(bot.home.count("outbox WHERE unconfirmed = 19 AND due - waiting_since <= 30000").await, 1);

    bot.telegram.faults.clear();
    bot.home.sql("UPDATE outbox SET due = 0").await;
    bot.chat.expect(ANSWER).await;
    assert_eq!(bot.chat.messages().len(), 1);
}

#[tokio::test]
async fn a_reply_outlasts_a_day_of_server_errors() {
    outlasts_a_day_of(Fault::Answer(bad_gateway())).await;
}

#[tokio::test]
async fn a_reply_outlasts_a_day_of_closed_connections() {
    outlasts_a_day_of(Fault::Disconnect).await;
}

#[tokio::test]
async fn sends_that_land_without_an_answer_stop_after_three_copies() {
    for fault in [Fault::Lose, Fault::AnswerAfter(bad_gateway())] {
        let bot = answering(ANSWER).await;
        bot.telegram.faults.on("sendMessage").always().inject(fault);
        bot.chat.say("hi");
        failed_more_than(&bot.home, 3).await;
        assert_eq!((bot.chat.count(ANSWER), bot.chat.messages().len()), (3, 3));
    }
}

#[tokio::test]
async fn an_outage_behind_a_server_that_still_refuses_bad_calls_uses_up_no_copies() {
    let bot = answering(ANSWER).await;
    bot.telegram.faults.on("sendMessage").containing(ANSWER).always().inject(Fault::Answer(bad_gateway()));
    bot.telegram.faults.on("sendChatAction").always().inject(Fault::Answer(bad_gateway()));
    bot.chat.say("hi");
    failed_more_than(&bot.home, 3).await;
    let is_copy = |call: &Call| call.is("sendMessage") && call.mentions(ANSWER) && !Telegram::is_preview(call);
    assert_eq!(bot.telegram.calls.matching(is_copy).len(), 3);
}

#[tokio::test]
async fn a_reply_that_alone_gets_no_answer_is_parked_after_twenty_copies() {
    for (copies_before, parked) in [(18, 0), (19, 1)] {
        let fixture = Fixture::new(CAPABILITIES).await;
        fixture.owe(fixture.plain("Hello")).await;
        fixture.home.sql(&format!("UPDATE outbox SET unconfirmed = {copies_before}")).await;
        fixture.channel.errors.lock().push_back(SendError::Unknown("silence".to_owned()));
        assert!(fixture.flush().await.is_empty());
        assert_eq!(fixture.store.outbox_counts().await.unwrap().parked, parked);
    }
}
