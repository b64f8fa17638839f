//! Sending, changing and reading messages.

use serde_json::{Value, json};

use super::{
    Feishu, cards,
    rest::{Outcome, refuse},
    state::{DISCUSSION, State, Stored, number},
};
use crate::support::{
    call::Call,
    faults::Canned,
    screen::{Place, Sent},
};

pub fn invalid() -> Canned {
    refuse(230_001, "Your request contains an invalid request parameter.")
}

pub fn find<'a>(state: &'a State, id: &str) -> Result<(i64, &'a Stored), Canned> {
    let (id, stored) = number("om_", id).and_then(|id| state.messages.get_key_value(&id)).ok_or_else(invalid)?;
    if stored.item["deleted"] == true { Err(refuse(230_011, "The message is recalled.")) } else { Ok((*id, stored)) }
}

impl Feishu {
    pub(super) fn create(&self, state: &mut State, call: &Call) -> Outcome {
        let receiver = call.body["receive_id"].as_str().filter(|_| call.text("receive_id_type") == Some("chat_id"));
        let chat = receiver.and_then(|id| number("oc_", id)).ok_or_else(invalid)?;
        self.show(state, call, Place::chat(chat), None)
    }

    pub(super) fn reply(&self, state: &mut State, call: &Call, target: &str) -> Outcome {
        let (target, Stored { place, item }) = find(state, target)?;
        let is_in_topic = call.body["reply_in_thread"] == true || item.get("thread_id").is_some();
        let place = Place { topic: place.topic.or(is_in_topic.then_some(target)), ..*place };
        self.show(state, call, place, Some(target))
    }

    fn show(&self, state: &mut State, call: &Call, place: Place, reply_to: Option<i64>) -> Outcome {
        let (kind, uuid) = (call.text("msg_type").unwrap_or_default(), call.text("uuid").unwrap_or_default());
        let sent = cards::read(state, kind, call)?;
        if uuid.len() > 50 {
            return Err(invalid());
        }
        if state.blocked.contains(&place.chat) {
            return Err(refuse(230_035, "Send Message Permission deny."));
        }
        if let Some(earlier) = state.uuids.get(uuid).filter(|_| !uuid.is_empty()) {
            return Ok(state.messages[earlier].item.clone());
        }
        let app = json!({"id": Self::APP_ID, "id_type": "app_id", "sender_type": "app"});
        let id = state.keep_message(place, app, kind, call.text("content").unwrap(), reply_to);
        state.uuids.insert(uuid.to_owned(), id);
        self.screen.show(place, Sent { id, reply_to, ..sent });
        Ok(state.message(id).item.clone())
    }

    pub(super) fn patch(&self, state: &mut State, call: &Call, id: &str) -> Outcome {
        let (id, Stored { place, item }) = find(state, id)?;
        if item["msg_type"] != "interactive" || call.json("content")["config"]["update_multi"] != true {
            return Err(invalid());
        }
        let Sent { text, markup, buttons, .. } = cards::read(state, "interactive", call)?;
        let edit = |sent: &mut Sent| {
            sent.rewrite(text, markup);
            sent.buttons = buttons;
        };
        self.screen.change(*place, id, edit).ok_or_else(invalid)?;
        state.message(id).item["body"]["content"] = call.body["content"].clone();
        Ok(json!({}))
    }

    pub(super) fn take_back(&self, state: &mut State, id: &str) -> Outcome {
        let (id, stored) = find(state, id)?;
        self.screen.change(stored.place, id, Sent::delete).ok_or_else(|| refuse(230_026, "No permission to recall"))?;
        state.message(id).item["deleted"] = json!(true);
        Ok(json!({}))
    }

    pub(super) fn react(&self, state: &State, call: &Call, id: &str) -> Outcome {
        let (id, stored) = find(state, id)?;
        let emoji = call.body["reaction_type"]["emoji_type"].as_str().filter(|emoji| emoji.is_ascii());
        let emoji = emoji.ok_or_else(|| refuse(231_001, "reaction type is invalid."))?;
        self.screen.view(stored.place).update(|view| view.reactions.push((id, emoji.to_owned())));
        Ok(json!({"reaction_id": format!("reaction{id}")}))
    }

    pub(super) fn set_pin(&self, state: &State, id: &str, is_pinned: bool) -> Outcome {
        let (id, stored) = find(state, id)?;
        self.screen.change(stored.place, id, |sent| sent.pinned = is_pinned);
        Ok(json!({}))
    }
}

/// A merged forward comes with its messages.
pub fn get(state: &State, call: &Call, id: &str) -> Outcome {
    let (_, message) = find(state, id)?;
    let parts = state.messages.values().filter(|part| part.item["upper_message_id"] == id);
    Ok(json!({"items": std::iter::once(message).chain(parts).map(|it| as_asked(it, call)).collect::<Value>()}))
}

/// A chat's list has only the first message of each topic.
pub fn list(state: &State, call: &Call) -> Outcome {
    let container = call.text("container_id").unwrap_or_default();
    let mut found: Vec<&Stored> = match (call.text("container_id_type"), number("oc_", container)) {
        (Some("chat"), Some(chat)) => {
            state.ids.get(&Place::chat(chat)).into_iter().flatten().map(|id| &state.messages[id]).collect()
        }
        (Some("thread"), None) => state.messages.values().filter(|it| it.item["thread_id"] == container).collect(),
        _ => return Err(invalid()),
    };
    if found.iter().any(|it| it.place.chat == Feishu::GROUP) && !state.scopes.contains(&DISCUSSION) {
        return Err(refuse(230_027, "Lack of necessary permissions."));
    }
    if call.text("sort_type") == Some("ByCreateTimeDesc") {
        found.reverse();
    }
    let size = Some(call.int("page_size").unwrap_or(20)).filter(|size| (1..=50).contains(size)).ok_or_else(invalid)?;
    let start = match call.text("page_token") {
        Some(token) => found.iter().position(|it| it.item["message_id"] == token).ok_or_else(invalid)?,
        None => 0,
    };
    let items: Value = found.iter().skip(start).take(size as usize).map(|it| as_asked(it, call)).collect();
    let next = found.get(start + size as usize).map(|it| &it.item["message_id"]);
    Ok(json!({"items": items, "has_more": next.is_some(), "page_token": next}))
}

fn as_asked(stored: &Stored, call: &Call) -> Value {
    let mut item = stored.item.clone();
    if item["msg_type"] == "interactive" && call.text("card_msg_content_type") != Some("user_card_content") {
        let stub = json!({"elements": [[{"tag": "text", "text": "请升级至最新版本客户端，以查看内容"}]]});
        item["body"]["content"] = json!(stub.to_string());
    }
    if call.text("with_sender_name") != Some("true") {
        item["sender"].as_object_mut().unwrap().remove("sender_name");
    }
    item
}
