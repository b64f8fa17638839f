//! Discord's servers: threads, roles and pings.

use super::*;

#[tokio::test]
async fn a_mention_opens_a_thread_in_which_no_mention_is_needed() {
    let bot = start(Channel::Discord, "").await;
    let said = bot.group().say(Post::mention(&format!("status? {}", "🦊".repeat(90))));
    let thread = bot.discord.thread_on(&said).await;
    thread.expect("status?").await;
    bot.group().redeliver(&said);
    thread.by(BOB).echo("and mine").await;
    assert_eq!((runs(&bot), times_heard(&bot, "status?")), (2, 1));
    assert!(bot.group().messages().is_empty());
}

#[tokio::test]
async fn a_thread_that_the_bot_opened_is_still_its_own_after_a_restart() {
    let mut bot = start(Channel::Discord, "").await;
    let thread = bot.discord.thread_on(&bot.group().say(Post::mention("hello"))).await;
    thread.expect("hello").await;
    bot.kill().await;
    thread.say("while you were away");
    bot.serve().await;
    thread.expect("while you were away").await;
}

#[tokio::test]
async fn no_thread_is_opened_for_a_stranger_or_a_command() {
    let bot = start(Channel::Discord, "").await;
    bot.group().by(STRANGER).say(Post::mention("let me in"));
    bot.group().ask(Post::mention("/help"), says("command-goal-from-chat")).await;
    assert!(bot.discord.calls_to("threads").is_empty());
    assert_eq!(runs(&bot), 0);
}

#[tokio::test]
async fn without_leave_to_open_a_thread_the_answer_comes_in_the_channel() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on("threads").inject(Fault::Answer(Discord::error(403, 50013, "Missing Permissions")));
    bot.group().ask(Post::mention("hello"), "hello").await;
    bot.server().logged("Create Public Threads").await;
}

#[tokio::test]
async fn a_thread_is_opened_once_when_the_answer_is_lost() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on("threads").lose();
    bot.discord.thread_on(&bot.group().say(Post::mention("hello"))).await.expect("hello").await;
}

#[tokio::test]
async fn a_channels_access_covers_its_threads_which_are_conversations_of_their_own() {
    let bot = start(Channel::Discord, "groups = [700]\nopen_threads = false").await;
    let channel = bot.discord.channel(700).by(STRANGER);
    channel.ask(Post::mention("the word is maple"), Matcher::from("echo:").and("maple")).await;
    let thread = bot.discord.thread(&channel, 701);
    thread.say("among ourselves");
    thread.ask(Post::mention("and here"), Matcher::from("echo:").and("and here")).await;
    assert_eq!((runs(&bot), times_heard(&bot, "maple")), (2, 0));
    bot.discord.slash(&thread, "help", "").await;
    thread.expect(says("command-goal-from-chat")).await;
}

#[tokio::test]
async fn only_the_bots_own_role_counts_as_a_mention() {
    let bot = start(Channel::Discord, "open_threads = false").await;
    bot.group().say("<@&7001> lunch");
    bot.group().ask(format!("<@&{}> hello", Discord::BOT_ROLE), "hello").await;
    assert_eq!((runs(&bot), times_heard(&bot, "<@")), (1, 0));
}

#[tokio::test]
async fn people_are_mentioned_to_the_model_by_name() {
    let bot = start(Channel::Discord, "").await;
    let mentions = json!([{"id": BOB.id.to_string(), "username": "bob", "global_name": "Bob"}]);
    bot.chat.ask(Post::text(&format!("ask <@{}> first", BOB.id)).field("mentions", mentions), "echo:").await;
    assert_eq!(bot.model.last(Purpose::Chat).last_user_text(), "ask @Bob first");
}

#[tokio::test]
async fn neither_a_send_nor_an_edit_can_ping() {
    let bot = start(Channel::Discord, "").await;
    let rest = Barrier::new();
    bot.model.chat(Reply::text("@everyone meeting").hold(&rest).then(" at five, <@&7001>"));
    let preview = bot.chat.ask_for_start("announce it", "meeting").await;
    rest.release();
    bot.chat.changed(&preview, |sent| sent.text.contains("at five")).await;
    let texts = bot.discord.calls.matching(|call| call.mentions("meeting"));
    assert!(texts.iter().any(|call| call.method == "PATCH"));
    for call in texts {
        assert_eq!(
            call.body["allowed_mentions"],
            json!({"parse": [], "users": [], "roles": [], "replied_user": false})
        );
    }
}

#[tokio::test]
async fn an_answer_whose_preview_was_archived_is_sent_anew() {
    let bot = start(Channel::Discord, "").await;
    let rest = Barrier::new();
    bot.model.chat(Reply::text("Half").hold(&rest).then(" and the rest."));
    let thread = bot.discord.thread_on(&bot.group().say(Post::mention("go"))).await;
    thread.expect_start("Half").await;
    let archived = Fault::Answer(Discord::error(400, 50083, "Thread is archived"));
    bot.discord.faults.on("PATCH /messages/*").always().inject(archived);
    rest.release();
    thread.expect("Half and the rest.").await;
}
