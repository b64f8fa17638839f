//! Reads a reply. Any field may be missing, null or of another type, so none is required.

use crate::model::{
    ModelError, OnText,
    remote::draft::{Decoder, Draft, DraftCall, append, list_at, text_at},
};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

#[derive(Debug, Default)]
pub struct OpenAiDecoder {
    draft: Draft,
    details: Vec<Map<String, Value>>,
    is_done: bool,
}

impl Decoder for OpenAiDecoder {
    fn read(&mut self, data: &str, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        if data.trim() == "[DONE]" {
            (self.is_done, self.draft.is_complete) = (true, true);
        }
        let Ok(event) = serde_json::from_str::<Value>(data) else { return Ok(()) };
        if event["error"].is_object() || !text_at(&event, "error").is_empty() || event["object"] == "error" {
            return Err(ModelError::from_event(&event));
        }
        let choice = &event["choices"][0];
        for usage in [&choice["usage"], &event["x_groq"]["usage"], &event["usage"]] {
            let count = |key: &str, so_far: u64| usage[key].as_u64().unwrap_or(0).max(so_far);
            let counted = &mut self.draft.usage;
            counted.prompt_tokens = count("prompt_tokens", counted.prompt_tokens);
            counted.completion_tokens = count("completion_tokens", counted.completion_tokens);
            let details = &usage["prompt_tokens_details"];
            let cached = [&details["cached_tokens"], &usage["prompt_cache_hit_tokens"], &usage["cached_tokens"]];
            self.draft.cache.read = cached.into_iter().filter_map(Value::as_u64).fold(self.draft.cache.read, u64::max);
        }
        self.draft.is_from_ollama |= event["system_fingerprint"] == "fp_ollama";
        if choice["delta"].is_object() {
            self.read_delta(&choice["delta"], on_text)?;
        } else if choice["message"].is_object() && self.draft.text.is_empty() && self.draft.calls.is_empty() {
            self.read_delta(&choice["message"], on_text)?;
            self.draft.is_complete = true;
        }
        match text_at(choice, "finish_reason") {
            "" | "null" => {}
            "error" | "insufficient_system_resource" => return Err(ModelError::Cut("the provider gave up".to_owned())),
            "content_filter" if self.draft.text.is_empty() => {
                return Err(ModelError::Refused("the provider's content filter stopped it".to_owned()));
            }
            reason => {
                self.draft.is_complete = true;
                self.draft.is_truncated |= matches!(reason, "length" | "model_length" | "max_tokens");
            }
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.is_done
    }

    fn finish(mut self) -> Draft {
        if !self.details.is_empty() {
            self.draft.fields.insert("reasoning_details".to_owned(), self.details.into());
        }
        self.draft
    }
}

impl OpenAiDecoder {
    fn read_delta(&mut self, delta: &Value, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        for key in ["reasoning_content", "reasoning"] {
            if let Some(piece) = delta[key].as_str() {
                append(&mut self.draft.fields, key, piece);
            }
        }
        list_at(delta, "reasoning_details").iter().filter_map(Value::as_object).for_each(|part| self.read_detail(part));
        keep_signatures(delta, &mut self.draft.fields);
        let parts = list_at(delta, "content").iter().filter(|part| part["type"] == "text");
        for text in parts.map(|part| text_at(part, "text")).chain(["content", "refusal"].map(|key| text_at(delta, key)))
        {
            self.draft.write(text, on_text);
        }
        list_at(delta, "tool_calls").iter().try_for_each(|piece| self.read_call(piece))
    }

    /// OpenRouter streams each block of reasoning in pieces, and wants it back whole.
    fn read_detail(&mut self, piece: &Map<String, Value>) {
        let continues = |block: &&mut Map<String, Value>| {
            !piece.contains_key("data") && ["type", "index"].iter().all(|key| block.get(*key) == piece.get(*key))
        };
        let Some(block) = self.details.last_mut().filter(continues) else { return self.details.push(piece.clone()) };
        for (key, value) in piece {
            match (key.as_str(), value) {
                ("text" | "summary" | "signature", Value::String(text)) => append(block, key, text),
                (_, Value::Null) => {}
                _ => drop(block.insert(key.clone(), value.clone())),
            }
        }
    }

    fn read_call(&mut self, piece: &Value) -> Result<(), ModelError> {
        let function = &piece["function"];
        let (index, id, name) = (piece["index"].as_u64(), text_at(piece, "id"), text_at(function, "name"));
        let arguments = match &function["arguments"] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            already_parsed => already_parsed.to_string(),
        };
        if id.is_empty() && name.is_empty() && arguments.is_empty() && piece["extra_content"].is_null() {
            return Ok(());
        }
        let at = match self.continued_call(index, id, name, &arguments) {
            Some(at) => at,
            None => self.draft.begin_call(DraftCall { index, ..DraftCall::default() })?,
        };
        let call = &mut self.draft.calls[at];
        if call.id.is_empty() {
            id.clone_into(&mut call.id);
        }
        // Some servers repeat the name in every piece.
        if call.name != name {
            call.name.push_str(name);
        }
        call.arguments.push_str(&arguments);
        keep_signatures(piece, &mut call.fields);
        Ok(())
    }

    /// The call that a piece belongs to. Servers may leave out the index or the id, or give all calls the same one.
    fn continued_call(&self, index: Option<u64>, id: &str, name: &str, arguments: &str) -> Option<usize> {
        let calls = &self.draft.calls;
        let fits = |call: &DraftCall| index.is_none() || call.index == index;
        let by_id = calls.iter().rposition(|call| fits(call) && !id.is_empty() && call.id == id);
        let at = by_id.or_else(|| calls.iter().rposition(fits))?;
        let call = &calls[at];
        if name.is_empty() {
            return Some(at);
        }
        let has_other_id = !id.is_empty() && !call.id.is_empty() && call.id != id;
        let is_marked = index.is_some() || !id.is_empty();
        let only_repeats = is_marked && call.name == name && arguments.is_empty();
        let is_whole = || call.arguments.trim_end().ends_with('}') && is_json(&call.arguments);
        (!has_other_id && (only_repeats || !is_whole())).then_some(at)
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Gemini refuses a history whose calls lack their thought signatures.
fn keep_signatures(source: &Value, fields: &mut Map<String, Value>) {
    for key in ["extra_content", "thought_signature"] {
        if !source[key].is_null() {
            fields.insert(key.to_owned(), source[key].clone());
        }
    }
}
