//! What someone is to the bot, in one place.

use super::Policy;
use crate::{
    chat::{API_CHANNEL, ChannelId, Sender},
    config::Listed,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Stranger,
    User,
    /// Of one channel.
    Admin,
    /// Holds the API's token, and is an admin of every channel.
    Operator,
}

/// Why someone has their rank. Of two reasons for one rank, the settings' comes first, since revoking leaves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Grounds {
    Token,
    ListedAdmin,
    MadeAdmin,
    Listed,
    Paired,
    OpenGroup,
    Stranger,
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub sender: Sender,
    pub rank: Rank,
    pub grounds: Grounds,
    pub(super) bindings: Bindings,
}

/// Where someone acts.
#[derive(Clone, Debug)]
pub struct Place {
    pub channel: ChannelId,
    pub is_group: bool,
    /// The ids under which `groups` may list it. `None` until a message has told them.
    pub scopes: Option<Vec<String>>,
}

/// What pairing has given a person, beside what the settings say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub is_paired: bool,
    /// Made an admin by the one-time code, or by the operator.
    pub is_admin: bool,
}

/// How the listed `@name`s stand to one person. By default none is bound, and a name fits whoever has it.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Theirs, whatever they are called now.
    pub own: Vec<String>,
    /// The name that they have now is someone else's.
    pub is_handle_taken: bool,
}

impl Policy<'_> {
    pub fn identify(self, sender: &Sender, standing: Standing, bindings: Bindings) -> Actor {
        let grounds = self.grounds(sender, standing, &bindings);
        let rank = match grounds {
            Grounds::Token => Rank::Operator,
            Grounds::ListedAdmin | Grounds::MadeAdmin => Rank::Admin,
            Grounds::Listed | Grounds::Paired | Grounds::OpenGroup => Rank::User,
            Grounds::Stranger => Rank::Stranger,
        };
        Actor { sender: sender.clone(), rank, grounds, bindings }
    }

    /// Whether the place is a group whose members may all use the bot.
    pub fn is_open_group(self) -> bool {
        let Place { channel, is_group, scopes } = self.place;
        let is_this_group = |group: &Listed| scopes.as_ref().is_none_or(|ids| ids.iter().any(|id| group.is(id)));
        *is_group && self.settings.channels.get(channel).is_some_and(|channel| channel.groups.iter().any(is_this_group))
    }

    fn grounds(self, sender: &Sender, standing: Standing, bindings: &Bindings) -> Grounds {
        let (place, home) = (self.place, sender.id.channel());
        if &*home == API_CHANNEL {
            return Grounds::Token;
        }
        let Some(channel) = self.settings.channels.get(&home).filter(|_| home == place.channel) else {
            return Grounds::Stranger;
        };
        if is_listed(&channel.admins, sender, bindings) {
            Grounds::ListedAdmin
        } else if standing.is_admin {
            Grounds::MadeAdmin
        } else if is_listed(&channel.allow, sender, bindings) {
            Grounds::Listed
        } else if standing.is_paired {
            Grounds::Paired
        } else if self.is_open_group() {
            Grounds::OpenGroup
        } else {
            Grounds::Stranger
        }
    }
}

/// Whether an entry is `*`, or the sender's id, `@name` or role, on any channel or on the one that it names.
pub(super) fn is_listed(list: &[Listed], sender: &Sender, bindings: &Bindings) -> bool {
    let channel = sender.id.channel();
    list.iter().filter_map(|entry| entry.on(&channel)).any(|entry| match entry.strip_prefix('@') {
        Some(name) => {
            bindings.own.iter().any(|own| own.eq_ignore_ascii_case(name))
                || !bindings.is_handle_taken && sender.goes_by(name)
        }
        None => entry == "*" || entry == sender.id.local() || sender.roles.iter().any(|role| role == entry),
    })
}
