//! `[channels.NAME]`. The keys that every kind takes are read here, and the rest by the kind.

use super::{
    BaseUrl, Listed, Proxy,
    load::is_kept,
    mistake::{line_at, reword},
};
use crate::chat::ChannelId;
use anyhow::{Error, Result, anyhow};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use std::{collections::BTreeMap, fmt};
use toml::{Spanned, Table};

const COMMON_KEYS: &[&str] =
    &["kind", "api_url", "allow", "groups", "admins", "proxy", "messages_per_second", "chat_messages_per_second"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Channels(BTreeMap<ChannelId, ChannelSettings>);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "a table")]
pub struct ChannelSettings {
    kind: Option<String>,
    pub api_url: Option<BaseUrl>,
    pub allow: Vec<Listed>,
    pub groups: Vec<Listed>,
    pub admins: Vec<Listed>,
    pub proxy: Option<Proxy>,
    /// The bot-wide budget. Absent: the platform's own limit.
    pub messages_per_second: Option<f64>,
    /// Each chat's budget. Absent: the platform's own limits.
    pub chat_messages_per_second: Option<f64>,
    #[serde(flatten)]
    own: OwnKeys,
    /// Where the table begins, unless the environment alone made it.
    #[serde(skip)]
    line: Option<usize>,
    #[serde(skip)]
    key_lines: BTreeMap<String, usize>,
}

/// As they are written, secrets included.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
struct OwnKeys(Table);

impl fmt::Debug for OwnKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl Channels {
    pub fn iter(&self) -> impl Iterator<Item = (ChannelId, &ChannelSettings)> {
        self.0.iter().map(|(name, settings)| (name.clone(), settings))
    }

    pub fn get(&self, channel: &ChannelId) -> Option<&ChannelSettings> {
        self.0.get(channel)
    }

    /// What a model is told that the channel is.
    pub fn platform(&self, channel: &ChannelId) -> String {
        let Some(settings) = self.get(channel) else { return "a terminal or an API".to_owned() };
        let mut kind = settings.kind.clone().unwrap_or_else(|| channel.to_string());
        kind.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        kind
    }

    pub fn insert(&mut self, channel: ChannelId, settings: ChannelSettings) {
        self.0.insert(channel, settings);
    }

    /// Removes the kinds' keys that name a variable which is not set.
    pub(super) fn drop_unset(&mut self) {
        self.0.values_mut().for_each(|settings| settings.own.0.retain(|_, value| is_kept(value)));
    }

    /// Notes where the keys stand in `text`, for the mistakes that a kind finds later.
    pub(super) fn note_lines(&mut self, text: &str) {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Layout {
            channels: BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, IgnoredAny>>,
        }
        let line_of = |key: &Spanned<String>| line_at(text, key.span().start);
        for (name, keys) in toml::from_str::<Layout>(text).unwrap_or_default().channels {
            if let Some(settings) = self.0.get_mut(&ChannelId::new(name.get_ref().as_str())) {
                settings.line = Some(line_of(&name));
                settings.key_lines = keys.keys().map(|key| (key.get_ref().clone(), line_of(key))).collect();
            }
        }
    }
}

impl ChannelSettings {
    pub fn kind<'a>(&'a self, name: &'a str) -> &'a str {
        self.kind.as_deref().unwrap_or(name)
    }

    /// Reads the kind's own keys. `T` gives each a default, and denies unknown ones, apart from those in `ignored`.
    pub fn own_keys<T: DeserializeOwned>(&self, ignored: &[&str]) -> Result<T> {
        let mut own = self.own.0.clone();
        own.retain(|key, _| !ignored.contains(&key));
        // One at a time, since an error does not say which key it is about.
        for (key, value) in &own {
            let alone: Result<T, toml::de::Error> = Table::from_iter([(key.clone(), value.clone())]).try_into();
            alone.map_err(|error| self.mistake(Some(key.as_str()), &reword(error.message(), COMMON_KEYS)))?;
        }
        Ok(own.try_into()?)
    }

    /// Whether one of the kind's own keys is written, and not blank.
    pub fn has(&self, key: &str) -> bool {
        self.own.0.get(key).is_some_and(|value| value.as_str().is_none_or(|text| !text.trim().is_empty()))
    }

    /// Has `key` read from `variable`, unless it is written.
    pub fn fill(&mut self, key: &str, variable: &str) {
        if !self.has(key) {
            self.own.0.insert(key.to_owned(), format!("${variable}").into());
        }
    }

    /// An error that names the line of `key`, or else the table's.
    pub fn mistake(&self, key: Option<&str>, problem: &str) -> Error {
        match key.and_then(|key| self.key_lines.get(key).copied()).or(self.line) {
            Some(line) => anyhow!("line {line}: {problem}"),
            None => anyhow!("{problem}"),
        }
    }
}
