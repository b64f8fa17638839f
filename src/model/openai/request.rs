//! Writes a request's body.

use crate::{
    chat::{Answer, Entry, Prompt},
    config::ModelSettings,
    model::{Request, ToolSpec, draft::fields_of, error::ROLES_MUST_ALTERNATE},
};
use serde::Serialize;
use serde_json::{Value, json};

/// Many servers default to 1. At 0, some reasoning models repeat themselves for ever.
const LOW_TEMPERATURE: f64 = 0.2;
/// As Ollama and vLLM say it.
const NO_TOOLS: [&str; 2] = ["does not support tools", "--enable-auto-tool-choice"];

/// Where servers differ in what they accept.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// It takes `max_completion_tokens` in place of `max_tokens`.
    pub renames_limit: bool,
    pub asks_for_usage: bool,
    pub takes_tools: bool,
    pub takes_temperature: bool,
    /// It wants an answer before each user's message but the first, even after a turn that failed.
    pub alternates: bool,
}

impl Dialect {
    /// Adapts to a refusal; false if there was nothing to learn from it.
    pub fn learn(&mut self, refusal: &str) -> bool {
        if !self.renames_limit && refusal.contains("max_completion_tokens") {
            self.renames_limit = true;
        } else if self.asks_for_usage && refusal.contains("stream_options") {
            self.asks_for_usage = false;
        } else if self.takes_tools && NO_TOOLS.iter().any(|words| refusal.contains(words)) {
            tracing::warn!(refusal, "the model takes no tools, so the agent can only talk");
            self.takes_tools = false;
        } else if self.takes_temperature && refusal.to_lowercase().contains("temperature") {
            self.takes_temperature = false;
        } else if !self.alternates && refusal.contains(ROLES_MUST_ALTERNATE) {
            self.alternates = true;
        } else {
            return false;
        }
        true
    }
}

/// The tools are borrowed: their schemas are most of a short request, and the same every time.
#[derive(Serialize)]
pub struct Body<'a> {
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "lowercase")]
enum Tool<'a> {
    Function { name: &'a str, description: &'a str, parameters: &'a Value },
}

pub fn body<'a>(settings: &ModelSettings, dialect: Dialect, request: &'a Request) -> Body<'a> {
    let model = settings.model_name();
    let system = (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system}));
    let mut history: Vec<Value> = Vec::new();
    for entry in &request.entries {
        let follows_no_answer = history.last().is_some_and(|last| last["role"] != "assistant");
        if dialect.alternates && follows_no_answer && matches!(entry, Entry::User(_)) {
            history.push(json!({"role": "assistant", "content": "(No answer was given.)"}));
        }
        history.push(match entry {
            Entry::User(prompt) => user(prompt, request),
            Entry::Assistant(answer) => assistant(answer, model),
            Entry::Tool(result) => json!({"role": "tool", "tool_call_id": result.call_id, "content": result.output}),
        });
    }
    let mut body = json!({"model": model, "stream": true});
    body["messages"] = system.into_iter().chain(history).collect();
    if dialect.asks_for_usage {
        body["stream_options"] = json!({"include_usage": true});
    }
    if request.is_exact && dialect.takes_temperature {
        body["temperature"] = LOW_TEMPERATURE.into();
    }
    if let Some(limit) = request.max_tokens.or(settings.max_output_tokens) {
        body[if dialect.renames_limit { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
    }
    Body { fields: body, tools: request.tools.iter().filter(|_| dialect.takes_tools).map(tool).collect() }
}

fn tool(ToolSpec { name, description, parameters }: &ToolSpec) -> Tool<'_> {
    Tool::Function { name, description, parameters }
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

fn assistant(answer: &Answer, model: &str) -> Value {
    let mut message = Value::Object(fields_of(model, &answer.provider_fields));
    message["role"] = "assistant".into();
    message["content"] = answer.text.as_str().into();
    if !answer.calls.is_empty() {
        let calls = answer.calls.iter().map(|call| {
            let mut written = Value::Object(fields_of(model, &call.provider_fields));
            written["id"] = call.id.as_str().into();
            written["type"] = "function".into();
            written["function"] = json!({"name": call.name, "arguments": call.arguments.to_string()});
            written
        });
        message["tool_calls"] = calls.collect();
    }
    message
}
