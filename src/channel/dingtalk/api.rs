//! Calls to DingTalk's two hosts, with the app's access token.

use super::settings::Keys;
use crate::{
    channel::{
        ChannelFault, SendError, Upload, common,
        http::{self, Answer, CallError},
        token::{IssuedToken, TokenCache},
    },
    chat::ChannelId,
    config::{ChannelSettings, Secret},
    i18n::{Lang, t},
};
use reqwest::{Client, Method, RequestBuilder, multipart::Form};
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;

pub const MESSAGES_TOPIC: &str = "/v1.0/im/bot/messages/get";
/// Every app has it.
const BASE_PERMISSION: &str = "qyapi_base";

#[derive(Clone, Copy)]
pub struct Route {
    is_put: bool,
    path: &'static str,
    permission: &'static str,
}

impl Route {
    pub const SEND_PRIVATE: Self = Self::robot("robot/oToMessages/batchSend");
    pub const SEND_GROUP: Self = Self::robot("robot/groupMessages/send");
    pub const RECALL_PRIVATE: Self = Self::robot("robot/otoMessages/batchRecall");
    pub const RECALL_GROUP: Self = Self::robot("robot/groupMessages/recall");
    pub const REACT: Self = Self::robot("robot/emotion/reply");
    pub const DOWNLOAD: Self = Self::robot("robot/messageFiles/download");
    pub const SEND_CARD: Self = Self { is_put: false, path: "card/instances/createAndDeliver", ..Self::UPDATE_CARD };
    pub const UPDATE_CARD: Self = Self { is_put: true, path: "card/instances", permission: "Card.Instance.Write" };
    pub const STREAM_CARD: Self = Self { is_put: true, path: "card/streaming", permission: "Card.Streaming.Write" };

    const fn robot(path: &'static str) -> Self {
        Self { is_put: false, path, permission: "qyapi_robot_sendmsg" }
    }
}

/// Good for one connection.
#[derive(Deserialize)]
pub struct Endpoint {
    #[serde(rename = "endpoint")]
    pub url: String,
    pub ticket: String,
}

pub struct Api {
    pub client: Client,
    /// The robot's code too.
    pub client_id: String,
    pub channel: ChannelId,
    pub lang: Lang,
    secret: Secret,
    origin: String,
    /// Uploads and session webhooks are still on the host of the older API.
    older_origin: String,
    tokens: TokenCache,
}

impl Api {
    pub fn new(channel: &ChannelId, settings: &ChannelSettings, keys: Keys, lang: Lang) -> reqwest::Result<Self> {
        let api_url = settings.api_url.as_deref();
        let origin = api_url.unwrap_or("https://api.dingtalk.com").to_owned();
        Ok(Self {
            client: common::client(&origin, settings)?,
            client_id: keys.client_id.map(|id| id.0).unwrap_or_default(),
            channel: channel.clone(),
            lang,
            secret: keys.client_secret,
            origin,
            older_origin: api_url.unwrap_or("https://oapi.dingtalk.com").to_owned(),
            tokens: TokenCache::new(Duration::from_secs(300)),
        })
    }

    pub async fn call(&self, route: Route, body: &Value) -> Result<Answer, CallError> {
        let method = if route.is_put { Method::PUT } else { Method::POST };
        let call = |token: Secret| {
            let request = self.request(method.clone(), route.path, body);
            self.checked(request.header("x-acs-dingtalk-access-token", token.expose()), route.permission)
        };
        self.tokens.call(|| self.issue(), call).await
    }

    /// Gives the file's media id.
    pub async fn upload(&self, kind: &'static str, file: &Upload) -> Result<String, CallError> {
        let upload = |token: Secret| async move {
            let request = self.client.post(format!("{}/media/upload", self.older_origin));
            let request = request.query(&[("access_token", token.expose()), ("type", kind)]);
            let form = Form::new().text("type", kind).part("media", common::form_part(file));
            self.check(http::upload(request.multipart(form)).await?, BASE_PERMISSION)
        };
        self.tokens.call(|| self.issue(), upload).await?.read("/media_id")
    }

    /// `webhook` is a path with its query, so an event cannot send a reply to a host of its own choice.
    pub async fn call_webhook(&self, webhook: &str, body: &Value) -> Result<(), CallError> {
        let request = self.client.post(format!("{}{webhook}", self.older_origin)).json(body);
        self.checked(request, BASE_PERMISSION).await?.read::<i64>("/errcode").map(drop)
    }

    pub async fn endpoint(&self) -> Result<Endpoint, ChannelFault> {
        let body = json!({
            "clientId": self.client_id,
            "clientSecret": self.secret.expose(),
            "subscriptions": [{"type": "CALLBACK", "topic": MESSAGES_TOPIC}],
            "ua": concat!("goalpost/", env!("CARGO_PKG_VERSION")),
        });
        let request = self.request(Method::POST, "gateway/connections/open", &body);
        let answer = self.checked(request, BASE_PERMISSION).await;
        answer.and_then(|answer| answer.read("")).map_err(|error| match error {
            // It is asked again, since publishing the app mends this with no restart.
            CallError::Send(SendError::Refused(cause)) => {
                ChannelFault::Unreachable(t!(self.lang, "dingtalk-no-stream", cause = cause))
            }
            other => self.fault(other),
        })
    }

    pub fn fault(&self, error: CallError) -> ChannelFault {
        error.into_fault(|cause| self.unreachable(cause))
    }

    pub fn unreachable(&self, cause: String) -> String {
        t!(self.lang, "channel-unreachable", platform = super::KIND.label, cause = cause, channel = &*self.channel)
    }

    async fn issue(&self) -> Result<IssuedToken, CallError> {
        let body = json!({"appKey": self.client_id, "appSecret": self.secret.expose()});
        let answer = self.checked(self.request(Method::POST, "oauth2/accessToken", &body), BASE_PERMISSION).await?;
        Ok(IssuedToken { value: answer.read("/accessToken")?, lasts: Duration::from_secs(answer.read("/expireIn")?) })
    }

    fn request(&self, method: Method, path: &str, body: &Value) -> RequestBuilder {
        self.client.request(method, format!("{}/v1.0/{path}", self.origin)).json(body)
    }

    async fn checked(&self, request: RequestBuilder, permission: &'static str) -> Result<Answer, CallError> {
        self.check(http::call(request).await?, permission)
    }
}
