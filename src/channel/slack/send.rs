//! Messages, as blocks.

use super::{
    MARKUP, Slack,
    text::escape,
    wire::{Message, Page, Place, Ts},
};
use crate::{
    channel::{Post, SendError, Stage, http::CallError},
    chat::{Address, MessageId, Time, clip},
};
use serde_json::{Value, json};
use std::time::Duration;

/// Beside blocks, `text` is only the notification. An edit takes 4,000 characters of it, escapes included.
const NOTIFICATION_CHARS: usize = 600;
/// How far back a preview is looked for. It allows for a clock that is not Slack's.
const PREVIEW_AGE: Duration = Duration::from_secs(600);

/// The post's `text` and `blocks`. An empty post has neither, and so is refused.
pub fn content(post: &Post) -> (String, Vec<Value>) {
    let (mut text, mut blocks) = (escape(&clip(&post.text, NOTIFICATION_CHARS)), Vec::new());
    if let Some(person) = &post.mention {
        let mention = format!("<@{}>", person.id.local());
        text = format!("{mention} {text}");
        blocks.push(json!({"type": "section", "text": {"type": "mrkdwn", "text": mention}}));
    }
    if !post.text.is_empty() {
        blocks.push(if post.is_marked_up { json!({"type": "markdown", "text": post.text}) } else { plain(&post.text) });
    }
    if !post.buttons.is_empty() {
        let buttons = post.buttons.iter().enumerate().map(|(index, button)| {
            let label = json!({"type": "plain_text", "text": button.label});
            json!({"type": "button", "action_id": format!("b{index}"), "text": label, "value": button.action.encode()})
        });
        blocks.push(json!({"type": "actions", "elements": Value::from_iter(buttons)}));
    }
    (text, blocks)
}

/// A message of plain text for one person's eyes.
pub fn notice(text: String) -> Value {
    let (text, blocks) = content(&Post { text, ..Post::default() });
    json!({"text": text, "blocks": blocks})
}

/// Rich text is the one block that takes more than 3,000 characters as they are.
fn plain(text: &str) -> Value {
    let section = json!({"type": "rich_text_section", "elements": [{"type": "text", "text": MARKUP.defuse(text)}]});
    json!({"type": "rich_text", "elements": [section]})
}

/// The metadata by which a preview is found in the history.
fn preview_mark(nonce: &str) -> Value {
    json!({"event_type": "goalpost_preview", "event_payload": {"nonce": nonce}})
}

/// Tells a thread that takes no more from a chat that does not.
pub fn send_error(address: &Address, error: CallError) -> SendError {
    const OF_THREADS: [&str; 4] = [
        "thread_not_found",
        "cannot_reply_to_message",
        "restricted_action_thread_locked",
        "restricted_action_non_threadable_channel",
    ];
    match SendError::from(error) {
        SendError::Refused(code) if address.topic.is_some() && OF_THREADS.contains(&code.as_str()) => {
            SendError::TopicGone(Address { topic: None, ..address.clone() })
        }
        other => other,
    }
}

impl Slack {
    pub(super) async fn post(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        let (text, blocks) = content(post);
        let metadata = (post.stage == Stage::Preview).then(|| preview_mark(&post.nonce));
        let message = json!({
            "channel": address.chat, "thread_ts": address.topic, "text": text, "blocks": blocks,
            "unfurl_links": false, "unfurl_media": false, "metadata": metadata,
        });
        let answer = self.call("chat.postMessage", &message).await.map_err(|error| send_error(address, error))?;
        Ok(answer.read("/ts")?)
    }

    pub(super) async fn find_preview(&self, address: &Address, nonce: &str) -> Result<MessageId, SendError> {
        let method = if address.topic.is_some() { "conversations.replies" } else { "conversations.history" };
        let oldest = Ts::at(Time::now() - PREVIEW_AGE).id();
        let wanted = json!({
            "channel": address.chat, "ts": address.topic, "oldest": oldest, "limit": 200, "include_all_metadata": true,
        });
        let page: Page = self.call(method, &wanted).await?.read("")?;
        let is_it =
            |message: &&Message| message.metadata.as_ref().is_some_and(|it| it["event_payload"]["nonce"] == nonce);
        page.messages.iter().find(is_it).map(|message| message.ts.id()).ok_or(SendError::MessageGone)
    }

    /// Succeeds if the message is already as wanted.
    pub(super) async fn change(&self, method: &str, arguments: &Value) -> Result<(), SendError> {
        match self.call(method, arguments).await.map_err(SendError::from) {
            Err(SendError::Refused(code)) if matches!(&*code, "already_reacted" | "already_pinned" | "no_pin") => {
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }

    pub(super) async fn whisper(&self, place: &Place, user: &str, text: Option<String>) {
        let Some(mut message) = text.map(notice) else { return };
        message["channel"] = json!(place.chat);
        message["thread_ts"] = json!(place.thread.map(|root| root.id()));
        message["user"] = json!(user);
        if let Err(error) = self.call("chat.postEphemeral", &message).await {
            tracing::warn!(channel = %self.id, chat = place.chat, %error, "a notice was not shown");
        }
    }
}
