//! Calls to the open platform, with their token, and what its codes mean.

use super::{settings::Keys, wire::Endpoint};
use crate::{
    channel::{
        ChannelFault, Download, DownloadError, SendError, common,
        http::{self, Answer, CallError},
        token::{IssuedToken, TokenCache},
    },
    chat::{ChannelId, clip},
    config::{ChannelSettings, Secret, scrub},
    i18n::{Lang, t},
    net,
};
use reqwest::{Client, Method, RequestBuilder, multipart::Form};
use serde_json::{Value, json};
use std::time::Duration;

const DEFAULT_URL: &str = "https://open.feishu.cn";
const RENEW_BEFORE: Duration = Duration::from_secs(600);
pub const TOO_MANY_CONNECTIONS: i64 = 1_000_040_350;

pub struct Api {
    pub client: Client,
    origin: String,
    keys: Keys,
    tokens: TokenCache,
    channel: ChannelId,
    lang: Lang,
}

impl Api {
    pub fn new(channel: &ChannelId, settings: &ChannelSettings, keys: Keys, lang: Lang) -> reqwest::Result<Self> {
        let origin = settings.api_url.as_deref().unwrap_or(DEFAULT_URL).to_owned();
        let client = common::client(&origin, settings)?;
        Ok(Self { client, origin, keys, tokens: TokenCache::new(RENEW_BEFORE), channel: channel.clone(), lang })
    }

    pub fn app_id(&self) -> &str {
        self.keys.app_id()
    }

    pub async fn get(&self, route: &str, query: &[(&str, &str)]) -> Result<Answer, CallError> {
        self.call(|token| http::call(self.request(Method::GET, route, &token).query(query))).await
    }

    pub async fn send(&self, method: Method, route: &str, body: &Value) -> Result<Answer, CallError> {
        self.call(|token| http::call(self.request(method.clone(), route, &token).json(body))).await
    }

    pub async fn delete(&self, route: &str) -> Result<(), CallError> {
        self.call(|token| http::call(self.request(Method::DELETE, route, &token))).await.map(drop)
    }

    pub async fn upload(&self, route: &str, form: impl Fn() -> Form) -> Result<Answer, CallError> {
        self.call(|token| http::upload(self.request(Method::POST, route, &token).multipart(form()))).await
    }

    pub async fn download(&self, route: &str, limit: u64) -> Result<Download, DownloadError> {
        let attempt = |token: Secret| async move {
            let response = common::start_download(self.request(Method::GET, route, &token)).await;
            let response = response.map_err(|error| SendError::NotSent(error.to_string()))?;
            let (status, headers) = (response.status(), response.headers().clone());
            if !status.is_client_error() {
                return Ok(response);
            }
            let body = net::read_body(response, net::MAX_REPLY_BYTES).await.unwrap_or_default();
            Err(self.refusal(&Answer { status, headers, body: serde_json::from_slice(&body).unwrap_or_default() }))
        };
        match self.tokens.call(|| self.issue_token(), attempt).await {
            Ok(response) => common::read_download(response, limit),
            Err(CallError::Send(SendError::TooLong)) => Err(DownloadError::TooLarge),
            Err(error) if may_pass(&error) => Err(DownloadError::Failed(error.to_string())),
            Err(error) => Err(DownloadError::Lasting(error.to_string())),
        }
    }

    /// Where to connect. An address serves one connection.
    pub async fn endpoint(&self) -> Result<Endpoint, CallError> {
        let body = json!({"AppID": self.app_id(), "AppSecret": self.keys.app_secret.expose()});
        let answer = http::call(self.client.post(format!("{}/callback/ws/endpoint", self.origin)).json(&body)).await?;
        let fault = match code(&answer).filter(|_| answer.status.is_success()) {
            Some(0) => return answer.read("/data"),
            None | Some(1 | 1_000_040_343) => return Err(SendError::NotSent(said(&answer)).into()),
            Some(1_000_040_344 | 1_000_040_345) => self.rejected(),
            Some(TOO_MANY_CONNECTIONS) => ChannelFault::Unreachable(t!(self.lang, "feishu-too-many-connections")),
            Some(1_000_040_351) => ChannelFault::SetUp(t!(self.lang, "feishu-wrong-host", channel = &*self.channel)),
            Some(_) => ChannelFault::SetUp(t!(self.lang, "feishu-socket-refused", cause = said(&answer))),
        };
        Err(fault.into())
    }

