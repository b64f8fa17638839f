//! A thread's state, and the part of it that belongs to one run.

use super::{Message, Role, Waiting, items, pause_anchor, resumption, text};
use crate::{
    chat::{Answer, Ask, Awaits, Entry, Interrupt, RunKey, ToolCall, Transcript},
    store::Input,
};
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct State {
    pub messages: Vec<Message>,
    pub(super) summary: Option<String>,
    pub(super) waiting: Vec<Waiting>,
    /// The graph has steps left to take.
    pub(super) is_unfinished: bool,
    checkpoint: String,
    /// The run that wrote it, where the gateway says.
    written_by: String,
}

/// Where a run's own messages begin.
#[derive(Clone, Debug)]
pub enum Anchor {
    /// After the message that we sent. `is_stored` is false where it answers a question, and so has no entry yet.
    Sent { id: String, text: String, is_stored: bool },
    /// After the message at which an earlier run paused.
    Resumed { id: String },
}

impl Anchor {
    pub fn of(key: &RunKey, input: &Input) -> Self {
        let id = key.to_string();
        match input {
            Input::Prompt(prompt) => Self::Sent { id, text: prompt.text.clone(), is_stored: true },
            Input::Resume { interrupt, response, .. } => match resumption(interrupt, response) {
                Some(super::Resumption::Message { text, .. }) => Self::Sent { id, text, is_stored: false },
                _ => Self::Resumed { id: pause_anchor(interrupt) },
            },
        }
    }

    fn is(&self, message: &Message) -> bool {
        match self {
            // DeerFlow gives our id to a hidden reminder, and adds a suffix to that of our message.
            Self::Sent { id, .. } => {
                matches!(message.role, Role::Human) && matches!(message.id.strip_prefix(id), Some("" | "__user"))
            }
            Self::Resumed { id } => message.id == *id,
        }
    }
}

impl State {
    pub fn read(state: &Value) -> Self {
        let in_tasks = items(&state["tasks"])
            .iter()
            .flat_map(|task| items(&task["interrupts"]).iter().map(move |one| (task, one)));
        let mut waiting: Vec<_> = in_tasks.map(|(task, one)| Waiting::read(one, text(&task["name"]))).collect();
        if waiting.is_empty() {
            waiting.extend(items(&state["interrupts"]).iter().map(|one| Waiting::read(one, text(&state["next"][0]))));
        }
        Self {
            waiting,
            is_unfinished: !items(&state["next"]).is_empty(),
            checkpoint: text(&state["checkpoint_id"]),
            written_by: text(&state["metadata"]["run_id"]),
            ..Self::of_values(&state["values"])
        }
    }

    pub fn of_values(values: &Value) -> Self {
        let messages: Vec<_> = items(&values["messages"]).iter().map(Message::read).collect();
        let inline =
            messages.iter().rfind(|message| matches!(message.role, Role::Summary)).map(|message| &*message.text);
        let summary =
            values["summary_text"].as_str().or(inline).filter(|summary| !summary.is_empty()).map(str::to_owned);
        Self { messages, summary, ..Self::default() }
    }

    /// The messages between the anchor and the next person's, if the anchor is there.
    pub fn after(&self, anchor: &Anchor) -> Option<&[Message]> {
        let start = self.messages.iter().position(|message| anchor.is(message))?;
        self.messages[start + 1..].split(Message::is_prompt).next()
    }

    /// The newest turn, if it can only be that of `run`, although the anchor is gone.
    pub(super) fn newest_turn(&self, anchor: &Anchor, run: &str) -> Option<&[Message]> {
        let is_ours = match self.messages.iter().rfind(|message| message.is_prompt()) {
            // A summary has taken the place of our message, and of all before it.
            None => true,
            Some(prompt) => {
                [&self.written_by, &prompt.run].into_iter().any(|id| id == run)
                    || matches!(anchor, Anchor::Sent { text, .. } if *text == prompt.text)
            }
        };
        self.messages.rsplit(Message::is_prompt).next().filter(|_| is_ours)
    }

    /// The calls at the thread's end that have no result.
    pub fn open_calls(&self) -> Vec<ToolCall> {
        let mut answered = Vec::new();
        for message in self.messages.iter().rev() {
            match &message.role {
                Role::Tool { call_id, .. } => answered.push(call_id),
                _ => return message.calls.iter().filter(|call| !answered.contains(&&call.id)).cloned().collect(),
            }
        }
        Vec::new()
    }

    /// A pending approval of the kind during which the gateway takes no message.
    pub fn blocking_approval(&self) -> Option<Interrupt> {
        self.waiting
            .first()
            .filter(|waiting| waiting.is_deerflow_approval())
            .and_then(|_| self.pause())
            .map(|pause| pause.interrupt)
    }

    pub fn transcript(&self) -> Transcript {
        // Its answer is an ordinary message, so a question reads best as something that the agent said.
        let entry = |message: &Message| match message.question() {
            Some(_) => Some(Entry::Assistant(Answer::text(&message.text))),
            None => message.entry(),
        };
        Transcript {
            summary: self.summary.clone(),
            entries: self.messages.iter().filter_map(entry).collect(),
            revision: self.checkpoint.clone(),
            // A stopped run leaves steps too, so only a pause that was asked for counts.
            awaits: self.asked_pause().map(|pause| match pause.interrupt.ask {
                Ask::Approval { .. } => Awaits::Approval,
                Ask::Question { .. } => Awaits::Answer,
            }),
        }
    }
}
