//! From Discord's messages and users to our own.

use super::{
    common::{content_of, is_our_command, mime_of, without_mention},
    directory::Place,
};
use crate::{
    chat::*,
    i18n::{Lang, t},
};
use serenity::all as dc;

/// The ways to mention the bot.
#[derive(Clone, Copy)]
pub struct Me {
    pub user: dc::UserId,
    pub role: Option<dc::RoleId>,
}

/// False for what bots, webhooks and Discord itself post, such as the copy of a message that starts its thread.
pub fn is_from_a_person(message: &dc::Message) -> bool {
    let is_written = matches!(message.kind, dc::MessageType::Regular | dc::MessageType::InlineReply);
    is_written && !message.author.bot && !message.author.system && message.webhook_id.is_none()
}

/// The event, and whether its text mentions the bot. A reply's ping is no such mention.
pub fn read(channel: &ChannelId, message: &dc::Message, place: &Place, me: Me, lang: Lang) -> (Inbound, bool) {
    let mention = find_mention(&message.content, me);
    let mentions_bot = mention.is_some();
    let text = mention.map_or(message.content.trim(), |span| without_mention(&message.content, span));
    let quoted = message.referenced_message.as_deref().map(|quoted| Quote {
        message_id: MessageId::new(quoted.id.to_string()),
        author: (quoted.author.id != me.user).then(|| author(channel, quoted)),
        text: with_names(&quoted.content, &quoted.mentions),
        attachments: attachments(&quoted.attachments, quoted.flags),
    });
    let addressed = place.guild_id.is_none()
        || mentions_bot
        || place.is_thread_of(me.user)
        || quoted.as_ref().is_some_and(|quote| quote.author.is_none())
        || is_our_command(text);
    let content = match message.message_snapshots.first() {
        Some(original) => Message {
            text: with_names(&original.content, &original.mentions),
            attachments: attachments(&original.attachments, original.flags),
            // Discord does not say who wrote a forwarded message.
            forwarded_from: Some(t!(lang, "discord-unknown-author")),
            ..Message::default()
        },
        None => Message {
            text: with_names(text, &message.mentions),
            attachments: attachments(&message.attachments, message.flags),
            quoted: quoted.map(Box::new),
            ..Message::default()
        },
    };
    let inbound = Inbound {
        event_id: message.id.to_string(),
        address: address(channel, place),
        scopes: place.scopes(),
        sender: author(channel, message),
        message_id: Some(MessageId::new(message.id.to_string())),
        sent_at: Some(time(message.timestamp)),
        was_waiting: false,
        addressed,
        can_whisper: false,
        content: content_of(content, mentions_bot),
    };
    (inbound, mentions_bot)
}

pub fn time(timestamp: dc::Timestamp) -> Time {
    Time(timestamp.timestamp_millis())
}

pub fn address(channel: &ChannelId, place: &Place) -> Address {
    let chat = ChatId::new(place.id.to_string());
    Address { channel: channel.clone(), chat, topic: None, is_group: place.guild_id.is_some() }
}

pub fn sender(channel: &ChannelId, user: &dc::User, nickname: Option<&str>, roles: &[dc::RoleId]) -> Sender {
    Sender {
        id: UserId::of(channel, &user.id.to_string()),
        name: nickname.unwrap_or(user.display_name()).to_owned(),
        handle: Some(user.name.clone()),
        roles: roles.iter().map(ToString::to_string).collect(),
        lang: None,
    }
}

fn author(channel: &ChannelId, message: &dc::Message) -> Sender {
    match &message.member {
        Some(member) => sender(channel, &message.author, member.nick.as_deref(), &member.roles),
        None => sender(channel, &message.author, None, &[]),
    }
}

fn find_mention(text: &str, me: Me) -> Option<std::ops::Range<usize>> {
    let forms =
        [Some(format!("<@{}>", me.user)), Some(format!("<@!{}>", me.user)), me.role.map(|role| format!("<@&{role}>"))];
    let spans = forms.into_iter().flatten().filter_map(|form| text.find(&form).map(|at| at..at + form.len()));
    spans.min_by_key(|span| span.start)
}

/// A model can do nothing with `<@200>`.
fn with_names(text: &str, mentioned: &[dc::User]) -> String {
    mentioned.iter().fold(text.to_owned(), |text, user| {
        let name = format!("@{}", user.display_name());
        text.replace(&format!("<@{}>", user.id), &name).replace(&format!("<@!{}>", user.id), &name)
    })
}

fn attachments(files: &[dc::Attachment], flags: Option<dc::MessageFlags>) -> Vec<Attachment> {
    let is_voice = flags.is_some_and(|flags| flags.contains(dc::MessageFlags::IS_VOICE_MESSAGE));
    let read = |file: &dc::Attachment| {
        // Discord adds a charset to the type of a text.
        let reported = file.content_type.as_deref().and_then(|mime| mime.split(';').next()).map(str::to_owned);
        let mime = mime_of(&file.filename, reported);
        Attachment {
            source: file.url.clone(),
            name: file.filename.clone(),
            mime,
            size: Some(file.size.into()),
            is_voice,
        }
    };
    files.iter().map(read).collect()
}
