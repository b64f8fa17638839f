//! Calls to the Web API, and what its errors mean.

use super::Slack;
use crate::{
    channel::{
        ChannelFault, SendError,
        http::{self, Answer, CallError},
    },
    config::Secret,
    i18n::t,
};
use serde_json::{Value, json};

/// The manifest in docs/slack.md asks for these.
const SCOPES: &[&str] = &[
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "mpim:history",
    "mpim:read",
    "pins:write",
    "reactions:write",
    "users:read",
];

pub struct Me {
    pub user: String,
    pub name: String,
    pub missing_scopes: Vec<&'static str>,
}

impl Slack {
    /// Null arguments are left out. An error that has no meaning of its own is `Refused`, with Slack's code alone.
    pub(super) async fn call(&self, method: &str, arguments: &Value) -> Result<Answer, CallError> {
        self.call_with("bot_token", &self.keys.bot_token, method, arguments).await
    }

    pub(super) async fn me(&self) -> Result<&Me, CallError> {
        self.me.get_or_try_init(|| self.identify()).await
    }

    /// It serves one connection.
    pub(super) async fn socket_url(&self) -> Result<String, CallError> {
        self.call_with("app_token", &self.keys.app_token, "apps.connections.open", &json!({})).await?.read("/url")
    }

    pub(super) fn fault(&self, error: CallError) -> ChannelFault {
        error.into_fault(|cause| self.unreachable(cause))
    }

    pub(super) fn unreachable(&self, cause: String) -> String {
        t!(self.lang, "channel-unreachable", platform = "Slack", cause = cause, channel = &*self.id)
    }

    pub(super) fn needs_scopes(&self, scopes: &str) -> String {
        t!(self.lang, "slack-needs-scopes", scopes = scopes)
    }

    async fn identify(&self) -> Result<Me, CallError> {
        let answer = self.call("auth.test", &json!({})).await?;
        // A person's token and the app's pass this call too.
        if !answer.body["bot_id"].is_string() {
            return Err(self.rejected("bot_token", "not_allowed_token_type"));
        }
        let granted = answer.headers.get("x-oauth-scopes").and_then(|scopes| scopes.to_str().ok());
        let is_missing = |scope: &&str| granted.is_some_and(|all| all.split(',').all(|one| one.trim() != *scope));
        let missing_scopes = SCOPES.iter().copied().filter(is_missing).collect();
        Ok(Me { user: answer.read("/user_id")?, name: answer.read("/user")?, missing_scopes })
    }

    /// Every method takes a form, and only some take JSON.
    async fn call_with(&self, key: &str, token: &Secret, method: &str, arguments: &Value) -> Result<Answer, CallError> {
        let request = self.client.post(format!("{}/api/{method}", self.api_url)).bearer_auth(token.expose());
        let answer = http::call(request.form(&form(arguments))).await?;
        if answer.body["ok"] == true { Ok(answer) } else { Err(self.sort(&answer, key)) }
    }

    fn sort(&self, answer: &Answer, key: &str) -> CallError {
        let code = answer.body["error"].as_str().unwrap_or_default();
        match code {
            "ratelimited" | "rate_limited" => answer.rate_limit("retry-after"),
            "invalid_auth"
            | "not_authed"
            | "token_revoked"
            | "token_expired"
            | "account_inactive"
            | "not_allowed_token_type" => self.rejected(key, code),
            "missing_scope" if key == "app_token" => self.rejected(key, code),
            "missing_scope" => {
                ChannelFault::SetUp(self.needs_scopes(answer.body["needed"].as_str().unwrap_or("?"))).into()
            }
            "invalid_blocks" | "invalid_blocks_format" => SendError::BadMarkup.into(),
            "msg_too_long" | "msg_blocks_too_long" => SendError::TooLong.into(),
            "message_not_found" | "cant_update_message" | "edit_window_closed" => SendError::MessageGone.into(),
            "message_limit_exceeded" => SendError::Suspended(t!(self.lang, "slack-message-limit")).into(),
            "service_unavailable" | "request_timeout" | "org_login_required" | "team_added_to_org" => {
                SendError::NotSent(code.to_owned()).into()
            }
            "internal_error" | "fatal_error" => SendError::Unknown(code.to_owned()).into(),
            _ if !answer.status.is_success() => answer.failure(code),
            "" => SendError::Unknown("the reply is not Slack's".to_owned()).into(),
            _ => SendError::Refused(code.to_owned()).into(),
        }
    }

    fn rejected(&self, key: &str, code: &str) -> CallError {
        let problem = t!(self.lang, "slack-token-rejected", key = key, code = code, channel = &*self.id);
        ChannelFault::TokenRejected(problem).into()
    }
}

fn form(arguments: &Value) -> Vec<(&String, String)> {
    let given = arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    given.map(|(name, value)| (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned))).collect()
}
