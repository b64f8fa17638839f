//! What a chat ends up with when its platform misbehaves.

use super::{DISCORD_SEND, answering, long_answer, settled};
use crate::support::*;
use std::time::Duration;

#[tokio::test]
async fn a_telegram_send_whose_response_was_lost_is_repeated_once_and_says_so() {
    let bot = answering("The room is booked.").await;
    bot.telegram.faults.on("sendMessage").lose();
    bot.chat.ask("hi", says("delivery-possible-repeat").and("The room is booked.")).await;
    settled(&bot.home).await;
    assert_eq!((bot.chat.texts()[0].as_str(), bot.chat.texts().len()), ("The room is booked.", 2));
}

#[tokio::test]
async fn a_discord_send_whose_response_was_lost_shows_once() {
    let bot = Bot::on(Channel::Discord, "").await;
    bot.discord.faults.on(DISCORD_SEND).lose();
    bot.chat.ask("/help", "/goal").await;
    settled(&bot.home).await;
    let sends = bot.discord.calls_to(DISCORD_SEND);
    assert_eq!(sends[0].body, sends[1].body);
    assert_eq!(bot.chat.messages().len(), sends.len() - 1);
}

#[tokio::test]
async fn a_discord_send_that_is_repeated_after_a_long_outage_says_so() {
    repeat_on_discord_after(600_000).await;
}

#[tokio::test]
async fn a_discord_send_that_is_repeated_after_the_clock_was_set_back_says_so() {
    repeat_on_discord_after(-600_000).await;
}

async fn repeat_on_discord_after(milliseconds: i64) {
    let mut bot = Bot::on(Channel::Discord, "").await;
    let sending = bot.discord.faults.on(DISCORD_SEND).hold_after();
    bot.chat.say("/status");
    sending.reached().await;
    bot.kill().await;
    bot.home.sql(&format!("UPDATE outbox SET created_at = created_at - ({milliseconds})")).await;
    bot.serve().await;
    bot.chat.expect(says("delivery-possible-repeat")).await;
}

#[tokio::test]
async fn a_crash_during_a_send_marks_that_part_alone_as_a_possible_repeat() {
    let mut bot = answering(&long_answer(3)).await;
    let sending = bot.telegram.faults.on("sendMessage").containing("part1").hold_after();
    bot.chat.say("hi");
    sending.reached().await;
    bot.restart().await;
    bot.chat.expect("end2").await;
    let marked = says("delivery-possible-repeat");
    assert_eq!(["part0", "part1", "part2"].map(|part| bot.chat.count(part)), [1, 2, 1]);
    assert_eq!((bot.chat.count(&marked), bot.chat.count(marked.and("part1"))), (1, 1));
}

#[tokio::test]
async fn a_split_reply_resumes_at_the_refused_part_and_stays_ahead_of_the_next_reply() {
    let bot = answering(&long_answer(3)).await;
    bot.telegram.faults.on("sendMessage").containing("part1").inject(Fault::Answer(Telegram::flood(1)));
    bot.chat.ask("hi", "part0").await;
    bot.chat.echo("next").await;
    let texts = bot.chat.finals();
    assert_eq!(texts.iter().map(|text| &text[..5]).collect::<Vec<_>>(), ["part0", "part1", "part2", "echo:"]);
}

#[tokio::test]
async fn a_rate_limit_holds_its_chat_for_the_whole_wait_and_no_other() {
    let bot = answering("first").await;
    bot.telegram.faults.on("sendMessage").containing("first").inject(Fault::Answer(Telegram::flood(600)));
    bot.chat.say("first");
    bot.server().logged("will be tried again").await;
    bot.private(BOB).echo("second").await;
    let wait = bot.home.sql("SELECT due - created_at FROM outbox WHERE attempts > 0").await[0][0].as_u64().unwrap();
    assert!(Duration::from_millis(wait) >= Duration::from_secs(599), "{wait}");
    assert!(bot.chat.messages().is_empty());
}

#[tokio::test]
async fn refused_markup_is_sent_once_more_as_plain_text() {
    let bot = answering("**Call** [the desk](https://example.test/desk) if a < b").await;
    let refusal = Telegram::error(400, "Bad Request: can't parse entities: Unsupported start tag");
    bot.telegram.faults.on("sendMessage").inject(Fault::Answer(refusal));
    let sent = bot.chat.ask("hi", "the desk").await;
    assert_eq!(sent.markup, "Call the desk (https://example.test/desk) if a < b");
    assert_eq!(bot.telegram.calls.matching(|call| call.is("sendMessage") && !Telegram::is_preview(call)).len(), 2);
}

#[tokio::test]
async fn a_reply_that_can_never_be_sent_is_parked_and_holds_nothing_up() {
    let bot = Bot::start().await;
    bot.telegram.set_blocked(&bot.chat, true);
    bot.chat.say("first");
    bot.server().logged("a notice or a card's update was not delivered").await;
    bot.telegram.set_blocked(&bot.chat, false);
    bot.chat.echo("second").await;
    assert_eq!(bot.chat.finals().len(), 1);
    let listed = bot.home.run(&["outbox"]).await.success();
    assert!(listed.contains("echo: first") && listed.contains("blocked"), "{listed}");
}
