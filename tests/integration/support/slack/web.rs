//! The Web API, and the addresses of files.

use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};

use super::{
    Slack, blocks,
    state::{State, as_event, chat_id, is_direct, number, ts, user_id},
};
use crate::support::{
    call::{Call, File},
    faults::Canned,
    screen::{Place, Sent},
    wire::Refusal,
};

/// Slack may give fewer than were asked for.
const PAGE: usize = 15;

type Outcome<T = Value> = Result<T, &'static str>;

impl Slack {
    pub(super) fn answer(&self, call: &Call) -> Response {
        self.state.update(|state| match call.path.split('/').collect::<Vec<_>>()[1..] {
            ["api", method] => self.invoke(state, method, call).into_response(),
            ["upload", id] => receive_file(state, id, call).into_response(),
            ["files-pri", id, "download"] => give_file(state, id, call),
            _ => Canned::new(404, "Not Found").into_response(),
        })
    }

    fn invoke(&self, state: &mut State, method: &str, call: &Call) -> Canned {
        let needed = scope_for(method, call).filter(|scope| !is_granted(state, scope));
        let outcome = authorize(method, call).and_then(|()| match needed {
            Some(_) => Err("missing_scope"),
            None => self.perform(state, method, call),
        });
        let mut body = outcome.unwrap_or_else(|error| json!({"error": error, "needed": needed}));
        body["ok"] = json!(body["error"].is_null());
        if body["ok"] == false {
            eprintln!("slack refused {call:?}: {body}");
            self.refusals.push(Refusal { call: call.clone(), status: 200, body: body.to_string() });
        }
        let scopes: Vec<_> = Self::scopes().into_iter().filter(|scope| is_granted(state, scope)).collect();
        Canned::new(200, body).header("x-oauth-scopes", &scopes.join(","))
    }

