//! REST calls. serenity builds them and we send them: its own sender either ignores `api_url` or loses a 429's wait.

use super::common::{self, CALL_DEADLINE, TRANSFER_DEADLINE, transport_error};
use crate::{
    channel::{Health, SendError},
    chat::{ChannelId, doubling},
    config::{ChannelSettings, Secret, scrub},
    i18n::{Lang, t},
    net,
};
use backon::Retryable;
use parking_lot::Mutex;
use reqwest::{
    Client, Method, RequestBuilder, StatusCode,
    header::{CONTENT_LENGTH, HeaderMap},
    multipart::Form,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serenity::http::{LightMethod, RatelimitingBucket, Request, Route};
use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};
use tokio::time::Instant;

/// About two minutes of faults.
const RETRIES: usize = 9;
/// The longest rate limit that [`Rest::insist`] sits out.
const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_HOLD: Duration = Duration::from_secs(24 * 3600);
/// Calls in a row that are blocked on their way to Discord.
const BLOCKS_TO_REPORT: u32 = 5;

const UNKNOWN_CHANNEL: u32 = 10003;
const UNKNOWN_MESSAGE: u32 = 10008;
const BLOCKED_BY_CLOUDFLARE: u32 = 40333;
const THREAD_ARCHIVED: u32 = 50083;
const THREAD_LOCKED: u32 = 160_005;
const BLOCKED_BY_AUTOMOD: u32 = 200_000;
const HARMFUL_LINK: u32 = 240_000;

pub struct Rest {
    pub channel: ChannelId,
    pub client: Client,
    pub token: Secret,
    base: String,
    lang: Lang,
    health: Arc<Health>,
    blocks: AtomicU32,
    /// Until when each route is used up; under `None`, all of them. Too many 429s get an address banned.
    holds: Mutex<HashMap<Option<Bucket>, Instant>>,
}

type Bucket = (Method, RatelimitingBucket);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{message} (status {status}, code {code})")]
    Refused { status: u16, code: u32, message: String },
    #[error(transparent)]
    Other(#[from] SendError),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Complaint {
    code: u32,
    message: String,
    retry_after: Option<f64>,
    global: bool,
}

pub fn with_json<'a>(route: Route<'a>, method: LightMethod, body: &impl Serialize) -> Request<'a> {
    Request::new(route, method).body(serde_json::to_vec(body).ok())
}

impl Rest {
    pub fn new(
        channel: &ChannelId,
        settings: &ChannelSettings,
        token: Secret,
        lang: Lang,
        health: Arc<Health>,
    ) -> anyhow::Result<Self> {
        let base = settings.api_url.as_deref().unwrap_or("https://discord.com");
        // Routes bring their own prefix, but people copy it along.
        let base = base.trim_end_matches("/v10").trim_end_matches("/api");
        Ok(Self {
            channel: channel.clone(),
            client: common::client(base, settings)?,
            token,
            base: base.to_owned(),
            lang,
            health,
            blocks: AtomicU32::new(0),
            holds: Mutex::default(),
        })
    }

    pub async fn call<T: DeserializeOwned>(&self, request: Request<'_>) -> Result<T, Failure> {
        self.call_within(CALL_DEADLINE, request).await
    }

    pub async fn call_within<T: DeserializeOwned>(
        &self,
        deadline: Duration,
        request: Request<'_>,
    ) -> Result<T, Failure> {
        let (bucket, built) = (bucket_of(&request), self.build(request)?);
        self.send(bucket, built.timeout(deadline)).await
    }

    /// Posts a form of our own, since serenity's takes a copy of each file.
    pub async fn upload<T: DeserializeOwned>(&self, route: Route<'_>, form: Form) -> Result<T, Failure> {
        let request = Request::new(route, LightMethod::Post);
        let bucket = bucket_of(&request);
        let (client, built) = self.build(request)?.build_split();
        let mut built = built.map_err(|error| transport_error(&error))?;
        // It was built with no body, and says so.
        built.headers_mut().remove(CONTENT_LENGTH);
        self.send(bucket, RequestBuilder::from_parts(client, built).multipart(form).timeout(TRANSFER_DEADLINE)).await
    }

    /// Calls a pin's route at its present path. serenity knows only the deprecated one, which lacks `/messages`.
    pub async fn call_pin(&self, request: Request<'_>) -> Result<(), Failure> {
        let bucket = bucket_of(&request);
        let (client, built) = self.build(request)?.build_split();
        let mut built = built.map_err(|error| transport_error(&error))?;
        let path = built.url().path().replace("/pins/", "/messages/pins/");
        built.url_mut().set_path(&path);
        self.send(bucket, RequestBuilder::from_parts(client, built).timeout(CALL_DEADLINE)).await
    }

    fn build(&self, request: Request<'_>) -> Result<RequestBuilder, SendError> {
        // serenity would put the whole request, with its text and any interaction token, into a log span.
        let built = tracing::dispatcher::with_default(&tracing::Dispatch::none(), || {
            request.build(&self.client, &format!("Bot {}", self.token.expose()), Some(&self.base)).ok()
        });
        built.ok_or_else(|| SendError::NotSent("the token or api_url has stray characters".to_owned()))
    }

