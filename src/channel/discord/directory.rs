//! What events leave out about channels, roles and members. It is asked for when first needed.

use super::{
    guild::Role,
    rest::{Failure, Rest},
    wire::Member,
};
use crate::channel::lenient::lenient;
use lru::LruCache;
use parking_lot::Mutex;
use serenity::{
    all::{ChannelId, ChannelType, GuildId, MessageId, RoleId, Timestamp, UserId},
    http::{LightMethod, Request, Route},
};
use std::{hash::Hash, num::NonZeroUsize};
use tokio::sync::Semaphore;

const MOST_REMEMBERED: NonZeroUsize = NonZeroUsize::new(4096).expect("it is not zero");
/// A backlog over thousands of channels would otherwise spend each look-up's retries on rate limits.
const LOOK_UPS_AT_ONCE: usize = 16;

lenient! {
    /// A channel, a thread or a direct chat.
    #[derive(Clone, Copy, Default)]
    pub struct Place {
        pub id: ChannelId,
        pub guild_id: Option<GuildId>,
        #[serde(rename = "type")]
        pub kind: Option<ChannelType>,
        /// As it was when Discord described the place.
        pub last_message_id: Option<MessageId>,
        parent_id: Option<ChannelId>,
        owner_id: Option<UserId>,
        thread_metadata: Option<ThreadMetadata>,
    }

    #[derive(Clone, Copy)]
    struct ThreadMetadata {
        create_timestamp: Option<Timestamp>,
        archive_timestamp: Option<Timestamp>,
    }
}

pub fn is_thread(kind: ChannelType) -> bool {
    matches!(kind, ChannelType::PublicThread | ChannelType::PrivateThread | ChannelType::NewsThread)
}

impl Place {
    /// A server's own list of its channels does not name the server.
    pub fn within(self, guild: GuildId) -> Self {
        Self { guild_id: Some(guild), ..self }
    }

    pub fn can_hold_threads(&self) -> bool {
        matches!(self.kind, Some(ChannelType::Text | ChannelType::News))
    }

    /// A forum holds only threads, and a category only channels.
    pub fn holds_messages(&self) -> bool {
        self.can_hold_threads()
            || self.kind.is_some_and(|kind| is_thread(kind) || matches!(kind, ChannelType::Voice | ChannelType::Stage))
    }

    pub fn is_thread_of(&self, user: UserId) -> bool {
        self.parent().is_some() && self.owner_id == Some(user)
    }

    /// A thread's channel.
    pub fn parent(&self) -> Option<ChannelId> {
        self.parent_id.filter(|_| self.kind.is_some_and(is_thread))
    }

    /// A thread has the id of the message that it was opened on, which may be far older.
    pub fn opened_at(&self) -> Timestamp {
        self.thread_metadata.and_then(|thread| thread.create_timestamp).unwrap_or(self.id.created_at())
    }

    pub fn archived_at(&self) -> Option<Timestamp> {
        self.thread_metadata?.archive_timestamp
    }

    /// Its own id, its channel's if it is a thread, and its server's.
    pub fn scopes(&self) -> Vec<String> {
        let ids = [Some(self.id.get()), self.parent().map(ChannelId::get), self.guild_id.map(GuildId::get)];
        ids.into_iter().flatten().map(|id| id.to_string()).collect()
    }
}

pub struct Directory {
    places: Mutex<LruCache<ChannelId, Place>>,
    own_roles: Mutex<LruCache<GuildId, Option<RoleId>>>,
    look_ups: Semaphore,
}

impl Default for Directory {
    fn default() -> Self {
        Self {
            places: Mutex::new(LruCache::new(MOST_REMEMBERED)),
            own_roles: Mutex::new(LruCache::new(MOST_REMEMBERED)),
            look_ups: Semaphore::new(LOOK_UPS_AT_ONCE),
        }
    }
}

impl Directory {
    pub fn note(&self, place: Place) -> Place {
        remember(&self.places, place.id, place)
    }

    pub async fn look_up(&self, rest: &Rest, channel_id: ChannelId) -> Result<Place, Failure> {
        if let Some(place) = self.known(channel_id) {
            return Ok(place);
        }
        let _permit = self.look_ups.acquire().await;
        Ok(self.note(rest.insist(Request::new(Route::Channel { channel_id }, LightMethod::Get)).await?))
    }

    /// With no retries, as part of a send.
    pub async fn look_up_once(&self, rest: &Rest, channel_id: ChannelId) -> Result<Place, Failure> {
        match self.known(channel_id) {
            Some(place) => Ok(place),
            None => Ok(self.note(rest.call(Request::new(Route::Channel { channel_id }, LightMethod::Get)).await?)),
        }
    }

    /// Where an event happened. If Discord will not say more, what the event itself says has to do.
    pub async fn place(&self, rest: &Rest, channel: ChannelId, guild: Option<GuildId>) -> Place {
        if guild.is_some() {
            match self.look_up(rest, channel).await {
                Ok(place) => return place,
                Err(failure) => {
                    tracing::warn!(channel = %rest.channel, chat = %channel, %failure, "cannot look up a channel")
                }
            }
        }
        Place { id: channel, guild_id: guild, ..Place::default() }
    }

    /// The role that Discord manages for the bot. It has the bot's name, so autocomplete offers it in the bot's place.
    pub async fn own_role(&self, rest: &Rest, guild_id: GuildId, me: UserId) -> Option<RoleId> {
        let known = self.own_roles.lock().get(&guild_id).copied();
        if let Some(role) = known {
            return role;
        }
        let roles = rest.insist::<Vec<Role>>(Request::new(Route::GuildRoles { guild_id }, LightMethod::Get)).await;
        let roles = roles
            .inspect_err(|failure| tracing::warn!(channel = %rest.channel, %failure, "cannot look up roles"))
            .ok()?;
        remember(&self.own_roles, guild_id, roles.iter().find(|role| role.is_managed_for(me)).map(|role| role.id))
    }

    /// `None` for someone who has left. It is not remembered, since access may rest on their roles.
    pub async fn member(&self, rest: &Rest, guild_id: GuildId, user_id: UserId) -> Result<Option<Member>, Failure> {
        match rest.insist::<Member>(Request::new(Route::GuildMember { guild_id, user_id }, LightMethod::Get)).await {
            Err(failure) if failure.may_pass() => Err(failure),
            found => Ok(found.ok()),
        }
    }

    fn known(&self, channel: ChannelId) -> Option<Place> {
        self.places.lock().get(&channel).copied()
    }
}

fn remember<K: Eq + Hash, V: Copy>(memory: &Mutex<LruCache<K, V>>, key: K, value: V) -> V {
    memory.lock().put(key, value);
    value
}