    fn perform(&self, state: &mut State, method: &str, call: &Call) -> Outcome {
        match method {
            "auth.test" if token(call) == Some(Self::APP_TOKEN) => Ok(json!({"app_name": "goalpost", "app_id": "A1"})),
            "auth.test" => {
                Ok(json!({"user": "goalpost", "user_id": user_id(Self::BOT), "bot_id": "B100", "team_id": "T1"}))
            }
            "apps.connections.open" => {
                let ticket = format!("ticket={}", state.new_id());
                state.tickets.insert(ticket.clone());
                Ok(json!({"url": format!("ws://{}/link?{ticket}", self.address)}))
            }
            "chat.postMessage" => {
                let (place, sent) = (place(state, call, "channel")?, content(call)?);
                let message = json!({"text": call.text("text"), "blocks": call.json("blocks"), "metadata": call.json("metadata")});
                Ok(json!({"channel": chat_id(place.chat), "ts": ts(self.show(state, place, sent, message))}))
            }
            "chat.postEphemeral" => {
                let (place, id) = (place(state, call, "channel")?, state.new_id());
                call.text("user").and_then(number).filter(|id| state.users.contains_key(id)).ok_or("user_not_found")?;
                self.screen.show(place, Sent { id, ephemeral: true, ..content(call)? });
                Ok(json!({"message_ts": ts(id)}))
            }
            "chat.update" => {
                let ((place, id), new) = (target(state, call, "ts")?, content(call)?);
                if call.text("text").unwrap_or_default().len() > 4000 {
                    return Err("msg_too_long");
                }
                let rewrite = |sent: &mut Sent| {
                    sent.rewrite(new.text, new.markup);
                    sent.buttons = new.buttons;
                };
                self.screen.change(place, id, rewrite).ok_or("cant_update_message")?;
                Ok(json!({"ts": ts(id)}))
            }
            "chat.delete" => {
                let (place, id) = target(state, call, "ts")?;
                self.screen.change(place, id, Sent::delete).ok_or("cant_delete_message")?;
                state.messages.remove(&id);
                Ok(json!({"ts": ts(id)}))
            }
            "reactions.add" => {
                let (place, id) = target(state, call, "timestamp")?;
                let name = call.text("name").filter(|name| name.is_ascii()).ok_or("invalid_name")?;
                self.screen.view(place).update(|view| view.reactions.push((id, name.to_owned())));
                Ok(json!({}))
            }
            "pins.add" | "pins.remove" => {
                let ((place, id), is_wanted) = (target(state, call, "timestamp")?, method == "pins.add");
                match self.screen.change(place, id, |sent| std::mem::replace(&mut sent.pinned, is_wanted)) {
                    Some(was) if was == is_wanted => Err(if was { "already_pinned" } else { "no_pin" }),
                    _ => Ok(json!({})),
                }
            }
            "users.info" => {
                let user = call.text("user").and_then(number).and_then(|id| state.users.get(&id));
                let user = *user.ok_or("user_not_found")?;
                let locale = if user.language == "en" { "en-US" } else { "zh-CN" };
                let locale = matches!(call.text("include_locale"), Some("true" | "1")).then_some(locale);
                let profile = json!({"display_name": "", "real_name": user.name});
                let user = json!({"id": user_id(user), "name": user.username(), "profile": profile, "locale": locale});
                Ok(json!({"user": user}))
            }
            "users.conversations" => {
                let types = call.text("types").unwrap_or("public_channel");
                let is_wanted = |chat: &&i64| {
                    types.split(',').any(|kind| kind == if is_direct(**chat) { "im" } else { "public_channel" })
                };
                let chats = state.chats.iter().filter(is_wanted).map(|chat| json!({"id": chat_id(*chat)}));
                Ok(json!({"channels": Value::from_iter(chats), "response_metadata": {"next_cursor": ""}}))
            }
            "conversations.info" => match call.text("channel").and_then(number).ok_or("channel_not_found")? {
                chat if !is_direct(chat) => Ok(json!({"channel": {"is_member": state.chats.contains(&chat)}})),
                _ => place(state, call, "channel").map(|_| json!({"channel": {"is_im": true}})),
            },
            "conversations.history" => Ok(page(state, place(state, call, "channel")?, call)),
            "conversations.replies" => {
                let (place, root) = target(state, call, "ts").map_err(|_| "thread_not_found")?;
                Ok(page(state, Place { topic: Some(root), ..place }, call))
            }
            "files.info" => {
                let (id, file) =
                    call.text("file").and_then(|id| state.files.get_key_value(id)).ok_or("file_not_found")?;
                Ok(json!({"file": self.describe_file(id, file, file.bytes.len() as u64)}))
            }
            "files.getUploadURLExternal" => {
                let wanted = call.text("filename").zip(call.int("length").filter(|length| *length > 0));
                let ((name, length), id) = (wanted.ok_or("invalid_arguments")?, format!("F{}", state.new_id()));
                state.files.insert(id.clone(), File::new(name, ""));
                state.uploads.insert(id.clone(), (length as usize, false));
                Ok(json!({"upload_url": format!("{}/upload/{id}", self.url), "file_id": id}))
            }
            "files.completeUploadExternal" => {
                let (place, files) = (place(state, call, "channel_id")?, call.json("files"));
                let id = files[0]["id"].as_str().ok_or("invalid_arguments")?;
                state.uploads.remove(id).filter(|(_, has_come)| *has_come).ok_or("file_not_found")?;
                let comment = call.text("initial_comment").unwrap_or_default();
                let sent =
                    Sent { text: blocks::unescape(comment), files: vec![state.files[id].clone()], ..Sent::default() };
                self.show(state, place, sent, json!({"subtype": "file_share", "text": comment, "files": files}));
                Ok(json!({"files": files}))
            }
            _ => Err("unknown_method"),
        }
    }

    /// The bot hears its own messages too.
    fn show(&self, state: &mut State, place: Place, sent: Sent, mut message: Value) -> i64 {
        let id = state.new_id();
        message["user"] = json!(user_id(Self::BOT));
        message["bot_id"] = json!("B100");
        let event = as_event(place.chat, state.record(place, id, message));
        state.publish(event);
        self.screen.show(place, Sent { id, ..sent });
        id
    }
}

fn token(call: &Call) -> Option<&str> {
    call.header("authorization")?.strip_prefix("Bearer ")
}

fn authorize(method: &str, call: &Call) -> Outcome<()> {
    let is_json = call.header("content-type").is_some_and(|kind| kind.contains("json"));
    let takes_json = ["chat.", "auth.", "apps.", "pins.", "reactions."].iter().any(|start| method.starts_with(start));
    match (token(call).ok_or("not_authed")?, method) {
        _ if is_json && !takes_json => Err("invalid_arguments"),
        (Slack::APP_TOKEN, "apps.connections.open" | "auth.test") => Ok(()),
        (Slack::APP_TOKEN, _) | (Slack::BOT_TOKEN, "apps.connections.open") => Err("not_allowed_token_type"),
        (Slack::BOT_TOKEN, _) => Ok(()),
        _ => Err("invalid_auth"),
    }
}