    async fn send<T: DeserializeOwned>(&self, bucket: Option<Bucket>, request: RequestBuilder) -> Result<T, Failure> {
        if let Some(wait) = bucket.as_ref().and_then(|bucket| self.held_for(bucket)) {
            return Err(SendError::RateLimited(wait).into());
        }
        let response = request.send().await.map_err(|error| transport_error(&error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = net::read_body(response, net::MAX_REPLY_BYTES).await;
        let body = body.map_err(|error| SendError::Unknown(error.to_string()))?;
        if let Some(bucket) = bucket.clone().filter(|_| number(&headers, "x-ratelimit-remaining") == Some(0.0)) {
            self.hold(Some(bucket), seconds(number(&headers, "x-ratelimit-reset-after")));
        }
        if status.is_success() {
            self.blocks.store(0, Ordering::Relaxed);
            self.health.clear_obstacle();
            let json: &[u8] = if body.is_empty() { b"null" } else { &body };
            let unreadable = |_| SendError::Unknown("the reply was not Discord's".to_owned()).into();
            return serde_json::from_slice(json).map_err(unreadable);
        }
        let complaint: Complaint = serde_json::from_slice(&body).unwrap_or_default();
        if status == StatusCode::TOO_MANY_REQUESTS {
            let wait = seconds(complaint.retry_after.or_else(|| number(&headers, "retry-after")));
            if bucket.is_some() {
                self.hold(bucket.filter(|_| !complaint.global), wait);
            }
            return Err(SendError::RateLimited(wait).into());
        }
        if status.is_server_error() {
            return Err(SendError::Unknown(status.to_string()).into());
        }
        if status == StatusCode::REQUEST_TIMEOUT {
            return Err(SendError::NotSent(status.to_string()).into());
        }
        // Discord's own refusals are JSON. Any other is a page of Cloudflare's, or of a proxy's.
        if complaint.code == BLOCKED_BY_CLOUDFLARE || status == StatusCode::FORBIDDEN && complaint.message.is_empty() {
            return Err(self.blocked().into());
        }
        let message = scrub(&complaint.message).into_owned();
        Err(Failure::Refused { status: status.as_u16(), code: complaint.code, message })
    }

    fn blocked(&self) -> SendError {
        let problem = t!(self.lang, "discord-blocked", channel = &*self.channel);
        if self.blocks.fetch_add(1, Ordering::Relaxed) >= BLOCKS_TO_REPORT - 1 {
            self.health.report_obstacle(problem.clone());
        }
        SendError::NotSent(problem)
    }

    /// Rides out a passing fault, for the adapter's own calls that are safe to repeat. Sends are delivery's to retry.
    pub async fn insist<T: DeserializeOwned>(&self, request: Request<'_>) -> Result<T, Failure> {
        self.insist_unless_held(LONGEST_HOLD, request).await
    }

    /// As [`Rest::insist`], but gives up at once on a rate limit of more than `longest`.
    pub async fn insist_unless_held<T: DeserializeOwned>(
        &self,
        longest: Duration,
        request: Request<'_>,
    ) -> Result<T, Failure> {
        let attempt = || self.call::<T>(request.clone());
        let retry = attempt.retry(doubling(Duration::from_millis(500), PATIENCE).with_max_times(RETRIES));
        retry.when(move |failure: &Failure| passes_within(longest, failure)).adjust(heed_rate_limit).await
    }

    fn held_for(&self, bucket: &Bucket) -> Option<Duration> {
        let holds = self.holds.lock();
        let until = holds.get(&None).max(holds.get(&Some(bucket.clone())))?;
        until.checked_duration_since(Instant::now()).filter(|wait| !wait.is_zero())
    }

    fn hold(&self, bucket: Option<Bucket>, wait: Duration) {
        let (mut holds, now) = (self.holds.lock(), Instant::now());
        holds.retain(|_, until| *until > now);
        holds.insert(bucket, now + wait);
    }
}

fn passes_within(longest: Duration, failure: &Failure) -> bool {
    match failure {
        Failure::Other(SendError::RateLimited(wait)) => *wait <= longest,
        Failure::Other(_) => true,
        Failure::Refused { .. } => false,
    }
}

/// `wait` is `None` once the retries are used up.
fn heed_rate_limit(failure: &Failure, wait: Option<Duration>) -> Option<Duration> {
    match failure {
        Failure::Other(SendError::RateLimited(asked)) => wait.map(|_| PATIENCE.min(*asked)),
        _ => wait,
    }
}

/// Each interaction has limits of its own, outside the bot's.
fn bucket_of(request: &Request<'_>) -> Option<Bucket> {
    match request.route_ref() {
        Route::InteractionResponse { .. }
        | Route::WebhookOriginalInteractionResponse { .. }
        | Route::WebhookFollowupMessages { .. } => None,
        route => Some((request.method_ref().reqwest_method(), route.ratelimiting_bucket())),
    }
}

fn number(headers: &HeaderMap, name: &str) -> Option<f64> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

fn seconds(stated: Option<f64>) -> Duration {
    let wait = stated.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    wait.unwrap_or(Duration::from_secs(1)).min(LONGEST_HOLD)
}

impl Failure {
    /// Whether the same call may succeed later, if only once the token has been mended.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Other(_) | Self::Refused { status: 401, .. })
    }

    /// Whether the chat is deleted, or is a thread that is shut.
    pub fn is_closed_chat(&self) -> bool {
        matches!(self, Self::Refused { code: UNKNOWN_CHANNEL | THREAD_ARCHIVED | THREAD_LOCKED, .. })
    }
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Other(error) => error,
            Failure::Refused { code: UNKNOWN_MESSAGE, .. } => Self::MessageGone,
            Failure::Refused { code: BLOCKED_BY_AUTOMOD | HARMFUL_LINK, .. } => Self::Filtered(failure.to_string()),
            Failure::Refused { .. } if failure.may_pass() => Self::NotSent(failure.to_string()),
            Failure::Refused { .. } => Self::Refused(failure.to_string()),
        }
    }
}
