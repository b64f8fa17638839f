//! The settings that are in force, and what a reload changes of them.

use super::Settings;
use anyhow::Result;
use parking_lot::RwLock;
use std::{collections::BTreeSet, fmt, sync::Arc};
use toml::{Table, Value};

/// What is bound, opened or connected once, at start. `*` stands for any one key.
const FIXED: &[&[&str]] =
    &[&["server", "*"], &["log", "*"], &["storage", "url"], &["storage", "nats_url"], &["channels", "*", "*"]];
/// The keys of a channel that only the policy reads.
const ACCESS_LISTS: &[&str] = &["allow", "groups", "admins"];

/// A cheap handle. Whoever must obey a reload at once keeps this, and not what it gives.
pub struct Reloadable<T>(Arc<RwLock<Arc<T>>>);

impl<T> Clone for Reloadable<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Reloadable<T> {
    pub fn new(value: Arc<T>) -> Self {
        Self(Arc::new(RwLock::new(value)))
    }

    pub fn now(&self) -> Arc<T> {
        self.0.read().clone()
    }

    pub fn replace(&self, value: Arc<T>) {
        *self.0.write() = value;
    }
}

/// The file as it was written.
#[derive(Clone, Default)]
pub struct Source(Table);

impl Source {
    pub(super) fn of(text: &str) -> Result<Self> {
        Ok(Self(text.parse()?))
    }
}

impl fmt::Debug for Source {
    /// It holds secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Source")
    }
}

impl Settings {
    /// `newer` with the keys that need a restart left as they are here, and the names of those keys.
    pub fn reloaded(&self, newer: &Self) -> Result<(Self, Vec<String>)> {
        let (mut merged, mut pending) = (newer.source.0.clone(), Vec::new());
        for pattern in FIXED {
            keep_fixed(&self.source.0, &mut merged, pattern, "", &mut pending);
        }
        if let Some(Value::Table(channels)) = merged.get_mut("channels") {
            channels.retain(|name, _| self.channels.iter().any(|(running, _)| *running == *name));
        }
        Ok((Self::parse(&merged.to_string())?, pending))
    }

    pub fn is_from_environment(&self) -> bool {
        self.source.0.is_empty()
    }

    /// Whether any of these top-level tables is written differently in `other`.
    pub fn differs_in(&self, other: &Self, tables: &[&str]) -> bool {
        tables.iter().any(|table| self.source.0.get(*table) != other.source.0.get(*table))
    }
}

fn keep_fixed(old: &Table, new: &mut Table, pattern: &[&str], prefix: &str, pending: &mut Vec<String>) {
    let Some((wanted, rest)) = pattern.split_first() else { return };
    let keys = old.keys().chain(new.keys()).filter(|key| *wanted == "*" || key == wanted);
    for key in keys.cloned().collect::<BTreeSet<_>>() {
        let (path, was) = (format!("{prefix}{key}"), old.get(&key));
        if !rest.is_empty() {
            let was = was.and_then(Value::as_table).cloned().unwrap_or_default();
            if let Value::Table(inner) = new.entry(key).or_insert_with(|| Table::new().into()) {
                keep_fixed(&was, inner, rest, &format!("{path}."), pending);
            }
        } else if was != new.get(&key) && !ACCESS_LISTS.contains(&key.as_str()) {
            pending.push(path);
            match was {
                Some(value) => new.insert(key, value.clone()),
                None => new.remove(&key),
            };
        }
    }
}