fn scope_for(method: &str, call: &Call) -> Option<&'static str> {
    let is_direct = call.text("channel").is_some_and(|chat| chat.starts_with('D'));
    Some(match method.split_once('.')? {
        ("chat", _) => "chat:write",
        ("reactions", _) => "reactions:write",
        ("pins", _) => "pins:write",
        ("users", "info") => "users:read",
        ("conversations", "info") if is_direct => "im:read",
        ("users", _) | ("conversations", "info") => "channels:read",
        ("conversations", _) if is_direct => "im:history",
        ("conversations", _) => "channels:history",
        ("files", "info") => "files:read",
        ("files", _) => "files:write",
        _ => return None,
    })
}

fn is_granted(state: &State, scope: &str) -> bool {
    Slack::scopes().contains(&scope) && !state.withheld.contains(&scope)
}

fn content(call: &Call) -> Outcome<Sent> {
    blocks::read(call.text("text").unwrap_or_default(), &call.json("blocks"))
}

fn place(state: &State, call: &Call, field: &str) -> Outcome<Place> {
    let named = call.text(field).ok_or("channel_not_found")?;
    let chat = number(named).filter(|chat| chat_id(*chat) == named).ok_or("channel_not_found")?;
    if !state.chats.contains(&chat) {
        return Err(if is_direct(chat) { "channel_not_found" } else { "not_in_channel" });
    }
    let root = call.text("thread_ts").map(|root| number(root).filter(|root| state.messages.contains_key(root)));
    Ok(Place { chat, topic: root.map(|root| root.ok_or("thread_not_found")).transpose()? })
}

/// The message that `field` names, and where it stands.
fn target(state: &State, call: &Call, field: &str) -> Outcome<(Place, i64)> {
    let (chat, id) = (place(state, call, "channel")?.chat, call.text(field).and_then(number).unwrap_or_default());
    let found = state.messages.get(&id).filter(|(place, _)| place.chat == chat);
    found.map(|(place, _)| (*place, id)).ok_or("message_not_found")
}

/// A chat comes newest first and without replies. A thread comes oldest first, beginning with its root.
fn page(state: &State, place: Place, call: &Call) -> Value {
    let [oldest, cursor] = ["oldest", "cursor"].map(|field| call.text(field).and_then(number));
    let here = state.ids_in(place).filter(|id| Some(*id) > oldest);
    let mut ids: Vec<i64> = place.topic.into_iter().chain(here).collect();
    if place.topic.is_none() {
        ids.reverse();
    }
    let start = ids.iter().position(|id| Some(*id) == cursor).unwrap_or(0);
    let end = start + call.int("limit").map_or(PAGE, |limit| PAGE.min(limit as usize));
    let mut messages: Vec<Value> = ids.iter().take(end).skip(start).map(|id| state.messages[id].1.clone()).collect();
    if !matches!(call.text("include_all_metadata"), Some("true" | "1")) {
        for message in &mut messages {
            message["metadata"] = Value::Null;
        }
    }
    let next = ids.get(end).map(i64::to_string).unwrap_or_default();
    json!({"messages": messages, "has_more": end < ids.len(), "response_metadata": {"next_cursor": next}})
}

fn receive_file(state: &mut State, id: &str, call: &Call) -> Canned {
    // The Python SDK sends bare bytes under the type of a form, and so they are read as the name of a field.
    let bare = || call.body.as_object()?.keys().next().map(|bytes| bytes.as_bytes().to_vec());
    let bytes = call.files.first().map(|file| file.bytes.clone()).or_else(bare).unwrap_or_default();
    if state.uploads.get(id) != Some(&(bytes.len(), false)) || token(call).is_some() {
        return Canned::new(400, "Bad Request");
    }
    let length = bytes.len();
    state.uploads.insert(id.to_owned(), (length, true));
    state.files.get_mut(id).unwrap().bytes = bytes;
    Canned::new(200, format!("OK - {length}"))
}

fn give_file(state: &State, id: &str, call: &Call) -> Response {
    match state.files.get(id).filter(|_| token(call) == Some(Slack::BOT_TOKEN) && is_granted(state, "files:read")) {
        Some(file) => {
            let headers = [("content-type", file.mime.as_str()), ("content-disposition", "attachment")];
            (headers, file.bytes.clone()).into_response()
        }
        None => Html("<!DOCTYPE html><title>Sign in</title>").into_response(),
    }
}
