//! A server, as the gateway describes it, and what the bot may do there.

use super::{directory::Place, wire::Member};
use crate::channel::lenient::lenient;
use serenity::all::{ChannelId, ChannelType, GenericId, GuildId, Permissions, RoleId, Timestamp, UserId};

lenient! {
    pub struct Guild {
        pub id: GuildId,
        pub unavailable: bool,
        /// When the bot was added.
        pub joined_at: Option<Timestamp>,
        pub owner_id: Option<UserId>,
        pub preferred_locale: String,
        /// Those that are not archived, and that the bot can see.
        pub threads: Vec<Place>,
        channels: Vec<Channel>,
        system_channel_id: Option<ChannelId>,
        roles: Vec<Role>,
        /// The bot, and whoever is in a voice channel.
        members: Vec<Member>,
    }

    struct Channel {
        position: Option<i64>,
        permission_overwrites: Vec<Overwrite>,
        #[serde(flatten)]
        place: Place,
    }

    /// For a role or a member. Everyone's role has the server's id.
    struct Overwrite {
        id: GenericId,
        allow: Permissions,
        deny: Permissions,
    }

    pub struct Role {
        pub id: RoleId,
        permissions: Option<Permissions>,
        tags: Option<RoleTags>,
    }

    struct RoleTags {
        bot_id: Option<UserId>,
    }
}

impl Role {
    pub fn is_managed_for(&self, bot: UserId) -> bool {
        self.tags.as_ref().is_some_and(|tags| tags.bot_id == Some(bot))
    }
}

impl Guild {
    /// The channels and threads whose messages the bot can read. Discord lists hidden channels too, and bans an
    /// address that asks for too many of them.
    pub fn chats(&self, me: UserId) -> Vec<Place> {
        let visible = self.channels.iter().filter(|channel| self.allows(me, channel, Permissions::VIEW_CHANNEL));
        let places = visible.map(|channel| channel.place).chain(self.threads.iter().copied());
        places.filter(Place::holds_messages).map(|place| place.within(self.id)).collect()
    }

    /// The channels and forums whose archived threads the bot may list.
    pub fn thread_parents(&self, me: UserId) -> Vec<ChannelId> {
        let needed = Permissions::VIEW_CHANNEL | Permissions::READ_MESSAGE_HISTORY;
        let places = self.channels.iter().filter(|channel| self.allows(me, channel, needed)).map(|it| it.place);
        let parents = places.filter(|place| place.can_hold_threads() || place.kind == Some(ChannelType::Forum));
        parents.map(|place| place.id).collect()
    }

    /// Where newcomers are announced, or else the topmost text channel, among those in which the bot can post.
    pub fn lobby(&self, me: UserId) -> Option<Place> {
        let needed = Permissions::VIEW_CHANNEL | Permissions::SEND_MESSAGES;
        let texts = self.channels.iter().filter(|channel| channel.place.kind == Some(ChannelType::Text));
        let lobby = texts
            .filter(|channel| self.allows(me, channel, needed))
            .min_by_key(|channel| (Some(channel.place.id) != self.system_channel_id, channel.position))?;
        Some(lobby.place.within(self.id))
    }

    pub fn shows_audit_log(&self, me: UserId) -> bool {
        let enough = Permissions::VIEW_AUDIT_LOG | Permissions::ADMINISTRATOR;
        self.roles_of(me).is_some_and(|roles| self.granted(roles).intersects(enough))
    }

    /// True as well if the bot's roles are not known: a refused call costs less than a lost message.
    fn allows(&self, me: UserId, channel: &Channel, needed: Permissions) -> bool {
        let Some(roles) = self.roles_of(me) else { return true };
        let mut held = self.granted(roles);
        if held.contains(Permissions::ADMINISTRATOR) {
            return true;
        }
        for ids in [vec![self.id.get()], roles.iter().map(|role| role.get()).collect(), vec![me.get()]] {
            let layer = channel.permission_overwrites.iter().filter(|overwrite| ids.contains(&overwrite.id.get()));
            held = layer.clone().fold(held, |held, overwrite| held.difference(overwrite.deny));
            held = layer.fold(held, |held, overwrite| held.union(overwrite.allow));
        }
        held.contains(needed)
    }

    fn roles_of(&self, user: UserId) -> Option<&[RoleId]> {
        Some(self.members.iter().find(|member| member.user.id == user)?.membership.roles.as_slice())
    }

    fn granted(&self, roles: &[RoleId]) -> Permissions {
        let held = self.roles.iter().filter(|role| role.id.get() == self.id.get() || roles.contains(&role.id));
        held.filter_map(|role| role.permissions).fold(Permissions::empty(), Permissions::union)
    }
}
