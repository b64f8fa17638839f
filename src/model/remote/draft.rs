//! A reply while it is being put together from a stream.

use super::Call;
use crate::{
    chat::{Answer, Entry, ToolCall, Usage, strip_reasoning},
    model::{CacheUse, ModelError, OnText, Reply, Request, fresh_call_id, tool_name},
};
use serde_json::{Map, Value};

const MAX_CALLS: usize = 128;

/// Reads one protocol's events. It does no I/O, and skips what it does not understand.
pub trait Decoder: Default + Send {
    /// Reads one event's data, or a whole reply from a server that does not stream.
    fn read(&mut self, data: &str, on_text: &mut OnText<'_>) -> Result<(), ModelError>;

    /// The stream's last event has been read.
    fn is_done(&self) -> bool;

    fn finish(self) -> Draft;
}

#[derive(Debug, Default, PartialEq)]
pub struct Draft {
    pub text: String,
    pub calls: Vec<DraftCall>,
    /// What the provider wants sent back with this answer.
    pub fields: Map<String, Value>,
    pub usage: Usage,
    pub cache: CacheUse,
    pub is_from_ollama: bool,
    /// The model said that it had finished. Otherwise the stream was cut.
    pub is_complete: bool,
    pub is_truncated: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct DraftCall {
    /// The number by which the stream refers to it.
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
    pub fields: Map<String, Value>,
}

impl Draft {
    pub(super) fn write(&mut self, text: &str, on_text: &mut OnText<'_>) {
        if !text.is_empty() {
            self.text.push_str(text);
            on_text(text);
        }
    }

    pub(super) fn begin_call(&mut self, call: DraftCall) -> Result<usize, ModelError> {
        if self.calls.len() == MAX_CALLS {
            return Err(ModelError::BrokenToolCall);
        }
        self.calls.push(call);
        Ok(self.calls.len() - 1)
    }

    /// Provider fields are filed under `model`, since any other model may refuse them.
    pub fn into_reply(self, model: &str, request: &Request) -> Result<Reply, ModelError> {
        let mut calls: Vec<ToolCall> = Vec::new();
        for call in self.calls {
            let arguments = match call.arguments.trim() {
                "" if !self.is_truncated => Some(Map::new()),
                written => read_arguments(written),
            };
            let arguments = arguments.filter(|_| !call.name.is_empty()).ok_or(ModelError::BrokenToolCall)?.into();
            // Some servers give no ids, and some give the same ones in every reply.
            let is_taken = calls_in(request).chain(&calls).any(|earlier| earlier.id == call.id);
            let id = if call.id.is_empty() || is_taken { fresh_call_id() } else { call.id };
            // An invented name goes back with every later request, so it must be one that providers take.
            calls.push(ToolCall {
                id,
                name: tool_name(&call.name),
                arguments,
                provider_fields: filed(model, call.fields),
            });
        }
        let answer = Answer { text: strip_reasoning(&self.text), calls, provider_fields: filed(model, self.fields) };
        Ok(Reply {
            answer,
            usage: self.usage,
            cache: self.cache,
            is_truncated: self.is_truncated,
            used_fallback: false,
        })
    }
}

fn calls_in(request: &Request) -> impl Iterator<Item = &ToolCall> {
    request.entries.iter().flat_map(|entry| match entry {
        Entry::Assistant(answer) => answer.calls.as_slice(),
        _ => &[],
    })
}

fn read_arguments(written: &str) -> Option<Map<String, Value>> {
    match serde_json::from_str(written).ok()? {
        Value::Object(arguments) => Some(arguments),
        Value::Null => Some(Map::new()),
        Value::String(encoded_twice) => serde_json::from_str(&encoded_twice).ok(),
        _ => None,
    }
}

fn filed(model: &str, fields: Map<String, Value>) -> Map<String, Value> {
    if fields.is_empty() { fields } else { Map::from_iter([(model.to_owned(), fields.into())]) }
}

/// The provider fields that the model itself wrote.
pub(super) fn fields_of(call: &Call, stored: &Map<String, Value>) -> Map<String, Value> {
    let own = stored.get(&call.habits.model).filter(|_| !call.habits.has_stale_reasoning);
    own.and_then(Value::as_object).cloned().unwrap_or_default()
}

/// Adds a streamed piece to the text at `key`.
pub(super) fn append(fields: &mut Map<String, Value>, key: &str, piece: &str) {
    match fields.get_mut(key) {
        Some(Value::String(text)) => text.push_str(piece),
        _ => drop(fields.insert(key.to_owned(), piece.into())),
    }
}

/// The text at `key`, or nothing where a server sent null or left it out.
pub(super) fn text_at<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

pub(super) fn list_at<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}
