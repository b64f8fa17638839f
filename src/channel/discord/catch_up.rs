//! Reads what was said in a chat while no session heard it.

use super::{
    cursor::{Source, id_at},
    decode::{self, is_from_a_person},
    directory::Place,
    intake::{Intake, Job},
    rest::{Failure, with_json},
    wire::Message,
};
use crate::{channel::lenient::lenient, chat::Time};
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::{
    all::{ChannelId, MessageId, UserId},
    http::{LightMethod, Request, Route},
};
use std::{
    collections::{HashMap, hash_map::Entry},
    time::Duration,
};
use tokio::time::sleep;

/// Between chats. It leaves half of Discord's 50 calls a second for replies.
const PACE: Duration = Duration::from_millis(40);
/// Opening direct chats quickly looks like spam to Discord.
const DIRECT_PACE: Duration = Duration::from_millis(500);
const PAGE: usize = 100;

lenient! {
    /// The most recently archived first.
    struct ArchivedThreads {
        threads: Vec<Place>,
        has_more: bool,
    }
}

#[derive(Clone, Copy)]
pub struct Gap {
    pub source: Source,
    pub after: MessageId,
    /// The event that waits behind it, if that is what brought the chat to light.
    pub before: Option<MessageId>,
}

impl Gap {
    pub fn new(source: Source, after: MessageId) -> Self {
        Self { source, after, before: None }
    }
}

impl Intake<'_> {
    /// After a fault that may pass the gap is owed, and neither new messages nor the cursor wait for it.
    pub async fn catch_up(&self, gap: Gap) -> Vec<Job> {
        let Some(found) = self.read_gap(gap).await else {
            self.owe(gap).await;
            return Vec::new();
        };
        found.into_iter().map(Job::CatchUp).collect()
    }

    /// Gives the further gaps that a search has found, or `None` after a fault that may pass.
    pub async fn read_gap(&self, Gap { source, after, before }: Gap) -> Option<Vec<Gap>> {
        let read = match source {
            Source::Chat(chat) => self.read_history(chat, after, before).await.map(|()| Vec::new()),
            Source::DirectChatOf(user) => self.find_direct_chat(user, after).await,
            Source::ArchivedThreadsOf(parent) => self.find_archived_threads(parent, after).await,
        };
        let failure = match read {
            Ok(found) => return Some(found),
            Err(failure) => failure,
        };
        let channel = &self.discord.id;
        match source {
            Source::Chat(chat) => tracing::warn!(%channel, %chat, %failure, "cannot catch up on a chat"),
            // An access list does not say which of its ids are roles.
            Source::DirectChatOf(user) => tracing::debug!(%channel, %user, %failure, "no direct chat"),
            Source::ArchivedThreadsOf(chat) => {
                tracing::warn!(%channel, %chat, %failure, "cannot list archived threads")
            }
        }
        (!failure.may_pass()).then(Vec::new)
    }

    /// Discord leaves them out when it describes a server.
    async fn find_archived_threads(&self, channel_id: ChannelId, after: MessageId) -> Result<Vec<Gap>, Failure> {
        let (mut gaps, mut before) = (Vec::new(), None::<Time>);
        loop {
            self.keep_pace().await;
            let mut query = vec![("limit", PAGE.to_string())];
            query.extend(before.map(|time| ("before", time.rfc3339())));
            let request = Request::new(Route::ChannelArchivedPublicThreads { channel_id }, LightMethod::Get);
            let page: ArchivedThreads = self.discord.rest.insist(request.params(Some(query))).await?;
            gaps.extend(page.threads.iter().filter_map(|thread| self.unknown_gap(thread, after)));
            let oldest = page.threads.last().and_then(Place::archived_at).map(decode::time);
            if !page.has_more || oldest == before || oldest.is_none_or(|oldest| id_at(oldest) < after) {
                return Ok(gaps);
            }
            before = oldest;
        }
    }

    async fn keep_pace(&self) {
        let _gate = self.catch_up_gate.lock().await;
        sleep(PACE).await;
    }

    /// What waits in a person's direct chat.
    async fn find_direct_chat(&self, user: UserId, after: MessageId) -> Result<Vec<Gap>, Failure> {
        sleep(DIRECT_PACE).await;
        let request = with_json(Route::UserMeDmChannels, LightMethod::Post, &json!({"recipient_id": user}));
        let chat: Place = self.discord.rest.insist(request).await?;
        Ok(Vec::from_iter(self.unknown_gap(&chat, after)))
    }

    /// `None` if nothing is new there, or if the chat is caught up on as a conversation.
    fn unknown_gap(&self, chat: &Place, after: MessageId) -> Option<Gap> {
        let is_owed = chat.last_message_id > Some(after) && !self.has_conversation(chat.id);
        is_owed.then_some(Gap::new(Source::Chat(chat.id), after))
    }

    /// One page at a time.
    async fn read_history(
        &self,
        channel_id: ChannelId,
        mut after: MessageId,
        before: Option<MessageId>,
    ) -> Result<(), Failure> {
        if before.is_none() {
            self.keep_pace().await;
        }
        let (rest, directory) = (&self.discord.rest, &self.discord.directory);
        let mut memberships = HashMap::new();
        loop {
            let query = vec![("after", after.to_string()), ("limit", PAGE.to_string())];
            let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Get).params(Some(query));
            let page: Vec<Value> = rest.insist(request).await?;
            let newest = page.iter().filter_map(|raw| raw["id"].as_str()?.parse::<MessageId>().ok()).max();
            let next = newest.filter(|newest| page.len() >= PAGE && *newest > after);
            let mut messages: Vec<Message> = page.iter().filter_map(|raw| self.read_missed(raw)).collect();
            messages.sort_by_key(|message| message.id);
            messages.retain(|message| before.is_none_or(|before| message.id < before));
            for mut message in messages {
                // History names neither the server nor the author's roles, and access may rest on both.
                message.guild_id = directory.look_up(rest, channel_id).await?.guild_id;
                if let Some(guild) = message.guild_id {
                    message.member = match memberships.entry(message.author.id) {
                        Entry::Occupied(known) => Option::clone(known.get()),
                        Entry::Vacant(slot) => {
                            let member = directory.member(rest, guild, message.author.id).await?;
                            slot.insert(member.map(|member| member.membership)).clone()
                        }
                    };
                }
                self.take_message(&message, true).await;
            }
            let Some(next) = next else { return Ok(()) };
            after = next;
        }
    }

    /// Messages are read one at a time, so that one of a new shape hides no other.
    fn read_missed(&self, raw: &Value) -> Option<Message> {
        let Ok(message) = Message::deserialize(raw) else {
            tracing::warn!(channel = %self.discord.id, "skipped a missed message that cannot be read");
            return None;
        };
        // A mention that was answered in a thread moved no cursor here, and after a long downtime its id is pruned.
        let was_taken = self.has_conversation(ChannelId::new(message.id.get()));
        (is_from_a_person(&message) && !was_taken).then_some(message)
    }

    fn has_conversation(&self, chat: ChannelId) -> bool {
        self.conversations.lock().contains(&chat)
    }
}
