//! A run's events, as previews.

use super::{Anchor, Message, Role, State, paragraphs::Paragraphs, text};
use crate::chat::{Failure, Progress, ReasoningFilter, clip};
use serde_json::Value;

/// Asks both gateways for all that they have kept.
const FROM_THE_START: &str = "-1";
const LONGEST_ID: usize = 100;
const MAX_KEPT_MESSAGES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Open,
    Ended,
}

/// It lasts over all the connections to one run's stream.
pub struct StreamReader {
    pub(super) anchor: Anchor,
    /// The run's answers, tool calls and results so far. A summary may take them out of the state before the run ends.
    pub(super) kept: Vec<Message>,
    pub(super) failure: Option<Failure>,
    position: String,
    /// The message whose text is arriving.
    current: Option<String>,
    /// `None` while the rest of a message is skipped, because events in it were missed.
    filter: Option<ReasoningFilter>,
    follows_gap: bool,
    paragraphs: Paragraphs,
}

impl StreamReader {
    pub fn new(anchor: Anchor) -> Self {
        Self {
            anchor,
            kept: Vec::new(),
            failure: None,
            position: FROM_THE_START.to_owned(),
            current: None,
            filter: None,
            follows_gap: false,
            paragraphs: Paragraphs::default(),
        }
    }

    /// The `Last-Event-ID` with which to rejoin.
    pub fn position(&self) -> &str {
        &self.position
    }

    pub fn read(&mut self, event: &str, data: &str, id: Option<&str>, out: &mut dyn FnMut(Progress)) -> Flow {
        self.move_to(id);
        let data: Value = serde_json::from_str(data).unwrap_or_default();
        match event {
            "messages" => self.preview(&Message::read(&data[0]), out),
            "values" => self.keep(&State::of_values(&data)),
            "error" => {
                let kind = text(data.get("name").unwrap_or(&data["error"]));
                tracing::warn!(
                    kind,
                    message = clip(&text(&data["message"]), 500),
                    "the gateway reports an error in a run"
                );
                self.failure = Some(if kind == "GraphRecursionError" {
                    Failure::MaxIterationsExceeded
                } else {
                    Failure::RunFailed
                });
            }
            "gap" => {
                self.move_to(data["latest_available_event_id"].as_str());
                self.follows_gap = true;
                return Flow::Ended;
            }
            "end" => return Flow::Ended,
            _ => {}
        }
        Flow::Open
    }

    fn move_to(&mut self, id: Option<&str>) {
        let fits_a_header =
            |id: &&str| (1..=LONGEST_ID).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
        if let Some(id) = id.filter(fits_a_header) {
            id.clone_into(&mut self.position);
        }
    }

    fn preview(&mut self, message: &Message, out: &mut dyn FnMut(Progress)) {
        if !matches!(message.role, Role::Ai) || message.is_hidden {
            return;
        }
        if !message.text.is_empty() {
            if self.current.as_ref() != Some(&message.id) {
                self.current = Some(message.id.clone());
                if let Some(ended) = self.filter.replace(ReasoningFilter::default()) {
                    ended.finish(&mut |progress| self.paragraphs.push(progress, out));
                }
                self.paragraphs.end_message(out);
            }
            // The missed part may have opened a block of reasoning.
            if std::mem::take(&mut self.follows_gap) {
                self.filter = None;
            }
            if let Some(filter) = &mut self.filter {
                filter.push(&message.text, &mut |progress| self.paragraphs.push(progress, out));
            }
        }
        for call in message.calls.iter().filter(|call| !call.name.is_empty()) {
            out(Progress::Tool(call.name.clone()));
        }
    }

    fn keep(&mut self, state: &State) {
        // With no prompt left, a summary has taken the place of ours, and all that remains came after it.
        let all = || (!state.messages.iter().any(Message::is_prompt)).then_some(state.messages.as_slice());
        let own = state.after(&self.anchor).or_else(all).unwrap_or_default();
        for message in own.iter().filter(|message| matches!(message.role, Role::Ai | Role::Tool { .. })) {
            match self.kept.iter().position(|kept| kept.id == message.id) {
                Some(index) => self.kept[index].clone_from(message),
                None if self.kept.len() < MAX_KEPT_MESSAGES => self.kept.push(message.clone()),
                None => {}
            }
        }
    }
}
