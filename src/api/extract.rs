//! Reading requests. Every rejection is an [`ApiError`].

use super::error::{ApiError, Result};
use crate::{
    chat::{Admission, ConversationId, Sender, fresh_id},
    i18n::Lang,
};
use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{HeaderMap, StatusCode, Uri, header, request::Parts},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::time::Duration;
use utoipa::IntoParams;

/// Room for the longest message, even if every character of it is escaped.
pub const BODY_LIMIT: usize = 2 << 20;
pub const BODY_DEADLINE: Duration = Duration::from_secs(30);
const LONGEST_KEY: usize = 255;

/// A body as it came, within the limits of size and time.
pub struct RawBody(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        match tokio::time::timeout(BODY_DEADLINE, Bytes::from_request(request, state)).await {
            Ok(Ok(bytes)) => Ok(Self(bytes)),
            Ok(Err(rejection)) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                let message = format!("The body is larger than {} MiB. Send less at a time.", BODY_LIMIT >> 20);
                Err(ApiError::new(rejection.status(), "BODY_TOO_LARGE", message))
            }
            Ok(Err(rejection)) => Err(ApiError::new(StatusCode::BAD_REQUEST, "BODY_UNREADABLE", rejection.body_text())),
            Err(_) => {
                let message = format!("The body did not arrive within {} seconds.", BODY_DEADLINE.as_secs());
                Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "BODY_TOO_SLOW", message))
            }
        }
    }
}

/// A JSON object, whatever the Content-Type says, so that `curl -d` works. No body, or null, is an empty object.
pub struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        read_body(&bytes).map(Self)
    }
}

pub fn read_body<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii();
    read_object(if matches!(bytes, b"" | b"null") { b"{}" } else { bytes })
}

pub fn read_object<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let not_json =
        |error| ApiError::new(StatusCode::BAD_REQUEST, "INVALID_JSON", format!("This is not JSON: {error}."));
    if !serde_json::from_slice::<Value>(json).map_err(not_json)?.is_object() {
        return Err(ApiError::invalid("Send a JSON object."));
    }
    // From the text again, since only that way does an error give its line and column.
    serde_json::from_slice(json).map_err(|error| ApiError::invalid(format!("The JSON does not fit: {error}.")))
}

pub struct InQuery<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for InQuery<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        read_query(&parts.uri).map(Self)
    }
}

pub fn read_query<T: DeserializeOwned>(uri: &Uri) -> Result<T> {
    let query = Query::<T>::try_from_uri(uri).map_err(|rejection| ApiError::invalid(rejection.body_text()))?;
    Ok(query.0)
}

pub struct InPath<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for InPath<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|rejection| ApiError::not_found("NOT_FOUND", rejection.body_text()))?.0))
    }
}

/// Whoever holds the token.
#[derive(Clone, IntoParams)]
#[into_params(parameter_in = Header)]
pub struct Caller {
    /// Makes a retry safe: a request with a key that was used before is not run again, and gets the first one's result.
    #[param(rename = "Idempotency-Key", nullable = false, pattern = "^[!-~]{1,255}$")]
    pub key: Option<String>,
    /// The language of goalpost's own replies: `en` or `zh-CN`.
    #[param(rename = "Accept-Language", value_type = Option<String>, nullable = false)]
    lang: Option<Lang>,
}

impl<S: Send + Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let key = parts.headers.get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
        let is_fit = |key: &str| (1..=LONGEST_KEY).contains(&key.len()) && key.bytes().all(|b| b.is_ascii_graphic());
        if key.as_deref().is_some_and(|key| !is_fit(key)) {
            let rule = format!("Idempotency-Key must be 1 to {LONGEST_KEY} visible ASCII characters, such as a UUID.");
            return Err(ApiError::invalid(rule));
        }
        Ok(Self { key, lang: accepted_language(&parts.headers) })
    }
}

impl Caller {
    pub fn sender(&self) -> Sender {
        Sender::operator(self.lang)
    }

    /// The same for a retry, and for nothing else.
    pub fn event_id(&self, scope: &str) -> String {
        self.key.as_ref().map_or_else(fresh_id, |key| format!("{scope}/{key}"))
    }

    /// A UUID for something that this request makes. A retry gets the same one.
    pub fn stable_id(&self, scope: &str) -> String {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&Sha256::digest(self.event_id(scope))[..16]);
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }

    /// For a further event of the same request, which must not pass for a retry of the first.
    pub fn without_key(&self) -> Self {
        Self { key: None, lang: self.lang }
    }
}

pub fn refuse_clash(admission: Admission) -> Result<()> {
    if admission == Admission::Clash {
        let message =
            "This Idempotency-Key was used for a different request, so this one was not taken. Use a new key.";
        return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "KEY_REUSED", message));
    }
    Ok(())
}

/// The most wanted language among those that we speak.
pub fn accepted_language(headers: &HeaderMap) -> Option<Lang> {
    let wishes = headers.get(header::ACCEPT_LANGUAGE)?.to_str().ok()?.split(',').filter_map(|wish| {
        let (tag, weight) = wish.split_once(';').unwrap_or((wish, "q=1"));
        let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok()?;
        Some((Lang::from_tag(tag)?, weight)).filter(|_| weight > 0.0)
    });
    wishes.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(lang, _)| lang)
}

/// `None` for text that cannot be an id, and that PostgreSQL would refuse to look up.
pub fn conversation_id(text: &str) -> Option<ConversationId> {
    (!text.contains(char::is_control)).then(|| ConversationId::new(text.trim()))
}

pub fn check_length(field: &str, text: &str, limit: usize) -> Result<()> {
    match text.chars().count() {
        length if length > limit => {
            Err(ApiError::invalid(format!("`{field}` has {length} characters. Shorten it to {limit} or fewer.")))
        }
        _ => Ok(()),
    }
}

pub fn check_text(field: &str, text: &str, limit: usize) -> Result<()> {
    if text.trim().is_empty() {
        return Err(ApiError::invalid(format!("`{field}` is blank. Give it 1 to {limit} characters.")));
    }
    check_length(field, text, limit)
}
