use super::{BaseUrl, Listed, Proxy, Secret, table};
use crate::chat::{ChannelId, Sender};

table! { Channels {
    telegram: Option<ChannelSettings> = None,
    discord: Option<ChannelSettings> = None,
}}

impl Channels {
    pub fn iter(&self) -> impl Iterator<Item = (ChannelId, &ChannelSettings)> {
        let named = [("telegram", &self.telegram), ("discord", &self.discord)];
        named.into_iter().filter_map(|(name, settings)| Some((ChannelId::new(name), settings.as_ref()?)))
    }

    pub fn get(&self, channel: &ChannelId) -> Option<&ChannelSettings> {
        self.iter().find_map(|(name, settings)| (name == *channel).then_some(settings))
    }
}

table! { ChannelSettings {
    token: Secret = Secret::default(),
    api_url: Option<BaseUrl> = None,
    allow: Vec<Listed> = Vec::new(),
    groups: Vec<Listed> = Vec::new(),
    admins: Vec<Listed> = Vec::new(),
    proxy: Option<Proxy> = None,
    /// The bot-wide budget. Absent: the platform's own limit.
    messages_per_second: Option<f64> = None,
    /// Each chat's budget. Absent: the platform's own limits.
    chat_messages_per_second: Option<f64> = None,
    /// Telegram: the public address of `/telegram/webhook`. Absent: long polling.
    webhook_url: Option<BaseUrl> = None,
    /// Telegram. Absent: derived from the token, so that all replicas agree.
    webhook_secret: Option<Secret> = None,
    /// Telegram: how long a poll waits for updates.
    poll_timeout: super::Span = super::Span::secs(25),
    /// Discord: a mention in a server's channel opens a thread.
    open_threads: bool = true,
}}

impl Listed {
    /// Whether this entry is `*`, or the sender's id, `@name` or one of their roles.
    pub fn names(&self, sender: &Sender) -> bool {
        match self.0.strip_prefix('@') {
            Some(name) => sender.handle.as_ref().is_some_and(|handle| handle.eq_ignore_ascii_case(name)),
            None => self.is(sender.id.local()) || sender.roles.contains(&self.0),
        }
    }

    pub fn is(&self, id: &str) -> bool {
        self.0 == "*" || self.0 == id
    }
}
