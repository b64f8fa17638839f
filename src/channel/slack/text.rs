//! Slack's tags and escapes. What else people type is near enough to Markdown.

use regex::{Captures, Regex};
use serde_json::Value;
use std::{ops::Range, sync::LazyLock};

/// Every `<` that someone typed comes escaped, so each of these is Slack's own.
static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>").expect("the pattern is valid"));

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Each person whom `text` mentions, and where.
pub fn mentions(text: &str) -> Vec<(&str, Range<usize>)> {
    let tags = TAG.captures_iter(text).filter(|tag| &tag[1] == "@");
    tags.filter_map(|tag| Some((tag.get(2)?.as_str(), tag.get(0)?.range()))).collect()
}

/// `text` as its readers see it. A model can do nothing with `<@U123>`.
pub fn readable(text: &str, name_of: impl Fn(&str) -> String) -> String {
    let shown = TAG.replace_all(text, |tag: &Captures<'_>| {
        let (target, label) = (&tag[2], tag.get(3).map(|label| label.as_str()).filter(|label| !label.is_empty()));
        match (&tag[1], label) {
            ("@", _) => format!("@{}", escape(&name_of(target))),
            ("#", _) => format!("#{}", label.unwrap_or(target)),
            ("!", Some(label)) => label.to_owned(),
            ("!", None) => format!("@{target}"),
            // Slack makes a link of whatever looks like an address, such as `main.py`.
            (_, Some(label)) if matches!(target.strip_suffix(label), Some("" | "http://" | "mailto:" | "tel:")) => {
                label.to_owned()
            }
            (_, Some(label)) => format!("[{label}]({target})"),
            (_, None) => target.to_owned(),
        }
    });
    shown.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// The words in an app's blocks. Its `text` is only their summary.
pub fn of_blocks(blocks: &[Value]) -> String {
    lines(blocks.iter().filter(|block| block["type"] != "actions").map(of_block))
}

/// The parts that are not blank.
pub fn lines(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

fn of_block(block: &Value) -> String {
    let inner = ["elements", "fields"].into_iter().filter_map(|key| block[key].as_array()).flatten().map(of_block);
    match (block["type"].as_str(), block["text"].as_str()) {
        (Some("rich_text_section" | "rich_text_quote" | "rich_text_preformatted"), _) => inner.collect(),
        (Some("mrkdwn"), Some(text)) => text.to_owned(),
        (_, Some(text)) => escape(text),
        (Some("link"), None) => escape(block["url"].as_str().unwrap_or_default()),
        (Some("user"), None) => format!("<@{}>", block["user_id"].as_str().unwrap_or_default()),
        _ => lines(block.get("text").map(of_block).into_iter().chain(inner)),
    }
}
