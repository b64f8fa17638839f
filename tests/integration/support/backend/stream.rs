//! A run's record and its events.

use std::convert::Infallible;

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures_util::stream;
use serde_json::{Value, json};

use super::world::fresh;
use crate::support::log::Watched;

#[derive(Clone)]
pub struct Run {
    pub id: String,
    pub key: Option<String>,
    pub body: Value,
    is_deerflow: bool,
    progress: Watched<Progress>,
}

#[derive(Default)]
struct Progress {
    ended_as: Option<&'static str>,
    is_orphan: bool,
    /// Its events were lost in a restart.
    is_foreign: bool,
    /// The number of the first event that is still kept.
    first: usize,
    events: Vec<(&'static str, String)>,
    /// Raised to close the streams that are open.
    cuts: usize,
}

impl Run {
    pub fn new(body: Value, key: Option<String>, is_deerflow: bool) -> Self {
        Self { id: fresh(), key, body, is_deerflow, progress: Watched::default() }
    }

    pub fn status(&self) -> &'static str {
        self.progress.read(|progress| progress.ended_as.unwrap_or("running"))
    }

    pub fn is_active(&self) -> bool {
        self.status() == "running"
    }

    pub fn can_be_joined(&self) -> bool {
        !self.is_deerflow || !self.progress.read(|progress| progress.is_foreign)
    }

    /// DeerFlow counts each middleware as a step: 31 up to the first model call, and 10 for each tool call.
    pub fn has_steps_for(&self, tool_calls: u64) -> bool {
        let limit = self.body["config"]["recursion_limit"].as_u64().unwrap_or(100).min(1000);
        !self.is_deerflow || 31 + 10 * tool_calls <= limit
    }

    pub fn record(&self) -> Value {
        let reason =
            self.progress.read(|progress| progress.is_orphan && self.is_deerflow).then_some("orphan_recovered");
        json!({"run_id": self.id, "status": self.status(), "metadata": self.body["metadata"], "stop_reason": reason})
    }

    pub async fn ended(&self) {
        self.progress.until(|progress| progress.ended_as).await;
    }

    pub fn emit(&self, name: &'static str, data: &Value) {
        self.progress.update(|progress| progress.events.push((name, data.to_string())));
    }

    pub fn end(&self, status: &'static str) {
        self.progress.update(|progress| progress.ended_as = progress.ended_as.or(Some(status)));
    }

    pub fn cut(&self) {
        self.progress.update(|progress| progress.cuts += 1);
    }

    pub fn drop_events(&self) {
        self.progress.update(|progress| progress.first += std::mem::take(&mut progress.events).len());
    }

    pub fn orphan(&self) {
        self.progress.update(|progress| {
            progress.is_orphan |= progress.ended_as.is_none();
            progress.ended_as.get_or_insert("error");
            progress.is_foreign = true;
            progress.cuts += 1;
        });
        self.drop_events();
    }

    pub fn join(&self, last_event_id: Option<&str>) -> Response {
        let (first, end, cuts) = self.progress.read(|at| (at.first, at.first + at.events.len(), at.cuts));
        let replays = self.is_deerflow || self.body["stream_resumable"] == true && last_event_id.is_some();
        let asked = last_event_id.and_then(|id| id.strip_prefix("1700000000000-")?.parse::<usize>().ok());
        let next = if replays { asked.map_or(first, |number| number + 1) } else { end };
        let frames = stream::unfold((self.clone(), Some(next)), move |(run, next)| async move {
            let next = next?;
            let (frame, next) = run.progress.until(|progress| run.frame(progress, next, cuts)).await;
            let frame = if run.is_deerflow { frame } else { frame.replace('\n', "\r\n") };
            Some((Ok::<_, Infallible>(frame), (run, next)))
        });
        ([("content-type", "text/event-stream")], Body::from_stream(frames)).into_response()
    }

    /// What a reader at event `next` gets, and where it then stands if its stream stays open.
    fn frame(&self, progress: &Progress, next: usize, cuts: usize) -> Option<(String, Option<usize>)> {
        if progress.cuts != cuts {
            return Some((String::new(), None));
        }
        if next < progress.first && self.is_deerflow {
            let latest = format!("1700000000000-{}", progress.first + progress.events.len() - 1);
            let gap = json!({"code": "stream_replay_gap", "latest_available_event_id": latest});
            return Some((format!("event: gap\ndata: {gap}\n\n"), None));
        }
        let next = next.max(progress.first);
        match progress.events.get(next - progress.first) {
            Some((name, data)) => {
                Some((format!("event: {name}\ndata: {data}\nid: 1700000000000-{next}\n\n"), Some(next + 1)))
            }
            None => progress
                .ended_as
                .map(|_| (if self.is_deerflow { "event: end\ndata: null\n\n" } else { "" }.to_owned(), None)),
        }
    }
}
