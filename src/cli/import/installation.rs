//! Reads a DeerFlow installation's files.

use super::platforms::Platform;
use crate::{
    i18n::{Lang, t},
    text::{decode_typed, name_fence, name_look_alike},
};
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    collections::BTreeMap,
    io::ErrorKind,
    path::{Path, PathBuf},
};

pub struct Installation {
    /// config.yaml, with the channels that were set up in the web interface laid over it.
    pub config: Value,
    /// By DeerFlow's key, `channel:chat[:topic]`.
    pub bindings: BTreeMap<String, Binding>,
    pub internal_token: Option<String>,
    /// Its .env file.
    variables: BTreeMap<String, String>,
    data: PathBuf,
    has_moved_bindings: bool,
}

#[derive(Deserialize)]
pub struct Binding {
    pub thread_id: String,
    #[serde(default)]
    pub user_id: Value,
    #[serde(default)]
    pub updated_at: f64,
}

impl Installation {
    pub fn read(dir: &Path, data: Option<PathBuf>, lang: Lang) -> Result<Self> {
        let config_file =
            [dir.join("config.yaml"), dir.join("backend/config.yaml")].into_iter().find(|file| file.is_file());
        let config_file = config_file.with_context(|| t!(lang, "import-no-config", dir = dir.display().to_string()))?;
        let mut config = yaml(&config_file, lang)?;
        let variables = variables(&text(&dir.join(".env"), lang)?.unwrap_or_default());
        let usual = [dir.join("backend/.deer-flow"), dir.join(".deer-flow")];
        let mut candidates =
            variables.get("DEER_FLOW_HOME").map(|home| dir.join(home)).into_iter().chain(usual.clone());
        let data = data.or_else(|| candidates.find(|folder| folder.is_dir())).unwrap_or_else(|| usual[0].clone());

        let entered: Option<BTreeMap<String, BTreeMap<String, Value>>> =
            json(&data.join("channels/runtime-config.json"), lang)?;
        for (channel, keys) in entered.unwrap_or_default() {
            for (key, value) in keys {
                *child(child(child(&mut config, "channels"), &channel), &key) = value;
            }
        }
        let current = json(&data.join("channels/store.json"), lang)?;
        let moved = if current.is_some() { None } else { json(&data.join("channels/store.json.migrated"), lang)? };
        let kept_token = text(&data.join(".internal-auth-token"), lang)?.map(|token| token.trim().to_owned());
        Ok(Self {
            config,
            has_moved_bindings: moved.is_some(),
            bindings: current.or(moved).unwrap_or_default(),
            internal_token: variables.get("DEER_FLOW_INTERNAL_AUTH_TOKEN").cloned().or(kept_token),
            variables,
            data,
        })
    }

    /// A string or a number. `$NAME` is looked up in the .env file, and stays as it is if it is not there.
    pub fn resolve(&self, value: &Value) -> Option<String> {
        let written = if value.is_number() { value.to_string() } else { value.as_str()?.trim().to_owned() };
        let known = written.strip_prefix('$').and_then(|name| self.variable(name));
        Some(known.unwrap_or(written)).filter(|value| !value.is_empty())
    }

    /// A number above zero, in quotes or not, that our settings can hold.
    pub fn count(&self, value: &Value) -> Option<u32> {
        self.resolve(value)?.parse().ok().filter(|count| *count > 0)
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    /// A list, or a single value that stands for one.
    pub fn list(&self, value: &Value) -> Vec<String> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter_map(|item| self.resolve(item)).collect()
    }

