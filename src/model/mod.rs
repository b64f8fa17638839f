//! Language models: OpenAI-compatible servers, Anthropic, and the starter model that runs in process.

mod anthropic;
mod draft;
mod error;
mod http;
mod openai;
mod profile;
mod retry;
#[cfg(feature = "starter")]
mod starter;
mod transcribe;

pub use anthropic::AnthropicDecoder;
pub use draft::{Decoder, Draft, DraftCall, tool_name};
pub use error::ModelError;
pub use openai::OpenAiDecoder;
pub use profile::{Models, Profile};
pub use transcribe::Transcriber;

use crate::chat::{Answer, BlobId, Entry, Prompt, Usage};
use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use std::{collections::HashMap, sync::Arc};

/// Receives a reply's text as it is written, reasoning tags and all.
pub type OnText<'a> = dyn for<'t> FnMut(&'t str) + Send + 'a;

#[async_trait]
trait Model: Send + Sync {
    /// One attempt. Dropping the future stops it.
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError>;

    /// Does ahead of time whatever would make the first call slow.
    async fn prepare(&self) -> anyhow::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub system: String,
    pub entries: Vec<Entry>,
    /// The content of those of the prompts' files that the model is shown.
    pub images: HashMap<BlobId, Vec<u8>>,
    pub tools: Arc<[ToolSpec]>,
    pub max_tokens: Option<u32>,
    /// The reply should be faithful rather than varied.
    pub is_exact: bool,
    /// Starter only: what it writes is exactly one of these.
    pub choices: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Its text is free of reasoning.
    pub answer: Answer,
    pub usage: Usage,
    /// The output limit cut the answer short.
    pub is_truncated: bool,
    pub used_fallback: bool,
}

/// About four ASCII characters make a token, and any other character makes one.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(4) + text.chars().count() - ascii
}

impl Request {
    /// The media type and the Base64 content of each image that is shown with `prompt`.
    fn images_of<'a>(&'a self, prompt: &'a Prompt) -> impl Iterator<Item = (&'a str, String)> {
        prompt.files.iter().filter_map(|file| Some((&*file.mime, BASE64_STANDARD.encode(self.images.get(&file.blob)?))))
    }

    fn estimated_tokens(&self) -> usize {
        const IMAGE_TOKENS: usize = 1000;
        let entries: usize = self.entries.iter().map(estimate_entry).sum();
        estimate_tokens(&self.system) + entries + estimate_tools(&self.tools) + self.images.len() * IMAGE_TOKENS
    }
}

pub fn estimate_entry(entry: &Entry) -> usize {
    match entry {
        Entry::User(prompt) => estimate_tokens(&prompt.text),
        Entry::Assistant(answer) => estimate_answer(answer),
        Entry::Tool(result) => estimate_tokens(&result.output),
    }
}

pub fn estimate_tools(tools: &[ToolSpec]) -> usize {
    tools.iter().map(|tool| estimate_tokens(&format!("{} {} {}", tool.name, tool.description, tool.parameters))).sum()
}

fn estimate_answer(answer: &Answer) -> usize {
    let calls = answer.calls.iter().map(|call| estimate_tokens(&call.arguments.to_string()));
    estimate_tokens(&answer.text) + calls.sum::<usize>()
}
