//! Writes a request's body.

use crate::{
    chat::{Answer, Entry, Prompt, ToolCall},
    model::{
        Request, ToolSpec,
        remote::{
            Body, Call,
            draft::fields_of,
            habits::{Format, Reasoning},
        },
    },
};
use serde::Serialize;
use serde_json::{Value, json};

/// Gemini takes this in place of a signature, for a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "lowercase")]
enum Tool<'a> {
    Function(&'a ToolSpec),
}

pub(in crate::model::remote) fn body<'a>(call: &Call<'a>) -> Body<impl Serialize + use<'a>> {
    let Call { request, habits, tools, max_tokens } = *call;
    let system = (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.instructions()}));
    let mut history: Vec<Value> = Vec::new();
    for entry in &request.entries {
        let follows_no_answer = history.last().is_some_and(|last| last["role"] != "assistant");
        if habits.alternates && follows_no_answer && matches!(entry, Entry::User(_)) {
            history.push(assistant(&Answer::text("(No answer was given.)"), call));
        }
        history.push(match entry {
            Entry::User(prompt) => user(prompt, request),
            Entry::Assistant(answer) => assistant(answer, call),
            Entry::Tool(result) => {
                json!({"role": "tool", "tool_call_id": call.call_id(&result.call_id), "content": result.output})
            }
        });
    }
    let mut fields = json!({"model": habits.model, "stream": true});
    fields["messages"] = system.into_iter().chain(history).collect();
    if habits.counts_usage {
        fields["stream_options"] = json!({"include_usage": true});
    }
    if let Some(temperature) = call.temperature() {
        fields["temperature"] = temperature.into();
    }
    if let Some(limit) = max_tokens {
        fields[if habits.renames_limit { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
    }
    match (&request.schema, habits.format) {
        (Some(schema), Format::Schema) => {
            let described = json!({"name": "reply", "strict": true, "schema": schema});
            fields["response_format"] = json!({"type": "json_schema", "json_schema": described});
        }
        (Some(_), Format::AnyJson) => fields["response_format"] = json!({"type": "json_object"}),
        _ => {}
    }
    // Local servers ignore `tool_choice`.
    let tools = tools.iter().filter(|_| !request.forbids_calls);
    Body { fields, tools: tools.map(|tool| Tool::Function(tool)).collect() }
}

fn user(prompt: &Prompt, request: &Request) -> Value {
    let image = |(mime, data)| json!({"type": "image_url", "image_url": {"url": format!("data:{mime};base64,{data}")}});
    let mut parts: Vec<_> = request.images_of(prompt).map(image).collect();
    // Servers of text-only models often refuse a list of parts.
    if parts.is_empty() {
        return json!({"role": "user", "content": prompt.text});
    }
    if !prompt.text.is_empty() {
        parts.insert(0, json!({"type": "text", "text": prompt.text}));
    }
    json!({"role": "user", "content": parts})
}

fn assistant(answer: &Answer, call: &Call) -> Value {
    let (habits, mut fields) = (call.habits, fields_of(call, &answer.provider_fields));
    fields.retain(|key, _| {
        key != super::super::responses::ITEMS
            && (habits.reasoning != Reasoning::Refused || !key.starts_with("reasoning"))
    });
    let mut message = Value::Object(fields);
    // An empty one is refused, and the model would copy any words.
    if habits.reasoning == Reasoning::Demanded && message["reasoning_content"].as_str().is_none_or(str::is_empty) {
        message["reasoning_content"] = " ".into();
    }
    message["role"] = "assistant".into();
    message["content"] = answer.text.as_str().into();
    if !answer.calls.is_empty() {
        let mut calls: Vec<_> = answer.calls.iter().map(|made| tool_call(made, call)).collect();
        if habits.wants_signatures && !calls[0]["extra_content"]["google"]["thought_signature"].is_string() {
            calls
                .iter_mut()
                .for_each(|made| made["extra_content"] = json!({"google": {"thought_signature": UNSIGNED}}));
        }
        message["tool_calls"] = calls.into();
    }
    message
}

fn tool_call(made: &ToolCall, call: &Call) -> Value {
    let mut written = Value::Object(fields_of(call, &made.provider_fields));
    written["id"] = call.call_id(&made.id).into();
    written["type"] = "function".into();
    written["function"] = json!({"name": made.name, "arguments": made.arguments.to_string()});
    written
}
