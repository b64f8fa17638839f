//! What a kind of channel declares, and how `[channels.NAME]` tables are checked against it.

use super::{Channel, KINDS};
use crate::{
    chat::{API_CHANNEL, Address, ChannelId, nearest},
    config::{ChannelSettings, Channels, Secret, Settings, environment},
    i18n::Lang,
};
use anyhow::Result;
use std::sync::Arc;

const LONGEST_NAME: usize = 32;

type Open = fn(&ChannelId, &ChannelSettings, Lang) -> Result<Arc<dyn Channel>>;

pub struct Kind {
    /// The value of `kind`, and the name of a channel that the environment alone sets up.
    pub name: &'static str,
    pub label: &'static str,
    /// The keys that a channel cannot do without. `init` takes a `--token` for each, in this order.
    pub credentials: &'static [Credential],
    /// Where to get them.
    pub advice: fn(Lang) -> String,
    /// An entry of `groups`, which `init` shows.
    pub group_example: &'static str,
    /// Whether a text has the form of one.
    pub is_group_id: fn(&str) -> bool,
    /// `None` if DeerFlow has no such channel.
    pub deerflow: Option<DeerFlow>,
    /// Reads the kind's own keys, which registers their secrets, and gives what tells one bot from another.
    pub(super) identify: fn(&ChannelSettings) -> Result<Secret>,
    pub(super) open: Open,
}

pub struct Credential {
    pub key: &'static str,
    /// Stands in for the key, in the channel that is named after its kind.
    pub variable: &'static str,
    /// How `init` asks for it.
    pub question: fn(Lang) -> String,
    /// It is masked while it is typed.
    pub is_secret: bool,
}

/// How DeerFlow's channel of the kind's name differs from ours, for `import deerflow`.
pub struct DeerFlow {
    /// Its keys that hold text, each with ours. Every credential is among them.
    pub keys: &'static [(&'static str, &'static str)],
    /// Its switches, each with ours.
    pub switches: &'static [(&'static str, &'static str)],
    /// The switch without which it answers all that is said in a group.
    pub mention_switch: Option<&'static str>,
    /// Our address for the chat and the topic of its key `channel:chat[:topic]`.
    pub address: fn(ChannelId, &str, Option<&str>) -> Address,
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub fn open(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> Result<Arc<dyn Channel>> {
    (kind_of(id, settings)?.open)(id, settings, lang)
}

/// Completes, or sets up, the channel that is named after each kind whose variables are set.
pub fn add_from_environment(channels: &mut Channels) {
    for kind in KINDS {
        let id = ChannelId::new(kind.name);
        let mut settings = channels.get(&id).cloned().unwrap_or_default();
        if settings.kind(&id) != kind.name {
            continue;
        }
        for credential in kind.credentials.iter().filter(|credential| environment(credential.variable).is_some()) {
            settings.fill(credential.key, credential.variable);
        }
        // A table of another name may read the same variables, and then stands for that bot.
        let is_new_bot = kind.missing(&settings).is_none() && kind.same_bot(&id, &settings, channels).is_none();
        if is_new_bot || channels.get(&id).is_some() {
            channels.insert(id, settings);
        }
    }
}

/// Finds what would keep the channels from working side by side.
pub fn check(settings: &Settings) -> Result<()> {
    check_keys(settings)?;
    for (id, channel) in settings.channels.iter() {
        let kind = kind_of(&id, channel)?;
        if let Some(key) = kind.missing(channel) {
            return Err(channel.mistake(None, &format!("[channels.{id}] has no {key}; add {key} = \"…\"")));
        }
        if let Some(other) = kind.same_bot(&id, channel, &settings.channels) {
            let key = kind.credentials.first().map_or("bot", |credential| credential.key);
            let problem = format!("[channels.{id}] has the same {key} as [channels.{other}]; give each its own bot");
            return Err(channel.mistake(Some(key), &problem));
        }
    }
    Ok(())
}

/// The part of [`check`] that needs no credentials. It has their secrets scrubbed from now on.
pub fn check_keys(settings: &Settings) -> Result<()> {
    for (id, channel) in settings.channels.iter() {
        if let Some(problem) = fault_in_name(&id) {
            return Err(channel.mistake(None, &format!("a channel cannot be named \"{id}\": {problem}")));
        }
        (kind_of(&id, channel)?.identify)(channel)?;
    }
    Ok(())
}

impl Kind {
    fn missing(&self, settings: &ChannelSettings) -> Option<&'static str> {
        self.credentials.iter().map(|credential| credential.key).find(|key| !settings.has(key))
    }

    /// Another channel that would take this one's messages.
    fn same_bot(&self, id: &ChannelId, settings: &ChannelSettings, channels: &Channels) -> Option<ChannelId> {
        let bot = (self.identify)(settings).ok()?;
        let mut others = channels.iter().filter(|(name, other)| name != id && other.kind(name) == self.name);
        others.find(|(_, other)| (self.identify)(other).is_ok_and(|theirs| theirs == bot)).map(|(name, _)| name)
    }
}

/// A name stands in routes, in metrics, and before the colon in ids.
fn fault_in_name(name: &str) -> Option<String> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    if !is_plain || !(1..=LONGEST_NAME).contains(&name.len()) {
        return Some(format!("use 1 to {LONGEST_NAME} of a-z, 0-9, - and _"));
    }
    (name == API_CHANNEL).then(|| "that is the HTTP API's name; choose another".to_owned())
}

fn kind_of(id: &ChannelId, settings: &ChannelSettings) -> Result<&'static Kind> {
    let written = settings.kind(id);
    KINDS.iter().copied().find(|kind| kind.name == written).ok_or_else(|| {
        let known: Vec<&str> = KINDS.iter().map(|kind| kind.name).collect();
        let meant = nearest(&written.to_lowercase(), known.iter().copied());
        let guess = meant.map(|meant| format!("; did you mean \"{meant}\"?")).unwrap_or_default();
        let problem = format!("[channels.{id}] has the unknown kind \"{written}\"; set kind to one of");
        settings.mistake(Some("kind"), &format!("{problem} {}{guess}", known.join(", ")))
    })
}
