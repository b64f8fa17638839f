//! How much of a downtime is read, and what the log says of the rest.

use super::*;

#[tokio::test]
async fn over_a_thousand_messages_of_one_chat_are_read_in_their_order() {
    let (mut bot, feishu) = start("").await;
    let group = bot.group();
    group.ask(Post::mention("before"), "before").await;
    bot.kill().await;
    feishu.outlast_downtime();
    for fruit in ["apples", "pears"] {
        group.say(Post::mention(fruit));
        for _ in 0..520 {
            group.by(BOB).say("small talk");
        }
    }
    group.say(Post::mention("plums"));
    bot.serve().await;
    group.expect("plums").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join("\n");
    let places = ["apples", "pears", "plums"].map(|fruit| heard.find(fruit).expect(fruit));
    assert!(places.is_sorted(), "{heard}");
}

#[tokio::test]
async fn the_least_recent_of_over_a_hundred_chats_is_read_unless_the_gap_was_brief() {
    let (mut bot, feishu) = start("[channels.feishu]\nallow = [\"*\"]").await;
    bot.chat.echo("before").await;
    for number in 0..101 {
        bot.private(User::numbered(number)).ask("/status", says("status-idle")).await;
    }
    bot.kill().await;
    feishu.outlast_downtime();
    bot.chat.say("missed");
    bot.serve().await;
    bot.server().logged("over catch_up_chats").await;
    assert_eq!(bot.chat.count("echo: missed"), 0);

    bot.kill().await;
    let an_hour_ago = chrono::Utc::now().timestamp_millis() - 3_600_000;
    bot.home.sql(&format!("UPDATE heard SET message = '{an_hour_ago}'")).await;
    bot.serve().await;
    bot.chat.expect("echo: missed").await;
}

#[tokio::test]
async fn a_new_group_and_a_new_topic_are_found_and_a_new_private_chat_is_read_when_it_speaks() {
    let (mut bot, feishu) = start("").await;
    bot.kill().await;
    feishu.outlast_downtime();
    let group = bot.group();
    group.say(Post::mention("in the group"));
    let topic = feishu.topic(&group, &group.by(BOB).say("the offsite"));
    topic.say(Post::mention("in the topic"));
    bot.chat.say("missed");
    bot.serve().await;
    group.expect("in the group").await;
    topic.expect("in the topic").await;
    bot.server().logged(says("feishu-out-of-reach")).await;
    bot.chat.echo("new").await;
    let heard = bot.model.last(Purpose::Chat).texts("user").join(" ");
    assert_eq!(heard.split_whitespace().collect::<Vec<_>>(), ["missed", "new"]);
}

#[tokio::test]
async fn a_chat_past_the_operators_limit_is_logged_and_is_read_when_it_speaks() {
    let (mut bot, feishu) = start("[channels.feishu]\ncatch_up_chats = 1").await;
    bot.chat.echo("before").await;
    bot.private(BOB).echo("later").await;
    bot.kill().await;
    feishu.outlast_downtime();
    bot.chat.say("missed");
    bot.serve().await;
    bot.server().logged("over catch_up_chats").await;
    assert_eq!(feishu.calls_to("GET /im/v1/messages").len(), 1);
    bot.chat.echo("new").await;
    assert_eq!(times_heard(&bot, "missed"), 1);
}

#[tokio::test]
async fn a_history_that_a_spent_quota_withholds_is_asked_for_again() {
    let (mut bot, feishu) = start("").await;
    bot.chat.echo("before").await;
    bot.kill().await;
    feishu.outlast_downtime();
    bot.chat.say("missed");
    feishu.faults.on("GET /im/v1/messages").inject(Fault::Answer(Feishu::error(400, 99_991_403, "quota exceeded")));
    bot.serve().await;
    bot.chat.expect("echo: missed").await;
}
