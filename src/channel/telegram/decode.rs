//! From Telegram's updates to our own events.

use super::{
    common::{content_of, is_our_command, utf16_length},
    media,
    mention::{Meant, meant_for},
};
use crate::{chat::*, i18n::Lang};
use serde::Deserialize;
use serde_json::Value;
use teloxide::types::{self as tg, MessageEntityKind, MessageKind, MessageOrigin, UpdateKind};

/// Clients cut a long paste at a space or a line's end, so somewhat before the limit of 4096.
const MAY_HAVE_BEEN_CUT: usize = 3500;
/// Sends to a forum's General topic must name no topic.
const GENERAL_TOPIC: i32 = 1;

pub enum Event {
    Message(Inbound, Origin),
    /// `None` for a button that is not ours, or no longer means anything.
    Press(tg::CallbackQueryId, Option<Inbound>),
    Moved {
        former: tg::ChatId,
        chat: tg::ChatId,
    },
}

impl Event {
    pub fn inbound(&self) -> Option<&Inbound> {
        match self {
            Self::Message(inbound, _) | Self::Press(_, Some(inbound)) => Some(inbound),
            Self::Press(_, None) | Self::Moved { .. } => None,
        }
    }

    /// The chat in whose order it must be dealt with. A move comes before all that is said in the new chat.
    pub fn chat(&self) -> Option<ChatId> {
        match self {
            Self::Moved { chat, .. } => Some(ChatId::new(chat.to_string())),
            _ => self.inbound().map(|inbound| inbound.address.chat.clone()),
        }
    }
}

/// What ties a message to the others that were sent in the same breath.
#[derive(Clone)]
pub struct Origin {
    pub number: i32,
    pub second: i64,
    pub album: Option<tg::MediaGroupId>,
}

/// `None` for an update that starts nothing. One that cannot be read is logged and skipped, so that it blocks no other.
pub fn decode(mut raw: Value, me: &tg::User, channel: &ChannelId) -> Option<Event> {
    // If teloxide cannot read the message that was pinned, it takes the notice for an empty message of the pinner's.
    if raw["message"].get("pinned_message").is_some() {
        return ignore(channel, "it tells of a pin");
    }
    make_readable(&mut raw);
    // teloxide's `Update` reads only from text.
    match serde_json::from_str::<tg::Update>(&raw.to_string()).map(|update| update.kind) {
        Ok(UpdateKind::Message(message)) => read_message(&message, me, channel),
        Ok(UpdateKind::CallbackQuery(query)) => Some(Event::Press(query.id.clone(), read_press(&query, channel))),
        Ok(UpdateKind::Error(_)) | Err(_) => {
            tracing::warn!(%channel, update = raw["update_id"].as_i64(), "skipped an update that cannot be read");
            None
        }
        Ok(_) => ignore(channel, "it is an edit, or no message"),
    }
}

/// teloxide silently loses a message's content over one entity of a new kind, or a file with no stated type.
fn make_readable(value: &mut Value) {
    for (key, field) in value.as_object_mut().into_iter().flatten() {
        match (key.as_str(), field) {
            ("entities" | "caption_entities", Value::Array(entities)) => {
                entities.retain(|entity| tg::MessageEntity::deserialize(entity).is_ok());
            }
            ("voice" | "audio" | "video" | "document", Value::Object(file)) => {
                file.entry("mime_type").or_insert(Value::Null);
            }
            (_, field) => make_readable(field),
        }
    }
}

fn ignore(channel: &ChannelId, reason: &str) -> Option<Event> {
    tracing::debug!(%channel, reason, "ignored an update");
    None
}

fn read_message(message: &tg::Message, me: &tg::User, channel: &ChannelId) -> Option<Event> {
    let here = message.chat.id;
    if let Some(&chat) = message.migrate_to_chat_id() {
        return Some(Event::Moved { former: here, chat });
    }
    if let Some(&former) = message.migrate_from_chat_id() {
        return Some(Event::Moved { former, chat: here });
    }
    if !matches!(message.kind, MessageKind::Common(_) | MessageKind::Dice(_) | MessageKind::Empty {}) {
        return ignore(channel, "it is a service message");
    }
    // Anonymous admins arrive as a placeholder bot, with the group as the real sender.
    let is_from_bot = message.sender_chat.is_none() && message.from.as_ref().is_some_and(|user| user.is_bot);
    if is_from_bot || message.is_automatic_forward() {
        return ignore(channel, "no person wrote it");
    }
    let forwarded_from = message.forward_origin().map(first_author);
    let written = text_of(message);
    let meant = match forwarded_from {
        Some(_) => Meant::Anyone,
        None => meant_for(&written, me.username.as_deref().unwrap_or_default()),
    };
    let is_long = utf16_length(&written) >= MAY_HAVE_BEEN_CUT;
    let (text, mentions_bot) = match meant {
        Meant::Us(text) => (text, true),
        Meant::Anyone => (written, false),
        Meant::AnotherBot => return ignore(channel, "it is a command for another bot"),
    };
    let quoted = quote(message, me, channel).map(Box::new);
    let address = address(channel, &message.chat, Some(message));
    let addressed = !address.is_group
        || mentions_bot
        || quoted.as_ref().is_some_and(|quote| quote.author.is_none())
        || forwarded_from.is_none() && is_our_command(&text);
    let album = message.media_group_id().cloned();
    let may_continue = is_long || album.is_some();
    let content = Message { text, attachments: media::attachments(message), quoted, forwarded_from, may_continue };
    let inbound = Inbound {
        // Update ids start anew after a quiet week; these never repeat.
        event_id: format!("{}:{here}:{}", me.id, message.id.0),
        scopes: vec![here.to_string()],
        address,
        sender: author(channel, message)?,
        message_id: Some(MessageId::new(message.id.0.to_string())),
        sent_at: Some(Time(message.date.timestamp_millis())),
        was_waiting: false,
        addressed,
        can_whisper: false,
        content: content_of(content, mentions_bot),
    };
    Some(Event::Message(inbound, Origin { number: message.id.0, second: message.date.timestamp(), album }))
}

