//! Who hears of a reply that cannot be delivered.

use super::fixture::{CAPABILITIES, Fixture};
use crate::support::*;
use goalpost::internals::sending::{Action, Address, Button, Outbound, SendError};

on_every_channel!(the_admins_hear_once_of_a_user_who_has_blocked_the_bot);

const TOPIC: i64 = 12;

/// Waits until this many replies are parked, and all that follows from them has been done.
async fn at_rest(bot: &Bot, parked: i64) {
    let busy = "(SELECT 1 AS one FROM turns UNION ALL SELECT 1 FROM outbox WHERE parked IS NULL) AS busy";
    let resting = async {
        while bot.home.count("outbox WHERE parked IS NOT NULL").await < parked || bot.home.count(busy).await > 0 {}
    };
    in_time(resting, || format!("{parked} parked replies, and no work")).await;
    assert_eq!(bot.home.count("outbox").await, parked);
}

fn block(bot: &Bot, chat: &Chat) {
    match bot.channel {
        Channel::Telegram => bot.telegram.set_blocked(chat, true),
        Channel::Discord => bot.discord.set_blocked(chat, true),
    }
}

/// Ada, the admin, and Bob have written in private. The group refuses the bot.
async fn refusing_group() -> (Bot, Chat, Chat) {
    let bot = Bot::start().await;
    let (group, bob) = (bot.group(), bot.private(BOB));
    bot.chat.echo("hello").await;
    bob.echo("hello").await;
    at_rest(&bot, 0).await;
    block(&bot, &group);
    (bot, group, bob)
}

fn delete_topic(bot: &Bot) {
    let gone = Fault::Answer(Telegram::error(400, "Bad Request: message thread not found"));
    let sends = bot.telegram.faults.on("sendMessage").when(|call| call.int("message_thread_id") == Some(TOPIC));
    sends.always().inject(gone);
}

#[tokio::test]
async fn a_chat_hears_that_a_filter_refused_its_answer_but_not_what_it_said() {
    let bot = Bot::on(Channel::Discord, "").await;
    bot.discord.filter_text("harmful");
    bot.model.chat("harmful.example.test has it");
    bot.chat.ask("where is it?", says("undelivered-filtered")).await;
    at_rest(&bot, 1).await;
    assert_eq!((bot.chat.count("harmful"), bot.chat.count(says("undelivered-filtered"))), (0, 1));
}

#[tokio::test]
async fn a_chat_that_refuses_only_one_reply_hears_of_it() {
    let bot = Bot::start().await;
    let refusal = Fault::Answer(Telegram::error(400, "Bad Request: MESSAGE_EMPTY"));
    bot.telegram.faults.on("sendMessage").containing("odd one").always().inject(refusal);
    bot.chat.ask("odd one", says("undelivered-here")).await;
    at_rest(&bot, 1).await;
}

#[tokio::test]
async fn the_asker_hears_once_in_private_that_a_group_refuses_the_bot() {
    let (bot, group, bob) = refusing_group().await;
    for parked in 1..=2 {
        group.by(BOB).say(Post::mention("the door code"));
        at_rest(&bot, parked).await;
    }
    assert_eq!((bob.count(says("undelivered-in-group")), bob.count("door code")), (1, 0));
    assert_eq!(bot.chat.count(says("undelivered-warning")), 0);
}

#[tokio::test]
async fn the_admins_hear_of_a_group_whose_asker_has_no_private_chat_or_has_blocked_it() {
    for asker in [CAROL, BOB] {
        let (bot, group, bob) = refusing_group().await;
        block(&bot, &bob);
        group.by(asker).say(Post::mention("the door code"));
        at_rest(&bot, 1).await;
        let warning = says("undelivered-warning").and(format!("telegram:{}", Telegram::GROUP));
        assert_eq!((bot.chat.count(warning), bot.chat.count("door code")), (1, 0));
    }
}

