//! Albums and cut pastes in a group, whose parts reach different processes.

use super::*;

fn part(post: Post, album: &str, file: &str) -> Post {
    post.document(file, "text").field("media_group_id", album)
}

async fn prompt_with(chat: &Chat, bot: &Bot, last_words: &str) -> Prompt {
    chat.ask(Post::mention(last_words), last_words).await;
    bot.model.last(Purpose::Chat)
}

#[tokio::test]
async fn an_album_is_whole_across_a_restart_whichever_part_has_the_mention() {
    let mut bot = Bot::start().await;
    let group = bot.group();
    group.say(part(Post::default(), "holiday", "private.txt"));
    group.say(part(Post::text("the older one"), "offers", "before.txt"));
    bot.telegram.confirmed().await;
    bot.restart().await;
    group.ask(part(Post::mention("compare"), "offers", "named.txt"), "compare").await;
    bot.restart().await;
    group.say(part(Post::default(), "offers", "after.txt"));
    group.by(BOB).say(part(Post::default(), "offers", "bobs.txt"));

    let prompt = prompt_with(&group, &bot, "that is all").await;
    assert_eq!(["the older one", "before.txt", "named.txt", "after.txt"].map(|text| prompt.mentions(text)), [true; 4]);
    assert_eq!(["private.txt", "bobs.txt"].map(|text| prompt.mentions(text)), [false; 2]);
}

#[tokio::test]
async fn the_rest_of_a_paste_is_heard_after_a_restart() {
    let mut bot = Bot::start().await;
    let (group, pasted_at) = (bot.group(), chrono::Utc::now());
    bot.model.chat("Read.");
    group.ask(Post::mention(&"word ".repeat(800)).written_at(pasted_at), "Read.").await;
    bot.restart().await;
    group.say(Post::text("the very end").written_at(pasted_at));
    group.say(Post::text("lunch at noon?").written_at(pasted_at + chrono::TimeDelta::seconds(3)));
    let prompt = prompt_with(&group, &bot, "that is all").await;
    assert!(prompt.mentions("the very end") && !prompt.mentions("lunch"), "{prompt:?}");
}

#[tokio::test]
async fn parts_that_wait_for_a_mention_are_forgotten_on_request_and_a_strangers_are_not_kept() {
    let bot = Bot::start().await;
    let group = bot.group();
    for user in [ADA, BOB, STRANGER] {
        group.by(user).say(part(Post::text("our holiday"), user.name, "private.txt"));
    }
    bot.telegram.confirmed().await;
    assert_eq!(bot.home.count("message_parts").await, 2);

    group.by(BOB).ask("/forget me", says("forget-me")).await;
    group.by(BOB).say(part(Post::text("more of it"), "later", "private.txt"));
    group.ask("/forget", says("forget-ask")).await;
    assert_eq!(bot.home.count("message_parts").await, 1);
    group.ask("/forget confirm", says("forgotten")).await;
    assert_eq!(bot.home.count("message_parts").await, 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn in_a_cluster_an_album_is_whole_whichever_replica_takes_each_part() {
    let postgres = Postgres::start().await;
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    let webhook = table(Channel::Telegram, "webhook_url = \"https://bot.example.test\"");
    bot.home = Home::on_postgres(&postgres.url, &[&bot.telegram.settings(), &bot.model.settings(), &webhook]).await;
    let (one, other, group) = (bot.home.serve().await, bot.home.serve().await, bot.group());
    for (post, replica) in [
        (part(Post::default(), "offers", "before.txt"), &one),
        (part(Post::mention("compare"), "offers", "named.txt"), &other),
        (part(Post::default(), "offers", "after.txt"), &one),
        (Post::mention("that is all"), &other),
    ] {
        group.say(post);
        assert_eq!(bot.telegram.deliver_webhooks(&replica.url).await, [200]);
    }
    group.expect("that is all").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!(["before.txt", "named.txt", "after.txt"].map(|name| prompt.mentions(name)), [true; 3]);
}
