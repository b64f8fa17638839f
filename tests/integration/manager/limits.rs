use super::*;
use chrono::{TimeDelta, Utc};

#[tokio::test]
async fn past_a_limit_the_refusal_is_clear_and_others_are_served() {
    let bot = Bot::with("[limits]\nmessage_chars = 20\nqueue = 2").await;
    bot.chat.ask("x".repeat(21), says("too-long")).await;
    let held = hold_run(&bot, &bot.chat, "slow").await;
    bot.chat.say("one");
    bot.chat.say("two");
    bot.chat.ask("three", says("queue-full")).await;
    bot.private(BOB).echo("unaffected").await;
    held.release();
    assert!(!bot.chat.expect("echo: one").await.text.contains("three"));
}

#[tokio::test]
async fn one_member_gets_half_of_a_groups_queue() {
    let bot = Bot::with("[limits]\nqueue = 4").await;
    let (group, bob) = (bot.group(), bot.group().by(BOB));
    let held = hold_run(&bot, &group, Post::mention("slow")).await;
    for word in ["one", "two", "three", "four", "five"] {
        bob.say(Post::mention(word));
    }
    group.expect_reaction(&group.by(CAROL).say(Post::mention("my first"))).await;
    group.expect(says("skipped").and("Bob").and(": 2.")).await;
    held.release();
    assert!(!group.expect(Matcher::from("echo: Bob: one").and("two")).await.text.contains("three"));
    group.expect("echo: Carol: my first").await;
    assert_eq!(group.count(says("queue-full")), 1);
}

#[tokio::test]
async fn a_redelivered_message_is_counted_once() {
    let bot = Bot::with("[limits]\nmessages_per_minute = 2").await;
    let now = Utc::now();
    let first = bot.chat.say(Post::text("first").written_at(now));
    for _ in 0..10 {
        bot.telegram.raw_update(first.events[0].clone());
    }
    bot.chat.ask(Post::text("second").written_at(now), "second").await;
    assert_eq!(bot.chat.count(says("too-fast")), 0);
}

#[tokio::test]
async fn a_backlog_is_counted_by_when_it_was_sent_and_what_is_skipped_is_reported() {
    let mut bot = Bot::prepare(Channel::Telegram, "[limits]\nmessages_per_minute = 5").await;
    let (bob, start) = (bot.private(BOB), Utc::now() - TimeDelta::hours(2));
    for number in 0..12 {
        let post = Post::text(&format!("note {number:02}"));
        bot.chat.say(post.clone().written_at(start + TimeDelta::minutes(5 * number)));
        bob.say(post.written_at(start));
    }
    bot.serve().await;
    bot.chat.expect("note 11").await;
    bob.expect("note 04").await;
    bob.expect(says("skipped").and(": 6.")).await;
    let answered = |chat: &Chat| chat.finals().concat().matches("note ").count();
    assert_eq!((answered(&bot.chat), answered(&bob), bob.count(says("too-fast"))), (12, 5, 1));
}

#[tokio::test]
async fn a_flood_is_refused_but_stop_still_works() {
    let bot = Bot::with("[limits]\nmessages_per_minute = 2").await;
    // More than two minutes' worth, in case the minute turns.
    for _ in 0..5 {
        bot.chat.say("/status");
    }
    bot.chat.expect(says("too-fast")).await;
    bot.chat.ask("/stop", says("stop-nothing")).await;
    bot.private(BOB).echo("unaffected").await;
}

#[tokio::test]
async fn daily_tokens_count_every_call_and_admins_are_warned_once() {
    let bot = Bot::with("[limits]\ndaily_tokens_per_user = 100").await;
    bot.chat.ask("/start", says("welcome")).await;
    let bob = bot.private(BOB);
    bob.echo("fifteen tokens").await;
    bot.model.synthesis(plan("Nothing").usage(60, 10));
    bob.ask("/goal draft", says("draft")).await;
    bot.chat.expect(says("spending-warning").and("85")).await;
    bob.echo("fifteen more").await;
    bob.ask("too many", says("failure-budget-exceeded")).await;
    bob.ask("/usage", says("usage-user-today").and("100 of 100")).await;
    bot.chat.echo("someone else").await;
    assert_eq!(bot.chat.count(says("spending-warning")), 1);
}
