//! What every channel does in a private chat.

use super::*;
use std::time::Duration;

on_every_platform!(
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

async fn press_confirmed(bot: &Bot) {
    if let Some(route) = bot.platform.facts().press_route {
        wire(bot).called(route).await;
    }
}

async fn a_message_is_answered_once<S: StandIn>() {
    let bot = start_on::<S>("").await;
    bot.chat.echo("你好 🦊").await;
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), bot.chat.finals().len()), (2, 2));
    assert!(wire(&bot).refusals.all().is_empty());
}

async fn a_chat_keeps_its_thread_until_new<S: StandIn>() {
    let bot = start_on::<S>("").await;
    bot.chat.echo("my code word is maple").await;
    bot.chat.echo("what is it").await;
    assert_eq!(times_heard(&bot, "maple"), 1);
    bot.chat.ask("/new", anything()).await;
    bot.chat.echo("and now").await;
    assert_eq!(times_heard(&bot, "maple"), 0);
}

async fn a_burst_is_heard_in_order<S: StandIn>() {
    let bot = start_on::<S>("").await;
    let words: Vec<String> = (10..20).map(|number| format!("word{number}")).collect();
    for word in &words {
        bot.chat.say(word);
    }
    bot.chat.expect("word19").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join(" ");
    assert_eq!(heard.split_whitespace().filter(|word| word.starts_with("word")).collect::<Vec<_>>(), words);
}

async fn a_message_delivered_again_runs_once<S: StandIn>() {
    let mut bot = start_on::<S>("").await;
    let said = bot.chat.say("book a room for Monday");
    bot.chat.expect("book a room").await;
    bot.kill().await;
    // Some platforms repeat an event to a new connection, and some only within a session.
    bot.chat.redeliver(&said);
    bot.serve().await;
    bot.chat.redeliver(&said);
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "book a room")), (2, 1));
}

async fn messages_sent_during_downtime_are_answered<S: StandIn>() {
    let mut bot = start_on::<S>("").await;
    needs!(bot, Backlog);
    bot.chat.echo("before").await;
    bot.kill().await;
    bot.platform.outlast_downtime();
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

async fn a_failing_store_loses_no_message<S: StandIn>() {
    let bot = start_on::<S>("").await;
    bot.chat.echo("before").await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away; ALTER TABLE deferred_updates RENAME TO away").await;
    bot.chat.say("meanwhile");
    bot.server().logged(says("channel-store-failed")).await;
    assert!(bot.platform.unconfirmed_events().is_none_or(|count| count == 1));
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox; ALTER TABLE away RENAME TO deferred_updates").await;
    bot.chat.expect("echo: meanwhile").await;
}

async fn edits_start_nothing<S: StandIn>() {
    let bot = start_on::<S>("").await;
    let said = bot.chat.say("teh plan");
    bot.chat.expect("teh plan").await;
    bot.chat.edit(&said, "the plan");
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "the plan")), (2, 0));
}

async fn a_button_answers_a_question<S: StandIn>() {
    let bot = start_on::<S>("").await;
    let asked = question(&bot, &bot.chat).await;
    bot.model.chat("Booked.");
    bot.chat.press(&asked, "Hangzhou");
    bot.chat.expect("Booked.").await;
    assert!(bot.model.last(Purpose::Chat).turns.last().unwrap().text.contains("Hangzhou"));
    press_confirmed(&bot).await;
}

async fn a_button_that_means_nothing_starts_nothing<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, Buttons);
    let answer = bot.chat.echo("hello").await;
    bot.chat.press_data(&answer, "left by another program");
    press_confirmed(&bot).await;
    bot.chat.echo("ping").await;
    assert_eq!((runs(&bot), bot.chat.finals().len()), (2, 2));
}

async fn a_waiting_message_gets_a_reaction<S: StandIn>() {
    let bot = start_on::<S>("").await;
    let Some(reaction) = bot.platform.facts().reaction else { return };
    let thinking = Barrier::new();
    bot.model.chat(Reply::text("Done.").after(&thinking));
    bot.chat.say("take your time");
    thinking.reached().await;
    let waiting = bot.chat.say("one more thing");
    assert_eq!(bot.chat.expect_reaction(&waiting).await, reaction);
    thinking.release();
    bot.chat.expect("one more thing").await;
}

async fn a_slow_answer_shows_typing<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, Typing);
    bot.model.chat(Reply::hang());
    bot.chat.say("take your time");
    bot.chat.expect_typing().await;
}

async fn a_rate_limit_is_waited_out<S: StandIn>() {
    let bot = start_on::<S>("").await;
    wire(&bot).faults.on(bot.platform.facts().send_route).inject(Fault::Answer(bot.platform.facts().rate_limit));
    bot.chat.echo("hello").await;
    let sends = wire(&bot).calls_to(bot.platform.facts().send_route);
    assert_eq!((sends.len(), bot.chat.finals().len()), (2, 1));
    assert!(sends[1].at - sends[0].at >= Duration::from_secs(1));
}

async fn a_blocked_chat_holds_up_no_other<S: StandIn>() {
    let bot = start_on::<S>("").await;
    let blocked = bot.private(BOB);
    bot.platform.block(&blocked);
    blocked.say("unanswerable");
    bot.server().logged("is parked").await;
    bot.chat.echo("ping").await;
    assert_eq!(
        wire(&bot)
            .calls
            .matching(|call| call.is(bot.platform.facts().send_route) && call.mentions("unanswerable"))
            .len(),
        1
    );
}

async fn a_rejected_token_is_explained<S: StandIn>() {
    let bot = Bot::prepare_on(S::start().await, "").await;
    bot.configure_channel(bot.platform.facts().wrong_credentials);
    let serve = bot.home.spawn(&["serve"]);
    let key = bot.platform.facts().rejected;
    serve.logged(says(key)).await;
    assert!(!serve.log().contains("not-the-right-token"));
}

async fn the_token_stays_out_of_the_log<S: StandIn>() {
    let bot = Bot::prepare_on(S::start().await, "").await;
    wire(&bot).faults.on("*").always().inject(Fault::Disconnect);
    let serve = bot.home.spawn(&["serve"]);
    let Facts { unreachable: key, secret: token, .. } = bot.platform.facts();
    let line = serve.logged(says(key)).await;
    assert!(!line.contains(&wire(&bot).url), "{line}");
    assert!(!serve.log().contains(&token[10..]));
}

async fn a_channel_is_ready_once_it_hears<S: StandIn>() {
    let bot = Bot::prepare_on(S::start().await, "").await;
    let first_call = bot.platform.facts().listen_route;
    let deaf = wire(&bot).faults.on(first_call).hold_before();
    let serve = bot.home.serve().await;
    deaf.reached().await;
    assert_eq!(serve.api().get("/ready").await.status, 503);
    deaf.release();
    readiness(&serve.api(), 200).await;
}

async fn a_stop_signal_ends_the_listening<S: StandIn>() {
    let mut bot = start_on::<S>("").await;
    bot.chat.echo("hello").await;
    bot.server().terminate();
    bot.server_mut().finish().await.success();
}
