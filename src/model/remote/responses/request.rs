//! Writes a request's body.

use super::ITEMS;
use crate::{
    chat::{Answer, Entry, Prompt},
    model::{
        Request, ToolSpec,
        remote::{Body, Call, draft::fields_of, habits::Format},
    },
};
use serde::Serialize;
use serde_json::{Value, json};

/// The protocol takes no lower limit.
const FEWEST_TOKENS: u32 = 16;

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    spec: &'a ToolSpec,
    /// Strict is the default here, and makes every argument required.
    strict: bool,
}

pub(in crate::model::remote) fn body<'a>(call: &Call<'a>) -> Body<impl Serialize + use<'a>> {
    let Call { request, habits, tools, max_tokens } = *call;
    let mut fields =
        json!({"model": habits.model, "stream": true, "store": false, "include": ["reasoning.encrypted_content"]});
    if !request.system.is_empty() {
        fields["instructions"] = request.instructions().into();
    }
    let items = request.entries.iter().flat_map(|entry| match entry {
        Entry::User(prompt) => vec![user(prompt, request)],
        Entry::Assistant(answer) => assistant(answer, call),
        Entry::Tool(result) => {
            vec![json!({"type": "function_call_output", "call_id": call.call_id(&result.call_id), "output": result.output})]
        }
    });
    fields["input"] = items.collect();
    if let Some(temperature) = call.temperature() {
        fields["temperature"] = temperature.into();
    }
    if let Some(limit) = max_tokens {
        fields["max_output_tokens"] = limit.max(FEWEST_TOKENS).into();
    }
    if let Some(schema) = request.schema.as_ref().filter(|_| habits.format == Format::Schema) {
        fields["text"] = json!({"format": {"type": "json_schema", "name": "reply", "strict": true, "schema": schema}});
    }
    if request.forbids_calls && !tools.is_empty() {
        fields["tool_choice"] = "none".into();
    }
    Body { fields, tools: tools.iter().map(|spec| Tool { spec, strict: false }).collect() }
}

/// An operator's `reasoning_effort` has another place in this protocol.
pub fn rename_effort(fields: &mut Value) {
    if let Some(effort) = fields.as_object_mut().and_then(|fields| fields.remove("reasoning_effort")) {
        fields["reasoning"] = json!({"effort": effort});
    }
}

fn user(prompt: &Prompt, request: &Request) -> Value {
    let image = |(mime, data)| json!({"type": "input_image", "image_url": format!("data:{mime};base64,{data}"), "detail": "auto"});
    let text = json!({"type": "input_text", "text": prompt.text});
    json!({"role": "user", "content": Value::from_iter([text].into_iter().chain(request.images_of(prompt).map(image)))})
}

fn assistant(answer: &Answer, call: &Call) -> Vec<Value> {
    let mut items = match fields_of(call, &answer.provider_fields).remove(ITEMS) {
        Some(Value::Array(reasoning)) => reasoning,
        _ => Vec::new(),
    };
    if !answer.text.is_empty() {
        // Without it, the model takes a remark beside a call for a finished answer.
        let phase = if answer.calls.is_empty() { "final_answer" } else { "commentary" };
        items.push(json!({"role": "assistant", "content": answer.text, "phase": phase}));
    }
    items.extend(answer.calls.iter().map(|made| {
        let (id, arguments) = (call.call_id(&made.id), made.arguments.to_string());
        json!({"type": "function_call", "call_id": id, "name": made.name, "arguments": arguments})
    }));
    items
}
