//! From an agent's updates to progress, and to the entries of our history. It does no I/O.

use super::{
    calls::Folders,
    wire::{Block, Call, CallContent, PlanEntry, Status, Update},
};
use crate::{agent::cap, chat::*, config::scrub};
use std::time::Instant;

const MOST_PRINTED_BYTES: usize = 1 << 20;
const NO_RESULT: &str = "[The turn ended before this call had a result. It may have had its effect.]";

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
    /// Codex sends a command's output only piece by piece.
    printed: String,
}

impl OpenCall {
    fn new(call: Call) -> Self {
        Self { call, began: Instant::now(), printed: String::new() }
    }

    fn update(&mut self, newer: Call) {
        self.printed.push_str(newer.meta["terminal_output_delta"]["data"].as_str().unwrap_or_default());
        if self.printed.len() > MOST_PRINTED_BYTES {
            self.printed = cap(&scrub(&self.printed), MOST_PRINTED_BYTES / 8);
        }
        self.call.update(newer);
    }

    fn output(&self) -> String {
        let text = match (self.call.text(), &self.call.raw_output) {
            (text, Some(raw)) if text.is_empty() => {
                raw.as_str().or(raw["formatted_output"].as_str()).map_or_else(|| raw.to_string(), str::to_owned)
            }
            (text, _) => text,
        };
        format!("{}{text}", self.printed)
    }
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
            // A provider's error stays out of the preview.
            Update::AgentMessageChunk { content, .. } if self.has_failed => self.text.push_str(&content.text),
            Update::AgentMessageChunk { content, message_id, meta } if !content.text.is_empty() => {
                let is_new = message_id.is_some() && message_id != self.message;
                // Gemini CLI begins again when its model's stream has broken off.
                if meta["reset"] == true {
                    self.text.clear();
                }
                if self.text.is_empty() {
                    progress(Progress::Restart);
                }
                let text = if is_new && !self.text.is_empty() { format!("\n\n{}", content.text) } else { content.text };
                self.text.push_str(&text);
                self.message = message_id;
                progress(Progress::Text(text));
            }
            Update::ToolCall(call) if call.has_ended() => self.close(call, style),
            // Output of a command that runs on, or a word on one that has ended, can come in mid-sentence.
            Update::ToolCall(call) if call.title.is_none() && call.kind.is_none() => {
                if let Some(open) = self.open.iter_mut().find(|open| open.call.tool_call_id == call.tool_call_id) {
                    open.update(call);
                }
            }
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
                self.open.push(OpenCall::new(Call::default()));
                self.open.len() - 1
            });
        self.open[index].update(call);
        &self.open[index].call
    }

    fn close(&mut self, result: Call, style: Style) {
        let known = self.open.extract_if(.., |open| open.call.tool_call_id == result.tool_call_id).next();
        if known.is_none() {
            self.end_remark();
        }
        self.record(known.unwrap_or_else(|| OpenCall::new(result.clone())), result, style);
    }

    /// A call that was stopped or cut off belongs in the history and the audit record too.
    pub fn close_all(&mut self, style: Style) {
        for open in std::mem::take(&mut self.open) {
            let content = Some(vec![CallContent::Content { content: Block { text: NO_RESULT.to_owned() } }]);
            self.record(open, Call { content, ..Call::default() }, style);
        }
    }

    fn record(&mut self, mut open: OpenCall, result: Call, style: Style) {
        let (success, asked) = (result.status == Some(Status::Completed), style.folders.describe(&open.call).call);
        open.update(result);
        let (output, took) = (cap(&scrub(&open.output()), style.output_chars), open.began.elapsed());
        let result = ToolResult { call_id: asked.id.clone(), name: asked.name.clone(), output, success, took };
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
