//! What is said on Discord while no session hears it.

use super::*;
use crate::support::discord::VIEW_CHANNEL;

const HISTORY: &str = "GET /channels/*/messages";

#[tokio::test]
async fn a_mention_is_answered_in_a_channel_or_thread_that_has_no_conversation() {
    let mut bot = start(Channel::Discord, "").await;
    bot.discord.thread_on(&bot.group().say(Post::mention("before"))).await.expect("before").await;
    bot.kill().await;
    let again = bot.group().say(Post::mention("again"));
    let post = bot.discord.forum_post("Printer", "It jams.");
    post.say(Post::mention("any idea?"));
    bot.serve().await;
    bot.discord.thread_on(&again).await.expect("again").await;
    post.expect("any idea?").await;
    assert_eq!(runs(&bot), 3);
}

#[tokio::test]
async fn nothing_from_before_the_first_start_is_run() {
    let mut bot = Bot::prepare(Channel::Discord, &table(Channel::Discord, "open_threads = false")).await;
    bot.group().say(Post::mention("long ago"));
    bot.chat.say("long ago");
    bot.serve().await;
    bot.kill().await;
    bot.group().say(Post::mention("missed"));
    bot.chat.say("missed");
    bot.serve().await;
    for chat in [bot.group(), bot.chat.clone()] {
        chat.expect("missed").await;
    }
    assert!(bot.model.prompts.matching(|prompt| prompt.mentions("long ago")).is_empty());
}

#[tokio::test]
async fn a_mention_that_opened_a_thread_is_not_run_again_once_its_id_is_pruned() {
    let mut bot = start(Channel::Discord, "").await;
    let opener = bot.group().say(Post::mention("before"));
    bot.discord.thread_on(&opener).await.expect("before").await;
    bot.kill().await;
    bot.home.sql("DELETE FROM inbox").await;
    bot.group().say("/help");
    bot.serve().await;
    bot.group().expect(says("command-goal-from-chat")).await;
    assert_eq!(bot.home.count(&format!("inbox WHERE id LIKE '%{}'", opener.id)).await, 0);
}

#[tokio::test]
async fn the_first_direct_message_of_a_listed_or_paired_person_is_answered() {
    let mut bot = start(Channel::Discord, &format!("allow = [7001, {}]", BOB.id)).await;
    bot.discord.give_role(CAROL, 7001);
    bot.kill().await;
    bot.home.sql(&format!("INSERT INTO users (id, is_paired) VALUES ('discord:{}', 1)", STRANGER.id)).await;
    let chats = [bot.private(BOB), bot.private(STRANGER)];
    for chat in &chats {
        chat.say("my first message");
    }
    bot.serve().await;
    for chat in &chats {
        chat.expect("echo: my first message").await;
    }
}

#[tokio::test]
async fn anyone_elses_first_direct_message_is_read_ahead_of_their_next() {
    let mut bot = start(Channel::Discord, "allow = [\"*\"]").await;
    bot.kill().await;
    let chat = bot.private(STRANGER);
    chat.say("missed");
    bot.serve().await;
    chat.ask("afterwards", "afterwards").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join(" ");
    assert_eq!(heard.split_whitespace().collect::<Vec<_>>(), ["missed", "afterwards"]);
}

#[tokio::test]
async fn quiet_and_hidden_channels_are_not_asked_for() {
    let mut bot = Bot::prepare(Channel::Discord, &table(Channel::Discord, "open_threads = false")).await;
    let (quiet, hidden, busy) = (bot.discord.channel(700), bot.discord.channel(701), bot.discord.channel(702));
    quiet.say("long ago");
    bot.discord.deny(&hidden, VIEW_CHANNEL);
    bot.serve().await;
    bot.kill().await;
    hidden.say("among ourselves");
    busy.say(Post::mention("missed"));
    bot.serve().await;
    busy.expect("missed").await;
    assert!(bot.discord.calls_to(HISTORY).iter().all(|call| call.is("702/messages")));
}

#[tokio::test]
async fn a_mention_during_a_servers_outage_is_answered() {
    let bot = start(Channel::Discord, "open_threads = false").await;
    let channel = bot.group();
    channel.ask(Post::mention("before"), "before").await;
    bot.discord.outage(|| {
        channel.say(Post::mention("missed"));
    });
    channel.expect("missed").await;
    assert_eq!((runs(&bot), times_heard(&bot, "before")), (2, 1));
}
