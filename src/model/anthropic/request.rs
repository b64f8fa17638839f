//! Writes a request's body.

use super::THINKING;
use crate::{
    chat::{Answer, Entry, Prompt, ToolResult},
    config::ModelSettings,
    model::{Request, ToolSpec, draft::fields_of},
};
use serde_json::{Value, json};

/// The protocol demands a limit.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub fn body(settings: &ModelSettings, request: &Request) -> Value {
    let model = settings.model_name();
    let max_tokens = request.max_tokens.or(settings.max_output_tokens).unwrap_or(DEFAULT_MAX_TOKENS);
    let mut body = json!({"model": model, "stream": true, "max_tokens": max_tokens});
    body["messages"] = messages(model, request).collect();
    if !request.system.trim().is_empty() {
        body["system"] = request.system.as_str().into();
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    body
}

fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({"name": name, "description": description, "input_schema": parameters})
}

/// Roles must alternate, beginning with the user, and no message may be empty.
fn messages(model: &str, request: &Request) -> impl Iterator<Item = Value> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for entry in &request.entries {
        let (role, blocks) = match entry {
            Entry::User(prompt) => ("user", user(prompt, request)),
            Entry::Assistant(answer) => ("assistant", assistant(answer, model)),
            Entry::Tool(result) => ("user", vec![tool_result(result)]),
        };
        match turns.last_mut() {
            _ if blocks.is_empty() => {}
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            None if role == "assistant" => turns.extend([("user", vec![silence()]), (role, blocks)]),
            _ => turns.push((role, blocks)),
        }
    }
    turns.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks}))
}

fn user(prompt: &Prompt, request: &Request) -> Vec<Value> {
    let image = |(mime, data)| json!({"type": "image", "source": {"type": "base64", "media_type": mime, "data": data}});
    let blocks: Vec<_> = request.images_of(prompt).map(image).chain(text(&prompt.text)).collect();
    if blocks.is_empty() { vec![silence()] } else { blocks }
}

fn assistant(answer: &Answer, model: &str) -> Vec<Value> {
    let mut blocks = match fields_of(model, &answer.provider_fields).remove(THINKING) {
        Some(Value::Array(thinking)) => thinking,
        _ => Vec::new(),
    };
    blocks.extend(text(&answer.text));
    for call in &answer.calls {
        blocks.push(json!({"type": "tool_use", "id": call_id(&call.id), "name": call.name, "input": call.arguments}));
    }
    blocks
}

fn tool_result(ToolResult { call_id: id, output, success, .. }: &ToolResult) -> Value {
    let content = if output.trim().is_empty() { "(no output)" } else { output };
    json!({"type": "tool_result", "tool_use_id": call_id(id), "content": content, "is_error": !success})
}

fn text(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn silence() -> Value {
    json!({"type": "text", "text": "…"})
}

/// Another provider's ids, such as `functions.search:0`, hold characters that this one refuses.
fn call_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
