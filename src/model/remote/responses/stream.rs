//! Reads a reply. Text comes from the deltas, and all else from the finished items.

use super::ITEMS;
use crate::model::{
    ModelError, OnText,
    remote::draft::{Decoder, Draft, DraftCall, list_at, text_at},
};
use serde_json::{Value, json};

#[derive(Debug, Default)]
pub struct ResponsesDecoder {
    draft: Draft,
    reasoning: Vec<Value>,
    has_items: bool,
    /// Some of the message that is being written came as deltas.
    is_mid_message: bool,
}

impl Decoder for ResponsesDecoder {
    fn read(&mut self, data: &str, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        let Ok(event) = serde_json::from_str::<Value>(data) else { return Ok(()) };
        match text_at(&event, "type") {
            _ if event["error"].is_object() => return Err(ModelError::from_event(&event)),
            "error" => return Err(ModelError::from_event(&json!({"error": event}))),
            "response.output_text.delta" | "response.refusal.delta" => self.write(text_at(&event, "delta"), on_text),
            "response.output_item.done" => self.read_item(&event["item"], on_text)?,
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.end(&event["response"], on_text)?
            }
            _ if event["object"] == "response" => self.end(&event, on_text)?,
            _ => {}
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.draft.is_complete
    }

    fn finish(mut self) -> Draft {
        if !self.reasoning.is_empty() {
            self.draft.fields.insert(ITEMS.to_owned(), self.reasoning.into());
        }
        self.draft
    }
}

impl ResponsesDecoder {
    fn write(&mut self, text: &str, on_text: &mut OnText<'_>) {
        if !std::mem::replace(&mut self.is_mid_message, true) && !self.draft.text.is_empty() {
            self.draft.write("\n\n", on_text);
        }
        self.draft.write(text, on_text);
    }

    fn read_item(&mut self, item: &Value, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        self.has_items = true;
        match text_at(item, "type") {
            "message" => {
                if !self.is_mid_message {
                    let parts = list_at(item, "content").iter();
                    self.write(
                        &String::from_iter(parts.flat_map(|part| [text_at(part, "text"), text_at(part, "refusal")])),
                        on_text,
                    );
                }
                self.is_mid_message = false;
            }
            "function_call" => {
                let [id, name, arguments] = ["call_id", "name", "arguments"].map(|key| text_at(item, key).to_owned());
                self.draft.begin_call(DraftCall { id, name, arguments, ..DraftCall::default() })?;
            }
            // Without its content, the provider would look for it in a store that does not have it.
            "reasoning" if item["encrypted_content"].is_string() => self.reasoning.push(json!({
                "type": "reasoning",
                "id": item["id"],
                "summary": list_at(item, "summary"),
                "encrypted_content": item["encrypted_content"],
            })),
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, response: &Value, on_text: &mut OnText<'_>) -> Result<(), ModelError> {
        if response["error"].is_object() || response["status"] == "failed" {
            return Err(ModelError::from_event(&json!({"error": response["error"]})));
        }
        if !self.has_items {
            list_at(response, "output").iter().try_for_each(|item| self.read_item(item, on_text))?;
        }
        if response["incomplete_details"]["reason"] == "content_filter" && self.draft.text.is_empty() {
            return Err(ModelError::Refused("the provider's content filter stopped it".to_owned()));
        }
        let (draft, usage) = (&mut self.draft, &response["usage"]);
        let count = |value: &Value| value.as_u64().unwrap_or(0);
        (draft.usage.prompt_tokens, draft.usage.completion_tokens) =
            (count(&usage["input_tokens"]), count(&usage["output_tokens"]));
        draft.cache.read = count(&usage["input_tokens_details"]["cached_tokens"]);
        (draft.is_complete, draft.is_truncated) = (true, response["status"] == "incomplete");
        Ok(())
    }
}
