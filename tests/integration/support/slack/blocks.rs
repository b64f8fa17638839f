//! Block Kit's rules, for the blocks that the bot may send.

use std::collections::HashSet;

use serde_json::Value;

use super::{Slack, state::number};
use crate::support::screen::{Button, Sent};

const INVALID: &str = "invalid_blocks";

/// What a message shows, and whom it pings.
pub fn read(text: &str, blocks: &Value) -> Result<Sent, &'static str> {
    let blocks: &[Value] = if blocks.is_null() { &[] } else { items(blocks, 0, 50)? };
    let (mut sent, mut lines) = (Sent { mentions: pings(text), ..Sent::default() }, Vec::new());
    for block in blocks {
        match block["type"].as_str() {
            Some("markdown") => {
                let text = string(&block["text"], 12_000)?;
                sent.mentions.extend(pings(text));
                lines.push(text.to_owned());
            }
            Some("section") if block["text"]["type"] == "mrkdwn" => {
                let text = string(&block["text"]["text"], 3000)?;
                sent.mentions.extend(pings(text));
                lines.push(unescape(text));
            }
            Some("rich_text") => {
                for section in items(&block["elements"], 1, usize::MAX)? {
                    lines.push(rich_section(section)?);
                }
            }
            Some("actions") => sent.buttons.extend(buttons(&block["elements"])?),
            _ => return Err(INVALID),
        }
    }
    if blocks.is_empty() && text.is_empty() {
        return Err("no_text");
    }
    sent.text = if blocks.is_empty() { unescape(text) } else { lines.join("\n") };
    if sent.text.chars().count() > 13_000 {
        return Err("msg_blocks_too_long");
    }
    sent.markup.clone_from(&sent.text);
    sent.mentions.sort_unstable();
    sent.mentions.dedup();
    Ok(sent)
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// Neither a backslash nor code is trusted to stop a tag.
fn pings(text: &str) -> Vec<i64> {
    let ping = |tag: &str| match tag.split_at_checked(1)? {
        ("!", _) => Some(Slack::EVERYONE),
        ("@", rest) => number(rest.split(['>', '|']).next()?),
        _ => None,
    };
    text.split('<').skip(1).filter_map(ping).collect()
}

fn rich_section(section: &Value) -> Result<String, &'static str> {
    let mut text = String::new();
    for element in items(&section["elements"], 1, usize::MAX)? {
        if section["type"] != "rich_text_section" || element["type"] != "text" {
            return Err(INVALID);
        }
        text += string(&element["text"], usize::MAX)?;
    }
    Ok(text)
}

fn buttons(elements: &Value) -> Result<Vec<Button>, &'static str> {
    let (mut ids, mut buttons) = (HashSet::new(), Vec::new());
    for button in items(elements, 1, 25)? {
        let is_sound = button["type"] == "button" && button["text"]["type"] == "plain_text";
        if !is_sound || !ids.insert(string(&button["action_id"], 255)?) {
            return Err(INVALID);
        }
        let (label, data) = (string(&button["text"]["text"], 75)?, string(&button["value"], 2000)?);
        buttons.push(Button { label: label.to_owned(), data: data.to_owned() });
    }
    Ok(buttons)
}

fn items(list: &Value, fewest: usize, most: usize) -> Result<&[Value], &'static str> {
    list.as_array().map(Vec::as_slice).filter(|items| (fewest..=most).contains(&items.len())).ok_or(INVALID)
}

fn string(text: &Value, most: usize) -> Result<&str, &'static str> {
    text.as_str().filter(|text| (1..=most).contains(&text.chars().count())).ok_or(INVALID)
}
