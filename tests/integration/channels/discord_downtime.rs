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
    bot.discord.begin_outage();
    channel.say(Post::mention("missed"));
    bot.discord.end_outage();
    channel.expect("missed").await;
    assert_eq!((runs(&bot), times_heard(&bot, "before")), (2, 1));
}

#[tokio::test]
async fn a_conversation_whose_thread_is_archived_during_an_outage_is_caught_up_on() {
    let mut bot = start(Channel::Discord, "").await;
    let thread = bot.discord.thread_on(&bot.group().say(Post::mention("before"))).await;
    thread.expect("before").await;
    bot.restart().await;
    // It waits behind the new session's own catching up.
    thread.ask("back again", "back again").await;
    bot.discord.begin_outage();
    thread.say("missed");
    bot.discord.archive_thread(&thread);
    bot.discord.end_outage();
    thread.expect("missed").await;
}

/// A bot that was killed in its server's outage, once it had noted a later direct message as heard. A mention waits in
/// each of the two channels, of which only the first has a conversation.
async fn killed_in_an_outage() -> (Bot, [Chat; 2]) {
    let mut bot = Bot::prepare(Channel::Discord, &table(Channel::Discord, "open_threads = false")).await;
    let channels = [bot.group(), bot.discord.channel(700)];
    bot.discord.set_heartbeat(500);
    bot.serve().await;
    channels[0].ask(Post::mention("before"), "before").await;
    bot.discord.begin_outage();
    for channel in &channels {
        channel.say(Post::mention("missed"));
    }
    let later = bot.chat.say("elsewhere");
    bot.chat.expect("echo: elsewhere").await;
    until_heard(&bot, &later).await;
    bot.kill().await;
    (bot, channels)
}

#[tokio::test]
async fn an_outage_that_ends_while_the_bot_is_down_is_caught_up_on() {
    let (mut bot, channels) = killed_in_an_outage().await;
    bot.discord.end_outage();
    bot.serve().await;
    for channel in &channels {
        channel.expect("missed").await;
    }
    assert_eq!(runs(&bot), 4);
}

#[tokio::test]
async fn an_outage_that_outlasts_a_restart_is_caught_up_on() {
    let (mut bot, channels) = killed_in_an_outage().await;
    bot.serve().await;
    bot.chat.echo("back again").await;
    channels[0].by(BOB).say(Post::mention("still out"));
    bot.discord.end_outage();
    for channel in &channels {
        channel.expect("missed").await;
    }
    channels[0].expect("still out").await;
}

/// To more than it takes Discord to archive a thread.
async fn lengthen_downtime(bot: &Bot) {
    let two_hours = 7_200_000_i64 << 22;
    bot.home.sql(&format!("UPDATE heard SET message = CAST(CAST(message AS BIGINT) - {two_hours} AS TEXT)")).await;
}

#[tokio::test]
async fn a_mention_in_a_thread_that_has_been_archived_since_is_answered() {
    let mut bot = start(Channel::Discord, "").await;
    bot.kill().await;
    lengthen_downtime(&bot).await;
    let threads = [bot.discord.thread(&bot.group(), 799), bot.discord.forum_post("Printer", "It jams.")];
    for thread in &threads {
        thread.say(Post::mention("any idea?"));
        bot.discord.archive_thread(thread);
    }
    // These fill the channel's first page.
    for id in 800..900 {
        bot.discord.archive_thread(&bot.discord.thread(&bot.group(), id));
    }
    bot.serve().await;
    for thread in &threads {
        thread.expect("any idea?").await;
    }
    assert_eq!(bot.discord.calls_to(HISTORY).len(), 2);
}

#[tokio::test]
async fn a_chat_whose_history_fails_past_a_calls_retries_is_read_later() {
    let mut bot = killed_before_a_message().await;
    bot.discord.faults.on(HISTORY).times(10).inject(Fault::Answer(Discord::flood(0.01)));
    bot.serve().await;
    bot.server().logged("cannot catch up on a chat").await;
    bot.chat.expect("echo: missed").await;
}

