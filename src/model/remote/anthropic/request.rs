//! Writes a request's body.

use super::{PREFIX, THINKING};
use crate::{
    chat::{Answer, Entry, Prompt, ToolResult},
    model::{
        Request, ToolSpec, images,
        remote::{Body, Call, draft::fields_of, habits::Format},
        schema,
    },
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Also gives the digest that the answer's thinking will be bound to.
pub(in crate::model::remote) fn body(call: &Call) -> (Body<Value>, String) {
    let Call { request, habits, tools, max_tokens } = *call;
    let mut tools: Vec<_> = tools.iter().map(|spec| tool(spec)).collect();
    let mut prefix = Prefix(Sha256::new_with_prefix(&*request.instructions()));
    prefix.add(&tools);
    let mut turns = turns(call, &mut prefix);
    // Writing to the cache costs extra, and only a thread comes back with the same beginning.
    if habits.caches && !request.is_exact {
        let last_block = turns.last_mut().and_then(|(_, blocks)| blocks.last_mut());
        for end in tools.last_mut().into_iter().chain(last_block) {
            end["cache_control"] = json!({"type": "ephemeral"});
        }
    }
    let mut fields = json!({"model": habits.model, "stream": true, "max_tokens": max_tokens});
    fields["messages"] = turns.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks})).collect();
    if !request.system.trim().is_empty() {
        fields["system"] = request.instructions().into();
    }
    if let Some(temperature) = call.temperature() {
        fields["temperature"] = temperature.into();
    }
    if let Some(wanted) = request.schema.as_ref().filter(|_| habits.format == Format::Schema) {
        fields["output_config"] = json!({"format": {"type": "json_schema", "schema": schema::without_counts(wanted)}});
    }
    if request.forbids_calls && !tools.is_empty() {
        fields["tool_choice"] = json!({"type": "none"});
    }
    (Body { fields, tools }, prefix.digest())
}

/// All of a request so far.
struct Prefix(Sha256);

impl Prefix {
    fn add(&mut self, parts: &[Value]) {
        self.0.update(images::unmarked(&serde_json::to_string(parts).unwrap_or_default()));
    }

    fn digest(&self) -> String {
        format!("{:.16x}", self.0.clone().finalize())
    }
}

fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Value {
    json!({"name": name, "description": description, "input_schema": parameters})
}

/// Roles must alternate, beginning with the user, and no message may be empty.
fn turns(call: &Call, prefix: &mut Prefix) -> Vec<(&'static str, Vec<Value>)> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for entry in &call.request.entries {
        let (role, blocks) = match entry {
            Entry::User(prompt) => ("user", user(prompt, call.request)),
            Entry::Assistant(answer) => ("assistant", assistant(answer, call, prefix)),
            Entry::Tool(result) => ("user", vec![tool_result(result)]),
        };
        prefix.add(&blocks);
        match turns.last_mut() {
            _ if blocks.is_empty() => {}
            Some((last, earlier)) if *last == role => earlier.extend(blocks),
            None if role == "assistant" => turns.extend([("user", vec![silence()]), (role, blocks)]),
            _ => turns.push((role, blocks)),
        }
    }
    turns
}

fn user(prompt: &Prompt, request: &Request) -> Vec<Value> {
    let image = |(mime, data)| json!({"type": "image", "source": {"type": "base64", "media_type": mime, "data": data}});
    let blocks: Vec<_> = request.images_of(prompt).map(image).chain(text(&prompt.text)).collect();
    if blocks.is_empty() { vec![silence()] } else { blocks }
}

fn assistant(answer: &Answer, call: &Call, prefix: &Prefix) -> Vec<Value> {
    let mut fields = fields_of(call, &answer.provider_fields);
    let mut blocks = match (fields.remove(THINKING), fields.get(PREFIX)) {
        (Some(Value::Array(thinking)), Some(bound_to)) if *bound_to == prefix.digest() => thinking,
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
