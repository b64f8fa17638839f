//! Everything that the bot shows in a chat, and the route that it takes: as a reply, unprompted, or as a wake-up.

use super::{api::Api, refusal, wire::Prompt};
use crate::{
    channel::{
        Post, SendError, Upload,
        markup::{Dialect, Markdown, Style, Syntax},
    },
    chat::{Address, Button, MessageId},
    store::TicketUse,
};
use md5::{Digest, Md5};
use serde_json::{Value, json};

pub const MARKUP: Markdown = Markdown {
    syntax: Syntax { heading_levels: 2, ..Markdown::COMMON.syntax },
    tags: &["qqbot-", "@", "#", "faceType", "emoji:"],
    ..Markdown::COMMON
};

pub const MOST_ROWS: usize = 5;
pub const MOST_IN_ROW: usize = 5;

const TEXT: u8 = 0;
const MARKDOWN: u8 = 2;
const MEDIA: u8 = 7;

pub async fn text(api: &Api, address: &Address, post: &Post) -> Result<MessageId, SendError> {
    let body = body(post);
    if post.text.is_empty() {
        // A probe is not worth a wake-up.
        return submit(api, address, &body).await;
    }
    match route(api, address, body, post.ticket.as_ref(), &post.nonce).await {
        // Only its buttons made it Markdown.
        Err(SendError::BadMarkup) if !post.is_marked_up && !post.buttons.is_empty() => Err(SendError::ButtonsRefused),
        outcome => outcome,
    }
}

pub async fn file(api: &Api, address: &Address, file: &Upload, file_info: &str) -> Result<(), SendError> {
    let body = json!({"msg_type": MEDIA, "media": {"file_info": file_info}});
    route(api, address, body, file.ticket.as_ref(), &file.nonce).await.map(drop)
}

/// Only a definite refusal leads to the next route.
async fn route(
    api: &Api,
    address: &Address,
    mut body: Value,
    ticket: Option<&TicketUse>,
    nonce: &str,
) -> Result<MessageId, SendError> {
    if let Some(ticket) = ticket {
        match serde_json::from_str::<Prompt>(&ticket.value).map_err(|_| SendError::TicketSpent)? {
            Prompt::Message(id) => body["msg_id"] = id.into(),
            Prompt::Event(id) => body["event_id"] = id.into(),
        }
        body["msg_seq"] = sequence(ticket.number, nonce).into();
        return submit(api, address, &body).await;
    }
    match submit(api, address, &body).await {
        Err(SendError::AwaitsMessage) if !address.is_group => body["is_wakeup"] = true.into(),
        outcome => return outcome,
    }
    match submit(api, address, &body).await {
        // Whatever is wrong with a wake-up, a reply to the next message can still work.
        Err(SendError::Refused(_)) => Err(SendError::AwaitsMessage),
        outcome => outcome,
    }
}

/// It rises with each use of a ticket, is the same on a retry, and stays below 65,536.
///
/// The use's number alone would not do. QQ's times are whole seconds, so a redelivered message can take the place of a
/// newer one, and be counted from 1 again. QQ would then drop a new reply as a repeat, which counts as delivered.
fn sequence(number: i64, nonce: &str) -> i64 {
    let digest = Md5::digest(nonce);
    number * 10_000 + i64::from(u16::from_be_bytes([digest[0], digest[1]])) % 10_000
}

async fn submit(api: &Api, address: &Address, body: &Value) -> Result<MessageId, SendError> {
    let answer = api.post(address, "messages", body).await?;
    if refusal::is_taken(&answer) {
        return Ok(MessageId::unknown());
    }
    Ok(answer.read("/id")?)
}

/// Buttons and mentions work only in Markdown.
fn body(post: &Post) -> Value {
    if !post.is_marked_up && post.buttons.is_empty() && post.mention.is_none() {
        return json!({"msg_type": TEXT, "content": MARKUP.defuse(&post.text)});
    }
    let mention = post.mention.iter().map(|person| format!("<qqbot-at-user id=\"{}\" />", person.id.local()));
    let text = if post.is_marked_up { post.text.clone() } else { escape(&post.text) };
    let content = mention.chain([text]).collect::<Vec<_>>().join(MARKUP.line_break);
    let mut body = json!({"msg_type": MARKDOWN, "markdown": {"content": content}});
    if !post.buttons.is_empty() {
        body["keyboard"] = keyboard(&post.buttons);
    }
    body
}

fn escape(text: &str) -> String {
    let line = |line: &str| {
        let mut escaped = String::new();
        MARKUP.write_span(&mut escaped, line, &Style::default());
        escaped
    };
    text.lines().map(line).collect::<Vec<_>>().join(MARKUP.line_break)
}

/// A phone has room for two whole labels in a row, so rows are longer only where they have to be.
fn keyboard(buttons: &[Button]) -> Value {
    let key = |(id, button): (usize, &Button)| {
        json!({
            "id": id.to_string(),
            "render_data": {"label": button.label, "visited_label": button.label, "style": 1},
            // A callback that anyone may press: who may act on it is ours to decide.
            "action": {"type": 1, "permission": {"type": 2}, "data": button.action.encode(), "unsupport_tips": "/help"},
        })
    };
    let keys: Vec<Value> = buttons.iter().enumerate().map(key).collect();
    let rows = keys.chunks(keys.len().div_ceil(MOST_ROWS).max(2)).map(|row| json!({"buttons": row}));
    json!({"content": {"rows": rows.collect::<Vec<_>>()}})
}
