//! Calls to QQ, each with a current access token.

use super::{refusal, settings::Keys, wire::Number};
use crate::{
    channel::{
        ChannelFault, common,
        http::{self, Answer, CallError},
        token::{IssuedToken, TokenCache},
    },
    chat::{Address, ChannelId},
    config::{ChannelSettings, Secret},
    i18n::{Lang, t},
};
use reqwest::{Client, Method, header::AUTHORIZATION};
use serde_json::{Value, json};
use std::time::Duration;
use url::Url;

const PLATFORM_URL: &str = "https://api.bot.qq.com";
/// QQ gives the same token again until its last minute.
const RENEW_BEFORE: Duration = Duration::from_secs(30);
const BAD_CREDENTIALS: [i64; 3] = [10_004, 100_007, 100_016];

pub struct Api {
    pub channel: ChannelId,
    pub lang: Lang,
    pub client: Client,
    pub tokens: TokenCache,
    url: String,
    keys: Keys,
}

impl Api {
    pub fn new(channel: &ChannelId, settings: &ChannelSettings, keys: Keys, lang: Lang) -> reqwest::Result<Self> {
        let url = settings.api_url.as_ref().map_or(PLATFORM_URL, |url| url.0.as_str()).to_owned();
        let client = common::client(&url, settings)?;
        Ok(Self { channel: channel.clone(), lang, client, tokens: TokenCache::new(RENEW_BEFORE), url, keys })
    }

    pub async fn token(&self) -> Result<Secret, CallError> {
        self.tokens.get(|| self.issue()).await
    }

    pub async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Answer, CallError> {
        self.tokens.call(|| self.issue(), |token| self.request(token, method.clone(), path, body)).await
    }

    /// Posts to a route under a person's or a group's path.
    pub async fn post(&self, address: &Address, route: &str, body: &Value) -> Result<Answer, CallError> {
        let scene = if address.is_group { "groups" } else { "users" };
        self.call(Method::POST, &format!("/v2/{scene}/{}/{route}", address.chat), Some(body)).await
    }

    pub async fn socket_url(&self) -> Result<String, ChannelFault> {
        let answer = self.call(Method::GET, "/gateway/bot", None).await;
        let url: String = answer.and_then(|answer| answer.read("/url")).map_err(|error| self.fault(error))?;
        if !self.may_have_token(&url) {
            return Err(ChannelFault::Unreachable(t!(self.lang, "qq-foreign-socket", channel = &*self.channel)));
        }
        Ok(url)
    }

    pub fn fault(&self, error: CallError) -> ChannelFault {
        error.into_fault(|cause| self.unreachable(cause))
    }

    pub fn unreachable(&self, cause: String) -> String {
        t!(self.lang, "channel-unreachable", platform = "QQ", cause = cause, channel = &*self.channel)
    }

    /// Only QQ's own hosts and that of `api_url` may, and never with less than the encryption of the other calls.
    fn may_have_token(&self, socket: &str) -> bool {
        let (Ok(socket), Ok(own)) = (Url::parse(socket), Url::parse(&self.url)) else { return false };
        let is_encrypted = socket.scheme() == "wss";
        if socket.host_str() == own.host_str() {
            return is_encrypted || own.scheme() == "http";
        }
        is_encrypted && socket.domain().is_some_and(|domain| domain.ends_with(".qq.com"))
    }

    async fn issue(&self) -> Result<IssuedToken, CallError> {
        let body = json!({"appId": self.keys.app_id.expose(), "clientSecret": self.keys.app_secret.expose()});
        let answer = http::call(self.client.post(format!("{}/app/getAppAccessToken", self.url)).json(&body)).await?;
        if refusal::codes(&answer).any(|code| BAD_CREDENTIALS.contains(&code)) {
            let problem = t!(self.lang, "qq-credentials-rejected", channel = &*self.channel);
            return Err(ChannelFault::TokenRejected(problem).into());
        }
        let answer = refusal::check(answer, self.lang)?;
        let Number(seconds) = answer.read("/expires_in")?;
        Ok(IssuedToken { value: answer.read("/access_token")?, lasts: Duration::from_secs(seconds) })
    }

    async fn request(
        &self,
        token: Secret,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Answer, CallError> {
        let mut request = self.client.request(method, format!("{}{path}", self.url));
        request = request.header(AUTHORIZATION, credential(&token)).header("X-Union-Appid", self.keys.app_id.expose());
        if let Some(body) = body {
            request = request.json(body);
        }
        refusal::check(http::call(request).await?, self.lang)
    }
}

/// The token, as calls and the socket both take it.
pub fn credential(token: &Secret) -> String {
    format!("QQBot {}", token.expose())
}
