//! Extra HTTP headers, as a table of the settings.

use super::{secret::hide, values::text};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Deserializer, de::Error};
use std::fmt;

/// A header or a variable holds a credential if a word of its name ends in one of these, or in its plural.
const CREDENTIAL_WORDS: [&str; 13] = [
    "auth",
    "authentication",
    "authorization",
    "cookie",
    "credential",
    "jwt",
    "key",
    "pass",
    "password",
    "secret",
    "session",
    "signature",
    "token",
];
const SCHEMES: [&str; 2] = ["bearer", "basic"];

#[derive(Clone, Default)]
pub struct Headers(HeaderMap);

impl Headers {
    pub fn map(&self) -> &HeaderMap {
        &self.0
    }

    /// The error never holds the value.
    fn add(&mut self, name: &str, written: toml::Value) -> Result<(), String> {
        let name = HeaderName::try_from(name).map_err(|_| "write its name in ASCII letters, digits and -")?;
        let written = text(written).map_err(|error| error.message().to_owned())?;
        hide_credential(name.as_str(), &written);
        let mut value =
            HeaderValue::from_str(&written).map_err(|_| "its value holds a line break or a control character")?;
        value.set_sensitive(true);
        match self.0.insert(name, value) {
            Some(_) => Err("it is given twice".to_owned()),
            None => Ok(()),
        }
    }
}

pub(super) fn hide_credential(name: &str, value: &str) {
    let (scheme, token) = value.split_once(' ').unwrap_or_default();
    let is_telling = |word: &str| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        CREDENTIAL_WORDS.iter().any(|ending| word.ends_with(*ending) || singular.ends_with(*ending))
    };
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    let is_secret = name.contains("secret") || name.contains("password");
    if is_secret || words.any(is_telling) || SCHEMES.iter().any(|known| scheme.eq_ignore_ascii_case(known)) {
        hide(value);
        // A server that refuses a token may quote it without its scheme.
        hide(token.trim());
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl<'de> Deserialize<'de> for Headers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // serde's own complaint about a wrong type would quote the value.
        let toml::Value::Table(table) = toml::Value::deserialize(deserializer)? else {
            return Err(D::Error::custom("expected a table of headers, such as { x-api-key = \"$KEY\" }"));
        };
        let mut headers = Self::default();
        for (name, value) in table {
            // A whole line, `name: value`, may have been pasted as the name.
            let shown = name.split(':').next().unwrap_or_default();
            headers.add(&name, value).map_err(|problem| D::Error::custom(format!("header {shown:?}: {problem}")))?;
        }
        Ok(headers)
    }
}
