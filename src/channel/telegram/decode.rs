//! From Telegram's updates to our own events.

use super::{
    common::{content_of, is_our_command, utf16_length},
    content::{self, Words},
    media, people, place,
    wire::{self, CallbackQuery, ChatKind, Me, MemberChange, Update},
};
use crate::{
    chat::{Action, Address, ChannelId, ChatId, Content, Inbound, Message, MessageId, Sender, Time},
    store::MessagePart,
};
use serde::Deserialize;
use serde_json::Value;
use teloxide::types as tg;

/// Clients cut a long paste at a space or a line's end, so somewhat before the limit of 4096.
const MAY_HAVE_BEEN_CUT: usize = 3500;

pub enum Event {
    Heard(Box<Heard>),
    /// Of a button that is not ours, or no longer means anything.
    StalePress(tg::CallbackQueryId),
    /// A channel's post was copied into its group. Its comments will be at this address.
    Post(Address),
    Moved {
        former: tg::ChatId,
        chat: tg::ChatId,
    },
}

pub struct Heard {
    pub inbound: Inbound,
    /// Its address, should its thread be a post's comments.
    pub if_comment: Option<Address>,
    /// Of a message in a group.
    pub part: Option<MessagePart>,
    pub press: Option<tg::CallbackQueryId>,
}

impl Event {
    pub fn inbound(&self) -> Option<&Inbound> {
        match self {
            Self::Heard(heard) => Some(&heard.inbound),
            _ => None,
        }
    }

    /// The chat in whose order it must be dealt with. A move comes before all that is said in the new chat.
    pub fn chat(&self) -> Option<ChatId> {
        match self {
            Self::Moved { chat, .. } => Some(ChatId::new(chat.to_string())),
            Self::Post(address) => Some(address.chat.clone()),
            _ => self.inbound().map(|inbound| inbound.address.chat.clone()),
        }
    }
}

pub struct Decoder<'a> {
    pub channel: &'a ChannelId,
    pub me: &'a Me,
    pub was_waiting: bool,
}

