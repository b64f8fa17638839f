//! What Discord's refusals of a send are taken to mean.

use super::{adapter::Adapter, *};
use goalpost::internals::sending::{self, SendError};
use std::time::Duration;

fn post(text: &str) -> sending::Post {
    sending::Post { text: text.to_owned(), ..Default::default() }
}

fn cloudflare() -> Fault {
    Fault::Answer(Discord::error(403, 40333, "Cloudflare is blocking your request"))
}

#[tokio::test]
async fn a_filter_refuses_the_content_and_not_the_chat() {
    let adapter = Adapter::open(Channel::Discord).await;
    let (channel, group) = (&adapter.channel, adapter.address_of_group());
    adapter.discord.filter_text("bad.test");
    assert!(matches!(channel.send(&group, &post("see bad.test")).await, Err(SendError::Filtered(_))));
    let sent = channel.send(&group, &post("see")).await.unwrap();
    assert!(matches!(channel.edit(&group, &sent, &post("see bad.test")).await, Err(SendError::Filtered(_))));
    adapter.discord.faults.on(DISCORD_SEND).inject(Fault::Answer(Discord::error(400, 200_000, "Blocked")));
    assert!(matches!(channel.send(&group, &post("darn")).await, Err(SendError::Filtered(_))));
}

#[tokio::test]
async fn an_answer_outlasts_a_passing_block() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on(DISCORD_SEND).inject(cloudflare());
    bot.discord.faults.on(DISCORD_SEND).answer(403, "<html>Sorry, you have been blocked</html>");
    bot.chat.echo("hello").await;
}

#[tokio::test]
async fn a_block_that_lasts_is_reported_until_a_call_gets_through() {
    let adapter = Adapter::open(Channel::Discord).await;
    let (channel, ada) = (&adapter.channel, adapter.address_of_ada());
    adapter.discord.faults.on(DISCORD_SEND).times(5).inject(cloudflare());
    for _ in 0..5 {
        assert_eq!(channel.health().now().problem, None);
        assert!(matches!(channel.send(&ada, &post("hello")).await, Err(SendError::NotSent(_))));
    }
    channel.health().heard(Duration::from_secs(60));
    says("discord-blocked").assert(&channel.health().now().problem.unwrap());
    channel.send(&ada, &post("hello")).await.unwrap();
    assert!(channel.health().now().is_ready());
}

#[tokio::test]
async fn a_deleted_or_locked_thread_gives_way_to_its_channel() {
    let adapter = Adapter::open(Channel::Discord).await;
    let (channel, discord) = (&adapter.channel, &adapter.discord);
    let [deleted, locked] = [401, 402].map(|id| discord.thread(&adapter.group(), id));
    let card = channel.send(&adapter.address(&deleted, true), &post("Working")).await.unwrap();
    channel.show_typing(&adapter.address(&deleted, true)).await.unwrap();
    discord.delete_thread(401);
    discord.lock_thread(&locked);
    let edited = channel.edit(&adapter.address(&deleted, true), &card, &post("Done")).await;
    assert!(matches!(edited, Err(SendError::MessageGone)));
    for thread in [deleted, locked] {
        let sent = channel.send(&adapter.address(&thread, true), &post("Done")).await;
        assert!(matches!(&sent, Err(SendError::TopicGone(to)) if *to == adapter.address_of_group()), "{sent:?}");
    }
}

#[tokio::test]
async fn a_private_thread_or_a_forums_post_has_nowhere_to_turn() {
    let adapter = Adapter::open(Channel::Discord).await;
    let (channel, discord) = (&adapter.channel, &adapter.discord);
    for thread in [discord.private_thread(&adapter.group(), 401), discord.forum_post("Printer", "It jams.")] {
        let address = adapter.address(&thread, true);
        channel.show_typing(&address).await.unwrap();
        discord.delete_thread(thread.place.chat);
        assert!(matches!(channel.send(&address, &post("Done")).await, Err(SendError::Refused(_))));
    }
}
