//! Ordinary messages of the bot's, by its own routes and by a session's webhook.

use serde_json::{Value, json};

use super::{
    DingTalk,
    rest::{Outcome, older_error, require, text},
    users::BOT_ID,
};
use crate::support::{Call, Canned, File, Sent, screen::Place};

const MOST_BYTES: usize = 15_000;

impl DingTalk {
    pub(super) fn group_of(body: &Value) -> Result<Place, Canned> {
        let is_known = body["openConversationId"] == Self::conversation_id(Self::GROUP);
        require(is_known, "invalid.openConversationId").map(|()| Place::chat(Self::GROUP))
    }

    pub(super) fn send_private(&self, body: &Value) -> Outcome {
        match text(&body["userIds"][0], "invalidParameter.userIds.empty")?.parse() {
            Ok(user) => self.send(Place::chat(user), body),
            Err(_) => Ok(json!({"processQueryKey": "none", "invalidStaffIdList": body["userIds"]})),
        }
    }

    pub(super) fn send(&self, place: Place, body: &Value) -> Outcome {
        let json = text(&body["msgParam"], "invalidParameter.msgParam.invalid")?;
        require(json.len() <= MOST_BYTES, "invalidParameter.msgParam.tooLong")?;
        require(!self.state.lock().blocked.contains(&place), "bot.forbidden.sendMessage")?;
        let content: Value = serde_json::from_str(json).unwrap_or_default();
        let media = |key: &str| {
            let file = content[key].as_str().and_then(|id| self.state.lock().files.get(id).cloned());
            file.ok_or_else(|| Self::error(400, "miss.param.file"))
        };
        let sent = match body["msgKey"].as_str() {
            Some("sampleText") => words(&content, false)?,
            Some("sampleMarkdown") => words(&content, true)?,
            Some("sampleImageMsg") => Sent { files: vec![media("photoURL")?], ..Sent::default() },
            Some("sampleFile") => {
                text(&content["fileType"], "miss.param.file")?;
                let file = File::new(text(&content["fileName"], "miss.param.file")?, media("mediaId")?.bytes);
                Sent { files: vec![file], ..Sent::default() }
            }
            _ => return Err(Self::error(400, "invalidParameter.msgKey.invalid")),
        };
        let key = query_key(place, self.show(place, sent));
        Ok(json!({"processQueryKey": key, "invalidStaffIdList": [], "flowControlledStaffIdList": []}))
    }

    pub(super) fn send_by_session(&self, call: &Call) -> Outcome {
        let place = call.text("session").and_then(|session| self.state.lock().sessions.get(session).copied());
        let place = place.ok_or_else(|| older_error(300_001))?;
        if self.state.lock().blocked.contains(&place) {
            return Err(older_error(400_102));
        }
        let kind = call.text("msgtype").filter(|kind| matches!(*kind, "text" | "markdown"));
        let sent = kind.and_then(|kind| words(&call.body[kind], kind == "markdown").ok());
        let mut sent = sent.ok_or_else(|| older_error(40035))?;
        // A mention must be both listed and written.
        let listed = call.body["at"]["atUserIds"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let written = listed.filter(|id| sent.text.contains(&format!("@{id}")));
        sent.mentions = written.filter_map(|id| id.parse().ok()).collect();
        self.show(place, sent);
        Ok(json!({"errcode": 0, "errmsg": "ok"}))
    }

    pub(super) fn recall(&self, body: &Value, is_group: bool) -> Value {
        let key = body["processQueryKeys"][0].as_str().unwrap_or_default();
        let recalled = key.split_once('/').and_then(|(chat, id)| {
            let place = Place::chat(chat.parse::<i64>().ok().filter(|chat| chat.is_negative() == is_group)?);
            self.screen.change(place, id.parse().ok()?, Sent::delete)
        });
        match recalled {
            Some(()) => json!({"successResult": [key], "failedResult": {}}),
            None => json!({"successResult": [], "failedResult": {key: "invalid.processQueryKey"}}),
        }
    }

    pub(super) fn react(&self, body: &Value) -> Outcome {
        let number = |key: &str, before: &str, after: &str| -> Result<i64, Canned> {
            let digits = body[key].as_str().and_then(|id| id.strip_prefix(before)?.strip_suffix(after));
            digits.and_then(|digits| digits.parse().ok()).ok_or_else(|| Self::error(400, "param.invalid"))
        };
        let (chat, id) = (number("openConversationId", "cid/", "+A==")?, number("openMsgId", "msg", "")?);
        let emotion = text(&body["textEmotion"]["text"], "param.invalid")?.to_owned();
        self.screen.view(Place::chat(chat)).update(|view| view.reactions.push((id, emotion)));
        Ok(json!({"success": true}))
    }

    /// Gives the message's id.
    pub(super) fn show(&self, place: Place, sent: Sent) -> i64 {
        let mut state = self.state.lock();
        let (id, content) = (state.next_id(), json!({"text": sent.text}));
        let quote = json!({"msgId": format!("msg{id}"), "msgType": "text", "senderId": BOT_ID, "content": content});
        state.quotes.insert(id, quote);
        self.screen.show(place, Sent { id, ..sent });
        id
    }
}

pub(super) fn query_key(place: Place, id: i64) -> String {
    format!("{}/{id}", place.chat)
}

fn words(content: &Value, is_markdown: bool) -> Result<Sent, Canned> {
    let words = if is_markdown {
        text(&content["title"], "miss.param.markdownTotitle")?;
        text(&content["text"], "miss.param.markdownTotext")?
    } else {
        text(&content["content"], "miss.param.contentOfText")?
    };
    Ok(Sent { text: words.to_owned(), markup: words.to_owned(), ..Sent::default() })
}
