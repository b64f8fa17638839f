//! The bot's messages: sending, editing and deleting, by whichever route.

use serde_json::{Value, json};

use super::{
    Discord,
    rest::{Outcome, items, length, refusal, require},
    shapes::{self, id_of},
    state::State,
};
use crate::support::{
    call::{Call, File},
    screen::{Button, Place, Sent},
};

const EPHEMERAL: i64 = 1 << 6;
const SUPPRESS_NOTIFICATIONS: i64 = 1 << 12;
pub const FILE_LIMIT: usize = 10 * 1024 * 1024;

/// A request's JSON, which sits in a field of its own when files go with it.
pub fn payload(call: &Call) -> Value {
    if call.body["payload_json"].is_string() { call.json("payload_json") } else { call.body.clone() }
}

pub fn is_ephemeral(message: &Value) -> bool {
    message["flags"].as_i64().unwrap_or_default() & EPHEMERAL != 0
}

impl Discord {
    pub(super) fn send(&self, state: &mut State, channel: i64, call: &Call) -> Outcome {
        let body = payload(call);
        require(!is_ephemeral(&body), "only an interaction's response can be ephemeral")?;
        require(length(&body["nonce"]) <= 25, "nonce must be at most 25 long")?;
        let nonce = body["nonce"].to_string();
        if let Some(first) = state.nonces.get(&nonce).filter(|_| body["enforce_nonce"] == true) {
            return Ok(first.clone());
        }
        let message = self.create(state, channel, &body, &call.files)?;
        if !body["nonce"].is_null() {
            state.nonces.insert(nonce, message.clone());
        }
        Ok(message)
    }

    pub(super) fn create(&self, state: &mut State, channel: i64, body: &Value, files: &[File]) -> Outcome {
        let buttons = check(body)?;
        state.check_filter(body)?;
        let text = body["content"].as_str().unwrap_or_default().trim().to_owned();
        if text.is_empty()
            && files.is_empty()
            && items(&body["components"]).is_empty()
            && items(&body["embeds"]).is_empty()
        {
            return Err(refusal(400, 50006, "Cannot send an empty message"));
        }
        require(files.len() <= 10, "at most 10 files")?;
        if files.iter().any(|file| file.bytes.len() > FILE_LIMIT) {
            return Err(refusal(413, 40005, "Request entity too large"));
        }
        let reference = &body["message_reference"];
        let quoted = state.messages.get(&id_of(&reference["message_id"]));
        let reply_to =
            quoted.filter(|quoted| id_of(&quoted["channel_id"]) == channel).map(|quoted| id_of(&quoted["id"]));
        let may_go = reference.is_null() || reply_to.is_some() || reference["fail_if_not_exists"] == false;
        require(may_go, "message_reference: Unknown message")?;

        let id = state.new_id();
        let mut message = shapes::message(id, channel, shapes::bot(), &text);
        message["flags"] = json!(body["flags"].as_i64().unwrap_or_default());
        message["components"] = json!(items(&body["components"]));
        message["attachments"] = files.iter().map(|file| state.attachment(file, file.bytes.len() as u64)).collect();
        let ephemeral = is_ephemeral(&message);
        if ephemeral {
            state.messages.insert(id, message.clone());
        } else {
            state.publish(&message);
        }
        let (markup, files) = (text.clone(), files.to_vec());
        let silent = body["flags"].as_i64().unwrap_or_default() & SUPPRESS_NOTIFICATIONS != 0;
        let allowed = items(&body["allowed_mentions"]["users"]).iter().map(id_of);
        let mentions = allowed.filter(|user| !silent && has_mention(&text, *user)).collect();
        let sent = Sent { id, text, markup, buttons, files, reply_to, ephemeral, silent, mentions, ..Sent::default() };
        self.screen.show(Place::chat(channel), sent);
        Ok(message)
    }

    /// What an edit leaves out stays as it was.
    pub(super) fn revise(&self, state: &mut State, id: i64, body: &Value) -> Outcome {
        let buttons = check(body)?;
        state.check_filter(body)?;
        let message = state.messages.get_mut(&id).ok_or_else(|| refusal(404, 10008, "Unknown Message"))?;
        let place = Place::chat(id_of(&message["channel_id"]));
        let changed = self.screen.change(place, id, |sent| {
            if let Some(text) = body["content"].as_str().map(str::trim) {
                sent.rewrite(text.to_owned(), text.to_owned());
                message["content"] = json!(text);
            }
            if body["components"].is_array() {
                sent.buttons = buttons;
                message["components"] = body["components"].clone();
            }
        });
        changed.ok_or_else(|| refusal(403, 50005, "Cannot edit a message authored by another user"))?;
        message["edited_timestamp"] = json!(shapes::now());
        Ok(message.clone())
    }

    pub(super) fn remove(&self, state: &mut State, id: i64) -> Outcome {
        let message = state.messages.remove(&id).ok_or_else(|| refusal(404, 10008, "Unknown Message"))?;
        self.screen.change(Place::chat(id_of(&message["channel_id"])), id, Sent::delete);
        Ok(Value::Null)
    }
}

/// An escaped mention is only text.
fn has_mention(text: &str, user: i64) -> bool {
    text.match_indices(&format!("<@{user}>")).any(|(at, _)| !text[..at].ends_with('\\'))
}

/// Checks a message's body, and gives the buttons that can be pressed.
fn check(body: &Value) -> Outcome<Vec<Button>> {
    // Discord would take the message and ping people. Refusing it makes every test a test of that.
    require(body["allowed_mentions"]["parse"] == json!([]), "allowed_mentions.parse must be []")?;
    require(items(&body["allowed_mentions"]["roles"]).is_empty(), "allowed_mentions.roles must be []")?;
    require(length(&body["content"]) <= 2000, "content must be 2000 or fewer in length")?;
    let rows = items(&body["components"]);
    require(rows.len() <= 5, "at most 5 rows of components")?;
    let mut buttons: Vec<Button> = Vec::new();
    for row in rows {
        require((1..=5).contains(&items(&row["components"]).len()), "a row holds 1 to 5 buttons")?;
        for button in items(&row["components"]) {
            require((1..=80).contains(&length(&button["label"])), "label must be 1 to 80 long")?;
            require((1..=100).contains(&length(&button["custom_id"])), "custom_id must be 1 to 100 long")?;
            let data = button["custom_id"].as_str().unwrap_or_default().to_owned();
            require(buttons.iter().all(|other| other.data != data), "custom_id must be unique")?;
            if button["disabled"] != true {
                buttons.push(Button { label: button["label"].as_str().unwrap_or_default().to_owned(), data });
            }
        }
    }
    Ok(buttons)
}
