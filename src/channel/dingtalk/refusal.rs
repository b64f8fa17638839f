//! What DingTalk's error codes mean. The newer API has words for them, and the older one numbers, under status 200.

use super::api::Api;
use crate::{
    channel::{
        ChannelFault, SendError,
        http::{Answer, CallError},
    },
    i18n::t,
};
use serde_json::Value;
use std::time::Duration;

/// After too many messages in one chat. DingTalk names no wait.
pub const CHAT_WAIT: Duration = Duration::from_secs(10);

impl Api {
    /// `permission` is the one that the call needs.
    pub fn check(&self, answer: Answer, permission: &str) -> Result<Answer, CallError> {
        let code = first_of(&answer.body, &["sub_code", "errcode", "code"]);
        if answer.status.is_success() && matches!(code.as_str(), "" | "0") {
            return Ok(answer);
        }
        let detail = format!("{code} {}", first_of(&answer.body, &["sub_msg", "errmsg", "message"]));
        let (lang, channel) = (self.lang, &*self.channel);
        let error = match code.as_str() {
            "InvalidAuthentication" | "40001" | "40014" | "42001" => return Err(CallError::StaleToken(detail)),
            "invalidClientIdOrSecret" | "authFailed" => {
                return Err(ChannelFault::TokenRejected(t!(lang, "dingtalk-rejected", channel = channel)).into());
            }
            // The first is spelled as DingTalk spells it.
            "invalidParameter.robotCode.notExsit" | "template.not.existed" | "template.stopped" => {
                return Err(ChannelFault::SetUp(t!(lang, "dingtalk-no-robot")).into());
            }
            "Forbidden.AccessDenied.AccessTokenPermissionDenied" | "60011" => {
                SendError::Suspended(t!(lang, "dingtalk-needs-permission", permission = permission))
            }
            "Forbidden.AccessDenied.IpNotInWhiteList" | "60020" => {
                SendError::Suspended(t!(lang, "dingtalk-address-unlisted"))
            }
            "Forbidden.AccessDenied.ApiCountLimitForOrg" | "90020" => {
                SendError::Suspended(t!(lang, "dingtalk-calls-spent"))
            }
            "90002" | "90018" => return Err(answer.rate_limit("retry-after")),
            limit if limit.starts_with("Forbidden.AccessDenied.QpsLimit") => {
                return Err(answer.rate_limit("retry-after"));
            }
            "send.too.fast" | "send.byToken.tooFast" | "too.many.group" | "too.many.people" | "130101" | "410100" => {
                SendError::RateLimited(CHAT_WAIT)
            }
            "300001" | "session.expired" | "session.notExisted" => SendError::TicketSpent,
            // Another organisation's group is reached only by its webhook.
            "conversation.org.notMatch" => SendError::AwaitsMessage,
            "invalidParameter.msgParam.tooLong" | "param.stream.content" => SendError::TooLong,
            "contain.unsafe.url" | "430101" => SendError::LinksRefused,
            "param.contentUnsafe" | "430102" | "430103" | "430104" => SendError::Filtered(detail),
            filter if filter.starts_with("contain.notAllowed.") => SendError::Filtered(detail),
            "param.cardNotExist" | "param.stream.outTrackId" => SendError::MessageGone,
            "unknown.send.result" | "-1" => SendError::Unknown(detail),
            _ => return Err(answer.failure(&detail)),
        };
        Err(error.into())
    }
}

fn first_of(body: &Value, keys: &[&str]) -> String {
    let value = keys.iter().map(|key| &body[*key]).find(|value| !value.is_null());
    value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).unwrap_or_default()
}
