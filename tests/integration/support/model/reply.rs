//! A scripted reply: a list of steps, which any protocol can write out.

use std::{
    io,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use crate::support::faults::{Barrier, Canned};

#[derive(Clone)]
pub(super) enum Piece {
    Text(String),
    Reasoning(String),
    Tool { id: String, name: String, arguments: String },
}

#[derive(Clone)]
enum Step {
    Say(Piece),
    Raw(String),
    Hold(Barrier),
    Cut,
}

#[derive(Clone, Copy)]
pub(super) struct Ending {
    /// With those that were read from the cache or written to it.
    pub input_tokens: u64,
    pub cache_read: u64,
    pub cache_written: u64,
    pub output_tokens: u64,
    pub truncated: bool,
}

/// How a protocol writes a reply: as server-sent events, or whole.
pub(super) trait Dialect: Send {
    fn begin(&mut self, ending: Ending) -> String;
    fn piece(&mut self, piece: &Piece) -> String;
    fn end(&mut self, ending: Ending) -> String;
    fn whole(&self, pieces: &[Piece], ending: Ending) -> Value;
}

/// A string converts to a text reply, and a [`Canned`] response to an HTTP error.
#[derive(Clone)]
pub struct Reply {
    gate: Option<Barrier>,
    error: Option<Canned>,
    steps: Vec<Step>,
    pub(super) ending: Ending,
}

impl Reply {
    /// A reply with nothing in it. Like every reply, it reports 10 tokens in and 5 out.
    pub fn empty() -> Self {
        let ending = Ending { input_tokens: 10, cache_read: 0, cache_written: 0, output_tokens: 5, truncated: false };
        Self { gate: None, error: None, steps: Vec::new(), ending }
    }

    pub fn text(text: &str) -> Self {
        Self::empty().then(text)
    }

    pub fn deltas(deltas: &[&str]) -> Self {
        deltas.iter().fold(Self::empty(), |reply, delta| reply.then(delta))
    }

    /// The value, written out as the reply's text.
    pub fn json(value: Value) -> Self {
        Self::text(&value.to_string())
    }

    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::empty().then_tool(name, arguments)
    }

    /// Thinking, in the field that the protocol has for it.
    pub fn reasoning(text: &str) -> Self {
        Self::empty().step(Step::Say(Piece::Reasoning(text.to_owned())))
    }

    /// For headers, use `Canned::new(status, body).header(..)` as the reply.
    pub fn error(status: u16, body: impl Into<Value>) -> Self {
        Self::from(Canned::new(status, body))
    }

    /// Exactly these bytes as the event stream.
    pub fn raw_sse(events: &str) -> Self {
        Self::empty().step(Step::Raw(events.to_owned()))
    }

    /// Never sends a byte.
    pub fn hang() -> Self {
        Self::empty().after(&Barrier::new())
    }

    /// One more text delta.
    pub fn then(self, delta: &str) -> Self {
        self.step(Step::Say(Piece::Text(delta.to_owned())))
    }

    /// One more tool call. Arguments given as a JSON string are sent as they are, so they can be broken.
    pub fn then_tool(self, name: &str, arguments: Value) -> Self {
        static CALLS: AtomicUsize = AtomicUsize::new(1);
        let id = format!("call_{}", CALLS.fetch_add(1, Ordering::Relaxed));
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        self.step(Step::Say(Piece::Tool { id, name: name.to_owned(), arguments }))
    }

    /// Sends nothing, not even the head, until the barrier is released.
    pub fn after(self, barrier: &Barrier) -> Self {
        Self { gate: Some(barrier.clone()), ..self }
    }

    /// Stops at this point of the stream until the barrier is released.
    pub fn hold(self, barrier: &Barrier) -> Self {
        self.step(Step::Hold(barrier.clone()))
    }

    /// Goes silent at this point of the stream.
    pub fn stall(self) -> Self {
        self.hold(&Barrier::new())
    }

    /// Breaks the connection at this point of the stream.
    pub fn cut(self) -> Self {
        self.step(Step::Cut)
    }

    /// Ends because the output limit was reached.
    pub fn truncated(mut self) -> Self {
        self.ending.truncated = true;
        self
    }

    pub fn usage(mut self, input_tokens: u64, output_tokens: u64) -> Self {
        self.ending = Ending { input_tokens, output_tokens, ..self.ending };
        self
    }

    /// So many of the input tokens were read from the cache.
    pub fn cached(mut self, tokens: u64) -> Self {
        self.ending.cache_read = tokens;
        self
    }

    fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(super) async fn deliver(mut self, dialect: Box<dyn Dialect>, streamed: bool) -> Response {
        if let Some(gate) = &self.gate {
            gate.pass().await;
        }
        if let Some(error) = self.error.take() {
            return error.into_response();
        }
        let is_raw = matches!(self.steps.first(), Some(Step::Raw(_)));
        let kind = if streamed || is_raw { "text/event-stream" } else { "application/json" };
        let steps = if is_raw { self.steps } else { self.written(dialect, streamed) };
        let chunks = stream::iter(steps).then(|step| async move {
            // Yielding lets the server flush what came before, so that deltas arrive apart and a cut loses none.
            tokio::task::yield_now().await;
            match step {
                Step::Raw(text) => Ok(text),
                Step::Hold(barrier) => {
                    barrier.pass().await;
                    Ok(String::new())
                }
                Step::Cut => Err(io::Error::other("stream cut")),
                Step::Say(_) => unreachable!("a raw reply cannot go on with text or tools"),
            }
        });
        ([("content-type", kind)], Body::from_stream(chunks)).into_response()
    }

    /// The steps, with what is said turned into the protocol's bytes.
    fn written(self, mut dialect: Box<dyn Dialect>, streamed: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut pieces = Vec::new();
        if streamed {
            steps.push(Step::Raw(dialect.begin(self.ending)));
        }
        for step in self.steps {
            match step {
                Step::Say(piece) if streamed => steps.push(Step::Raw(dialect.piece(&piece))),
                Step::Say(piece) => pieces.push(piece),
                other => steps.push(other),
            }
        }
        let last = if streamed { dialect.end(self.ending) } else { dialect.whole(&pieces, self.ending).to_string() };
        steps.push(Step::Raw(last));
        steps
    }
}

impl From<&str> for Reply {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self::text(&text)
    }
}

impl From<Canned> for Reply {
    fn from(error: Canned) -> Self {
        Self { error: Some(error), ..Self::empty() }
    }
}

/// A tool's arguments in two deltas, since real servers never send them in one.
pub(super) fn halves(text: &str) -> [&str; 2] {
    let middle = text.char_indices().nth(text.chars().count() / 2).map_or(0, |(at, _)| at);
    [&text[..middle], &text[middle..]]
}
