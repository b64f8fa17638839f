//! What the adapter tells of Discord's threads, and of being added to a server.

use super::{adapter::Adapter, *};
use crate::support::discord::SEND_MESSAGES;
use goalpost::internals::{
    hearing::Time,
    managing::{Content, Inbound},
};

async fn listening() -> Adapter {
    let adapter = Adapter::open(Channel::Discord).await;
    adapter.listen().await;
    adapter
}

async fn admitted(adapter: &Adapter, said: Said) -> Inbound {
    adapter.inlet.admitted.wait_for(|inbound| inbound.event_id == said.id.to_string()).await
}

async fn joinings(adapter: &Adapter, count: usize) -> Vec<Inbound> {
    adapter.inlet.admitted.wait_for_count(count, |inbound| matches!(inbound.content, Content::Joined)).await
}

#[tokio::test]
async fn a_rate_limit_on_threads_holds_up_no_answer() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on("threads").inject(Fault::Answer(Discord::flood(220.0)));
    for text in ["first", "second"] {
        bot.group().ask(Post::mention(text), text).await;
    }
    assert_eq!(bot.discord.calls_to("threads").len(), 1);
}

#[tokio::test]
async fn a_thread_that_is_slow_to_open_is_given_up_on() {
    let bot = start(Channel::Discord, "").await;
    bot.discord.faults.on("threads").always().hang();
    bot.group().ask(Post::mention("hello"), "hello").await;
}

#[tokio::test]
async fn a_thread_names_its_channel_and_when_it_was_opened() {
    let (adapter, start) = (listening().await, Time::now());
    let channel = adapter.group();
    assert_eq!(admitted(&adapter, channel.say("among ourselves")).await.parent, None);
    // Its id is that of a message of long ago.
    let theirs = adapter.discord.thread(&channel, 401);
    for said in [channel.say(Post::mention("opens one")), theirs.say("hello")] {
        let parent = admitted(&adapter, said).await.parent.unwrap();
        assert_eq!(parent.address, adapter.address_of_group());
        assert!((start..=Time::now()).contains(&parent.branched_at));
    }
}

#[tokio::test]
async fn someones_thread_has_a_subject_and_the_bots_own_has_none() {
    let adapter = listening().await;
    let (channel, discord) = (adapter.group(), &adapter.discord);
    let own = discord.thread_on(&channel.say(Post::mention("hello"))).await;
    let cases = [
        (discord.forum_post("Printer", "It jams."), Some(("Printer", Some("It jams.")))),
        (discord.thread(&channel, channel.say("Lunch?").id), Some(("thread", Some("Lunch?")))),
        (discord.private_thread(&channel, 401), Some(("thread", None))),
        (own, None),
        (channel, None),
    ];
    for (chat, expected) in cases {
        let subject = adapter.channel.subject(&adapter.address(&chat, true)).await;
        let found = subject.as_ref().map(|found| (&*found.title, found.opening.as_ref().map(|quote| &*quote.text)));
        assert_eq!(found, expected);
    }
}

#[tokio::test]
async fn being_added_is_one_event_however_often_it_is_told_and_runs_nothing_earlier() {
    let adapter = listening().await;
    let (channel, discord) = (adapter.group(), &adapter.discord);
    // Once this is heard, the session's start is past.
    admitted(&adapter, adapter.private(ADA).say("hello")).await;
    let other = discord.channel(700);
    discord.unheard(|| {
        other.say("/help");
    });
    discord.add_bot(Some(BOB));
    discord.announce_guild();
    let [first, again] = <[Inbound; 2]>::try_from(joinings(&adapter, 2).await).unwrap();
    assert_eq!((&first.event_id, first.addressed), (&again.event_id, true));
    assert_eq!((first.address, first.sender.id), (adapter.address(&channel, true), adapter.sender(BOB).id));
    other.say("afterwards");
    assert_eq!(adapter.heard(&other, 1).await, ["afterwards"]);
}

#[tokio::test]
async fn the_greeting_goes_where_the_bot_can_post_and_the_owner_stands_for_an_unknown_adder() {
    let adapter = listening().await;
    admitted(&adapter, adapter.private(ADA).say("hello")).await;
    let open = adapter.discord.channel(700);
    adapter.discord.deny(&adapter.group(), SEND_MESSAGES);
    adapter.discord.add_bot(None);
    let joined = joinings(&adapter, 1).await.remove(0);
    assert_eq!((joined.address, joined.sender.id), (adapter.address(&open, true), adapter.sender(ADA).id));
    assert!(adapter.discord.refusals.all().is_empty());
}
