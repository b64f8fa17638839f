//! Reads what was said in a chat while no session heard it.

use super::{
    decode::is_from_a_person,
    directory::Place,
    intake::Intake,
    rest::{Failure, with_json},
    wire::Message,
};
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

#[derive(Clone, Copy)]
pub struct Gap {
    pub chat: ChannelId,
    pub after: MessageId,
    /// The event that waits behind it, if that is what brought the chat to light.
    pub before: Option<MessageId>,
}

impl Intake<'_> {
    pub async fn catch_up(&self, gap: Gap) {
        if gap.before.is_none() {
            let _gate = self.catch_up_gate.lock().await;
            sleep(PACE).await;
        }
        if let Err(failure) = self.read_history(gap).await {
            tracing::warn!(channel = %self.discord.id, chat = %gap.chat, %failure, "cannot catch up on a chat");
        }
    }

    /// What waits in a person's direct chat, unless that is caught up on as a conversation.
    pub async fn find_direct_chat(&self, user: UserId, after: MessageId) -> Option<Gap> {
        sleep(DIRECT_PACE).await;
        let request = with_json(Route::UserMeDmChannels, LightMethod::Post, &json!({"recipient_id": user}));
        let found = self.discord.rest.insist::<Place>(request).await;
        // An access list does not say which of its ids are roles.
        let chat = found
            .inspect_err(|failure| tracing::debug!(channel = %self.discord.id, %user, %failure, "no direct chat"))
            .ok()?;
        let is_owed = chat.last_message_id > Some(after) && !self.has_conversation(chat.id);
        is_owed.then_some(Gap { chat: chat.id, after, before: None })
    }

    /// One page at a time.
    async fn read_history(&self, Gap { chat: channel_id, mut after, before }: Gap) -> Result<(), Failure> {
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
                            let member = directory.member(rest, guild, message.author.id).await;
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
