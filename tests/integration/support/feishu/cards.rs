//! Checks a message's content, and gives what the user sees of it. A card's Markdown is shown as it was sent.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{
    messages::invalid,
    rest::refuse,
    state::{State, number},
};
use crate::support::{
    call::Call,
    faults::Canned,
    screen::{Button, Sent},
};

static AT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<at\s+id=([^>]*)></at>").unwrap());

pub fn read(state: &State, kind: &str, call: &Call) -> Result<Sent, Canned> {
    let written = call.body["content"].as_str().ok_or_else(invalid)?;
    let content: Value = serde_json::from_str(written).map_err(|_| invalid())?;
    if call.body.to_string().len() > if kind == "text" { 150 << 10 } else { 30 << 10 } {
        return Err(refuse(230_025, "The length of the message content reaches its limit."));
    }
    let mut sent = Sent { markup: written.to_owned(), ..Sent::default() };
    match kind {
        "text" => sent.text.push_str(content["text"].as_str().ok_or_else(invalid)?),
        "file" | "image" => {
            let file = content[format!("{kind}_key")].as_str().and_then(|key| state.files.get(key));
            sent.files.push(file.ok_or_else(invalid)?.clone());
        }
        "interactive" if content["schema"] == "2.0" => {
            let read = elements(&content["body"]["elements"], &mut sent);
            read.ok_or_else(|| refuse(230_099, "Failed to create card content"))?;
        }
        _ => return Err(invalid()),
    }
    Ok(sent)
}

/// `None` for what Feishu would refuse. A mention of everyone counts as the user 0.
fn elements(list: &Value, sent: &mut Sent) -> Option<()> {
    for element in list.as_array()? {
        match element["tag"].as_str()? {
            "markdown" => {
                let text =
                    element["content"].as_str().filter(|text| !text.contains("![") || !text.contains("](http"))?;
                sent.mentions.extend(AT.captures_iter(text).map(|found| number("ou_", &found[1]).unwrap_or(0)));
                sent.text.push_str(&AT.replace_all(text, ""));
            }
            "div" => sent.text.push_str(plain(&element["text"])?),
            "column_set" => elements(&element["columns"], sent)?,
            "column" => elements(&element["elements"], sent)?,
            "button" => {
                let label = plain(&element["text"]).filter(|label| label.chars().count() <= 100)?;
                let behavior = &element["behaviors"][0];
                let value = Some(&behavior["value"]).filter(|it| it.is_object() && behavior["type"] == "callback")?;
                sent.buttons.push(Button { label: label.to_owned(), data: value.to_string() });
            }
            _ => return None,
        }
    }
    Some(())
}

fn plain(text: &Value) -> Option<&str> {
    text["content"].as_str().filter(|_| text["tag"] == "plain_text")
}
