//! Every post is a card of schema 2.0: no other type has Markdown, buttons, edits and a mode that parses nothing.

use crate::{
    channel::{
        Post,
        markup::{Markdown, Syntax, Unit},
    },
    chat::{Address, Button, clip},
};
use serde_json::{Value, json};

pub const MARKUP: Markdown = Markdown {
    syntax: Syntax { unit: Unit::Bytes, ..Markdown::COMMON.syntax },
    tags: &["at ", "at>", "at\t", "at\n"],
    ..Markdown::COMMON
};

/// Of what a notification and the list of chats show.
const SUMMARY_CHARS: usize = 60;

/// As a message's `content`.
pub fn of(address: &Address, post: &Post) -> String {
    let mention = post.mention.as_ref().map(|person| markdown(&format!("<at id={}></at>", person.id.local())));
    let text = if post.is_marked_up {
        markdown(&post.text)
    } else {
        json!({"tag": "div", "text": plain(&MARKUP.defuse(&post.text))})
    };
    let columns: Vec<Value> = post.buttons.iter().map(|button| column(address, button)).collect();
    let buttons = (!columns.is_empty()).then(|| json!({"tag": "column_set", "flex_mode": "flow", "columns": columns}));
    let elements: Vec<Value> = mention.into_iter().chain([text]).chain(buttons).collect();
    let config = json!({"update_multi": true, "width_mode": "fill", "summary": {"content": summary(post)}});
    json!({"schema": "2.0", "config": config, "body": {"elements": elements}}).to_string()
}

fn column(address: &Address, button: &Button) -> Value {
    let action = button.action.encode();
    let mut value = json!({"action": action, "chat": address.chat, "is_private": !address.is_group});
    if let Some(topic) = &address.topic {
        value["topic"] = json!(topic);
    }
    let behavior = json!({"type": "callback", "value": value});
    let button = json!({"tag": "button", "text": plain(&button.label), "behaviors": [behavior]});
    json!({"tag": "column", "width": "auto", "elements": [button]})
}

fn summary(post: &Post) -> String {
    let shown = post.text.chars().filter(|c| !post.is_marked_up || !"\\*`#~".contains(*c));
    let start: String = shown.take(2 * SUMMARY_CHARS).collect();
    MARKUP.defuse(&clip(&start.split_whitespace().collect::<Vec<_>>().join(" "), SUMMARY_CHARS))
}

fn markdown(text: &str) -> Value {
    json!({"tag": "markdown", "content": text})
}

fn plain(text: &str) -> Value {
    json!({"tag": "plain_text", "content": text})
}
