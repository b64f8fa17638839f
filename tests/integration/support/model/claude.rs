//! What Claude ties to the beginning of a request: its thinking, and its cache.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::{Value, json};

use super::{
    prompt::{list, string},
    refusal::invalid,
    reply::Ending,
};
use crate::support::{call::Call, faults::Canned};

/// How every signature of ours begins.
pub(super) const SIGNED: &str = "test-signature";
const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

/// A fingerprint of the tools, the system prompt and the first `count` messages.
fn prefix(body: &Value, count: usize) -> u64 {
    let contents = list(&body["messages"])[..count].iter().map(|message| &message["content"]);
    let mut hasher = DefaultHasher::new();
    for content in [&body["tools"], &body["system"]].into_iter().chain(contents) {
        Value::from(lasting_blocks(content)).to_string().hash(&mut hasher);
    }
    hasher.finish()
}

/// Cache marks and earlier thinking may come and go.
fn lasting_blocks(content: &Value) -> Vec<Value> {
    if let Some(text) = content.as_str() {
        return vec![json!({"type": "text", "text": text})];
    }
    let mut blocks: Vec<Value> = list(content).iter().filter(|block| block["type"] != "thinking").cloned().collect();
    for block in blocks.iter_mut().filter_map(Value::as_object_mut) {
        block.remove("cache_control");
    }
    blocks
}

/// The signature of a thought that follows the first `count` messages.
pub(super) fn signature(body: &Value, count: usize) -> String {
    format!("{SIGNED}-{:x}", prefix(body, count))
}

pub(super) fn unbound_thinking(call: &Call) -> Option<Canned> {
    let body = &call.body;
    if body["thinking"]["block_binding"]["prefix_mismatch_behavior"] == "drop_block" {
        let is_enabled = call.header("anthropic-beta").is_some_and(|betas| betas.contains(BINDING_BETA));
        let is_taken = is_enabled && body["thinking"]["type"] == "adaptive";
        return (!is_taken).then(|| invalid("thinking.block_binding: Extra inputs are not permitted"));
    }
    list(&body["messages"]).iter().enumerate().find_map(|(index, message)| {
        let block = list(&message["content"])
            .iter()
            .position(|block| block["type"] == "thinking" && string(&block["signature"]) != signature(body, index))?;
        Some(invalid(&format!(
            "messages.{index}.content.{block}: Invalid `signature` in `thinking` block. The block is bound to a \
             different conversation. Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to \
             \"drop_block\"."
        )))
    })
}

/// The tokens of each request that was cached. Only a mark that covers the whole thread counts.
#[derive(Default)]
pub(super) struct Cache(HashMap<u64, u64>);

impl Cache {
    /// Divides the scripted input tokens into those read from the cache and those written to it.
    pub fn consult(&mut self, body: &Value, ending: &mut Ending) {
        let messages = list(&body["messages"]);
        let last_blocks = messages.last().map(|message| list(&message["content"])).unwrap_or_default();
        if !last_blocks.iter().chain([body]).any(|marked| marked["cache_control"]["type"] == "ephemeral") {
            return;
        }
        let known = (1..=messages.len()).rev().find_map(|count| self.0.get(&prefix(body, count)).copied());
        ending.cache_read = known.unwrap_or(0).min(ending.input_tokens);
        ending.cache_written = ending.input_tokens - ending.cache_read;
        self.0.insert(prefix(body, messages.len()), ending.input_tokens);
    }
}
