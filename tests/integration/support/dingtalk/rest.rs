//! The routes, with their credentials and permissions.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{DingTalk, MESSAGES_TOPIC};
use crate::support::{Call, Canned};

const TOKEN_HEADER: &str = "x-acs-dingtalk-access-token";

pub(super) type Outcome = Result<Value, Canned>;

/// Refuses with `code`, unless the condition holds.
pub(super) fn require(condition: bool, code: &str) -> Result<(), Canned> {
    if condition { Ok(()) } else { Err(DingTalk::error(400, code)) }
}

/// A text that is there, and not empty.
pub(super) fn text<'a>(value: &'a Value, code: &str) -> Result<&'a str, Canned> {
    value.as_str().filter(|text| !text.is_empty()).ok_or_else(|| DingTalk::error(400, code))
}

/// The older API refuses under status 200.
pub(super) fn older_error(code: i64) -> Canned {
    Canned::new(200, json!({"errcode": code, "errmsg": "refused"}))
}

impl DingTalk {
    pub(super) fn answer(&self, call: &Call) -> Response {
        let is_open = call.path.starts_with("/files/") || call.path == "/robot/sendBySession";
        if is_open && call.header(TOKEN_HEADER).is_some() {
            return Canned::new(400, "a token went to an address that needs none").into_response();
        }
        let file = call.path.strip_prefix("/files/").and_then(|code| self.state.lock().files.get(code).cloned());
        match file {
            Some(file) => file.bytes.into_response(),
            None => self.route(call).map(axum::Json).into_response(),
        }
    }

    fn route(&self, call: &Call) -> Outcome {
        let body = &call.body;
        match (call.method.as_str(), call.path.as_str()) {
            ("POST", "/v1.0/oauth2/accessToken") => {
                let is_known = body["appKey"] == Self::CLIENT_ID && body["appSecret"] == Self::SECRET;
                require(is_known, "invalidClientIdOrSecret")?;
                Ok(json!({"accessToken": self.state.lock().token(), "expireIn": 7200}))
            }
            ("POST", "/v1.0/gateway/connections/open") => self.open_connection(body),
            ("POST", "/robot/sendBySession") => self.send_by_session(call),
            ("POST", "/media/upload") => self.upload(call),
            ("POST", path) if path.starts_with("/v1.0/robot/") => {
                self.authorise(call, "qyapi_robot_sendmsg")?;
                require(body["robotCode"] == Self::CLIENT_ID, "invalidParameter.robotCode.notExsit")?;
                self.robot(path.trim_start_matches("/v1.0/robot/"), body)
            }
            ("POST", "/v1.0/card/instances/createAndDeliver") => {
                self.authorise(call, "Card.Instance.Write").and_then(|()| self.deliver_card(body))
            }
            ("PUT", "/v1.0/card/instances") => {
                self.authorise(call, "Card.Instance.Write").and_then(|()| self.update_card(body))
            }
            ("PUT", "/v1.0/card/streaming") => {
                self.authorise(call, "Card.Streaming.Write").and_then(|()| self.stream_card(body))
            }
            _ => Err(Self::error(404, "InvalidAction.NotFound")),
        }
    }

    fn robot(&self, route: &str, body: &Value) -> Outcome {
        match route {
            "oToMessages/batchSend" => self.send_private(body),
            "groupMessages/send" => self.send(Self::group_of(body)?, body),
            "otoMessages/batchRecall" => Ok(self.recall(body, false)),
            "groupMessages/recall" => Self::group_of(body).map(|_| self.recall(body, true)),
            "emotion/reply" => self.react(body),
            "messageFiles/download" => {
                let code = body["downloadCode"].as_str().unwrap_or_default();
                require(self.state.lock().files.contains_key(code), "invalidParameter.robotCode.downloadCode")?;
                Ok(json!({"downloadUrl": format!("{}/files/{code}", self.wire.url)}))
            }
            _ => Err(Self::error(404, "InvalidAction.NotFound")),
        }
    }

    fn authorise(&self, call: &Call, permission: &str) -> Result<(), Canned> {
        let state = self.state.lock();
        require(call.header(TOKEN_HEADER) == Some(state.token().as_str()), "InvalidAuthentication")?;
        if state.withheld_permissions.contains(permission) {
            return Err(Self::error(403, "Forbidden.AccessDenied.AccessTokenPermissionDenied"));
        }
        Ok(())
    }

    fn open_connection(&self, body: &Value) -> Outcome {
        if body["clientId"] != Self::CLIENT_ID || body["clientSecret"] != Self::SECRET {
            return Err(Self::error(401, "authFailed"));
        }
        require(body["subscriptions"] == json!([{"type": "CALLBACK", "topic": MESSAGES_TOPIC}]), "param.invalid")?;
        let mut state = self.state.lock();
        let ticket = format!("ticket+{}/=", state.next_id());
        state.tickets.insert(ticket.clone());
        Ok(json!({"endpoint": format!("ws://{}/connect", self.wire.address), "ticket": ticket}))
    }

    fn upload(&self, call: &Call) -> Outcome {
        let mut state = self.state.lock();
        if call.query.get("access_token") != Some(&state.token()) {
            return Err(older_error(40014));
        }
        if !matches!(call.text("type"), Some("image" | "file")) || call.file_fields != ["media"] {
            return Err(older_error(40004));
        }
        if !(1..=20 << 20).contains(&call.files[0].bytes.len()) {
            return Err(older_error(40006));
        }
        Ok(json!({"errcode": 0, "errmsg": "ok", "media_id": state.keep(&call.files[0])}))
    }
}
