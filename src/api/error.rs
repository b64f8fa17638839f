//! One error type, written in the shape that each family of routes promises.

use crate::{chat::Failure, config::scrub, store::StoreError};
use axum::{
    Json,
    body::Body,
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

const INVALID: &str = "INVALID_REQUEST";

#[derive(Clone, Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub code: String,
    pub message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl AsRef<str>) -> Self {
        Self { status, code: code.to_owned(), message: scrub(message.as_ref()).into_owned() }
    }

    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, INVALID, message)
    }

    pub fn not_found(code: &str, message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::NOT_FOUND, code, message)
    }

    pub fn conflict(code: &str, message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    pub fn shutting_down() -> Self {
        let message = "The server is shutting down. Send the request again with the same Idempotency-Key.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "SHUTTING_DOWN", message)
    }

    pub fn store_unavailable() -> Self {
        let message = "The database failed, and the server's log says how. Try again with the same Idempotency-Key.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "STORE_UNAVAILABLE", message)
    }

    /// A turn that gave no answer. `text` is what a chat would have been told.
    pub fn of_turn(failure: Failure, text: &str) -> Self {
        let status = match failure {
            Failure::LlmTimeout => StatusCode::GATEWAY_TIMEOUT,
            Failure::BudgetExceeded => StatusCode::TOO_MANY_REQUESTS,
            Failure::GatewayBusy => StatusCode::CONFLICT,
            Failure::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_GATEWAY,
        };
        Self::new(status, &failure.code(), text)
    }

    pub fn for_openai(self) -> OpenAiError {
        let kind = match self.status {
            StatusCode::UNAUTHORIZED => "authentication_error",
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            status if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        OpenAiError { error: OpenAiDetail { message: self.message, kind, param: None, code: self.code.to_lowercase() } }
    }

    fn for_deerflow(self) -> GoalError {
        let Self { code, message, .. } = self;
        let detail = if code == INVALID {
            GoalDetail::Invalid(vec![Violation { kind: "value_error", loc: vec!["body"], msg: message }])
        } else if code.starts_with(char::is_lowercase) {
            // DeerFlow's own codes are in lower case. Where it has none, it gives a sentence.
            GoalDetail::Coded { code, message }
        } else {
            GoalDetail::Text(message)
        };
        GoalError { detail }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "an API request failed");
        Self::store_unavailable()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = Error { detail: Detail { error: self.code.clone(), message: self.message.clone() } };
        let mut response = (self.status, Json(body)).into_response();
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(5));
        }
        response.extensions_mut().insert(self);
        response
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Ours,
    OpenAi,
    DeerFlow,
}

impl Shape {
    pub fn of(path: &str) -> Self {
        match path {
            _ if path.starts_with("/v1/") => Self::OpenAi,
            _ if path.starts_with("/api/threads/") => Self::DeerFlow,
            _ => Self::Ours,
        }
    }
}

/// Rewrites the errors of the routes that follow another server's format, whichever layer raised them.
pub async fn reshape(request: Request, next: Next) -> Response {
    let shape = Shape::of(request.uri().path());
    let mut response = next.run(request).await;
    let Some(error) = response.extensions_mut().remove::<ApiError>() else { return response };
    let body = match shape {
        Shape::Ours => return response,
        Shape::DeerFlow => serde_json::to_vec(&error.for_deerflow()),
        Shape::OpenAi => {
            if error.status == StatusCode::UNPROCESSABLE_ENTITY {
                *response.status_mut() = StatusCode::BAD_REQUEST;
            }
            // OpenAI's clients retry by themselves, which would run the message again.
            response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
            serde_json::to_vec(&error.for_openai())
        }
    };
    response.headers_mut().remove(header::CONTENT_LENGTH);
    response.map(|_| Body::from(body.unwrap_or_default()))
}

pub async fn no_such_route() -> ApiError {
    ApiError::not_found("NOT_FOUND", "There is no such route. /openapi.json lists them.")
}

pub async fn wrong_method() -> ApiError {
    let message = "This route does not take that method. The Allow header lists those that it does.";
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "METHOD_NOT_ALLOWED", message)
}

#[derive(Serialize, ToSchema)]
pub struct Error {
    #[schema(inline)]
    detail: Detail,
}

#[derive(Serialize, ToSchema)]
struct Detail {
    #[schema(example = "SESSION_NOT_FOUND")]
    error: String,
    message: String,
}

#[derive(Serialize, ToSchema)]
pub struct OpenAiError {
    #[schema(inline)]
    error: OpenAiDetail,
}

#[derive(Serialize, ToSchema)]
struct OpenAiDetail {
    message: String,
    #[serde(rename = "type")]
    kind: &'static str,
    param: Option<String>,
    code: String,
}

#[derive(Serialize, ToSchema)]
pub struct GoalError {
    #[schema(inline)]
    detail: GoalDetail,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum GoalDetail {
    Text(String),
    Coded { code: String, message: String },
    Invalid(Vec<Violation>),
}

#[derive(Serialize, ToSchema)]
struct Violation {
    #[serde(rename = "type")]
    kind: &'static str,
    loc: Vec<&'static str>,
    msg: String,
}
