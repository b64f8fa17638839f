//! What every channel does in a private chat.

use super::*;
use std::time::Duration;

on_every_channel!(
    a_message_is_answered_once,
    a_chat_keeps_its_thread_until_new,
    a_burst_is_heard_in_order,
    a_message_delivered_again_runs_once,
    messages_sent_during_downtime_are_answered,
    a_failing_store_loses_no_message,
    edits_start_nothing,
    a_button_answers_a_question,
    a_button_that_means_nothing_starts_nothing,
    a_waiting_message_gets_a_reaction,
    a_slow_answer_shows_typing,
    a_rate_limit_is_waited_out,
    a_blocked_chat_holds_up_no_other,
    a_rejected_token_is_explained,
    the_token_stays_out_of_the_log,
    a_channel_is_ready_once_it_hears,
    a_stop_signal_ends_the_listening,
);

async fn a_message_is_answered_once(channel: Channel) {
    let bot = start(channel, "").await;
    bot.chat.echo("你好 🦊").await;
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), bot.chat.messages().len()), (2, 2));
    assert!(wire(&bot).refusals.all().is_empty());
}

async fn a_chat_keeps_its_thread_until_new(channel: Channel) {
    let bot = start(channel, "").await;
    bot.chat.echo("my code word is maple").await;
    bot.chat.echo("what is it").await;
    assert_eq!(times_heard(&bot, "maple"), 1);
    bot.chat.ask("/new", anything()).await;
    bot.chat.echo("and now").await;
    assert_eq!(times_heard(&bot, "maple"), 0);
}

async fn a_burst_is_heard_in_order(channel: Channel) {
    let bot = start(channel, "").await;
    let words: Vec<String> = (10..20).map(|number| format!("word{number}")).collect();
    for word in &words {
        bot.chat.say(word);
    }
    bot.chat.expect("word19").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join(" ");
    assert_eq!(heard.split_whitespace().filter(|word| word.starts_with("word")).collect::<Vec<_>>(), words);
}

async fn a_message_delivered_again_runs_once(channel: Channel) {
    let mut bot = start(channel, "").await;
    let said = bot.chat.say("book a room for Monday");
    bot.chat.expect("book a room").await;
    bot.kill().await;
    // Telegram repeats an update to the first poll; Discord can repeat one only within a session.
    bot.chat.redeliver(&said);
    bot.serve().await;
    if channel == Channel::Discord {
        bot.chat.redeliver(&said);
    }
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "book a room")), (2, 1));
}

async fn messages_sent_during_downtime_are_answered(channel: Channel) {
    let mut bot = start(channel, "").await;
    bot.chat.echo("before").await;
    bot.kill().await;
    bot.discord.forget_session();
    bot.chat.say("first missed");
    bot.chat.say("second missed");
    bot.serve().await;
    bot.chat.echo("afterwards").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join("\n");
    assert_eq!(
        heard.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>(),
        ["before", "first missed", "second missed", "afterwards"]
    );
}

async fn a_failing_store_loses_no_message(channel: Channel) {
    let bot = start(channel, "").await;
    bot.chat.echo("before").await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away; ALTER TABLE deferred_updates RENAME TO away").await;
    bot.chat.say("meanwhile");
    bot.server().logged(says("channel-store-failed")).await;
    assert_eq!(bot.telegram.unconfirmed().len(), usize::from(channel == Channel::Telegram));
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox; ALTER TABLE away RENAME TO deferred_updates").await;
    bot.chat.expect("echo: meanwhile").await;
}

async fn edits_start_nothing(channel: Channel) {
    let bot = start(channel, "").await;
    let said = bot.chat.say("teh plan");
    bot.chat.expect("teh plan").await;
    bot.chat.edit(&said, "the plan");
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "the plan")), (2, 0));
}

async fn a_button_answers_a_question(channel: Channel) {
    let bot = start(channel, "").await;
    let asked = question(&bot, &bot.chat).await;
    bot.model.chat("Booked.");
    bot.chat.press(&asked, "Hangzhou");
    bot.chat.expect("Booked.").await;
    assert!(bot.model.last(Purpose::Chat).turns.last().unwrap().text.contains("Hangzhou"));
    wire(&bot).called(if channel == Channel::Telegram { "answerCallbackQuery" } else { "callback" }).await;
}

