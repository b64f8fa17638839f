//! What events leave out about channels and roles. It is asked for when first needed, and remembered.

use super::rest::{Failure, Rest};
use lru::LruCache;
use parking_lot::Mutex;
use serde::Deserialize;
use serenity::{
    all::{ChannelId, ChannelType, GuildId, RoleId, RoleTags, UserId},
    http::{LightMethod, Request, Route},
};
use std::{hash::Hash, num::NonZeroUsize};
use tokio::sync::Semaphore;

const MOST_REMEMBERED: NonZeroUsize = NonZeroUsize::new(4096).expect("it is not zero");
/// A backlog over thousands of channels would otherwise spend each look-up's retries on rate limits.
const LOOK_UPS_AT_ONCE: usize = 16;

/// A channel, a thread or a direct chat. serenity's `Channel` is far larger, and refuses a type that is newer than it.
#[derive(Clone, Copy, Deserialize)]
pub struct Place {
    pub id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(rename = "type")]
    kind: Option<ChannelType>,
    parent_id: Option<ChannelId>,
    owner_id: Option<UserId>,
}

impl Place {
    fn unknown(id: ChannelId, guild_id: Option<GuildId>) -> Self {
        Self { id, guild_id, kind: None, parent_id: None, owner_id: None }
    }

    /// The thread that `owner` has opened here.
    pub fn thread(&self, id: ChannelId, owner: UserId) -> Self {
        let kind = Some(ChannelType::PublicThread);
        Self { id, guild_id: self.guild_id, kind, parent_id: Some(self.id), owner_id: Some(owner) }
    }

    pub fn can_hold_threads(&self) -> bool {
        matches!(self.kind, Some(ChannelType::Text | ChannelType::News))
    }

    pub fn is_thread_of(&self, user: UserId) -> bool {
        self.is_thread() && self.owner_id == Some(user)
    }

    /// Its own id, its channel's if it is a thread, and its server's.
    pub fn scopes(&self) -> Vec<String> {
        let parent = self.parent_id.filter(|_| self.is_thread());
        let ids = [Some(self.id.get()), parent.map(ChannelId::get), self.guild_id.map(GuildId::get)];
        ids.into_iter().flatten().map(|id| id.to_string()).collect()
    }

    fn is_thread(&self) -> bool {
        matches!(self.kind, Some(ChannelType::PublicThread | ChannelType::PrivateThread | ChannelType::NewsThread))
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
    pub async fn look_up(&self, rest: &Rest, channel_id: ChannelId) -> Result<Place, Failure> {
        let known = self.places.lock().get(&channel_id).copied();
        if let Some(place) = known {
            return Ok(place);
        }
        let _permit = self.look_ups.acquire().await;
        let place = rest.insist(Request::new(Route::Channel { channel_id }, LightMethod::Get)).await?;
        Ok(remember(&self.places, channel_id, place))
    }

    pub fn opened(&self, thread: Place) -> Place {
        remember(&self.places, thread.id, thread)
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
        Place::unknown(channel, guild)
    }

    /// The role that Discord manages for the bot. It has the bot's name, so autocomplete offers it in the bot's place.
    pub async fn own_role(&self, rest: &Rest, guild_id: GuildId, me: UserId) -> Option<RoleId> {
        // One role that serenity's `Role` cannot read would hide the bot's own.
        #[derive(Deserialize)]
        struct Role {
            id: RoleId,
            tags: Option<RoleTags>,
        }
        let known = self.own_roles.lock().get(&guild_id).copied();
        if let Some(role) = known {
            return role;
        }
        let roles = rest.insist::<Vec<Role>>(Request::new(Route::GuildRoles { guild_id }, LightMethod::Get)).await;
        let roles = roles
            .inspect_err(|failure| tracing::warn!(channel = %rest.channel, %failure, "cannot look up roles"))
            .ok()?;
        let own = roles.iter().find(|role| role.tags.as_ref().is_some_and(|tags| tags.bot_id == Some(me)));
        remember(&self.own_roles, guild_id, own.map(|role| role.id))
    }
}

fn remember<K: Eq + Hash, V: Copy>(memory: &Mutex<LruCache<K, V>>, key: K, value: V) -> V {
    memory.lock().put(key, value);
    value
}