fn read_press(query: &tg::CallbackQuery, channel: &ChannelId) -> Option<Inbound> {
    let message = query.message.as_ref()?;
    Some(Inbound {
        event_id: format!("press:{}", query.id),
        address: address(channel, message.chat(), message.regular_message()),
        scopes: vec![message.chat().id.to_string()],
        sender: person(channel, &query.from),
        message_id: None,
        sent_at: None,
        was_waiting: false,
        addressed: true,
        can_whisper: true,
        content: Content::Press(Action::decode(query.data.as_deref()?)?),
    })
}

fn address(channel: &ChannelId, chat: &tg::Chat, message: Option<&tg::Message>) -> Address {
    // Outside topics, a thread id merely marks a chain of replies.
    let topic = message.filter(|message| message.is_topic_message).and_then(|message| message.thread_id);
    Address {
        channel: channel.clone(),
        chat: ChatId::new(chat.id.to_string()),
        topic: topic.map(|topic| topic.0.0).filter(|&topic| topic != GENERAL_TOPIC).map(|topic| topic.to_string()),
        is_group: !chat.is_private(),
    }
}

fn author(channel: &ChannelId, message: &tg::Message) -> Option<Sender> {
    match &message.sender_chat {
        Some(chat) => Some(sender(UserId::of(channel, &chat.id.to_string()), chat_name(chat), None, None)),
        None => message.from.as_ref().map(|user| person(channel, user)),
    }
}

fn person(channel: &ChannelId, user: &tg::User) -> Sender {
    let lang = user.language_code.as_deref().and_then(Lang::from_tag);
    sender(UserId::of(channel, &user.id.to_string()), user.full_name(), user.username.clone(), lang)
}

fn sender(id: UserId, name: String, handle: Option<String>, lang: Option<Lang>) -> Sender {
    Sender { id, name, handle, roles: Vec::new(), lang }
}

fn chat_name(chat: &tg::Chat) -> String {
    chat.title().or(chat.username()).unwrap_or_default().to_owned()
}

fn first_author(origin: &MessageOrigin) -> String {
    match origin {
        MessageOrigin::User { sender_user, .. } => sender_user.full_name(),
        MessageOrigin::HiddenUser { sender_user_name, .. } => sender_user_name.clone(),
        MessageOrigin::Chat { sender_chat: chat, .. } | MessageOrigin::Channel { chat, .. } => chat_name(chat),
    }
}

fn quote(message: &tg::Message, me: &tg::User, channel: &ChannelId) -> Option<Quote> {
    // Every message in a topic that answers nobody comes as a reply to the topic's creation.
    let quoted = message.reply_to_message().filter(|quoted| quoted.forum_topic_created().is_none())?;
    let is_ours = quoted.from.as_ref().is_some_and(|user| user.id == me.id);
    Some(Quote {
        message_id: MessageId::new(quoted.id.0.to_string()),
        author: if is_ours { None } else { Some(author(channel, quoted)?) },
        text: message.quote().map_or_else(|| text_of(quoted), |chosen| chosen.text.clone()),
        attachments: media::attachments(quoted),
    })
}

/// The text or the caption, with the address of each link that hides behind words.
fn text_of(message: &tg::Message) -> String {
    let text = message.text().or(message.caption()).unwrap_or_default();
    let entities = message.entities().or(message.caption_entities()).unwrap_or_default();
    let links = entities.iter().filter_map(|entity| match &entity.kind {
        MessageEntityKind::TextLink { url } => Some((entity.offset.saturating_add(entity.length), url)),
        _ => None,
    });
    let mut links = links.peekable();
    let (mut whole, mut units) = (String::with_capacity(text.len()), 0);
    for c in text.chars() {
        whole.push(c);
        units += c.len_utf16();
        while let Some((_, url)) = links.next_if(|(end, _)| *end <= units) {
            whole.extend([" (", url.as_str(), ")"]);
        }
    }
    whole
}
