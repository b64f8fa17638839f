//! The input is an event of each platform but Slack, a button's payload, and what a person has typed.
#![no_main]

use goalpost::internals::{
    Lang,
    adapting::socket,
    managing::Inbound,
    platforms::{dingtalk, discord, feishu, qq, slack, telegram},
    sending::{Action, ChannelId},
};
use prost::Message as _;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    feishu_frame(bytes);
    feishu_fragments(bytes);
    let Ok(text) = str::from_utf8(bytes) else { return };
    if let Some(action) = Action::decode(text) {
        assert_eq!(Action::decode(&action.encode()), Some(action));
    }
    typed(text);
    let Ok(event) = serde_json::from_str::<Value>(text) else { return };
    feishu::Event::read(&channel(), bytes);
    feishu_message(&event["event"]["message"]);
    telegram_update(&event);
    [dingtalk_event(&event), discord_message(&event), qq_event(&event)].iter().flatten().for_each(assert_answerable);
});

fn channel() -> ChannelId {
    ChannelId::new("chat")
}

fn assert_answerable(inbound: &Inbound) {
    let Inbound { event_id, address, sender, addressed, .. } = inbound;
    assert!(!event_id.is_empty() && !address.chat.is_empty() && !sender.id.local().is_empty(), "{inbound:?}");
    assert!(sender.id.channel() == channel() && (*addressed || address.is_group), "{inbound:?}");
}

/// Words that mention nobody reach the model as they were typed.
fn typed(text: &str) {
    let escaped = slack::escape(text);
    assert!(slack::mentions(&escaped).is_empty());
    assert_eq!(slack::readable(&escaped, str::to_owned), text);

    let content = json!({"text": text}).to_string();
    let on_feishu = feishu_message(&json!({"message_type": "text", "content": content}));
    let on_telegram = telegram_update(&json!({"message": {"message_id": 1, "chat": {"id": 1}, "text": text}}));
    if !text.contains('@') {
        assert_eq!((on_feishu.as_deref(), on_telegram.as_deref()), (Some(text.trim()), Some(text)));
    }
}

/// An acknowledgement names the frame that it is for.
fn feishu_frame(bytes: &[u8]) {
    let Ok(mut frame) = feishu::Frame::decode(bytes) else { return };
    feishu::Fragments::default().join(&mut frame);
    let id = frame.header("message_id").to_owned();
    let socket::Frame::Binary(answer) = frame.acknowledge(feishu::Outcome::Done(None), Duration::ZERO) else {
        panic!("the acknowledgement is not binary")
    };
    assert_eq!(feishu::Frame::decode(&answer[..]).unwrap().header("message_id"), id);
}

/// In two halves, of which the second comes first.
fn feishu_fragments(payload: &[u8]) {
    let frame = |place: &str, piece: &[u8]| {
        let headers = [("message_id", "m"), ("sum", "2"), ("seq", place)]
            .map(|(key, value)| field(5, &[field(1, key.as_bytes()), field(2, value.as_bytes())].concat()));
        feishu::Frame::decode(&[headers.concat(), field(8, piece)].concat()[..]).unwrap()
    };
    let (mut fragments, (first, second)) = (feishu::Fragments::default(), payload.split_at(payload.len() / 2));
    assert_eq!(fragments.join(&mut frame("1", second)), None);
    assert_eq!(fragments.join(&mut frame("0", first)).as_deref(), Some(payload));
}

/// A protobuf field that has a length.
fn field(number: u8, content: &[u8]) -> Vec<u8> {
    let mut field = vec![(number << 3) | 2];
    prost::encode_length_delimiter(content.len(), &mut field).unwrap();
    field.extend_from_slice(content);
    field
}

fn feishu_message(message: &Value) -> Option<String> {
    let (said, _) = feishu::read(&feishu::Message::deserialize(message).ok()?, &|id| id == "bot");
    Some(said.text)
}

fn telegram_update(update: &Value) -> Option<String> {
    let me = telegram::Me::deserialize(json!({"id": 1, "username": "bot"})).unwrap();
    let message = telegram::Update::deserialize(update).ok()?.message?;
    telegram::quote(&message, &me, &channel());
    Some(telegram::words(&message, &me)?.text)
}

/// With or without its envelope, in which it is a string.
fn dingtalk_event(event: &Value) -> Option<Inbound> {
    let event = match dingtalk::Envelope::deserialize(event) {
        Ok(envelope) => serde_json::from_str(&envelope.data).ok()?,
        Err(_) => dingtalk::Event::deserialize(event).ok()?,
    };
    // It is put after the API's address, so it must name no host.
    assert!(dingtalk::ticket(&event).is_none_or(|ticket| ticket.value.starts_with('/')));
    dingtalk::inbound(&channel(), &event, Lang::En)
}

/// The message stands for its channel too.
fn discord_message(event: &Value) -> Option<Inbound> {
    let (message, place) = (discord::Message::deserialize(event).ok()?, discord::Place::deserialize(event).ok()?);
    let me = discord::Me { user: 1_u64.into(), role: Some(2_u64.into()) };
    Some(discord::read(&channel(), &message, &place, me, Lang::En).0)
}

fn qq_event(event: &Value) -> Option<Inbound> {
    let (channel, envelope) = (channel(), qq::Envelope::deserialize(event).ok()?);
    let (inbound, _) = qq::Decoder { channel: &channel, lang: Lang::En }.read(&envelope).ok()??;
    Some(inbound)
}
