//! Updates of a chat for which the database fails, while it takes other writes.

use super::*;

async fn break_adas_chat(home: &Home) {
    home.break_table("inbox", &format!("id LIKE '%:{}:%'", ADA.id)).await;
}

#[tokio::test]
async fn what_was_deferred_and_confirmed_survives_a_kill_and_keeps_its_order() {
    let mut bot = Bot::start().await;
    break_adas_chat(&bot.home).await;
    bot.chat.say("first");
    bot.server().logged(says("telegram-deferred")).await;
    bot.chat.say("second");
    bot.private(BOB).echo("unaffected").await;
    bot.telegram.confirmed().await;
    bot.kill().await;

    bot.home.mend_table("inbox").await;
    bot.chat.say("third");
    bot.serve().await;
    bot.chat.expect("third").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user").join("\n\n"), "first\n\nsecond\n\nthird");
}

/// Defers a message of Ada's, and puts rows behind it until her chat has `count`.
async fn fill_adas_chat(bot: &Bot, count: u32) {
    bot.chat.say("first");
    bot.telegram.confirmed().await;
    let fill = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO deferred_updates SELECT 'telegram', '424242', n, NULL, NULL, '{{}}', NULL FROM numbers"
    );
    bot.home.sql(&fill).await;
}

#[tokio::test]
async fn a_chat_that_has_its_share_is_refused_and_holds_up_no_other() {
    let bot = Bot::start().await;
    break_adas_chat(&bot.home).await;
    fill_adas_chat(&bot, 5_000).await;
    bot.chat.ask("second", says("telegram-chat-full")).await;
    bot.private(BOB).echo("unaffected").await;
    bot.telegram.confirmed().await;
    assert_eq!(bot.home.count("deferred_updates").await, 5_000);
}

#[tokio::test]
async fn with_the_table_full_telegram_keeps_the_next_update() {
    let bot = Bot::start().await;
    bot.home.break_table("inbox", "id LIKE '%'").await;
    fill_adas_chat(&bot, 10_000).await;
    let bob = bot.private(BOB);
    bob.say("second");
    bot.server().logged(says("telegram-deferred-full")).await;
    assert_eq!((bot.telegram.unconfirmed().len(), bot.home.count("deferred_updates").await), (1, 10_000));

    bot.home.sql("DELETE FROM deferred_updates WHERE position > 1").await;
    bot.home.mend_table("inbox").await;
    bob.expect("second").await;
    bot.chat.expect("first").await;
    assert_eq!(runs(&bot), 2);
}

#[tokio::test]
async fn forgetting_deletes_the_chats_deferred_updates_and_no_others() {
    let bot = Bot::start().await;
    bot.chat.ask("/forget", says("forget-ask")).await;
    // Under a chat that nothing is retrying.
    let rows = "INSERT INTO deferred_updates VALUES ('other', '1', 1, 'telegram:424242', NULL, 'hers', NULL),
                ('other', '1', 2, 'telegram:515151', NULL, 'his', NULL)";
    bot.home.sql(rows).await;
    bot.chat.ask("/forget confirm", says("forgotten")).await;
    assert_eq!(bot.home.sql("SELECT body FROM deferred_updates").await, [[json!("his")]]);
}

#[tokio::test]
async fn what_was_sent_after_a_deferred_forget_is_answered() {
    let bot = Bot::start().await;
    bot.chat.ask("/forget", says("forget-ask")).await;
    break_adas_chat(&bot.home).await;
    bot.chat.say("/forget confirm");
    // More than one retry reads at once.
    for number in 0..40 {
        bot.chat.say(format!("afterwards {number}"));
    }
    bot.telegram.confirmed().await;
    bot.home.mend_table("inbox").await;
    bot.chat.expect(says("forgotten")).await;
    bot.chat.expect("afterwards 39").await;
}

async fn break_group(bot: &Bot) {
    bot.home.break_table("inbox", &format!("id LIKE '%:{}:%'", bot.group().place.chat)).await;
}

/// The group's updates wait behind a mention of Ada's.
async fn hold_up_the_group(bot: &Bot) -> Chat {
    let group = bot.group();
    break_group(bot).await;
    group.say(Post::mention("first"));
    group
}

#[tokio::test]
async fn forget_me_reaches_deferred_talk_and_keeps_later_talk_out() {
    let bot = Bot::start().await;
    let group = hold_up_the_group(&bot).await;
    let kept = async |words: &str| bot.home.count(&format!("deferred_updates WHERE body LIKE '%{words}%'")).await;
    let said = group.by(BOB).say("my diagnosis");
    group.say(Post::text("get well").replying_to(said.id));
    group.by(BOB).say(Post::mention("my question"));
    bot.telegram.confirmed().await;
    assert_eq!(kept("my diagnosis").await, 1, "the reply has no copy");

    bot.private(BOB).ask("/forget me", says("forget-me")).await;
    group.by(BOB).say("my salary");
    bot.telegram.confirmed().await;
    assert_eq!((kept("my diagnosis").await, kept("my salary").await), (0, 0));
    assert_eq!((kept("get well").await, kept("my question").await), (1, 1));
}

#[tokio::test]
async fn after_forget_me_a_deferred_album_for_the_bot_is_still_whole() {
    let bot = Bot::start().await;
    bot.private(BOB).ask("/forget me", says("forget-me")).await;
    let bob = hold_up_the_group(&bot).await.by(BOB);
    for (post, file) in [(Post::mention("compare"), "one.txt"), (Post::default(), "two.txt")] {
        bob.say(post.document(file, "text").field("media_group_id", "offers"));
        bot.telegram.confirmed().await;
    }
    bot.home.mend_table("inbox").await;
    bob.ask(Post::mention("that is all"), "that is all").await;
    assert!(bot.model.last(Purpose::Chat).mentions("two.txt"));
}

#[tokio::test]
async fn after_forget_me_an_album_that_replies_to_a_comment_is_whole_though_half_is_deferred() {
    let bot = Bot::start().await;
    bot.private(BOB).ask("/forget me", says("forget-me")).await;
    let comments = bot.telegram.channel_post(&bot.group(), "Version 2 is out", true);
    let (remark, bob) = (comments.say("any offers?"), comments.by(BOB));
    let part =
        |post: Post, file: &str| post.document(file, "text").field("media_group_id", "offers").replying_to(remark.id);
    bob.ask(part(Post::mention("compare"), "one.txt"), "compare").await;
    break_group(&bot).await;
    bob.say(part(Post::default(), "two.txt"));
    bot.telegram.confirmed().await;
    assert_eq!(bot.home.count("deferred_updates").await, 1);

    bot.home.mend_table("inbox").await;
    bob.ask(Post::mention("that is all"), "that is all").await;
    assert!(bot.model.last(Purpose::Chat).mentions("two.txt"));
}

#[tokio::test]
async fn a_deferred_reply_to_a_comment_is_kept_where_forgetting_the_comments_finds_it() {
    let bot = Bot::start().await;
    let comments = bot.telegram.channel_post(&hold_up_the_group(&bot).await, "Version 2 is out", true);
    // A bot's remark is ignored, so only the deferred post shows what the thread is.
    let remark = comments.by(User::new(777, "Robot").bot()).say("first!");
    comments.say(Post::text("my diagnosis").replying_to(remark.id));
    bot.telegram.confirmed().await;
    let kept = "deferred_updates WHERE body LIKE '%my diagnosis%' AND conversation LIKE '%post-%'";
    assert_eq!(bot.home.count(kept).await, 1);
}
