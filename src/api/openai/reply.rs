//! A turn's events as a chat completion, whole or in chunks.

use crate::{
    api::{
        error::{ApiError, Result},
        feed::{Feed, Item},
        outcome::Outcome,
        session::UsageView,
    },
    chat::{CardId, EventKind, Progress, Time},
};
use axum::response::{IntoResponse, Response, Sse, sse};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use std::{convert::Infallible, mem};
use utoipa::ToSchema;

/// What a completion and each of its chunks begin with.
#[derive(Serialize, ToSchema)]
#[schema(as = CompletionHead)]
pub struct Head {
    id: String,
    created: i64,
    model: String,
    session_id: String,
}

impl Head {
    pub fn new(id: &str, model: String, session_id: String) -> Self {
        Self { id: format!("chatcmpl-{id}"), created: Time::now().0 / 1000, model, session_id }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Completion {
    #[serde(flatten)]
    head: Head,
    object: &'static str,
    choices: Vec<Choice>,
    usage: UsageView,
}

#[derive(Serialize, ToSchema)]
struct Choice {
    index: u32,
    message: Said,
    finish_reason: &'static str,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = CompletionText)]
struct Said {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

impl Said {
    fn by_assistant(content: String) -> Self {
        Self { role: Some("assistant"), content: Some(content) }
    }
}

impl Completion {
    pub fn of(head: Head, outcome: &Outcome) -> Self {
        let choice = Choice { index: 0, message: Said::by_assistant(outcome.text()), finish_reason: "stop" };
        Self { head, object: "chat.completion", choices: vec![choice], usage: outcome.usage.into() }
    }
}

#[derive(Serialize)]
struct Chunk<'a> {
    #[serde(flatten)]
    head: &'a Head,
    object: &'static str,
    choices: Vec<ChunkChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<UsageView>,
}

#[derive(Serialize)]
struct ChunkChoice {
    index: u32,
    delta: Said,
    finish_reason: Option<&'static str>,
}

pub fn stream(head: Head, feed: Feed, wants_usage: bool) -> Response {
    let mut writer = Writer { head, wants_usage, draft: String::new(), has_written: false, cards: Vec::new() };
    let opening = writer.delta(Said::by_assistant(String::new()), None);
    let chunks = feed.into_stream().flat_map(move |item| stream::iter(writer.frames(item)));
    let frames = stream::iter([opening]).chain(chunks).chain(stream::iter([sse::Event::default().data("[DONE]")]));
    ([("x-accel-buffering", "no")], Sse::new(frames.map(Ok::<_, Infallible>))).into_response()
}

/// This format cannot take text back, so each new text is a new paragraph.
struct Writer {
    head: Head,
    wants_usage: bool,
    /// The deltas that were sent of the text in progress.
    draft: String,
    has_written: bool,
    /// Cards that were shown. Their edits are left out.
    cards: Vec<CardId>,
}

impl Writer {
    fn frames(&mut self, item: Result<Item>) -> Vec<sse::Event> {
        let kind = match item {
            Ok(Item::Stored(event)) => event.kind,
            Ok(Item::Progress(_, Progress::Text(text))) => {
                let frames = self.write(&text, self.draft.is_empty());
                self.draft += &text;
                return frames;
            }
            Ok(Item::Progress(_, Progress::Restart)) => EventKind::Started,
            Ok(Item::Progress(_, Progress::Tool(_) | Progress::Goal(_) | Progress::Plan(_))) => return Vec::new(),
            Ok(Item::Heartbeat) => return vec![sse::Event::default().comment("heartbeat")],
            Err(error) => return vec![frame(&error.for_openai())],
        };
        match kind {
            EventKind::Started => {
                self.draft.clear();
                Vec::new()
            }
            EventKind::Message { card: Some(card), .. } if self.cards.contains(&card) => Vec::new(),
            EventKind::Message { text, card, is_answer, .. } => {
                self.cards.extend(card);
                let draft = mem::take(&mut self.draft);
                match text.trim_start().strip_prefix(draft.trim_start()) {
                    Some(rest) if is_answer => self.write(rest, draft.is_empty()),
                    _ if is_answer && draft.trim_start().starts_with(text.trim()) => Vec::new(),
                    _ => self.write(&text, true),
                }
            }
            EventKind::Error { failure, text } => vec![frame(&ApiError::of_turn(failure, &text).for_openai())],
            EventKind::Done { usage, .. } => {
                let usage = self.wants_usage.then(|| self.chunk(Vec::new(), Some(usage.into())));
                [self.delta(Said::default(), Some("stop"))].into_iter().chain(usage).collect()
            }
            _ => Vec::new(),
        }
    }

    fn write(&mut self, text: &str, is_new: bool) -> Vec<sse::Event> {
        if text.is_empty() {
            return Vec::new();
        }
        let gap = if mem::replace(&mut self.has_written, true) && is_new { "\n\n" } else { "" };
        vec![self.delta(Said { role: None, content: Some(format!("{gap}{text}")) }, None)]
    }

    fn delta(&self, delta: Said, finish_reason: Option<&'static str>) -> sse::Event {
        self.chunk(vec![ChunkChoice { index: 0, delta, finish_reason }], None)
    }

    fn chunk(&self, choices: Vec<ChunkChoice>, usage: Option<UsageView>) -> sse::Event {
        frame(&Chunk { head: &self.head, object: "chat.completion.chunk", choices, usage })
    }
}

fn frame(body: &impl Serialize) -> sse::Event {
    sse::Event::default().data(serde_json::to_string(body).unwrap_or_default())
}
