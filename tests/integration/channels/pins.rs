//! The notice that a platform posts about a pin is nobody's message.

use super::{adapter::Adapter, *};
use goalpost::internals::sending;

on_every_channel!(a_pin_is_not_heard_whoever_made_it);

async fn a_pin_is_not_heard_whoever_made_it(channel: Channel) {
    let adapter = Adapter::open(channel).await;
    adapter.listen().await;
    let chats = [(adapter.private(ADA), adapter.address_of_ada()), (adapter.group(), adapter.address_of_group())];
    for (chat, address) in chats {
        let card = sending::Post { text: "The card".to_owned(), ..Default::default() };
        let card = adapter.channel.send(&address, &card).await.unwrap();
        adapter.channel.pin(&address, &card).await.unwrap();
        chat.pin(chat.say("before").id);
        chat.say("after");
        assert_eq!(adapter.heard(&chat, 2).await, ["before", "after"]);
    }
}

#[tokio::test]
async fn the_pin_of_a_telegram_message_that_cannot_be_read_is_not_heard() {
    let adapter = Adapter::open(Channel::Telegram).await;
    adapter.listen().await;
    let chat = adapter.private(ADA);
    chat.say(Post::default().field("pinned_message", json!({"message_id": 7, "chat": {"type": "of a new kind"}})));
    chat.say("after");
    assert_eq!(adapter.heard(&chat, 1).await, ["after"]);
}
