//! From Discord's messages and users to our own.

use super::{
    common::{content_of, is_our_command, without_mention},
    directory::Place,
    text, wire,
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
pub fn is_from_a_person(message: &wire::Message) -> bool {
    let is_written = matches!(message.kind, None | Some(dc::MessageType::Regular | dc::MessageType::InlineReply));
    is_written && !message.author.bot && !message.author.system && message.webhook_id.is_none()
}

/// The event, and whether its text mentions the bot. A reply's ping is no such mention.
pub fn read(channel: &ChannelId, message: &wire::Message, place: &Place, me: Me, lang: Lang) -> (Inbound, bool) {
    let written = message.body.content.as_str();
    let mention = find_mention(written, me);
    let mentions_bot = mention.is_some();
    let typed = mention.map_or(written.trim(), |span| without_mention(written, span));
    let quoted = message.referenced_message.as_deref().map(|quoted| quote(channel, quoted, me.user));
    let addressed = place.guild_id.is_none()
        || mentions_bot
        || place.is_thread_of(me.user)
        || quoted.as_ref().is_some_and(|quote| quote.author.is_none())
        || is_our_command(typed);
    let is_forward = typed.is_empty() && !message.message_snapshots.is_empty();
    let said = Message {
        text: if is_forward {
            text::join(message.message_snapshots.iter().map(|snapshot| text::of_body(&snapshot.message)), "\n\n")
        } else {
            // A person's own embeds are previews of their links, and not their words.
            text::with_forwards(text::readable(typed, &message.body.mentions), message)
        },
        attachments: attachments(message),
        quoted: quoted.map(Box::new),
        // Discord does not say who wrote a forwarded message.
        forwarded_from: is_forward.then(|| t!(lang, "discord-unknown-author")),
        ..Message::default()
    };
    let inbound = Inbound {
        message_id: Some(MessageId::new(message.id.to_string())),
        sent_at: Some(time(message.timestamp.unwrap_or(message.id.created_at()))),
        addressed,
        ..event(message.id.to_string(), place, author(channel, message), content_of(said, mentions_bot))
    };
    (inbound, mentions_bot)
}

/// An event that is addressed to the bot, and is no message in the chat.
pub fn event(event_id: String, place: &Place, sender: Sender, content: Content) -> Inbound {
    let channel = sender.id.channel();
    let parent = place
        .parent()
        .map(|parent| Parent { address: address(&channel, parent, true), branched_at: time(place.opened_at()) });
    let address = address(&channel, place.id, place.guild_id.is_some());
    Inbound { scopes: place.scopes(), parent, ..Inbound::new(event_id, address, sender, content) }
}

/// The same message, as one of the thread that was opened on it.
pub fn into_thread(inbound: Inbound, thread: &Place) -> Inbound {
    let Inbound { event_id, sender, content, message_id, sent_at, was_waiting, .. } = inbound;
    Inbound { message_id, sent_at, was_waiting, ..event(event_id, thread, sender, content) }
}

pub fn quote(channel: &ChannelId, message: &wire::Message, me: dc::UserId) -> Quote {
    Quote {
        message_id: MessageId::new(message.id.to_string()),
        author: (message.author.id != me).then(|| author(channel, message)),
        text: text::whole(message),
        attachments: attachments(message),
    }
}

pub fn time(timestamp: dc::Timestamp) -> Time {
    Time(timestamp.timestamp_millis())
}

pub fn address(channel: &ChannelId, chat: dc::ChannelId, is_group: bool) -> Address {
    Address { channel: channel.clone(), chat: ChatId::new(chat.to_string()), topic: None, is_group }
}

pub fn sender(channel: &ChannelId, user: &wire::User, membership: Option<&wire::Membership>) -> Sender {
    let nickname = membership.and_then(|membership| membership.nick.as_deref());
    Sender {
        id: UserId::of(channel, &user.id.to_string()),
        name: nickname.unwrap_or(user.display_name()).to_owned(),
        handle: Some(user.username.clone()).filter(|handle| !handle.is_empty()),
        roles: membership.iter().flat_map(|membership| &membership.roles).map(ToString::to_string).collect(),
        lang: None,
    }
}

fn author(channel: &ChannelId, message: &wire::Message) -> Sender {
    sender(channel, &message.author, message.member.as_ref())
}

fn find_mention(text: &str, me: Me) -> Option<std::ops::Range<usize>> {
    let forms =
        [Some(format!("<@{}>", me.user)), Some(format!("<@!{}>", me.user)), me.role.map(|role| format!("<@&{role}>"))];
    let spans = forms.into_iter().flatten().filter_map(|form| text.find(&form).map(|at| at..at + form.len()));
    spans.min_by_key(|span| span.start)
}

fn attachments(message: &wire::Message) -> Vec<Attachment> {
    message.bodies().flat_map(|body| body.attachments.iter().map(move |file| attachment(file, body))).collect()
}

fn attachment(file: &wire::Attachment, body: &wire::Body) -> Attachment {
    // Discord adds a charset to the type of a text.
    let reported = file.content_type.as_deref().and_then(|mime| mime.split(';').next()).map(str::to_owned);
    Attachment {
        source: file.url.clone(),
        name: file.filename.clone(),
        mime: mime_of(&file.filename, reported),
        size: file.size,
        is_voice: body.flags.is_some_and(|flags| flags.contains(dc::MessageFlags::IS_VOICE_MESSAGE)),
    }
}