#[tokio::test]
async fn a_direct_chat_that_is_not_found_within_a_calls_retries_is_looked_for_again() {
    let mut bot = start(Channel::Discord, &format!("allow = [{}]", BOB.id)).await;
    bot.kill().await;
    let (chat, flood) = (bot.private(BOB), Fault::Answer(Discord::flood(0.01)));
    chat.say("my first message");
    bot.discord.faults.on("POST /users/@me/channels").containing(&BOB.id.to_string()).times(10).inject(flood);
    bot.serve().await;
    chat.expect("echo: my first message").await;
}

/// A bot that has answered Ada, and was down for her next message.
async fn killed_before_a_message() -> Bot {
    let mut bot = start(Channel::Discord, "").await;
    bot.chat.echo("before").await;
    bot.kill().await;
    bot.chat.say("missed");
    bot
}

/// Waits for a heartbeat that follows READY. Until then a late answer has the bot give up the session with its events.
async fn until_resumable(bot: &Bot) {
    bot.discord.connected().await;
    let has_sequence = |frame: &Value| frame["op"] == 1 && !frame["d"].is_null();
    bot.discord.frames.wait_for_count(bot.discord.frames.matching(has_sequence).len() + 1, has_sequence).await;
}

/// Has the cursor pass a new message of Ada's, and starts the bot again with Discord mended.
async fn move_on_and_restart(bot: &mut Bot) {
    until_resumable(bot).await;
    let later = bot.chat.say("later");
    bot.chat.expect("echo: later").await;
    until_heard(bot, &later).await;
    bot.kill().await;
    bot.discord.faults.clear();
    bot.serve().await;
}

#[tokio::test]
async fn a_chat_whose_history_keeps_failing_holds_no_cursor_and_keeps_its_place_across_sessions() {
    let mut bot = killed_before_a_message().await;
    bot.discord.set_heartbeat(500);
    bot.discord.faults.on(HISTORY).always().inject(Fault::Answer(Discord::flood(0.01)));
    bot.serve().await;
    until_resumable(&bot).await;
    bot.chat.echo("meanwhile").await;
    bot.discord.forget_session();
    bot.discord.close(4000);
    move_on_and_restart(&mut bot).await;
    bot.chat.expect("echo: missed").await;
}

#[tokio::test]
async fn searches_that_keep_failing_hold_no_cursor_and_outlast_a_restart() {
    let mut bot = start(Channel::Discord, &format!("allow = [{}]", BOB.id)).await;
    bot.kill().await;
    lengthen_downtime(&bot).await;
    let (chat, thread) = (bot.private(BOB), bot.discord.thread(&bot.group(), 799));
    chat.say("my first message");
    thread.say(Post::mention("any idea?"));
    bot.discord.archive_thread(&thread);
    bot.discord.set_heartbeat(500);
    for route in ["POST /users/@me/channels", "threads/archived/public"] {
        bot.discord.faults.on(route).always().inject(Fault::Answer(Discord::flood(0.01)));
    }
    bot.serve().await;
    move_on_and_restart(&mut bot).await;
    chat.expect("echo: my first message").await;
    thread.expect("any idea?").await;
}

#[tokio::test]
async fn history_is_asked_for_again_after_a_rejected_token_or_a_timeout() {
    for status in [401, 408] {
        let mut bot = killed_before_a_message().await;
        bot.discord.faults.on(HISTORY).inject(Fault::Answer(Discord::error(status, 0, "Not now")));
        bot.serve().await;
        bot.chat.expect("echo: missed").await;
    }
}

#[tokio::test]
async fn someone_whose_roles_cannot_be_looked_up_for_now_is_not_taken_for_a_stranger() {
    let mut bot = start(Channel::Discord, "allow = [7001]\nopen_threads = false").await;
    bot.discord.give_role(STRANGER, 7001);
    bot.kill().await;
    let channel = bot.group().by(STRANGER);
    channel.say(Post::mention("missed"));
    bot.discord.faults.on("GET /members/*").inject(Fault::Answer(Discord::error(401, 0, "401: Unauthorized")));
    bot.serve().await;
    channel.expect(Matcher::from("echo:").and("missed")).await;
}
