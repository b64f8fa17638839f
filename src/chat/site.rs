//! The site that a fetch goes to. The card, the policy and the tool all read an address here, so they cannot differ.

use super::ToolCall;
use serde::{Deserialize, Serialize};
use std::fmt;
use url::{ParseError, Url};

pub const FETCH_TOOL: &str = "fetch_url";

/// One host, with its port if that is not the scheme's default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site(String);

impl Site {
    pub fn of(url: &Url) -> Option<Self> {
        let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"))?;
        Some(Self(url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))))
    }

    /// Where a call of the built-in agent goes, if it is a fetch.
    pub fn of_call(call: &ToolCall) -> Option<Self> {
        let written = call.arguments["url"].as_str().filter(|_| call.name == FETCH_TOOL)?;
        Self::of(&web_address(written).ok()?)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Models often leave the scheme out.
pub fn web_address(written: &str) -> Result<Url, ParseError> {
    let written = written.trim();
    if written.contains("://") { Url::parse(written) } else { Url::parse(&format!("https://{written}")) }
}
