//! The routes, and the access token that they take.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Qq, State};
use crate::support::{Call, Canned};

/// A body, or the code that refuses the call.
pub(super) type Outcome = Result<Value, u32>;

pub(super) const BAD_REQUEST: u32 = 40_011_000;

pub(super) fn require(holds: bool, code: u32) -> Result<(), u32> {
    if holds { Ok(()) } else { Err(code) }
}

impl Qq {
    pub fn error(code: u32) -> Value {
        json!({"code": code, "err_code": code, "message": "refused", "trace_id": "0"})
    }

    pub(super) fn answer(&self, call: &Call) -> Response {
        if let Some(file) = self.state.read(|state| state.downloads.get(&call.path).cloned()) {
            return file.bytes.into_response();
        }
        let canned = self.state.update(|state| {
            if call.is("POST /app/getAppAccessToken") {
                return Canned::new(200, issue(state, &call.body));
            }
            if !state.accepts(call.header("authorization")) {
                return Canned::new(401, Self::error(11_244));
            }
            match self.route(state, call) {
                Some(Ok(body)) => Canned::new(200, body),
                Some(Err(code)) => Canned::new(400, Self::error(code)),
                None => Canned::new(404, Self::error(11_001)),
            }
        });
        canned.into_response()
    }

    fn route(&self, state: &mut State, call: &Call) -> Option<Outcome> {
        let path: Vec<&str> = call.path.split('/').skip(1).collect();
        Some(match (call.method.as_str(), path.as_slice()) {
            ("GET", ["users", "@me"]) => Ok(json!({"id": "6158788878435714165", "username": Self::USERNAME})),
            ("GET", ["gateway", "bot"]) => {
                let limit = json!({"total": 1000, "remaining": 999, "reset_after": 14_400_000, "max_concurrency": 1});
                let url = format!("ws://{}/websocket", self.address);
                Ok(json!({"url": url, "shards": 1, "session_start_limit": limit}))
            }
            ("PUT", ["interactions", id]) => {
                require(call.body["code"].is_u64() && state.presses.remove(*id), 630_001).map(|()| json!({}))
            }
            ("POST", ["v2", scene, chat, route]) => {
                let chat: i64 = chat.parse().ok()?;
                if *scene != if chat == Self::GROUP { "groups" } else { "users" } {
                    return None;
                }
                match *route {
                    "messages" => self.take_message(state, chat, &call.body),
                    "upload_prepare" => state.prepare_upload(chat, &call.body, &self.url),
                    "upload_part_finish" => state.finish_part(chat, &call.body),
                    "files" => state.finish_upload(chat, &call.body),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}

/// Wrong credentials are a 200 too, and the life of a token is a string.
fn issue(state: &State, body: &Value) -> Value {
    if body["appId"] != Qq::APP_ID || body["clientSecret"] != Qq::SECRET {
        return json!({"code": 100_016, "message": "invalid appid or secret"});
    }
    json!({"access_token": state.access_token(), "expires_in": "7200"})
}
