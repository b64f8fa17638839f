//! The input is an envelope of Socket Mode.
#![no_main]

use goalpost::internals::{
    Lang,
    managing::{Content, Inbound},
    platforms::slack::{Envelope, Event, Me, Message, Slack, Ts, mentions, of_blocks, readable},
    sending::{Action, ChannelId},
};
use std::sync::LazyLock;

const BOT: &str = "bot";

/// Decoding calls nothing.
static SLACK: LazyLock<Slack> =
    LazyLock::new(|| Slack::new(&ChannelId::new("chat"), &Default::default(), Lang::En).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(envelope) = serde_json::from_str::<Envelope>(text) else { return };
    match Event::read(&envelope, BOT) {
        Some(Event::Message(message)) => {
            tags(&message);
            decode(&message);
        }
        Some(Event::Press(press)) => press.actions.iter().for_each(|button| drop(Action::decode(&button.value))),
        Some(Event::Command(command)) => drop(readable(&command.text, str::to_owned)),
        Some(Event::Joining(joining)) => assert!(joining.user == BOT && !joining.inviter.is_empty()),
        None => {}
    }
});

fn tags(message: &Message) {
    for text in [&message.text, &of_blocks(&message.blocks)] {
        readable(text, str::to_owned);
        assert!(mentions(text).into_iter().all(|(user, span)| text[span].starts_with(&format!("<@{user}"))));
    }
}

fn decode(message: &Message) {
    let me = Me { user: BOT.to_owned(), name: BOT.to_owned(), missing_scopes: Vec::new() };
    let inbound = SLACK.decode(message, &message.place(&message.channel), &me);
    let Inbound { address, sender, message_id, addressed, content, .. } = &inbound;
    assert!(!address.chat.is_empty(), "{inbound:?}");
    assert!(sender.id.local() == message.user && (*addressed || address.is_group), "{inbound:?}");
    // A reply names its message by this id.
    let id = message_id.as_ref().expect("a message has an id");
    assert!(message.ts.time().0 <= 0 || id.parse::<Ts>() == Ok(message.ts));
    // What someone shares without a word must not pass for their own words.
    let only_shares = message.text.trim().is_empty() && message.attachments.iter().any(|one| one.is_msg_unfurl);
    if let Content::Message(said) = content {
        assert_eq!(said.forwarded_from.is_some(), only_shares, "{inbound:?}");
    }
}
