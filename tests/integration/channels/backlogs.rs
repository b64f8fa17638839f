//! Messages that pile up: during downtime, behind a chat that cannot be stored, and in an outage.

use super::{
    adapter::{Adapter, Broken},
    *,
};
use chrono::{TimeDelta, Utc};
use goalpost::internals::{
    hearing::Time,
    sending::{self, Action, MessageId},
};

on_every_channel!(
    a_message_is_dated_when_it_was_written_and_a_press_is_not,
    a_chat_that_cannot_be_stored_holds_up_no_other,
    a_failing_chats_own_backlog_is_kept_and_holds_up_no_other,
);

fn say_many(chat: &Chat, count: usize) -> Vec<String> {
    let texts: Vec<_> = (0..count).map(|number| format!("message {number}")).collect();
    for text in &texts {
        chat.say(text);
    }
    texts
}

async fn a_message_is_dated_when_it_was_written_and_a_press_is_not(channel: Channel) {
    let adapter = Adapter::open(channel).await;
    adapter.listen().await;
    let (chat, start) = (adapter.private(ADA), Utc::now());
    let earlier = start - TimeDelta::minutes(35);
    chat.say(Post::text("earlier").written_at(earlier));
    chat.say("now");
    let card = sending::Post { text: "Choose".to_owned(), ..Default::default() };
    adapter.channel.send(&adapter.address_of_ada(), &card).await.unwrap();
    chat.press_data(&chat.expect("Choose").await, &Action::Model(0).encode());

    let admitted = adapter.inlet.admitted.wait_for_count(3, |_| true).await;
    let seconds: Vec<_> = admitted.iter().map(|inbound| inbound.sent_at.map(|Time(millis)| millis / 1000)).collect();
    assert_eq!((seconds[0], seconds[2]), (Some(earlier.timestamp()), None));
    assert!((start.timestamp()..=Utc::now().timestamp()).contains(&seconds[1].unwrap()));
}

async fn a_chat_that_cannot_be_stored_holds_up_no_other(channel: Channel) {
    let adapter = Adapter::open(channel).await;
    let (ada, bob) = (adapter.private(ADA), adapter.private(BOB));
    *adapter.inlet.broken.lock() = Broken::Chat(ada.place.chat);
    adapter.listen().await;
    ada.say("first");
    let said = say_many(&bob, 250);
    assert_eq!(adapter.heard(&bob, 250).await, said);

    ada.say("second");
    *adapter.inlet.broken.lock() = Broken::Nothing;
    assert_eq!(adapter.heard(&ada, 2).await, ["first", "second"]);
    assert_eq!(adapter.inlet.admitted.all().len(), 252);
}

async fn a_failing_chats_own_backlog_is_kept_and_holds_up_no_other(channel: Channel) {
    let adapter = Adapter::open(channel).await;
    let (ada, bob) = (adapter.private(ADA), adapter.private(BOB));
    *adapter.inlet.broken.lock() = Broken::Chat(ada.place.chat);
    adapter.listen().await;
    let said = say_many(&ada, 5000);
    bob.say("behind it all");
    assert_eq!(adapter.heard(&bob, 1).await, ["behind it all"]);

    *adapter.inlet.broken.lock() = Broken::Nothing;
    assert_eq!(adapter.heard(&ada, 5000).await, said);
}

#[tokio::test]
async fn in_an_outage_telegram_keeps_everything() {
    let adapter = Adapter::open(Channel::Telegram).await;
    let ada = adapter.private(ADA);
    let said = say_many(&ada, 150);
    *adapter.inlet.broken.lock() = Broken::Everything;
    adapter.listen().await;
    adapter.inlet.failed.wait_for_count(3, |method| *method == "defer").await;
    assert_eq!(adapter.telegram.unconfirmed().len(), 150);
    *adapter.inlet.broken.lock() = Broken::Nothing;
    assert_eq!(adapter.heard(&ada, 150).await, said);
}

#[tokio::test]
async fn discord_catches_up_on_all_that_a_chat_said() {
    let adapter = Adapter::open(Channel::Discord).await;
    let ada = adapter.private(ADA);
    let cursor = MessageId::new(ada.say("before").id.to_string());
    adapter.inlet.cursors.lock().push((adapter.address_of_ada(), cursor));
    let said = say_many(&ada, 1200);
    adapter.listen().await;
    assert_eq!(adapter.heard(&ada, 1200).await, said);
}
