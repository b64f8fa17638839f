//! Discord's gateway: sessions, breaks and catching up.

use super::*;

const IDENTIFY: u8 = 2;
const RESUME: u8 = 6;

fn sent(bot: &Bot, opcode: u8) -> usize {
    bot.discord.frames.matching(|frame| frame["op"] == opcode).len()
}

#[tokio::test]
async fn a_break_is_resumed_with_nothing_lost() {
    let bot = start(Channel::Discord, "").await;
    bot.chat.echo("before").await;
    for code in [1006, 4000] {
        bot.discord.close(code);
        bot.chat.echo(&format!("during {code}")).await;
    }
    assert_eq!((sent(&bot, IDENTIFY), sent(&bot, RESUME), runs(&bot)), (1, 2, 3));
}

#[tokio::test]
async fn failing_resumes_end_in_a_new_session() {
    let bot = start(Channel::Discord, "").await;
    bot.chat.echo("before").await;
    bot.discord.refuse_resume(Some(1005));
    bot.discord.close(1006);
    bot.chat.echo("meanwhile").await;
    assert_eq!((sent(&bot, IDENTIFY), sent(&bot, RESUME)), (2, 3));
}

#[tokio::test]
async fn a_forgotten_session_is_replaced_and_caught_up() {
    let bot = start(Channel::Discord, "").await;
    bot.chat.echo("before").await;
    bot.discord.forget_session();
    bot.discord.close(4000);
    bot.chat.echo("meanwhile").await;
    assert_eq!((sent(&bot, IDENTIFY), sent(&bot, RESUME), runs(&bot)), (2, 1, 2));
}

#[tokio::test]
async fn catching_up_reads_every_page_and_knows_roles() {
    let mut bot = start(Channel::Discord, "allow = [7001]\nopen_threads = false").await;
    bot.discord.give_role(STRANGER, 7001);
    let channel = bot.group().by(STRANGER);
    channel.ask(Post::mention("before"), Matcher::from("echo:").and("before")).await;
    bot.kill().await;
    for number in 0..120 {
        channel.say(format!("chatter {number}"));
    }
    channel.say(Post::mention("missed"));
    bot.discord.faults.on("GET /channels/*/messages").inject(Fault::Answer(Discord::flood(0.05)));
    bot.serve().await;
    channel.expect(Matcher::from("echo:").and("missed")).await;
    assert_eq!((runs(&bot), times_heard(&bot, "chatter")), (2, 0));
}

#[tokio::test]
async fn catching_up_leaves_alone_what_was_heard_before_even_once_its_ids_are_pruned() {
    let mut bot = Bot::prepare(Channel::Discord, "").await;
    bot.discord.set_heartbeat(500);
    bot.serve().await;
    bot.group().ask("/help", says("command-goal-from-chat")).await;
    let opener = bot.group().say(Post::mention("opens a thread"));
    bot.discord.thread_on(&opener).await.expect("echo:").await;
    until_heard(&bot, &opener).await;

    bot.kill().await;
    bot.home.sql("DELETE FROM inbox").await;
    bot.group().say("/status");
    bot.serve().await;
    bot.group().until(|all| all.len() >= 2).await;
    assert_eq!(bot.home.count(&format!("inbox WHERE id LIKE '%{}'", opener.id)).await, 0);
    assert_eq!(runs(&bot), 1);
}

#[tokio::test]
async fn catching_up_outlasts_a_failing_api() {
    let mut bot = start(Channel::Discord, "").await;
    bot.chat.echo("before").await;
    bot.kill().await;
    bot.chat.say("missed");
    bot.discord.faults.on("GET /channels/*/messages").times(4).answer(502, "Bad Gateway");
    bot.serve().await;
    bot.chat.expect("echo: missed").await;
}

#[tokio::test]
async fn a_missing_intent_stops_discord_alone() {
    let bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&bot.discord.settings());
    bot.discord.refuse_identify(Some(4014));
    let serve = bot.home.serve().await;
    serve.logged(says("discord-needs-intent")).await;
    bot.chat.echo("hello").await;
    assert_eq!((sent(&bot, IDENTIFY), serve.api().get("/ready").await.status), (1, 503));
}

#[tokio::test]
async fn a_failed_gateway_lookup_is_retried_at_the_same_server() {
    let mut bot = Bot::prepare(Channel::Discord, "").await;
    bot.discord.faults.on("gateway/bot").times(2).answer(502, "Bad Gateway");
    bot.serve().await;
    bot.chat.echo("hello").await;
    assert_eq!(bot.discord.calls_to("gateway/bot").len(), 3);
}

#[tokio::test]
async fn the_last_sign_ins_of_the_day_are_spared() {
    let bot = Bot::prepare(Channel::Discord, "").await;
    next_gateway(&bot, &bot.discord.url.replace("http", "ws"), 2);
    let serve = bot.home.serve().await;
    serve.logged(says("discord-few-sessions")).await;
    assert_eq!((serve.api().get("/ready").await.status, sent(&bot, IDENTIFY)), (503, 0));
}

#[tokio::test]
async fn an_unreadable_event_blocks_no_other() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.dispatch("MESSAGE_CREATE", json!({"id": ["odd"]}));
    bot.discord.dispatch("SOMETHING_NEW", json!(7));
    bot.chat.echo("hello").await;
    bot.server().logged("cannot be read").await;
    assert_eq!((sent(&bot, IDENTIFY), sent(&bot, RESUME)), (1, 0));
}

#[tokio::test]
async fn a_send_whose_answer_is_lost_shows_once() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on(DISCORD_SEND).lose();
    // A command has no preview, which would take the fault.
    bot.chat.ask("/timezone", says("timezone-default")).await;
    bot.chat.ask("/status", says("status-idle")).await;
    assert_eq!((bot.discord.calls_to(DISCORD_SEND).len(), bot.chat.count(says("timezone-default"))), (3, 1));
}

#[tokio::test]
async fn a_global_rate_limit_holds_every_chat() {
    let bot = start(Channel::Discord, "").await;
    let limit = json!({"message": "You are being rate limited.", "retry_after": 1.0, "global": true});
    bot.discord.faults.on(DISCORD_SEND).answer(429, limit);
    bot.chat.say("hello");
    let refused = bot.discord.called(DISCORD_SEND).await;
    bot.private(BOB).echo("me too").await;
    let next = &bot.discord.calls_to(DISCORD_SEND)[1];
    assert!((next.at - refused.at).as_secs() >= 1);
}
