//! Streamable HTTP. A change is told on a stream of its own, and so races with the result of the call that made it.

use std::convert::Infallible;

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::{
    Revision,
    protocol::{State, error},
};
use crate::support::{call::Call, faults::Canned};

const SESSION: &str = "session-1";

pub fn answer(state: &mut State, call: &Call) -> Response {
    if let Some(refusal) = refusal(state, call) {
        return refusal.into_response();
    }
    let (outlet, messages) = unbounded_channel();
    if call.method == "GET" {
        state.listeners.push((outlet, json!({})));
        return events(messages);
    }
    if call.body["id"].is_null() {
        return Canned::new(202, "").into_response();
    }
    match state.answer(&call.body, &outlet) {
        Some(reply) if state.revision == Revision::Handshake => {
            Canned::new(200, reply).header("mcp-session-id", SESSION).into_response()
        }
        Some(reply) => Canned::new(if reply["error"].is_null() { 200 } else { 400 }, reply).into_response(),
        None => events(messages),
    }
}

fn refusal(state: &State, call: &Call) -> Option<Canned> {
    let has = |header: &str, value: &str| call.header(header) == Some(value);
    let method = call.text("method").unwrap_or_default();
    let is_in_session = has("mcp-session-id", SESSION);
    let is_labelled = has("mcp-protocol-version", state.revision.date()) && has("mcp-method", method);
    Some(match state.revision {
        _ if !state.demands.iter().all(|(header, value)| has(header, value)) => Canned::new(401, "Unauthorized"),
        _ if !call.header("accept").is_some_and(|kinds| kinds.contains("text/event-stream"))
            && call.method != "DELETE" =>
        {
            Canned::new(406, "Not Acceptable")
        }
        _ if state.breaks_on(&call.body) => Canned::new(500, "Internal Server Error"),
        Revision::Handshake if method != "initialize" && !is_in_session => {
            Canned::new(400, error(&Value::Null, -32000, "No valid session"))
        }
        Revision::Discovery if call.method != "POST" => Canned::new(405, ""),
        Revision::Discovery if !is_labelled => Canned::new(400, error(&call.body["id"], -32020, "Header mismatch")),
        _ => return None,
    })
}

fn events(mut messages: UnboundedReceiver<Value>) -> Response {
    let messages = stream::poll_fn(move |context| messages.poll_recv(context));
    let events = messages.map(|message| Ok::<_, Infallible>(format!("event: message\ndata: {message}\n\n")));
    ([("content-type", "text/event-stream")], Body::from_stream(events)).into_response()
}