impl Decoder<'_> {
    /// `None` for an update that starts nothing. One that cannot be read is skipped, so that it blocks no other.
    pub fn decode(&self, raw: &Value) -> Option<Event> {
        match Update::deserialize(raw) {
            Ok(Update { message: Some(message), .. }) => self.message(&message, wire::is_notice(&raw["message"])),
            Ok(Update { callback_query: Some(query), .. }) => {
                Some(self.press(&query).unwrap_or_else(|| Event::StalePress(tg::CallbackQueryId(query.id.clone()))))
            }
            Ok(Update { my_chat_member: Some(change), .. }) => self.membership(&change),
            Ok(_) => self.ignore("it is an edit, or no message"),
            Err(_) => {
                let update = raw["update_id"].as_i64();
                tracing::warn!(channel = %self.channel, update, "skipped an update that cannot be read");
                None
            }
        }
    }

    fn message(&self, message: &wire::Message, is_notice: bool) -> Option<Event> {
        let here = tg::ChatId(message.chat.id);
        if let Some(chat) = message.migrate_to_chat_id {
            return Some(Event::Moved { former: here, chat: tg::ChatId(chat) });
        }
        if let Some(former) = message.migrate_from_chat_id {
            return Some(Event::Moved { former: tg::ChatId(former), chat: here });
        }
        if message.is_automatic_forward {
            return Some(Event::Post(place::comments(self.channel, &message.chat, message.message_id)));
        }
        let Some(sender) = people::author(self.channel, message) else { return self.ignore("it has no sender") };
        if is_notice && message.text.is_none() {
            let is_joining = message.group_chat_created
                || message.supergroup_chat_created
                || message.new_chat_members.iter().any(|member| member.id == self.me.id);
            return match &message.from {
                Some(adder) if is_joining => self.joined(&message.chat, adder, message.date),
                _ => self.ignore("it is a service message"),
            };
        }
        if message.sender_chat.is_none() && message.from.as_ref().is_some_and(|user| user.is_bot) {
            return self.ignore("no person wrote it");
        }
        self.said(message, sender)
    }

    fn said(&self, message: &wire::Message, sender: Sender) -> Option<Event> {
        let Some(Words { text, mentions_bot }) = content::words(message, self.me) else {
            return self.ignore("it is a command for another bot");
        };
        let quoted = content::quote(message, self.me, self.channel).map(Box::new);
        let forwarded_from = message.forward_origin.as_ref().map(people::first_author);
        let address = place::address(self.channel, message);
        let addressed = !address.is_group
            || mentions_bot
            || quoted.as_ref().is_some_and(|quote| quote.author.is_none())
            || forwarded_from.is_none() && is_our_command(&text);
        let is_long = message.text.as_deref().is_some_and(|text| utf16_length(text) >= MAY_HAVE_BEEN_CUT);
        let may_continue = is_long || message.media_group_id.is_some();
        let content = Message { text, attachments: media::attachments(message), quoted, forwarded_from, may_continue };
        // Update ids start anew after a quiet week; these never repeat.
        let event_id = format!("{}:{}:{}", self.me.id, message.chat.id, message.message_id);
        let (message_id, sent_at) = (Some(MessageId::new(message.message_id.to_string())), time(message.date));
        let part = address.is_group.then(|| MessagePart {
            event_id: event_id.clone(),
            message_id: message_id.clone(),
            number: message.message_id,
            sent_at,
            album: message.media_group_id.clone(),
            held: None,
        });
        let inbound = self.inbound(event_id, address, sender, content_of(content, mentions_bot));
        let inbound =
            Inbound { message_id, sent_at: Some(sent_at), addressed, chat_name: message.chat.title.clone(), ..inbound };
        let if_comment = place::if_comment(self.channel, message);
        Some(Event::Heard(Box::new(Heard { inbound, if_comment, part, press: None })))
    }

    fn press(&self, query: &CallbackQuery) -> Option<Event> {
        let (message, sender) = (query.message.as_ref()?, people::person(self.channel, query.from.as_ref()?));
        let content = Content::Press(Action::decode(query.data.as_deref()?)?);
        let inbound =
            self.inbound(format!("press:{}", query.id), place::address(self.channel, message), sender, content);
        Some(Event::Heard(Box::new(Heard {
            inbound: Inbound { can_whisper: true, was_waiting: false, ..inbound },
            if_comment: place::if_comment(self.channel, message),
            part: None,
            press: Some(tg::CallbackQueryId(query.id.clone())),
        })))
    }

    fn membership(&self, change: &MemberChange) -> Option<Event> {
        if change.old_chat_member.is_present() || !change.new_chat_member.is_present() {
            return self.ignore("the bot has left, or its rights have changed");
        }
        self.joined(&change.chat, &change.from, change.date)
    }

    fn joined(&self, chat: &wire::Chat, adder: &wire::User, date: Option<i64>) -> Option<Event> {
        if chat.kind != ChatKind::Group {
            return self.ignore("what the bot has joined is no group");
        }
        // Without the date, in which the two reports of one joining need not agree.
        let event_id = format!("{}:{}:joined:{}", self.me.id, chat.id, adder.id);
        let (address, sender) = (place::whole_chat(self.channel, chat), people::person(self.channel, adder));
        let inbound = Inbound { sent_at: Some(time(date)), ..self.inbound(event_id, address, sender, Content::Joined) };
        Some(Event::Heard(Box::new(Heard { inbound, if_comment: None, part: None, press: None })))
    }

    fn inbound(&self, event_id: String, address: Address, sender: Sender, content: Content) -> Inbound {
        let scopes = vec![address.chat.to_string()];
        Inbound { scopes, was_waiting: self.was_waiting, ..Inbound::new(event_id, address, sender, content) }
    }

    fn ignore(&self, reason: &str) -> Option<Event> {
        tracing::debug!(channel = %self.channel, reason, "ignored an update");
        None
    }
}

fn time(seconds: Option<i64>) -> Time {
    seconds.map_or_else(Time::now, |seconds| Time(seconds.saturating_mul(1000)))
}