async fn a_button_that_means_nothing_starts_nothing(channel: Channel) {
    let bot = start(channel, "").await;
    let answer = bot.chat.echo("hello").await;
    bot.chat.press_data(&answer, "left by another program");
    wire(&bot).called(if channel == Channel::Telegram { "answerCallbackQuery" } else { "callback" }).await;
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), bot.chat.messages().len()), (2, 2));
}

async fn a_waiting_message_gets_a_reaction(channel: Channel) {
    let bot = start(channel, "").await;
    let thinking = Barrier::new();
    bot.model.chat(Reply::text("Done.").after(&thinking));
    bot.chat.say("take your time");
    thinking.reached().await;
    let waiting = bot.chat.say("one more thing");
    assert_eq!(bot.chat.expect_reaction(&waiting).await, if channel == Channel::Telegram { "👀" } else { "⏳" });
    thinking.release();
    bot.chat.expect("one more thing").await;
}

async fn a_slow_answer_shows_typing(channel: Channel) {
    let bot = start(channel, "").await;
    bot.model.chat(Reply::hang());
    bot.chat.say("take your time");
    bot.chat.expect_typing().await;
}

async fn a_rate_limit_is_waited_out(channel: Channel) {
    let bot = start(channel, "").await;
    let flood = if channel == Channel::Telegram { Telegram::flood(1) } else { Discord::flood(1.0) };
    wire(&bot).faults.on(send_route(channel)).inject(Fault::Answer(flood));
    bot.chat.echo("hello").await;
    let sends = wire(&bot).calls_to(send_route(channel));
    assert_eq!((sends.len(), bot.chat.messages().len()), (2, 1));
    assert!(sends[1].at - sends[0].at >= Duration::from_secs(1));
}

async fn a_blocked_chat_holds_up_no_other(channel: Channel) {
    let bot = start(channel, "").await;
    let blocked = bot.private(BOB);
    match channel {
        Channel::Telegram => bot.telegram.set_blocked(&blocked, true),
        Channel::Discord => bot.discord.set_blocked(&blocked, true),
    }
    blocked.say("unanswerable");
    wire(&bot).refusals.wait_for(|refusal| refusal.call.mentions("unanswerable")).await;
    bot.chat.echo("ping").await;
    assert_eq!(
        wire(&bot).calls.matching(|call| call.is(send_route(channel)) && call.mentions("unanswerable")).len(),
        1
    );
}

async fn a_rejected_token_is_explained(channel: Channel) {
    let bot = Bot::prepare(channel, &table(channel, "token = \"7000001:not-the-right-token\"")).await;
    let serve = bot.home.spawn(&["serve"]);
    let key = if channel == Channel::Telegram { "telegram-token-rejected" } else { "discord-token-rejected" };
    serve.logged(says(key)).await;
    assert!(!serve.log().contains("not-the-right-token"));
}

async fn the_token_stays_out_of_the_log(channel: Channel) {
    let bot = Bot::prepare(channel, "").await;
    wire(&bot).faults.on("*").always().inject(Fault::Disconnect);
    let serve = bot.home.spawn(&["serve"]);
    let (key, token) = match channel {
        Channel::Telegram => ("telegram-unreachable", Telegram::TOKEN),
        Channel::Discord => ("discord-unreachable", Discord::TOKEN),
    };
    let line = serve.logged(says(key)).await;
    assert!(!line.contains(&wire(&bot).url), "{line}");
    assert!(!serve.log().contains(&token[10..]));
}

async fn a_channel_is_ready_once_it_hears(channel: Channel) {
    let bot = Bot::prepare(channel, "").await;
    let first_call = if channel == Channel::Telegram { "getUpdates" } else { "gateway/bot" };
    let deaf = wire(&bot).faults.on(first_call).hold_before();
    let serve = bot.home.serve().await;
    deaf.reached().await;
    assert_eq!(serve.api().get("/ready").await.status, 503);
    deaf.release();
    readiness(&serve.api(), 200).await;
}

async fn a_stop_signal_ends_the_listening(channel: Channel) {
    let mut bot = start(channel, "").await;
    bot.chat.echo("hello").await;
    bot.server().terminate();
    bot.server_mut().finish().await.success();
}
