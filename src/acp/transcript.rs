//! From an agent's updates to progress, and to the entries of our history. It does no I/O.

use super::{
    calls::Folders,
    wire::{Call, PlanEntry, Status, Update},
};
use crate::{agent::cap, chat::*, config::scrub};
use std::time::Instant;

#[derive(Default)]
pub struct Transcriber {
    /// What the agent has said since its last call.
    text: String,
    message: Option<String>,
    /// Each as it was before it had a result, which takes the place of its diff.
    open: Vec<OpenCall>,
    /// Not stored yet.
    pub entries: Vec<Entry>,
    /// The session's, as last reported.
    pub cost: Option<f64>,
    /// Codex has said that its turn failed, and its text is the error.
    has_failed: bool,
}

struct OpenCall {
    call: Call,
    began: Instant,
}

/// What is needed to write a call down.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub folders: &'a Folders,
    pub output_chars: usize,
}

impl Transcriber {
    pub fn take(&mut self, update: Update, style: Style, progress: &dyn Fn(Progress)) {
        match update {
            Update::AgentMessageChunk { content, message_id } if !content.text.is_empty() => {
                let is_new = message_id.is_some() && message_id != self.message;
                if self.text.is_empty() {
                    progress(Progress::Restart);
                }
                let text = if is_new && !self.text.is_empty() { format!("\n\n{}", content.text) } else { content.text };
                self.text.push_str(&text);
                self.message = message_id;
                progress(Progress::Text(text));
            }
            Update::ToolCall(call) if call.has_ended() => self.close(call, style),
            Update::ToolCall(call) => {
                let call = self.note(call);
                progress(match call.todos() {
                    Some(entries) => Progress::Plan(plan(&entries)),
                    None => Progress::Tool(style.folders.describe(call).call.name),
                });
            }
            Update::Plan { entries } => progress(Progress::Plan(plan(&entries))),
            Update::Usage { cost } => self.cost = cost.map(|cost| cost.amount).or(self.cost),
            Update::SessionInfo { meta } => self.has_failed |= meta["codex"]["threadStatus"]["type"] == "systemError",
            Update::AgentMessageChunk { .. } | Update::Other => {}
        }
    }

    /// The call that a permission request is about, with all that is known of it.
    pub fn note_request(&mut self, mut call: Call) -> &Call {
        if let Some(open) = self.open.iter().find(|open| open.call.tool_call_id == call.tool_call_id) {
            call.fill_in_from(&open.call);
        }
        self.note(call)
    }

    fn note(&mut self, call: Call) -> &Call {
        self.end_remark();
        let index =
            self.open.iter().position(|open| open.call.tool_call_id == call.tool_call_id).unwrap_or_else(|| {
                self.open.push(OpenCall { call: Call::default(), began: Instant::now() });
                self.open.len() - 1
            });
        self.open[index].call.update(call);
        &self.open[index].call
    }

    fn close(&mut self, result: Call, style: Style) {
        let known = self.open.extract_if(.., |open| open.call.tool_call_id == result.tool_call_id).next();
        let (mut call, took) =
            known.map_or_else(|| (result.clone(), Default::default()), |it| (it.call, it.began.elapsed()));
        let (success, asked) = (result.status == Some(Status::Completed), style.folders.describe(&call).call);
        call.update(result);
        let output = cap(&scrub(&output(&call)), style.output_chars);
        let result = ToolResult { call_id: asked.id.clone(), name: asked.name.clone(), output, success, took };
        self.end_remark();
        self.entries
            .extend([Entry::Assistant(Answer { calls: vec![asked], ..Answer::default() }), Entry::Tool(result)]);
    }

    /// What has been said so far is not the answer.
    pub fn end_remark(&mut self) {
        let text = self.answer();
        self.entries.extend((!text.is_empty()).then(|| Entry::Assistant(Answer::text(text))));
    }

    pub fn answer(&mut self) -> String {
        std::mem::take(&mut self.text).trim().to_owned()
    }

    pub fn is_between_calls(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether the agent's last words are its provider's error.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }
}

fn output(call: &Call) -> String {
    let text = call.text();
    match call.raw_output.as_ref().filter(|_| text.is_empty()) {
        Some(raw) => raw.as_str().or(raw["formatted_output"].as_str()).map_or_else(|| raw.to_string(), str::to_owned),
        None => text,
    }
}

fn plan(entries: &[PlanEntry]) -> String {
    let line = |PlanEntry { content, status }: &PlanEntry| {
        let mark = match status {
            Some(Status::Completed) => "✅",
            Some(Status::InProgress) => "▶️",
            _ => "⬜",
        };
        format!("{mark} {}", clip(&scrub(content).replace(char::is_control, " "), 80))
    };
    entries.iter().map(line).collect::<Vec<_>>().join("\n")
}