    /// What is not taken over.
    pub fn remarks(&self, lang: Lang) -> Vec<String> {
        let channels = self.config["channels"].as_object().into_iter().flatten();
        let mut remarks = Vec::new();
        for (name, channel) in channels.filter(|(_, channel)| channel["enabled"] == true) {
            let Some(platform) = Platform::named(name) else {
                remarks.push(t!(lang, "import-other-channel", channel = name.as_str()));
                continue;
            };
            if let Some(key) = platform.missing_key(self) {
                remarks.push(t!(lang, "import-no-bot-token", channel = name.as_str(), key = key));
            } else if channel["session"].is_object() {
                remarks.push(t!(lang, "import-channel-session", channel = name.as_str()));
            }
        }
        if self.bindings.is_empty() {
            remarks.push(t!(lang, "import-no-chats", dir = self.data.display().to_string()));
        }
        if self.has_moved_bindings {
            remarks.push(t!(lang, "import-stale-chats"));
        }
        if self.config["channel_connections"]["enabled"] == true {
            remarks.push(t!(lang, "import-linked-accounts"));
        }
        remarks
    }
}

fn child<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    if !parent.is_object() {
        *parent = Value::Null;
    }
    &mut parent[key]
}

fn text(path: &Path, lang: Lang) -> Result<Option<String>> {
    let file = path.display().to_string();
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| t!(lang, "import-unreadable", file = &*file))?,
    };
    decode_typed(&bytes).map(Some).context(file)
}

/// Names the line without quoting it, since it may hold a secret.
fn malformed(path: &Path, text: &str, line: usize, lang: Lang) -> anyhow::Error {
    let file = path.display().to_string();
    // YAML often takes a line for text, and stumbles only on the next.
    let suspects = [line, line.saturating_sub(1)];
    let found =
        suspects.into_iter().find_map(|line| Some((line, slip(text.lines().nth(line.checked_sub(1)?)?, lang)?)));
    anyhow!(match found {
        Some((line, slip)) => t!(lang, "import-slip", file = file, line = line.to_string(), slip = slip),
        None => t!(lang, "import-malformed", file = file, line = line),
    })
}

fn slip(line: &str, lang: Lang) -> Option<String> {
    if line.trim_start_matches(' ').starts_with('\t') {
        return Some(t!(lang, "import-tab"));
    }
    // In a string or a comment, any character may be meant.
    let outside = line.split(['"', '\'', '#']).next()?;
    name_fence(line, lang).or_else(|| name_look_alike(outside.chars().find(|c| !c.is_ascii())?, lang))
}

fn json<T: DeserializeOwned>(path: &Path, lang: Lang) -> Result<Option<T>> {
    text(path, lang)?
        .map(|text| serde_json::from_str(&text).map_err(|error| malformed(path, &text, error.line(), lang)))
        .transpose()
}

fn yaml(path: &Path, lang: Lang) -> Result<Value> {
    let text = text(path, lang)?.unwrap_or_default();
    let at = |error: serde_norway::Error| malformed(path, &text, error.location().map_or(1, |at| at.line()), lang);
    let mut config: serde_norway::Value = serde_norway::from_str(&text).map_err(at)?;
    ensure!(config.is_mapping(), t!(lang, "import-empty-config", file = path.display().to_string()));
    merge(&mut config).map_err(at)?;
    serde_json::to_value(config).map_err(|_| malformed(path, &text, 1, lang))
}

/// From the inside out: `apply_merge` alone leaves a `<<` undone where what is merged has one itself.
fn merge(value: &mut serde_norway::Value) -> Result<(), serde_norway::Error> {
    match value {
        serde_norway::Value::Mapping(mapping) => mapping.values_mut().try_for_each(merge)?,
        serde_norway::Value::Sequence(list) => list.iter_mut().try_for_each(merge)?,
        _ => {}
    }
    value.apply_merge()
}

fn variables(text: &str) -> BTreeMap<String, String> {
    let assignment = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim();
        let quoted = ['"', '\''].into_iter().find_map(|quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0));
        let value = quoted.or(value.split(" #").next())?.trim();
        (!name.starts_with('#') && !value.is_empty()).then(|| (name.trim().to_owned(), value.to_owned()))
    };
    text.lines().filter_map(assignment).collect()
}
