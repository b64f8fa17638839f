//! The agent as an OpenAI-compatible model.

mod reply;
mod request;
mod waiting;

pub use request::CompletionRequest;

use super::{
    Api, Routes, agents,
    error::{ApiError, Result},
    extract::{Body, Caller},
    feed::Feed,
    outcome::Outcome,
    session,
};
use crate::{
    chat::{Content, Message},
    store::Conversation,
};
use axum::{
    Json,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use reply::{Completion, Head};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

const MODEL_PREFIX: &str = "agent:";

pub fn routes() -> Routes {
    Routes::default().routes(routes!(create_completion)).routes(routes!(list_models))
}

#[derive(Serialize, ToSchema)]
struct Models {
    object: &'static str,
    data: Vec<Model>,
}

#[derive(Serialize, ToSchema)]
struct Model {
    #[schema(example = "agent:main")]
    id: String,
    object: &'static str,
    created: i64,
    owned_by: &'static str,
}

/// List the agents, as models
#[utoipa::path(get, path = "/v1/models", tag = "OpenAI", responses((status = 200, body = Models)))]
async fn list_models(State(api): State<Api>) -> Json<Models> {
    let id = format!("{MODEL_PREFIX}{}", agents::default_name(&api.manager.settings()));
    Json(Models { object: "list", data: vec![Model { id, object: "model", created: 0, owned_by: "goalpost" }] })
}

/// Run a turn, as a chat completion
///
/// With `session_id`, the last message is the turn and the history comes from the store.
/// Without it, the request's own messages are the history of a new session, which the reply names.
/// A history that waits for an approval or an answer goes on in the session that asked.
#[utoipa::path(post, path = "/v1/chat/completions", tag = "OpenAI", params(Caller), request_body = CompletionRequest, responses(
    (status = 200, content((Completion = "application/json"), ("text/event-stream"))),
    (status = 404, description = "model_not_found"),
    (status = 409, description = "result_gone, gateway_busy"),
    (status = 410, description = "session_not_active"),
    (status = 429, description = "budget_exceeded"),
    (status = "5XX", description = "The turn failed"),
))]
async fn create_completion(
    State(api): State<Api>,
    caller: Caller,
    Body(request): Body<CompletionRequest>,
) -> Result<Response> {
    if request.session_id.as_deref().is_some_and(|id| !session::is_id(id)) {
        return Err(ApiError::invalid(format!("Invalid session_id. {}", session::ID_RULE)));
    }
    let (conversation, content) = match waiting::find(&api, &caller, &request).await? {
        Some(waiting) => waiting,
        None => open_session(&api, &caller, &request).await?,
    };
    let conversation = session::active(conversation)?;
    let id = conversation.address.chat.to_string();
    let feed = Feed::submit(&api, &conversation.address, &caller, content).await?;
    let model = format!("{MODEL_PREFIX}{}", agents::name_of(&api.manager.settings(), &conversation));
    let head = Head::new(&caller.stable_id(&id), model, id);
    if request.stream == Some(true) {
        return Ok(reply::stream(head, feed, request.wants_usage()));
    }
    Ok(Json(Completion::of(head, &Outcome::of(feed).await?)).into_response())
}

/// The session that the request names, or a new one, and what it is to be sent.
async fn open_session(api: &Api, caller: &Caller, request: &CompletionRequest) -> Result<(Conversation, Content)> {
    let agent = choose_agent(api, request).await?;
    let (text, mut seed) = request.turn_and_seed(api.manager.settings().gateway.kind)?;
    seed.preferences.agent = agent;
    let conversation = match &request.session_id {
        Some(id) => session::find_or_make(api, id, seed).await?,
        None => session::make_once(api, caller, "completions", seed).await?,
    };
    Ok((conversation, Content::Message(Message::text(text))))
}

async fn choose_agent(api: &Api, request: &CompletionRequest) -> Result<Option<String>> {
    let name = request.model.as_deref().map(|model| model.strip_prefix(MODEL_PREFIX).unwrap_or(model));
    agents::choose(api, name, request.session_id.as_deref()).await.map_err(|error| {
        if error.status != StatusCode::NOT_FOUND {
            return error;
        }
        let known = agents::default_name(&api.manager.settings());
        ApiError::not_found("MODEL_NOT_FOUND", format!("There is no such model here. Use `{MODEL_PREFIX}{known}`."))
    })
}