    pub fn fault(&self, error: CallError) -> ChannelFault {
        error.into_fault(|cause| self.unreachable(cause))
    }

    pub fn unreachable(&self, cause: String) -> String {
        t!(self.lang, "channel-unreachable", platform = "Feishu", cause = cause, channel = &*self.channel)
    }

    fn rejected(&self) -> ChannelFault {
        ChannelFault::TokenRejected(t!(self.lang, "feishu-credentials-rejected", channel = &*self.channel))
    }

    fn request(&self, method: Method, route: &str, token: &Secret) -> RequestBuilder {
        self.client.request(method, format!("{}/open-apis/{route}", self.origin)).bearer_auth(token.expose())
    }

    async fn call<F>(&self, attempt: impl Fn(Secret) -> F) -> Result<Answer, CallError>
    where
        F: Future<Output = Result<Answer, CallError>>,
    {
        let checked = |token: Secret| {
            let answering = attempt(token);
            async move {
                let answer = answering.await?;
                if code(&answer) == Some(0) { Ok(answer) } else { Err(self.refusal(&answer)) }
            }
        };
        self.tokens.call(|| self.issue_token(), checked).await
    }

    async fn issue_token(&self) -> Result<IssuedToken, CallError> {
        let url = format!("{}/open-apis/auth/v3/tenant_access_token/internal", self.origin);
        let body = json!({"app_id": self.app_id(), "app_secret": self.keys.app_secret.expose()});
        let answer = http::call(self.client.post(url).json(&body)).await?;
        match code(&answer) {
            Some(0) => Ok(IssuedToken {
                value: answer.read("/tenant_access_token")?,
                lasts: Duration::from_secs(answer.read("/expire")?),
            }),
            Some(10003 | 10005 | 10014 | 10015) => Err(self.rejected().into()),
            _ => Err(self.refusal(&answer)),
        }
    }

    /// The code counts, whatever the status.
    fn refusal(&self, answer: &Answer) -> CallError {
        let (lang, cause) = (self.lang, said(answer));
        let error = match code(answer) {
            Some(99_991_661 | 99_991_663 | 99_991_665) => return CallError::StaleToken(cause),
            Some(230_020 | 99_991_400) => return answer.rate_limit("x-ogw-ratelimit-reset"),
            Some(99_991_672) => return ChannelFault::SetUp(t!(lang, "feishu-scope-refused", cause = cause)).into(),
            Some(11205 | 230_006 | 234_007) => return ChannelFault::SetUp(t!(lang, "feishu-no-bot")).into(),
            Some(99_991_403) => SendError::Suspended(t!(lang, "feishu-quota-spent", channel = &*self.channel)),
            Some(99_991_401) => SendError::Suspended(t!(lang, "feishu-address-unlisted", cause = cause)),
            Some(99_991_662 | 99_991_673) => SendError::Suspended(t!(lang, "feishu-not-released")),
            Some(230_013) => SendError::Refused(t!(lang, "feishu-out-of-range")),
            Some(230_099) => SendError::BadMarkup,
            Some(230_025 | 234_006 | 234_037) => SendError::TooLong,
            Some(230_022 | 230_028) => SendError::Filtered(cause),
            // Recalled, deleted, hidden or too old to edit.
            Some(230_011 | 230_110 | 231_003 | 230_050 | 230_031) => SendError::MessageGone,
            // It takes no reply, or its topic is gone.
            Some(230_054 | 230_111 | 230_019 | 230_071 | 230_072) => SendError::MessageGone,
            // An earlier attempt with this `uuid` is still under way.
            Some(230_049) => SendError::Unknown(cause),
            None if answer.status.is_success() => SendError::Unknown(cause),
            _ => return answer.failure(&cause),
        };
        error.into()
    }
}

pub fn may_pass(error: &CallError) -> bool {
    matches!(error, CallError::Send(SendError::RateLimited(_) | SendError::NotSent(_) | SendError::Unknown(_)))
}

fn code(answer: &Answer) -> Option<i64> {
    answer.body["code"].as_i64()
}

fn said(answer: &Answer) -> String {
    let Some(code) = code(answer) else { return "the reply has no code".to_owned() };
    clip(&scrub(&format!("{code}: {}", answer.body["msg"].as_str().unwrap_or_default())), 500)
}
