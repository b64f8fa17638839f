//! The routes, each behind the token and its permission.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{
    Feishu, messages,
    socket::{SERVICE, client_config},
    state::{State, number},
};
use crate::support::{call::Call, faults::Canned};

/// The `data` of a success.
pub type Outcome = Result<Value, Canned>;

const SEND: &str = "im:message:send_as_bot";
const READ: &str = "im:message:readonly";

pub fn refuse(code: i64, message: &str) -> Canned {
    Feishu::error(400, code, message)
}

impl Feishu {
    pub(super) fn answer(&self, call: &Call) -> Response {
        self.state.update(|state| self.route(state, call)).unwrap_or_else(IntoResponse::into_response)
    }

    fn route(&self, state: &mut State, call: &Call) -> Result<Response, Canned> {
        let whole = |body: Value| Ok(Canned::new(200, body).into_response());
        let is_ours = |id: &str, secret: &str| call.body[id] == Self::APP_ID && call.body[secret] == Self::SECRET;
        let path: Vec<&str> = call.path.split('/').skip(1).collect();
        let route = match (call.method.as_str(), path.as_slice()) {
            ("POST", ["callback", "ws", "endpoint"]) if is_ours("AppID", "AppSecret") => {
                let query = format!("device_id={}&service_id={SERVICE}", state.next_id());
                let url = format!("ws://{}/ws?{query}", self.address);
                state.addresses.insert(query);
                return whole(json!({"code": 0, "data": {"URL": url, "ClientConfig": client_config(state)}}));
            }
            ("POST", ["callback", "ws", "endpoint"]) => {
                return whole(json!({"code": 1_000_040_345, "msg": "app_id or app_secret is invalid"}));
            }
            ("POST", ["open-apis", "auth", "v3", "tenant_access_token", "internal"]) => {
                return whole(if is_ours("app_id", "app_secret") {
                    json!({"code": 0, "msg": "ok", "tenant_access_token": state.token(), "expire": 7200})
                } else {
                    json!({"code": 10014, "msg": "app secret invalid"})
                });
            }
            (method, ["open-apis", route @ ..]) => (method, route),
            _ => return Err(Canned::new(404, "404 page not found")),
        };
        if call.header("authorization") != Some(format!("Bearer {}", state.token()).as_str()) {
            return Err(refuse(99_991_663, "Invalid access token for authorization"));
        }
        let scope = scope_of(route);
        if let Some(scope) = scope.filter(|scope| !state.scopes.contains(scope)) {
            let message = format!("Access denied. One of the following scopes is required: [{scope}]");
            return Err(refuse(99_991_672, &message));
        }
        let data = match route {
            ("GET", ["bot", "v3", "info"]) => {
                let bot = json!({"open_id": "ou_bot", "app_name": Self::BOT_NAME, "activate_status": 2});
                return whole(json!({"code": 0, "msg": "ok", "bot": bot}));
            }
            ("GET", ["application", "v6", "scopes"]) => {
                let granted = |name: &&str| json!({"scope_name": name, "grant_status": 1, "scope_type": "tenant"});
                json!({"scopes": state.scopes.iter().map(granted).collect::<Value>()})
            }
            ("GET", ["application", "v6", "applications", "me"]) if call.query.contains_key("lang") => {
                json!({"app": {"callback_info": {"callback_type": "websocket", "subscribed_callbacks": state.callbacks}}})
            }
            ("GET", ["contact", "v3", "users", id]) => {
                let name = number("ou_", id).and_then(|user| state.names.get(&user));
                json!({"user": {"open_id": id, "name": name.ok_or_else(|| refuse(41050, "no user authority"))?}})
            }
            ("GET", ["im", "v1", "chats"]) => {
                json!({"items": [{"chat_id": format!("oc_{}", Self::GROUP)}], "has_more": false, "page_token": ""})
            }
            ("POST", ["im", "v1", "messages"]) => self.create(state, call)?,
            ("POST", ["im", "v1", "messages", id, "reply"]) => self.reply(state, call, id)?,
            ("PATCH", ["im", "v1", "messages", id]) => self.patch(state, call, id)?,
            ("DELETE", ["im", "v1", "messages", id]) => self.take_back(state, id)?,
            ("POST", ["im", "v1", "messages", id, "reactions"]) => self.react(state, call, id)?,
            ("POST", ["im", "v1", "pins"]) => self.set_pin(state, call.text("message_id").unwrap_or_default(), true)?,
            ("DELETE", ["im", "v1", "pins", id]) => self.set_pin(state, id, false)?,
            ("GET", ["im", "v1", "messages"]) => messages::list(state, call)?,
            ("GET", ["im", "v1", "messages", id]) => messages::get(state, call, id)?,
            ("GET", ["im", "v1", "messages", id, "resources", key]) => return download(state, call, id, key),
            ("POST", ["im", "v1", "files"]) => upload_file(state, call)?,
            ("POST", ["im", "v1", "images"]) => upload_image(state, call)?,
            _ => return Err(Canned::new(404, "404 page not found")),
        };
        whole(json!({"code": 0, "msg": "success", "data": data}))
    }
}

fn scope_of(route: (&str, &[&str])) -> Option<&'static str> {
    match route {
        (_, ["application", "v6", "applications", ..]) => Some("application:application:self_manage"),
        (_, ["contact", ..]) => Some("contact:contact.base:readonly"),
        (_, ["im", "v1", "files" | "images"]) => Some("im:resource"),
        (_, ["im", .., "reactions"]) => Some("im:message.reactions:write_only"),
        (_, ["im", "v1", "chats"]) => Some("im:chat:readonly"),
        ("GET", ["im", ..]) => Some(READ),
        (_, ["im", ..]) => Some(SEND),
        _ => None,
    }
}

fn download(state: &State, call: &Call, message: &str, key: &str) -> Result<Response, Canned> {
    let (_, stored) = messages::find(state, message)?;
    let kind = if key.starts_with("img_") { "image" } else { "file" };
    let is_there = stored.item["body"]["content"].as_str().unwrap().contains(key) && call.text("type") == Some(kind);
    let file = state.files.get(key).filter(|_| is_there).ok_or_else(|| refuse(234_003, "File not in message."))?;
    Ok(file.bytes.clone().into_response())
}

fn upload_file(state: &mut State, call: &Call) -> Outcome {
    let is_whole = call.file_fields == ["file"] && call.text("file_type") == Some("stream");
    let name = call.text("file_name").filter(|_| is_whole).ok_or_else(|| refuse(234_001, "Invalid request param."))?;
    let mut file = call.files[0].clone();
    if file.bytes.is_empty() {
        return Err(refuse(234_010, "File's size can't be 0."));
    }
    name.clone_into(&mut file.name);
    Ok(json!({"file_key": state.keep_file("file", &file)}))
}

fn upload_image(state: &mut State, call: &Call) -> Outcome {
    if call.file_fields != ["image"] || call.text("image_type") != Some("message") {
        return Err(refuse(234_001, "Invalid request param."));
    }
    let file = &call.files[0];
    if !file.bytes.starts_with(b"\x89PNG") && !file.bytes.starts_with(b"\xFF\xD8") {
        return Err(refuse(234_011, "Can't recognize the image format."));
    }
    Ok(json!({"image_key": state.keep_file("img", file)}))
}