#[tokio::test]
async fn notices_that_nobody_takes_come_to_an_end() {
    let (bot, group, bob) = refusing_group().await;
    block(&bot, &bob);
    block(&bot, &bot.chat);
    group.by(BOB).say(Post::mention("the door code"));
    at_rest(&bot, 1).await;
    let tried = |key: &str| {
        let notice = says(key);
        bot.telegram.calls.matching(|call| call.text("text").is_some_and(|text| notice.matches(text))).len()
    };
    assert_eq!(["undelivered-here", "undelivered-in-group", "undelivered-warning"].map(tried), [1, 1, 1]);
}

async fn the_admins_hear_once_of_a_user_who_has_blocked_the_bot(channel: Channel) {
    let bot = Bot::on(channel, "").await;
    let bob = bot.private(BOB);
    bot.chat.echo("hello").await;
    block(&bot, &bob);
    for parked in 1..=3 {
        bob.say("the door code");
        at_rest(&bot, parked).await;
    }
    assert_eq!((bot.chat.count(says("undelivered-warning")), bot.chat.count("door code")), (1, 0));
}

#[tokio::test]
async fn a_deleted_topics_replies_go_to_general_and_its_goal_is_paused() {
    let bot = Bot::start().await;
    let (topic, general, run) = (bot.telegram.topic(Telegram::GROUP, TOPIC), bot.group(), Barrier::new());
    bot.model.chat(Reply::text("never written").after(&run));
    topic.ask("/goal Write a limerick", "Write a limerick").await;
    run.reached().await;
    delete_topic(&bot);
    topic.say("/goal");
    general.expect(says("delivery-topic-gone").and("Write a limerick")).await;
    let notice = general.expect(says("undelivered-goal-paused")).await;
    // The model still holds the run, so only a stop can end its turn.
    at_rest(&bot, 0).await;
    assert_eq!((notice.mentions, general.count(says("undelivered-goal-paused"))), (vec![ADA.id], 1));
    assert_eq!(bot.home.count("goals WHERE state = 'paused'").await, 1);
}

#[tokio::test]
async fn the_answer_for_a_deleted_thread_goes_to_its_channel() {
    let (bot, run) = (Bot::on(Channel::Discord, "").await, Barrier::new());
    bot.model.chat(Reply::text("Room four.").after(&run));
    let channel = bot.group();
    let thread = bot.discord.thread_on(&channel.say(Post::mention("which room?"))).await;
    run.reached().await;
    bot.discord.delete_thread(thread.place.chat);
    run.release();
    channel.expect(says("delivery-topic-gone").and("Room four.")).await;
    at_rest(&bot, 0).await;
    assert_eq!(channel.count(says("undelivered-goal-paused")), 0);
}

#[tokio::test]
async fn a_moved_reply_starts_over_without_its_buttons_and_a_cards_update_stays_behind() {
    let mut fixture = Fixture::new(CAPABILITIES).await;
    let instead = fixture.address.clone();
    fixture.address = Address { topic: Some(TOPIC.to_string()), ..instead.clone() };
    fixture.deliver(fixture.card("Running")).await;
    let (top, bottom) = ("a".repeat(100), "b".repeat(100));
    let buttons = vec![Button { label: "Red".to_owned(), action: Action::Model(0) }];
    fixture.owe(fixture.card("Paused")).await;
    fixture.owe(Outbound { buttons, ..fixture.plain(&format!("{top}\n{bottom}")) }).await;
    fixture.home.sql("UPDATE outbox SET parts_sent = 1 WHERE position = 3").await;
    // The card's edit, the send in its stead, and the reply's second part.
    fixture.channel.errors.lock().extend([(); 3].map(|()| SendError::TopicGone(instead.clone())));
    let calls = fixture.flush().await;
    says("delivery-topic-gone").assert(&calls[1]);
    assert_eq!(calls[2..], [format!("send 3 {top}"), format!("send 4 {bottom}")]);
    assert_eq!(fixture.home.count("outbox").await, 0);
}
