//! An OpenAI-compatible model that does no thinking.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Result, ensure};
use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use regex::bytes::Regex;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::telegram::marked;

static QUESTION_MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new("ask([0-9]+)x").expect("a valid pattern"));

pub const ANSWER: &str = "That is all there is to it";

const MARKDOWN: &str = "## Findings\n\nThe **first** option costs less, and the _second_ is `faster` by a fifth. \
    Both are described in [the notes](https://example.com/notes), with the caveat that 1 < 2 & 3 > 2.\n\n\
    - Measure before changing anything\n- Change one thing at a time\n\n\
    ```rust\nfn total(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n```\n\n\
    | Option | Cost |\n|---|---|\n| First | 10 |\n| Second | 12 |\n\n";

/// Markdown that streams out before the answer's last sentence. The default is none.
#[derive(Clone, Default)]
pub struct Preamble {
    /// What is repeated, in place of a mix of Markdown.
    pub text: Option<&'static str>,
    pub deltas: usize,
    pub delta_bytes: usize,
    pub gap: Duration,
    /// Ends it early.
    pub enough: CancellationToken,
}

/// A reply in place of the usual answer.
pub enum Scripted {
    Text(String),
    /// A tool's name, and its arguments.
    Call(&'static str, Value),
}

#[derive(Default)]
pub struct Model {
    pub preamble: Mutex<Preamble>,
    pub requests: AtomicUsize,
    /// How many messages the latest request held.
    pub context: AtomicUsize,
    /// What the next requests get, one each, whoever makes them.
    pub script: Mutex<VecDeque<Scripted>>,
    /// The latest request for a streamed answer.
    pub latest: Mutex<Bytes>,
}

#[derive(Deserialize)]
struct Request {
    stream: Option<bool>,
    messages: Vec<IgnoredAny>,
}

impl Model {
    pub fn routes(self: Arc<Self>) -> Router {
        let models = get(|| async { Json(json!({"object": "list", "data": []})) });
        Router::new()
            .route("/v1/chat/completions", post(complete).layer(DefaultBodyLimit::disable()))
            .route("/v1/models", models)
            .with_state(self)
    }

    pub fn then(&self, reply: Scripted) {
        self.script.lock().push_back(reply);
    }

    /// Fails unless the whole script has been asked for, and the last message of the latest request holds `text`.
    pub fn ensure_told(&self, text: &str) -> Result<()> {
        let left = self.script.lock().len();
        ensure!(left == 0, "the model was never asked for {left} of its replies");
        let request: Value = serde_json::from_slice(&self.latest.lock())?;
        let last = request["messages"].as_array().and_then(|all| all.last()).map(|it| it["content"].to_string());
        let last = last.unwrap_or_default();
        ensure!(last.contains(text), "the model was not told {text:?}, but {last}");
        Ok(())
    }
}

async fn complete(State(model): State<Arc<Model>>, body: Bytes) -> Response {
    let Ok(request) = serde_json::from_slice::<Request>(&body) else { return StatusCode::BAD_REQUEST.into_response() };
    let number = model.requests.fetch_add(1, Relaxed);
    model.context.store(request.messages.len(), Relaxed);
    let scripted = model.script.lock().pop_front();
    let answer = match &scripted {
        Some(Scripted::Text(text)) => text.clone(),
        _ => format!("\n\n{ANSWER}, done{}x", marked(&QUESTION_MARK, &body).unwrap_or(0)),
    };
    let usage = json!({"prompt_tokens": body.len() / 4, "completion_tokens": 10, "total_tokens": body.len() / 4 + 10});
    if request.stream != Some(true) {
        let choice = json!({"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"});
        return Json(envelope("chat.completion", choice, usage)).into_response();
    }

    *model.latest.lock() = body;
    if let Some(Scripted::Call(name, arguments)) = scripted {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        let call = json!({"index": 0, "id": format!("call_{number}"), "type": "function", "function": function});
        let choice = json!({"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"});
        return ([(CONTENT_TYPE, "text/event-stream")], chunk(choice, usage) + "data: [DONE]\n\n").into_response();
    }

    let Preamble { text, deltas, delta_bytes, gap, enough } = model.preamble.lock().clone();
    let pieces = stream::iter(text.unwrap_or(MARKDOWN).as_bytes().chunks(delta_bytes.max(1)).cycle().take(deltas));
    let preamble = pieces.then(move |piece| async move {
        tokio::time::sleep(gap).await;
        delta(&String::from_utf8_lossy(piece))
    });
    let stop = chunk(json!({"index": 0, "delta": {}, "finish_reason": "stop"}), usage);
    let ending = format!("{}{stop}data: [DONE]\n\n", delta(&answer));
    let events = preamble.take_until(enough.cancelled_owned()).chain(stream::iter([ending]));
    ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(events.map(Ok::<_, Infallible>))).into_response()
}

fn delta(text: &str) -> String {
    chunk(json!({"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": null}), Value::Null)
}

fn chunk(choice: Value, usage: Value) -> String {
    format!("data: {}\n\n", envelope("chat.completion.chunk", choice, usage))
}

fn envelope(object: &str, choice: Value, usage: Value) -> Value {
    json!({"id": "bench", "object": object, "created": 1, "model": "instant", "choices": [choice], "usage": usage})
}
