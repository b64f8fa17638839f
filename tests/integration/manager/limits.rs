use super::*;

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
async fn runs_beyond_the_limit_are_refused_at_once() {
    let bot = Bot::with("[limits]\nconcurrent_runs = 1").await;
    let _held = hold_run(&bot, &bot.chat, "slow").await;
    bot.private(BOB).ask("me too", says("overloaded")).await;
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
