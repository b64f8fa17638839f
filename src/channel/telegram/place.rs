//! Forum topics and the comments under a channel's post: from a message to its address, and from that to a call.

use super::{
    api::Failure,
    wire::{Chat, ChatKind, Message},
};
use crate::{
    channel::SendError,
    chat::{self, Address, ChannelId, Parent, Time},
};
use teloxide::types::{ChatId, MessageId, ReplyParameters, ThreadId};

/// Sends to a forum's General topic must name no topic.
const GENERAL_TOPIC: i64 = 1;
/// An address's topic is a forum topic's number, or this and the number of the post's copy in the group.
const POST: &str = "post-";
const GONE: [&str; 5] = ["thread not found", "topic_closed", "topic_deleted", "topic_id_invalid", "replied not found"];

pub fn whole_chat(channel: &ChannelId, chat: &Chat) -> Address {
    let is_group = chat.kind != ChatKind::Private;
    Address { channel: channel.clone(), chat: chat::ChatId::new(chat.id.to_string()), topic: None, is_group }
}

pub fn comments(channel: &ChannelId, chat: &Chat, post: i64) -> Address {
    Address { topic: Some(format!("{POST}{post}")), ..whole_chat(channel, chat) }
}

/// A post's comments follow their group's settings. Their readers may not be its members, so they get none of its talk.
pub fn parent(address: &Address) -> Option<Parent> {
    let group = Address { topic: None, ..address.clone() };
    address.topic.as_deref()?.starts_with(POST).then_some(Parent { address: group, branched_at: Time::default() })
}

/// As far as the message itself shows it.
pub fn address(channel: &ChannelId, message: &Message) -> Address {
    if message.is_topic_message {
        let topic = message.message_thread_id.filter(|&topic| topic != GENERAL_TOPIC);
        return Address { topic: topic.map(|topic| topic.to_string()), ..whole_chat(channel, &message.chat) };
    }
    match message.reply_to_message.as_deref().filter(|quoted| quoted.is_automatic_forward) {
        Some(post) => comments(channel, &message.chat, message.message_thread_id.unwrap_or(post.message_id)),
        None => whole_chat(channel, &message.chat),
    }
}

/// Where the message is if its thread began with a post. A reply to a comment looks like any chain of replies.
pub fn if_comment(channel: &ChannelId, message: &Message) -> Option<Address> {
    let thread = message.message_thread_id.filter(|_| !message.is_topic_message)?;
    Some(comments(channel, &message.chat, thread))
}

/// Where a call is to put something.
#[derive(Clone, Copy)]
pub struct Target {
    pub chat: ChatId,
    pub topic: Option<ThreadId>,
    pub post: Option<MessageId>,
    pub reply_to: Option<MessageId>,
}

impl Target {
    pub fn new(chat: ChatId, address: &Address, reply_to: Option<MessageId>) -> Self {
        let topic = address.topic.as_deref().unwrap_or_default();
        let post = topic.strip_prefix(POST).and_then(|post| post.parse().ok()).map(MessageId);
        Self { chat, topic: topic.parse().ok().map(MessageId).map(ThreadId), post, reply_to }
    }

    /// Outside forums a send's thread id is ignored: only a reply lands among a post's comments.
    pub fn reply(self) -> Option<ReplyParameters> {
        match self.post {
            Some(post) => Some(ReplyParameters::new(self.reply_to.unwrap_or(post))),
            None => self.reply_to.map(|message| ReplyParameters::new(message).allow_sending_without_reply()),
        }
    }
}

/// Whether the topic takes no more messages, or the message that had to be replied to is deleted.
pub fn is_gone(failure: &Failure) -> bool {
    GONE.iter().any(|words| failure.says(words))
}

pub fn send_error(address: &Address, failure: Failure) -> SendError {
    if address.topic.is_some() && is_gone(&failure) {
        SendError::TopicGone(Address { topic: None, ..address.clone() })
    } else {
        failure.into()
    }
}
