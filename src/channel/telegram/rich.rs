//! Rich messages, as Markdown. They are walked as JSON, so that a kind which is new still gives up its text.

use super::wire::Media;
use crate::channel::formatting::{Style, paragraphs};
use serde::Deserialize;
use serde_json::Value;

/// The fields that hold something to read, in a node of any kind.
const WORDS: [&str; 7] = ["text", "title", "summary", "caption", "credit", "expression", "alternative_text"];

pub fn markdown(message: &Value) -> String {
    contents(message)
}

/// The pictures and other files at any depth, in their order.
pub fn media(node: &Value) -> Vec<Media> {
    match node {
        Value::Array(nodes) => nodes.iter().flat_map(media).collect(),
        Value::Object(fields) => Media::deserialize(node).into_iter().chain(fields.values().flat_map(media)).collect(),
        _ => Vec::new(),
    }
}

fn block(node: &Value) -> String {
    match string(&node["type"]) {
        "heading" => {
            let level = node["size"].as_u64().unwrap_or(1).clamp(1, 6) as usize;
            format!("{} {}", "#".repeat(level), contents(node))
        }
        "pre" => Style::CodeBlock(string(&node["language"])).apply(&contents(node)),
        "blockquote" | "pullquote" => Style::Quote.apply(&contents(node)),
        "mathematical_expression" => format!("$${}$$", contents(node)),
        "divider" => "---".to_owned(),
        "details" => paragraphs([inline(&node["summary"]), contents(&node["blocks"])]),
        "list" => list(&node["items"]).iter().map(item).collect::<Vec<_>>().join("\n"),
        "table" => paragraphs([inline(&node["caption"]), table(list(&node["cells"]))]),
        _ => contents(node),
    }
}

fn inline(node: &Value) -> String {
    let style = match string(&node["type"]) {
        "strikethrough" => Style::Struck,
        "spoiler" => Style::Spoiler,
        "code" => Style::Code,
        kind @ ("url" | "email_address" | "phone_number") if node[kind].is_string() => Style::Link(string(&node[kind])),
        "mathematical_expression" => return format!("${}$", contents(node)),
        // Or 10 to the power of 3 would read as 103.
        "superscript" => return format!("^({})", contents(node)),
        "subscript" => return format!("_({})", contents(node)),
        _ => return node.as_array().map_or_else(|| contents(node), |nodes| nodes.iter().map(inline).collect()),
    };
    style.apply(&contents(node))
}

/// All that there is to read in a node, whatever its kind.
fn contents(node: &Value) -> String {
    match node {
        Value::String(text) => text.clone(),
        Value::Array(nodes) => paragraphs(nodes.iter().map(block)),
        Value::Object(fields) => paragraphs(fields.iter().map(|(name, field)| match field {
            _ if WORDS.contains(&name.as_str()) => inline(field),
            Value::Array(_) | Value::Object(_) => block(field),
            _ => String::new(),
        })),
        _ => String::new(),
    }
}

fn item(node: &Value) -> String {
    // People refer to an item by the label that they see, which may be a letter.
    let label = match string(&node["label"]).trim_end_matches('.') {
        label if label.contains(char::is_alphanumeric) => format!("{label}."),
        _ => "-".to_owned(),
    };
    let checkbox = match (node["has_checkbox"] == true, node["is_checked"] == true) {
        (_, true) => "[x] ",
        (true, false) => "[ ] ",
        (false, false) => "",
    };
    let indent = format!("\n{}", " ".repeat(label.len() + 1));
    format!("{label} {checkbox}{}", contents(node).replace('\n', &indent))
}

fn table(rows: &[Value]) -> String {
    let mut lines = Vec::new();
    for row in rows {
        let cells: Vec<_> = list(row).iter().flat_map(columns).collect();
        lines.push(format!("| {} |", cells.join(" | ")));
        if lines.len() == 1 {
            lines.push(format!("|{}", " --- |".repeat(cells.len())));
        }
    }
    lines.join("\n")
}

/// A cell, and an empty one for each further column that it spans.
fn columns(cell: &Value) -> Vec<String> {
    let mut columns = vec![contents(cell).replace('|', "\\|").replace('\n', " ")];
    columns.resize(cell["colspan"].as_u64().unwrap_or(1).clamp(1, 20) as usize, String::new());
    columns
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
