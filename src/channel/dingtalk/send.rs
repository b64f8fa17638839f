//! Ordinary messages. The robot's routes work at any time; a session's webhook expires, but alone can mention someone.

use super::{DingTalk, MARKUP, api::Route, decode, refusal::CHAT_WAIT};
use crate::{
    channel::{
        Post, SendError,
        http::CallError,
        markup::{Dialect, Style},
    },
    chat::{Address, ChatId, MessageId, Sender, clip},
    store::TicketUse,
};
use serde_json::{Value, json};

/// A staff id that no organisation has.
const NOBODY: &str = "goalpost-probe-nobody";
const WAITING: &str = "⏳";

impl DingTalk {
    pub(super) async fn send_text(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        if decode::is_outsiders_chat(address) {
            return self.reply(post.ticket.as_ref().ok_or(SendError::AwaitsMessage)?, post, None).await;
        }
        if let (Some(ticket), Some(member)) = (&post.ticket, mentioned_member(post)) {
            match self.reply(ticket, post, Some(member.id.local())).await {
                Err(SendError::Refused(_) | SendError::Suspended(_)) => {}
                outcome => return outcome,
            }
        }
        let key = if post.is_marked_up { "sampleMarkdown" } else { "sampleText" };
        let pushed = self.push(address, key, content(post, None)).await.map_err(SendError::from);
        match (pushed, &post.ticket) {
            (
                Err(first @ (SendError::Refused(_) | SendError::Suspended(_) | SendError::AwaitsMessage)),
                Some(ticket),
            ) => {
                tracing::warn!(channel = %self.id, "a reply is tried by its session's webhook instead: {first}");
                match self.reply(ticket, post, None).await {
                    Err(SendError::Refused(_)) => Err(first),
                    outcome => outcome,
                }
            }
            (outcome, _) => outcome,
        }
    }

    /// Sends by the robot's own route.
    pub(super) async fn push(&self, address: &Address, key: &str, content: Value) -> Result<MessageId, CallError> {
        let mut body = json!({"robotCode": self.api.client_id, "msgKey": key, "msgParam": content.to_string()});
        let route = if address.is_group {
            body["openConversationId"] = json!(address.chat);
            Route::SEND_GROUP
        } else {
            body["userIds"] = json!([address.chat]);
            Route::SEND_PRIVATE
        };
        let answer = self.api.call(route, &body).await?;
        let names_anyone = |list: &str| answer.body[list].as_array().is_some_and(|ids| !ids.is_empty());
        if names_anyone("flowControlledStaffIdList") {
            return Err(SendError::RateLimited(CHAT_WAIT).into());
        }
        if let Some(list) = ["invalidStaffIdList", "filteredStaffIdList"].into_iter().find(|list| names_anyone(list)) {
            return Err(SendError::Refused(format!("the recipient is in {list}")).into());
        }
        self.health.clear_obstacle();
        answer.read("/processQueryKey")
    }

    /// Takes a send's way and shows nothing. Whether an empty message to a real chat would show is not documented.
    pub(super) async fn probe(&self) -> Result<(), CallError> {
        let nobody = Address { channel: self.id.clone(), chat: ChatId::new(NOBODY), topic: None, is_group: false };
        self.push(&nobody, "sampleText", json!({"content": "."})).await.map(drop)
    }

    pub(super) async fn recall(&self, address: &Address, key: &str) -> Result<(), SendError> {
        let mut body = json!({"robotCode": self.api.client_id, "processQueryKeys": [key]});
        let route = if address.is_group {
            body["openConversationId"] = json!(address.chat);
            Route::RECALL_GROUP
        } else {
            Route::RECALL_PRIVATE
        };
        let answer = self.api.call(route, &body).await?;
        answer.body["failedResult"][key].as_str().map_or(Ok(()), |reason| Err(SendError::Refused(reason.to_owned())))
    }

    pub(super) async fn react(&self, message: &MessageId) -> Result<(), SendError> {
        let (conversation, id) = message.split_once(' ').ok_or(SendError::Unsupported)?;
        let body = json!({
            "robotCode": self.api.client_id,
            "openConversationId": conversation,
            "openMsgId": id,
            "emotionType": 2,
            "emotionName": WAITING,
            "textEmotion": {"emotionId": "2659900", "emotionName": WAITING, "text": WAITING, "backgroundId": "im_bg_1"},
        });
        self.api.call(Route::REACT, &body).await?;
        Ok(())
    }

    /// Sends by the session's webhook, which names no message.
    async fn reply(&self, ticket: &TicketUse, post: &Post, staff_id: Option<&str>) -> Result<MessageId, SendError> {
        let kind = if post.is_marked_up { "markdown" } else { "text" };
        let mut body = json!({"msgtype": kind, "at": {"atUserIds": staff_id.as_slice()}});
        body[kind] = content(post, staff_id);
        self.api.call_webhook(&ticket.value, &body).await?;
        Ok(MessageId::unknown())
    }
}

/// Whom the post mentions, if DingTalk can notify them.
pub fn mentioned_member(post: &Post) -> Option<&Sender> {
    post.mention.as_ref().filter(|person| !decode::is_outsider(person.id.local()))
}

/// The post's text below its mention. DingTalk shows a name for `staff_id`; a name of ours notifies nobody.
pub fn addressed_text(post: &Post, staff_id: Option<&str>) -> String {
    let Some(person) = &post.mention else { return post.text.clone() };
    let name = clip(&person.name.replace(char::is_control, " "), 20);
    let name = if post.is_marked_up { escape(&name) } else { name };
    format!("@{}\n\n{}", staff_id.unwrap_or(&name), post.text)
}

/// One line, as Markdown that shows just that.
pub fn escape(line: &str) -> String {
    let mut escaped = String::new();
    MARKUP.write_span(&mut escaped, line, &Style::default());
    escaped
}

/// What a notification and the list of chats show.
pub fn title(post: &Post) -> String {
    let words = post.text.replace(['#', '*', '>', '`', '~', '\\', '\u{200B}'], "");
    clip(words.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("…"), 60)
}

fn content(post: &Post, staff_id: Option<&str>) -> Value {
    let text = addressed_text(post, staff_id);
    if post.is_marked_up { json!({"title": title(post), "text": text}) } else { json!({"content": text}) }
}
