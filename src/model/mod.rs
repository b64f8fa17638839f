//! Language models: those behind HTTP, and the starter model that runs in process.

mod error;
mod images;
mod profile;
mod remote;
mod retry;
pub mod schema;
#[cfg(feature = "starter")]
mod starter;
mod time_words;
mod written_call;

pub use error::ModelError;
pub use profile::{Models, Profile};
pub use remote::{AnthropicDecoder, Decoder, Draft, OpenAiDecoder, ResponsesDecoder, Transcriber};
#[cfg(feature = "starter")]
pub use starter::act_as_fetcher;
pub use time_words::speaks_of_time;
pub use written_call::read_written_calls;

use crate::{
    chat::{Answer, BlobId, Entry, Prompt, Usage, short_id},
    store::StoredFile,
};
use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;
use std::{borrow::Cow, collections::HashMap, sync::Arc};

/// Receives a reply's text as it is written, reasoning tags and all.
pub type OnText<'a> = dyn for<'t> FnMut(&'t str) + Send + 'a;

#[async_trait]
pub trait Model: Send + Sync {
    /// One attempt. Dropping the future stops it.
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError>;

    /// The model that answers, which differs from the default once that is retired.
    fn name(&self) -> String;

    /// The most tokens that it is known to take.
    fn window(&self) -> Option<usize>;

    fn small_ollama_window(&self) -> Option<usize> {
        None
    }

    /// Those of `tools` that it is known not to take.
    fn left_out(&self, _tools: &[ToolSpec]) -> Vec<String> {
        Vec::new()
    }

    /// The chat models that its provider serves, the best default first.
    async fn served(&self) -> Result<Vec<String>, ModelError> {
        Ok(Vec::new())
    }

    /// Whether [`Model::prepare`] has nothing to download. It blocks.
    fn is_at_hand(&self) -> bool {
        true
    }

    /// Does ahead of time whatever would make the first call slow.
    async fn prepare(&self) -> anyhow::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub system: String,
    /// Further instructions, for the task at hand.
    pub brief: Option<String>,
    pub entries: Vec<Entry>,
    /// Those of the prompts' files that the model is shown.
    pub images: HashMap<BlobId, StoredFile>,
    pub tools: Arc<[ToolSpec]>,
    pub max_tokens: Option<u32>,
    /// The reply should be faithful rather than varied.
    pub is_exact: bool,
    /// The reply should be JSON of this schema, in which every field is required and no other is allowed.
    pub schema: Option<Value>,
    /// The model must answer in words, although the history may have calls.
    pub forbids_calls: bool,
    /// It serves a goal, which waits an outage out by itself, with no task held.
    pub can_wait: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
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
    pub cache: CacheUse,
    /// The output limit cut the answer short.
    pub is_truncated: bool,
    pub used_fallback: bool,
}

/// The prompt's tokens that have a price of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CacheUse {
    pub read: u64,
    pub written: u64,
}

/// `name`, within what providers take as a tool's name.
pub fn tool_name(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(64).collect()
}

fn fresh_call_id() -> String {
    format!("call_{}", short_id())
}

/// About four ASCII characters make a token, and any other character makes one.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(4) + text.chars().count() - ascii
}

impl Request {
    fn instructions(&self) -> Cow<'_, str> {
        self.brief.as_ref().map_or(Cow::Borrowed(&self.system), |brief| format!("{}\n\n{brief}", self.system).into())
    }

    /// The media type of each image that is shown with `prompt`, and what stands for its Base64.
    fn images_of<'a>(&'a self, prompt: &'a Prompt) -> impl Iterator<Item = (&'a str, String)> {
        let shown = prompt.files.iter().filter(|file| self.images.contains_key(&file.blob));
        shown.map(|file| (&*file.mime, images::placeholder(&file.blob)))
    }

    /// Without as many of its oldest turns as it takes to fit in `tokens`. The last turn always stays.
    fn newest_turns(&self, tokens: usize) -> Self {
        let (mut excess, mut first) = (self.estimated_tokens().saturating_sub(tokens), 0);
        let mut turns = self.entries.chunk_by(|_, next| !matches!(next, Entry::User(_)));
        turns.next_back();
        while let Some(turn) = turns.next().filter(|_| excess > 0) {
            (excess, first) = (excess.saturating_sub(turn.iter().map(estimate_entry).sum()), first + turn.len());
        }
        Self { entries: self.entries[first..].to_vec(), ..self.clone() }
    }

    fn estimated_tokens(&self) -> usize {
        const IMAGE_TOKENS: usize = 1000;
        let entries: usize = self.entries.iter().map(estimate_entry).sum();
        estimate_tokens(&self.instructions()) + entries + estimate_tools(&self.tools) + self.images.len() * IMAGE_TOKENS
    }
}

pub fn estimate_entry(entry: &Entry) -> usize {
    match entry {
        Entry::User(prompt) => {
            estimate_tokens(&prompt.text)
                + estimate_tokens(&prompt.background)
                + prompt.local_time.as_deref().map_or(0, estimate_tokens)
        }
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
