//! Secrets, and the one place that strips them from text.

use parking_lot::RwLock;
use serde::{Deserialize, Deserializer};
use std::{borrow::Cow, fmt};

static KNOWN: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// Anything shorter is a placeholder, such as the key that a local server ignores, and may be an ordinary word.
const SHORTEST: usize = 8;
const LONGEST_WORD: usize = 12;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        let value = value.into();
        match url::Url::parse(&value).ok().filter(url::Url::has_host) {
            Some(url) => hide_password(&url),
            None => hide(&value),
        }
        // A bot token's second half is the secret one, and appears alone where the colon was percent-encoded.
        if let Some((_, key)) = value.split_once(':').filter(|(id, _)| id.parse::<u64>().is_ok()) {
            hide(key);
        }
        Self(value)
    }

    /// A model's key. A local server ignores it, so people give a placeholder, which an answer may well mention.
    pub fn api_key(value: String) -> Self {
        if is_placeholder(&value) { Self(value) } else { Self::new(value) }
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::values::text(deserializer).map(Self::new)
    }
}

pub(super) fn api_key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Secret>, D::Error> {
    super::values::text(deserializer).map(|key| Some(Secret::api_key(key)))
}

fn is_placeholder(key: &str) -> bool {
    const FILLERS: &str = "any api dummy empty fake here key llama lm lmstudio local localai needed no none not ollama \
        placeholder required sk studio token unused used vllm your abc123";
    let lower = key.to_ascii_lowercase();
    let is_filler =
        |part: &str| FILLERS.split(' ').any(|filler| filler == part) || part.bytes().all(|byte| byte == b'x');
    // Random letters soon have a run of consonants that no word has.
    let is_word = key.len() <= LONGEST_WORD
        && key.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        && lower.split(['a', 'e', 'i', 'o', 'u', 'y']).all(|consonants| consonants.len() < 4);
    is_word || lower.split(['-', '_', ' ']).all(is_filler)
}

/// Has [`scrub`] remove `value` from now on.
pub fn hide(value: &str) {
    let mut known = KNOWN.write();
    if value.len() >= SHORTEST && !known.iter().any(|secret| secret == value) {
        known.push(value.to_owned());
    }
}

/// For a token that has expired, so that renewals do not make the list grow.
pub fn unhide(value: &str) {
    KNOWN.write().retain(|secret| secret != value);
}

/// For the fuzzer, which reads settings without end.
pub fn unhide_all() {
    KNOWN.write().clear();
}

/// A password such as `postgres` is an ordinary word too, so it is hidden only where it stands in an address.
pub(super) fn hide_password(url: &url::Url) {
    match url.password() {
        Some(word) if word.len() <= LONGEST_WORD && word.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            hide(&format!(":{word}@"));
        }
        password => hide(password.unwrap_or_default()),
    }
}

/// `text` without any secret that the settings hold. Logs, errors, replies and audit records all pass through it.
pub fn scrub(text: &str) -> Cow<'_, str> {
    let mut clean = Cow::Borrowed(text);
    for secret in KNOWN.read().iter() {
        if clean.contains(secret) {
            clean = Cow::Owned(clean.replace(secret, "[secret]"));
        }
    }
    clean
}

/// Where an ending of `shortest` bytes or more begins that could become a secret; the length if there is none.
pub fn possible_secret_at(text: &str, shortest: usize) -> usize {
    let known = KNOWN.read();
    let beginnings = known.iter().flat_map(|secret| (shortest..secret.len()).filter_map(|end| secret.get(..end)));
    text.len() - beginnings.filter(|beginning| text.ends_with(beginning)).map(str::len).max().unwrap_or(0)
}

/// As [`scrub`], for text that is still being written.
pub fn scrub_unfinished(text: &str) -> String {
    let text = scrub(text);
    text[..possible_secret_at(&text, SHORTEST / 2)].to_owned()
}
