//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::{
    Model,
    prompt::{Prompt, list, string, text_of, turn},
    reply::{Dialect, Ending, Piece, halves},
    service::Service,
};
use crate::support::call::Call;

/// What Gemini signs the first call of each reply with.
pub(super) const THOUGHT_SIGNATURE: &str = "dGVzdC10aG91Z2h0";

pub(super) fn read(call: Call) -> Result<Prompt, String> {
    let mut system = Vec::new();
    let mut turns = Vec::new();
    for message in list(&call.body["messages"]) {
        let content = &message["content"];
        match message["role"].as_str().unwrap_or_default() {
            "system" | "developer" => system.push(text_of(content)),
            "user" => turns.push(turn("user", content, Vec::new())),
            "tool" => turns.push(turn("tool", content, vec![string(&message["tool_call_id"])])),
            "assistant" => turns.push(turn("assistant", content, call_ids(message)?)),
            other => return Err(format!("{other:?} is not a role")),
        }
    }
    if call.body["tools"] == json!([]) {
        return Err("tools must not be an empty list".to_owned());
    }
    let tools = list(&call.body["tools"]).iter().map(|tool| string(&tool["function"]["name"])).collect();
    Prompt::new(call, system.join("\n"), turns, tools)
}

fn call_ids(message: &Value) -> Result<Vec<String>, String> {
    let calls = list(&message["tool_calls"]);
    if calls.is_empty() && (message["content"].is_null() || message["tool_calls"].is_array()) {
        return Err("an assistant message needs content or tool calls, and no empty list of them".to_owned());
    }
    for call in calls {
        let arguments = string(&call["function"]["arguments"]);
        serde_json::from_str::<Value>(&arguments).map_err(|_| format!("the arguments {arguments:?} are not JSON"))?;
    }
    Ok(calls.iter().map(|call| string(&call["id"])).collect())
}

pub(super) struct Writer {
    service: Service,
    tools: usize,
    /// A stream reports usage only to a client that asks.
    reports_usage: bool,
}

impl Writer {
    pub(super) fn new(service: Service, prompt: &Prompt) -> Self {
        Self { service, tools: 0, reports_usage: prompt.call.body["stream_options"]["include_usage"] == true }
    }

    fn tool_call(&self, index: usize, id: &str, name: &str, arguments: &str) -> Value {
        let mut call = json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
        if self.service == Service::Gemini && index == 0 {
            call["extra_content"] = json!({"google": {"thought_signature": THOUGHT_SIGNATURE}});
        }
        call
    }

    fn delta(&self, delta: Value, finish_reason: Option<&str>) -> String {
        self.chunk(json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]), Value::Null)
    }

    fn chunk(&self, choices: Value, usage: Value) -> String {
        format!("data: {}\n\n", self.envelope("chat.completion.chunk", choices, usage))
    }

    fn envelope(&self, object: &str, choices: Value, usage: Value) -> Value {
        json!({
            "id": "chatcmpl-1", "object": object, "created": 0, "model": Model::NAME, "choices": choices,
            "usage": usage, "system_fingerprint": (self.service == Service::Ollama).then_some("fp_ollama"),
        })
    }
}

impl Dialect for Writer {
    fn begin(&mut self, _: Ending) -> String {
        self.delta(json!({"role": "assistant", "content": ""}), None)
    }

    fn piece(&mut self, piece: &Piece) -> String {
        match piece {
            Piece::Text(text) => self.delta(json!({"content": text}), None),
            Piece::Reasoning(text) => self.delta(json!({"reasoning_content": text}), None),
            Piece::Tool { id, name, arguments } => {
                let [head, tail] = halves(arguments);
                let mut first = self.tool_call(self.tools, id, name, head);
                first["index"] = json!(self.tools);
                let second = json!({"index": self.tools, "function": {"arguments": tail}});
                self.tools += 1;
                [first, second].map(|call| self.delta(json!({"tool_calls": [call]}), None)).concat()
            }
        }
    }

    fn end(&mut self, ending: Ending) -> String {
        let mut events = self.delta(json!({}), Some(finish_reason(ending, self.tools)));
        if self.reports_usage {
            events.push_str(&self.chunk(json!([]), usage(ending)));
        }
        events + "data: [DONE]\n\n"
    }

    fn whole(&self, pieces: &[Piece], ending: Ending) -> Value {
        let mut message = json!({"role": "assistant"});
        let mut content = String::new();
        let mut calls = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => content.push_str(text),
                Piece::Reasoning(text) => message["reasoning_content"] = json!(text),
                Piece::Tool { id, name, arguments } => calls.push(self.tool_call(calls.len(), id, name, arguments)),
            }
        }
        message["content"] = json!(content);
        if !calls.is_empty() {
            message["tool_calls"] = json!(calls);
        }
        let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason(ending, calls.len())});
        self.envelope("chat.completion", json!([choice]), usage(ending))
    }
}

fn finish_reason(ending: Ending, tools: usize) -> &'static str {
    match (ending.truncated, tools) {
        (true, _) => "length",
        (false, 0) => "stop",
        (false, _) => "tool_calls",
    }
}

fn usage(ending: Ending) -> Value {
    let total = ending.input_tokens + ending.output_tokens;
    json!({
        "prompt_tokens": ending.input_tokens, "prompt_tokens_details": {"cached_tokens": ending.cache_read},
        "completion_tokens": ending.output_tokens, "total_tokens": total,
    })
}
