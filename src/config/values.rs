//! Single values, read as people write them.

use super::secret::hide_password;
use crate::{
    chat::Zone,
    i18n::{Lang, t},
    text::read_duration,
};
use serde::{Deserialize, Deserializer, de::Error};
use std::{net::SocketAddr, net::ToSocketAddrs, ops::Deref, time::Duration};

/// A trimmed string. `"$NAME"` is read from the environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text(pub String);

/// A path on this machine, or a program's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalPath(pub String);

/// An http or https address without a trailing slash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseUrl(pub String);

/// An HTTP or SOCKS5 proxy's address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proxy(pub String);

/// An entry of an access list: an id as a number or a string, `@name`, or `*`, with or without `channel:` before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed(pub String);

/// `"90s"`, `"2h"`, or a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub Duration);

/// How long data is kept. It needs its unit: a bare 30 or 0, meant as days or as for ever, would erase everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime(pub Duration);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listen(pub SocketAddr);

/// A time zone's name, a city or an offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedZone(pub Zone);

pub(super) fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let written = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Integer(number) => number.to_string(),
        other => return Err(D::Error::custom(format!("expected text in quotes, found {}", other.type_str()))),
    };
    if is_mangled_windows_path(written.trim_end()) {
        return Err(D::Error::custom(t!(Lang::of_system(), "text-control-in-path")));
    }
    let written = written.trim();
    match variable_in(written) {
        Some(name) => environment(name).ok_or_else(|| {
            D::Error::custom(format!("the environment variable {name} is not set; set it, or write the value here"))
        }),
        None => Ok(written.to_owned()),
    }
}

/// In double quotes, `D:\tools\notes` is valid TOML for a text with a tab and a line break.
fn is_mangled_windows_path(written: &str) -> bool {
    let path = written.strip_prefix('-').and_then(|flag| flag.split_once('=')).map_or(written, |(_, value)| value);
    let is_separator = |byte: &u8| *byte == b'\\' || byte.is_ascii_control();
    let begins_as_path = match path.as_bytes() {
        [b'\\', ..] => true,
        [b'a'..=b'z' | b'A'..=b'Z', b':', next, ..] | [b'.', b'.', next, ..] => is_separator(next),
        [b'.', next, ..] => is_separator(next),
        _ => false,
    };
    begins_as_path && path.contains(char::is_control)
}

/// The name in `$NAME` or `${NAME}`.
pub(super) fn variable_in(written: &str) -> Option<&str> {
    let name = written.trim().strip_prefix('$')?.trim_start_matches('{').trim_end_matches('}');
    Some(name).filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// A variable that is set and not blank.
pub fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn address(written: &str, schemes: &[&str]) -> Result<String, String> {
    let url = url::Url::parse(written).ok().filter(|url| schemes.contains(&url.scheme()) && url.has_host());
    let url = url.ok_or_else(|| format!("expected an address that begins with {}://", schemes.join(":// or ")))?;
    hide_password(&url);
    Ok(written.trim_end_matches('/').to_owned())
}

/// Who may use a model or a gateway, beside the admins.
#[derive(Clone, Copy, Debug)]
pub struct Audience<'a> {
    /// Absent: everyone who may use the bot.
    pub allow: Option<&'a [Listed]>,
    pub admins_only: bool,
}

impl Listed {
    /// The channel that it names, if it names one, and the rest.
    pub fn parts(&self) -> (Option<&str>, &str) {
        self.0.split_once(':').map_or((None, &self.0), |(channel, name)| (Some(channel.trim()), name.trim()))
    }

    /// The entry without its channel, unless it names another.
    pub fn on(&self, channel: &str) -> Option<&str> {
        let (named, rest) = self.parts();
        named.is_none_or(|named| named == channel).then_some(rest)
    }

    pub fn is(&self, id: &str) -> bool {
        self.0 == "*" || self.0 == id
    }
}

impl Text {
    /// A program's argument or variable may be an address with a password, as a database's is.
    fn new(written: &str) -> Self {
        if let Ok(url) = url::Url::parse(written) {
            hide_password(&url);
        }
        Self(written.to_owned())
    }
}

impl LocalPath {
    fn parse(written: &str) -> Result<Self, String> {
        if written.contains(char::is_control) {
            return Err(t!(Lang::of_system(), "text-control-in-path"));
        }
        Ok(Self(written.to_owned()))
    }
}

impl BaseUrl {
    pub fn parse(written: &str) -> Result<Self, String> {
        address(written.trim(), &["https", "http"]).map(Self)
    }
}

impl Proxy {
    pub fn parse(written: &str) -> Result<Self, String> {
        address(written.trim(), &["http", "https", "socks5", "socks5h"]).map(Self)
    }
}

impl Span {
    fn parse(written: &str) -> Result<Self, String> {
        let duration = written.parse().ok().map(Duration::from_secs).or_else(|| read_duration(written));
        let in_range = duration.filter(|duration| duration.as_secs() < 100 * 365 * 86_400);
        in_range.map(Self).ok_or_else(|| "expected a length of time, such as \"90s\" or \"2h\"".to_owned())
    }
}

impl Lifetime {
    fn parse(written: &str) -> Result<Self, String> {
        let span = Span::parse(written).ok().filter(|span| !span.0.is_zero() && written.parse::<u64>().is_err());
        span.map(|span| Self(span.0)).ok_or_else(|| {
            "expected a length of time with its unit, such as \"30days\"; leave the key out for the default".to_owned()
        })
    }
}

impl Listen {
    fn parse(written: &str) -> Result<Self, String> {
        let port_alone = written.trim_start_matches(':').parse().map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
        let address = port_alone.ok().or_else(|| written.to_socket_addrs().ok()?.next());
        address.map(Self).ok_or_else(|| "expected an address and a port, such as \"127.0.0.1:8710\"".to_owned())
    }
}

impl NamedZone {
    fn parse(written: &str) -> Result<Self, String> {
        // Without quotes, +8 is a number, which has lost its sign.
        let zone = Zone::parse(written).or_else(|| Zone::parse(&format!("+{written}")));
        zone.map(Self).ok_or_else(|| {
            "unknown or ambiguous time zone; expected a name, a city or an offset, such as \"Asia/Shanghai\", \
             \"New York\" or \"UTC+8\""
                .to_owned()
        })
    }
}

macro_rules! read_from_text {
    ($($type:ty => $parse:expr,)*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let parse: fn(&str) -> Result<Self, String> = $parse;
                parse(&text(deserializer)?).map_err(D::Error::custom)
            }
        }
    )*};
}

read_from_text! {
    Text => |text| Ok(Text::new(text)),
    Listed => |text| Ok(Listed(text.to_owned())),
    LocalPath => LocalPath::parse,
    BaseUrl => BaseUrl::parse,
    Proxy => Proxy::parse,
    Span => Span::parse,
    Lifetime => Lifetime::parse,
    Listen => Listen::parse,
    NamedZone => NamedZone::parse,
}

impl Deref for Text {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for LocalPath {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for BaseUrl {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}
