//! Anthropic's messages.

use serde_json::{Value, json};

use super::{
    Model, claude,
    prompt::{Prompt, Turn, list, string, text_of, turn},
    reply::{Dialect, Ending, Piece, halves},
};
use crate::support::call::Call;

pub(super) fn read(call: Call) -> Result<Prompt, String> {
    if call.header("anthropic-version").is_none() || call.header("x-api-key").is_none() {
        return Err("the anthropic-version and x-api-key headers are required".to_owned());
    }
    call.int("max_tokens").ok_or("max_tokens is required")?;
    let mut turns = Vec::new();
    for message in list(&call.body["messages"]) {
        read_message(message, &mut turns)?;
    }
    let system = text_of(&call.body["system"]);
    let tools = list(&call.body["tools"]).iter().map(|tool| string(&tool["name"])).collect();
    Prompt::new(call, system, turns, tools)
}

fn read_message(message: &Value, turns: &mut Vec<Turn>) -> Result<(), String> {
    let (role, content) = (string(&message["role"]), &message["content"]);
    let blocks = list(content);
    if role != "user" && role != "assistant" {
        return Err(format!("{role:?} is not a role"));
    }
    let is_blank = |text: &Value| string(text).trim().is_empty();
    if (blocks.is_empty() && is_blank(content)) || blocks.iter().any(|b| b["type"] == "text" && is_blank(&b["text"])) {
        return Err("text content blocks must be non-empty".to_owned());
    }
    let results = blocks.iter().take_while(|block| block["type"] == "tool_result").count();
    for result in &blocks[..results] {
        turns.push(turn("tool", &result["content"], vec![string(&result["tool_use_id"])]));
    }
    let mut call_ids = Vec::new();
    for block in &blocks[results..] {
        match block["type"].as_str() {
            Some("tool_result") => return Err("tool_result blocks must come first".to_owned()),
            Some("tool_use") if !block["input"].is_object() => return Err("input must be an object".to_owned()),
            Some("tool_use") => call_ids.push(string(&block["id"])),
            Some("thinking") if !string(&block["signature"]).starts_with(claude::SIGNED) => {
                return Err("invalid signature".to_owned());
            }
            _ => {}
        }
    }
    if results == 0 || results < blocks.len() {
        turns.push(turn(&role, content, call_ids));
    }
    Ok(())
}

pub(super) struct Writer {
    signature: String,
    blocks: usize,
    in_text: bool,
    used_tools: bool,
}

impl Writer {
    pub(super) fn new(prompt: &Prompt) -> Self {
        let body = &prompt.call.body;
        let signature = claude::signature(body, list(&body["messages"]).len());
        Self { signature, blocks: 0, in_text: false, used_tools: false }
    }

    fn close_block(&self) -> String {
        self.blocks.checked_sub(1).map(|index| event("content_block_stop", json!({"index": index}))).unwrap_or_default()
    }
}

impl Dialect for Writer {
    fn begin(&mut self, ending: Ending) -> String {
        let message = message(&[], None, Ending { output_tokens: 1, ..ending });
        event("message_start", json!({"message": message})) + &event("ping", json!({}))
    }

    fn piece(&mut self, piece: &Piece) -> String {
        let (block, deltas) = match piece {
            Piece::Text(text) => {
                (json!({"type": "text", "text": ""}), vec![json!({"type": "text_delta", "text": text})])
            }
            Piece::Reasoning(text) => {
                let signature = json!({"type": "signature_delta", "signature": self.signature});
                (
                    json!({"type": "thinking", "thinking": ""}),
                    vec![json!({"type": "thinking_delta", "thinking": text}), signature],
                )
            }
            Piece::Tool { id, name, arguments } => {
                self.used_tools = true;
                let deltas = halves(arguments).map(|half| json!({"type": "input_json_delta", "partial_json": half}));
                (json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas.to_vec())
            }
        };
        let is_text = matches!(piece, Piece::Text(_));
        let mut events = String::new();
        if !(is_text && self.in_text) {
            events.push_str(&self.close_block());
            events.push_str(&event("content_block_start", json!({"index": self.blocks, "content_block": block})));
            self.blocks += 1;
        }
        self.in_text = is_text;
        for delta in deltas {
            events.push_str(&event("content_block_delta", json!({"index": self.blocks - 1, "delta": delta})));
        }
        events
    }

    fn end(&mut self, ending: Ending) -> String {
        let delta = json!({"stop_reason": stop_reason(ending, self.used_tools), "stop_sequence": null});
        let last = json!({"delta": delta, "usage": {"output_tokens": ending.output_tokens}});
        [self.close_block(), event("message_delta", last), event("message_stop", json!({}))].concat()
    }

    fn whole(&self, pieces: &[Piece], ending: Ending) -> Value {
        let blocks: Vec<Value> = pieces.iter().map(|piece| block(piece, &self.signature)).collect();
        let used_tools = pieces.iter().any(|piece| matches!(piece, Piece::Tool { .. }));
        message(&blocks, Some(stop_reason(ending, used_tools)), ending)
    }
}

fn block(piece: &Piece, signature: &str) -> Value {
    match piece {
        Piece::Text(text) => json!({"type": "text", "text": text}),
        Piece::Reasoning(text) => json!({"type": "thinking", "thinking": text, "signature": signature}),
        Piece::Tool { id, name, arguments } => {
            let input: Value = serde_json::from_str(arguments).unwrap_or_else(|_| json!({}));
            json!({"type": "tool_use", "id": id, "name": name, "input": input})
        }
    }
}

fn message(content: &[Value], stop_reason: Option<&str>, ending: Ending) -> Value {
    let usage = json!({
        "input_tokens": ending.input_tokens - ending.cache_read - ending.cache_written,
        "cache_read_input_tokens": ending.cache_read, "cache_creation_input_tokens": ending.cache_written,
        "output_tokens": ending.output_tokens,
    });
    json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": Model::NAME, "content": content,
        "stop_reason": stop_reason, "usage": usage,
    })
}

fn stop_reason(ending: Ending, used_tools: bool) -> &'static str {
    match (ending.truncated, used_tools) {
        (true, _) => "max_tokens",
        (false, true) => "tool_use",
        (false, false) => "end_turn",
    }
}

fn event(name: &str, mut data: Value) -> String {
    data["type"] = json!(name);
    format!("event: {name}\ndata: {data}\n\n")
}
