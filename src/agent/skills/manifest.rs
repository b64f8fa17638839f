//! `SKILL.md`, as people write it. Much of that is not valid YAML, and other agents read it all the same.

use crate::{
    chat::{clip, skill_name},
    text::decode,
};
use serde_norway::Value;

const DESCRIPTION_CHARS: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct SkillManifest {
    pub name: String,
    pub description: String,
    /// Only a person may call on it.
    pub is_manual: bool,
    pub body: String,
}

/// Why a folder is not taken for a skill.
#[derive(Clone, Debug, PartialEq)]
pub enum SkillFault {
    NoFile,
    NoHeader,
    NoDescription,
    BadYaml(String),
    Unreadable(String),
    /// An earlier folder has this name.
    NameTaken(String),
    TooMany(usize),
}

impl SkillManifest {
    /// `folder` names a skill that does not name itself.
    pub fn read(content: &[u8], folder: &str) -> Result<Self, SkillFault> {
        let text = decode(content).replace("\r\n", "\n").replace('\r', "\n");
        // A licence may stand before the head.
        let comment = text.trim_start().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
        let lines: Vec<_> = comment.map_or(text.as_str(), |(_, rest)| rest).trim_start().lines().collect();
        let is_fence = |line: &&str| line.trim_end() == "---";
        let (_, rest) = lines.split_first().filter(|(first, _)| is_fence(first)).ok_or(SkillFault::NoHeader)?;
        let end = rest.iter().position(|line| is_fence(line) || *line == "...").ok_or(SkillFault::NoHeader)?;
        let header = &rest[..end];

        let description = field(header, "description")?;
        if description.is_empty() {
            return Err(SkillFault::NoDescription);
        }
        let names = [skill_name(&field(header, "name")?), skill_name(folder)];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| "unnamed".to_owned());
        let is_manual = matches!(&*field(header, "disable-model-invocation")?.to_lowercase(), "true" | "yes" | "on");
        let body = rest[end + 1..].join("\n").trim().to_owned();
        Ok(Self { name, description: clip(&description, DESCRIPTION_CHARS), is_manual, body })
    }
}

/// On one line, and empty if it is absent. Where the whole is not YAML, its own lines are tried, and then taken as text.
fn field(header: &[&str], key: &str) -> Result<String, SkillFault> {
    let read = |lines: &[&str]| {
        serde_norway::from_str::<Value>(&lines.join("\n")).map(|document| document.get(key).and_then(scalar))
    };
    let whole = read(header).ok().flatten().map(|text| one_line(&text));
    let mut starts = header.iter().enumerate().filter_map(|(index, line)| {
        let (_, rest) = line.split_at_checked(key.len()).filter(|(start, _)| start.eq_ignore_ascii_case(key))?;
        Some((index, rest.trim_start().strip_prefix([':', '：'])?))
    });
    let Some((start, value)) = starts.next() else { return Ok(whole.unwrap_or_default()) };
    let more = header[start + 1..].iter().take_while(|line| line.is_empty() || line.starts_with(char::is_whitespace));
    let entry = &header[start..=start + more.count()];
    let plain = one_line(&format!("{} {}", value.trim().trim_start_matches(['|', '>', '-']), entry[1..].join(" ")));
    // To YAML, "#general" and "#12" begin a comment.
    let has_tag = plain.split(" #").skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
    if key == "description" && has_tag && !plain.starts_with(['"', '\'']) {
        return Ok(plain);
    }
    if let Some(whole) = whole {
        return Ok(whole);
    }
    match read(entry) {
        Ok(Some(text)) => Ok(one_line(&text)),
        Err(error) if is_left_open(&plain) => Err(SkillFault::BadYaml(format!("{key}: {error}"))),
        _ => Ok(plain),
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(text.clone()),
        _ => None,
    }
}

/// Such a value was cut short, and is not merely unquoted.
fn is_left_open(value: &str) -> bool {
    let pairs = [('"', '"'), ('\'', '\''), ('[', ']'), ('{', '}')];
    pairs.into_iter().any(|(open, close)| value.strip_prefix(open).is_some_and(|rest| !rest.contains(close)))
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
