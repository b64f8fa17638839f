//! Reads what was said while there was no session, since the gateway replays none of it.

use super::{decode::is_from_a_person, intake::Intake, rest::Failure};
use crate::chat;
use serde_json::Value;
use serenity::{
    all::{ChannelId, GuildId, Message, MessageId, PartialMember, UserId},
    http::{LightMethod, Request, Route},
};
use std::{
    collections::{HashMap, hash_map::Entry},
    time::Duration,
};

/// Between chats. It leaves half of Discord's 50 calls a second for replies.
const PACE: Duration = Duration::from_millis(40);
const PAGE: usize = 100;

impl Intake<'_> {
    pub async fn cursors(&self) -> Vec<(ChannelId, MessageId)> {
        let channel = &self.discord.id;
        let cursors = self.until_stored(|| self.inlet.cursors(channel)).await;
        // A chat's own cursor stays put while its messages are ignored, refused or answered in threads.
        let heard = self.until_stored(|| self.inlet.heard_until(channel)).await.and_then(|id| id.parse().ok());
        let read = |(address, last): &(chat::Address, chat::MessageId)| {
            address.chat.parse().ok().zip(last.parse().ok().max(heard))
        };
        cursors.iter().filter_map(read).collect()
    }

    pub async fn note_heard(&self, until: MessageId) {
        let (channel, until) = (&self.discord.id, chat::MessageId::new(until.to_string()));
        self.until_stored(|| self.inlet.note_heard(channel, &until)).await;
    }

    pub async fn catch_up(&self, chat: ChannelId, after: MessageId) {
        let gate = self.catch_up_gate.lock().await;
        tokio::time::sleep(PACE).await;
        drop(gate);
        if let Err(failure) = self.read_history(chat, after).await {
            tracing::warn!(channel = %self.discord.id, %chat, %failure, "cannot catch up on a chat");
        }
    }

    /// One page at a time, up to the present.
    async fn read_history(&self, channel_id: ChannelId, mut after: MessageId) -> Result<(), Failure> {
        let rest = &self.discord.rest;
        let mut members = HashMap::new();
        loop {
            let query = vec![("after", after.to_string()), ("limit", PAGE.to_string())];
            let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Get).params(Some(query));
            let page: Vec<Value> = rest.insist(request).await?;
            let newest = page.iter().filter_map(|raw| raw["id"].as_str()?.parse::<MessageId>().ok()).max();
            let next = newest.filter(|newest| page.len() >= PAGE && *newest > after);
            let mut messages: Vec<Message> = page.into_iter().filter_map(|raw| read(raw, &rest.channel)).collect();
            messages.sort_by_key(|message| message.id);
            messages.retain(is_from_a_person);
            for mut message in messages {
                // History names neither the server nor the author's roles, and access may rest on both.
                message.guild_id = self.directory.look_up(rest, channel_id).await?.guild_id;
                if let Some(guild) = message.guild_id {
                    message.member = match members.entry(message.author.id) {
                        Entry::Occupied(known) => Option::clone(known.get()),
                        Entry::Vacant(slot) => slot.insert(self.member(guild, message.author.id).await).clone(),
                    };
                }
                self.take_message(&message, true).await;
            }
            let Some(next) = next else { return Ok(()) };
            after = next;
        }
    }

    /// `None` for someone who has left since.
    async fn member(&self, guild_id: GuildId, user_id: UserId) -> Option<Box<PartialMember>> {
        self.discord.rest.insist(Request::new(Route::GuildMember { guild_id, user_id }, LightMethod::Get)).await.ok()
    }
}

/// Messages are read one at a time, so that one of a new shape hides no other.
fn read(raw: Value, channel: &chat::ChannelId) -> Option<Message> {
    let message = serde_json::from_value(raw).ok();
    if message.is_none() {
        tracing::warn!(%channel, "skipped a missed message that cannot be read");
    }
    message
}
