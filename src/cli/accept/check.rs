//! A check counts the facts of one source that fit its description.

use crate::{
    i18n::{Lang, t},
    text::fold,
};
use anyhow::{Result, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::num::NonZero;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Reply,
    Button,
    Delta,
    Stream,
    Finish,
    Error,
    History,
    ToolCall,
    Approval,
    Checkpoint,
    Goal,
    Audit,
    File,
}

impl Source {
    /// Whether its facts have names, and the statuses that they can have.
    fn shape(self) -> (bool, &'static [&'static str]) {
        match self {
            Self::Reply => (false, &["answer", "notice"]),
            Self::Button | Self::Delta | Self::Checkpoint => (false, &[]),
            Self::Stream => (false, &["same_as_history", "different"]),
            Self::Finish | Self::Error | Self::History | Self::Audit | Self::File => (true, &[]),
            Self::ToolCall => (true, &["pending", "approved", "rejected", "running", "completed", "failed"]),
            Self::Approval => (true, &["pending", "approved", "rejected", "expired"]),
            Self::Goal => (true, &["saved", "running", "halted", "met"]),
        }
    }
}

/// One thing that was seen, such as a reply or a tool call.
#[derive(Clone, Default, Serialize)]
pub struct Fact {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    #[serde(skip_serializing)]
    pub criterion: String,
    pub on: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    /// In any case.
    #[serde(skip_serializing_if = "Option::is_none")]
    contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<Pattern>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at_least: Option<NonZero<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exactly: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        Regex::new(&written).map(Self)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl Check {
    /// Refuses a description that nothing could fit, since with `exactly = 0` it would always pass.
    pub fn validate(&self, lang: Lang) -> Result<()> {
        let (has_names, statuses) = self.on.shape();
        let check = self.describe();
        ensure!(has_names || self.name.is_none(), t!(lang, "accept-no-such-key", check = check, key = "name"));
        if let Some(status) = &self.status {
            ensure!(!statuses.is_empty(), t!(lang, "accept-no-such-key", check = check, key = "status"));
            let known = statuses.join(", ");
            ensure!(statuses.contains(&&**status), t!(lang, "accept-no-such-status", check = check, known = known));
        }
        ensure!(self.at_least.is_none() || self.exactly.is_none(), t!(lang, "accept-two-counts", check = check));
        Ok(())
    }

    pub fn fits(&self, fact: &Fact) -> bool {
        self.name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&fact.name))
            && self.status.as_ref().is_none_or(|status| *status == fact.status)
            && self.contains.as_ref().is_none_or(|part| fold(&fact.text).contains(&fold(part)))
            && self.matches.as_ref().is_none_or(|pattern| pattern.0.is_match(&fact.text))
    }

    pub fn is_met_by(&self, fitting: usize) -> bool {
        self.exactly.map_or(fitting >= self.at_least.map_or(1, NonZero::get), |count| fitting == count)
    }

    /// As a plan would write it.
    pub fn describe(&self) -> String {
        let Ok(Value::Object(keys)) = serde_json::to_value(self) else { return String::new() };
        let mut keys: Vec<_> = keys.into_iter().collect();
        keys.sort_by_key(|(key, _)| key != "on");
        keys.iter().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join(", ")
    }
}
