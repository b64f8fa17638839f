//! Reads a reply. Unknown events and blocks are skipped, as the protocol asks.

use super::THINKING;
use crate::model::{
    ModelError, OnText,
    remote::draft::{Decoder, Draft, DraftCall, append, list_at, text_at},
};
use serde_json::{Map, Value};

#[derive(Debug, Default)]
pub struct AnthropicDecoder {
    draft: Draft,
    thinking: Vec<Map<String, Value>>,
    is_done: bool,
}

impl Decoder for AnthropicDecoder {
    fn read(&mut self, data: &str, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        let Ok(event) = serde_json::from_str::<Value>(data) else { return Ok(()) };
        let index = event["index"].as_u64();
        match text_at(&event, "type") {
            _ if event["error"].is_object() => return Err(ModelError::from_event(&event)),
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => self.begin_block(index, &event["content_block"], on_text)?,
            "content_block_delta" => self.read_delta(index, &event["delta"], on_text),
            "message_delta" => {
                self.count(&event["usage"]);
                self.stop(text_at(&event["delta"], "stop_reason"))?;
            }
            "message_stop" => (self.is_done, self.draft.is_complete) = (true, true),
            "message" => {
                list_at(&event, "content").iter().try_for_each(|block| self.begin_block(None, block, on_text))?;
                self.count(&event["usage"]);
                self.stop(text_at(&event, "stop_reason"))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.is_done
    }

    fn finish(mut self) -> Draft {
        if !self.thinking.is_empty() {
            self.draft.fields.insert(THINKING.to_owned(), self.thinking.into());
        }
        self.draft
    }
}

impl AnthropicDecoder {
    fn begin_block(&mut self, index: Option<u64>, block: &Value, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        match text_at(block, "type") {
            "text" => self.draft.write(text_at(block, "text"), on_text),
            "thinking" | "redacted_thinking" => self.thinking.extend(block.as_object().cloned()),
            "tool_use" => {
                // A streamed call begins with an empty input, and its real one follows in pieces.
                let is_whole = block["input"].as_object().is_some_and(|input| !input.is_empty());
                let arguments = if is_whole { block["input"].to_string() } else { String::new() };
                let (id, name) = (text_at(block, "id").to_owned(), text_at(block, "name").to_owned());
                self.draft.begin_call(DraftCall { index, id, name, arguments, ..DraftCall::default() })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn read_delta(&mut self, index: Option<u64>, delta: &Value, on_text: &mut OnText<'_>) {
        match text_at(delta, "type").trim_end_matches("_delta") {
            "text" => self.draft.write(text_at(delta, "text"), on_text),
            "input_json" => {
                if let Some(call) = self.draft.calls.iter_mut().rfind(|call| call.index == index) {
                    call.arguments.push_str(text_at(delta, "partial_json"));
                }
            }
            key @ ("thinking" | "signature") => {
                if let Some(block) = self.thinking.last_mut() {
                    append(block, key, text_at(delta, key));
                }
            }
            _ => {}
        }
    }

    /// Counts are running totals, and cached input is counted apart from the rest.
    fn count(&mut self, usage: &Value) {
        let count = |key: &str| usage[key].as_u64().unwrap_or(0);
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
        let (counted, cache) = (&mut self.draft.usage, &mut self.draft.cache);
        (cache.written, cache.read) = (input[1].max(cache.written), input[2].max(cache.read));
        counted.prompt_tokens = input.into_iter().fold(0, u64::saturating_add).max(counted.prompt_tokens);
        counted.completion_tokens = count("output_tokens").max(counted.completion_tokens);
    }

    fn stop(&mut self, reason: &str) -> Result<(), ModelError> {
        if reason == "refusal" && self.draft.text.is_empty() {
            return Err(ModelError::Refused("the model declined to answer".to_owned()));
        }
        self.draft.is_complete |= !reason.is_empty();
        self.draft.is_truncated |= matches!(reason, "max_tokens" | "model_context_window_exceeded");
        Ok(())
    }
}
