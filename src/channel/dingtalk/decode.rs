//! A robot's message, as an [`Inbound`].

use super::wire::{Body, Event, MessageType, Replied};
use crate::{
    channel::common::{content_of, is_our_command, without_mention},
    chat::{Address, Attachment, ChannelId, ChatId, Inbound, Message, MessageId, Quote, Sender, Time, UserId, mime_of},
    i18n::{Lang, t},
    store::Ticket,
};
use url::{Position, Url};

/// Begins the id of someone who has no staff id.
const OUTSIDER: char = '~';

pub fn is_outsider(user: &str) -> bool {
    user.starts_with(OUTSIDER)
}

/// Only its webhook reaches such a chat.
pub fn is_outsiders_chat(address: &Address) -> bool {
    !address.is_group && is_outsider(&address.chat)
}

/// `None` if the event does not say what it is, whose it is, or where.
pub fn inbound(channel: &ChannelId, event: &Event, lang: Lang) -> Option<Inbound> {
    let is_group = event.is_group();
    let user = match event.sender_staff_id.as_str() {
        "" => outsider_id(&event.sender_id)?,
        staff_id => staff_id.to_owned(),
    };
    // A private send names the person, not the conversation.
    let chat = if is_group { &event.conversation_id } else { &user };
    if event.msg_id.is_empty() || chat.is_empty() {
        return None;
    }
    let sender = person(channel, &user, if event.sender_nick.is_empty() { &user } else { &event.sender_nick });
    let body = Body::read(event.text.as_ref().or(event.content.as_ref()));
    let message = Message {
        text: text_of(event, &body),
        attachments: attachments(event.msgtype, &body),
        quoted: body.replied_msg.as_ref().map(|replied| Box::new(quote(event, replied, &sender, lang))),
        ..Message::default()
    };
    let is_typed = matches!(event.msgtype, Some(MessageType::Text | MessageType::RichText));
    let address = Address { channel: channel.clone(), chat: ChatId::new(chat), topic: None, is_group };
    Some(Inbound {
        scopes: if is_group { vec![chat.clone()] } else { Vec::new() },
        message_id: Some(message_id(event, &event.msg_id)),
        sent_at: event.create_at.map(|at| Time(at.0)),
        addressed: !is_group || event.is_in_at_list != Some(false),
        chat_name: event.conversation_title.clone(),
        ..Inbound::new(event.msg_id.clone(), address, sender, content_of(message, is_group && is_typed))
    })
}

/// The session webhook, without its host.
pub fn ticket(event: &Event) -> Option<Ticket> {
    let url = Url::parse(&event.session_webhook).ok().filter(|url| url.path().starts_with('/'))?;
    let value = url[Position::BeforePath..].to_owned();
    Some(Ticket { value, expires_at: Time(event.session_webhook_expired_time?.0), uses: u32::MAX })
}

/// With its conversation, which a reaction must name, and which a private chat's address lacks.
fn message_id(event: &Event, id: &str) -> MessageId {
    MessageId::new(format!("{} {id}", event.conversation_id))
}

/// Of `$:LWCP_v1:$abc`, the last part: in our ids and settings, a colon follows a channel's name.
fn outsider_id(sender_id: &str) -> Option<String> {
    let own = sender_id.rsplit(':').next()?.trim_start_matches('$');
    (!own.is_empty()).then(|| format!("{OUTSIDER}{own}"))
}

fn person(channel: &ChannelId, id: &str, name: &str) -> Sender {
    Sender { id: UserId::of(channel, id), name: name.to_owned(), handle: None, roles: Vec::new(), lang: None }
}

/// DingTalk cuts the bot's mention from plain text, mostly, but not from rich text. It never tells the bot's name.
fn text_of(event: &Event, body: &Body) -> String {
    let mut pieces = pieces_of(body);
    let mentions_only_bot = event.is_group() && !body.rich_text.is_empty() && event.at_users.len() <= 1;
    if mentions_only_bot && let Some(at) = pieces.iter().position(|piece| piece.trim_start().starts_with('@')) {
        pieces[at] = after_mention(pieces[at]);
    }
    let text = pieces.concat();
    let rest = after_mention(&text);
    let kept = if event.is_group() && is_our_command(rest) { rest } else { text.trim() };
    kept.to_owned()
}

fn pieces_of(body: &Body) -> Vec<&str> {
    std::iter::once(body).chain(&body.rich_text).map(Body::words).collect()
}

fn after_mention(text: &str) -> &str {
    let text = text.trim_start();
    if !text.starts_with('@') {
        return text;
    }
    without_mention(text, 0..text.find(char::is_whitespace).unwrap_or(text.len()))
}

fn attachments(kind: Option<MessageType>, body: &Body) -> Vec<Attachment> {
    // DingTalk's own transcript stands in for a voice note.
    if kind == Some(MessageType::Audio) && !body.words().is_empty() {
        return Vec::new();
    }
    let files = std::iter::once(body).chain(&body.rich_text).filter(|item| !item.download_code.is_empty());
    let attachment = |(index, file): (usize, &Body)| {
        let name = match kind {
            _ if !file.file_name.is_empty() => file.file_name.clone(),
            Some(MessageType::Picture | MessageType::RichText) => format!("picture-{}.jpg", index + 1),
            Some(MessageType::Audio) => "voice.ogg".to_owned(),
            Some(MessageType::Video) => "video.mp4".to_owned(),
            _ => "file".to_owned(),
        };
        let (mime, is_voice) = (mime_of(&name, None), kind == Some(MessageType::Audio));
        Attachment { source: file.download_code.clone(), name, mime, size: None, is_voice }
    };
    files.enumerate().map(attachment).collect()
}

/// A quote gives its author's opaque id, and neither a name nor a staff id.
fn quote(event: &Event, replied: &Replied, sender: &Sender, lang: Lang) -> Quote {
    let is_by = |id: &str| !id.is_empty() && replied.sender_id == id;
    let author = if is_by(&event.sender_id) {
        sender.clone()
    } else {
        let id = outsider_id(&replied.sender_id).unwrap_or_else(|| OUTSIDER.to_string());
        person(&sender.id.channel(), &id, &t!(lang, "dingtalk-unknown-author"))
    };
    let body = Body::read(replied.content.as_ref());
    Quote {
        message_id: message_id(event, &replied.msg_id),
        author: (!is_by(&event.chatbot_user_id)).then_some(author),
        text: pieces_of(&body).concat().trim().to_owned(),
        attachments: attachments(replied.msg_type, &body),
    }
}
