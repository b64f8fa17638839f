//! The starter model: SmolLM3, run in this process, so that goalpost works with no key.

mod fetch;
mod files;
mod hub;
mod primer;
mod progress;

pub use fetch::act_as_fetcher;

use super::{CacheUse, Model, ModelError, OnText, Reply, Request, ToolSpec, fresh_call_id};
use crate::{
    chat::{Answer, Entry, ToolCall, Usage, strip_reasoning},
    config::ModelSettings,
};
use anyhow::{Context, Result};
use async_trait::async_trait;
use goalpost_engine::{CONTEXT_TOKENS, Call, Chat, Engine, Generation, Halt, Listener, Message, Tool};
use std::sync::Arc;
use tokio::{
    sync::{Mutex, OnceCell, mpsc},
    task::spawn_blocking,
};

/// Some minutes of writing on two cores.
const DEFAULT_MAX_TOKENS: u32 = 2048;

pub struct Starter {
    settings: ModelSettings,
    /// One generation uses every core, so they take turns.
    engine: OnceCell<Arc<Mutex<Engine>>>,
}

/// Dropping its other end stops the generation at the next token.
struct Pieces(mpsc::UnboundedSender<String>);

impl Listener for Pieces {
    fn hear(&mut self, text: &str) {
        let _ = self.0.send(text.to_owned());
    }

    fn has_left(&self) -> bool {
        self.0.is_closed()
    }
}

impl Starter {
    pub fn new(settings: &ModelSettings) -> Self {
        Self { settings: settings.clone(), engine: OnceCell::new() }
    }

    async fn engine(&self) -> Result<&Arc<Mutex<Engine>>> {
        self.engine.get_or_try_init(|| self.load()).await
    }

    async fn load(&self) -> Result<Arc<Mutex<Engine>>> {
        let gguf = fetch::gguf(&self.settings).await?;
        let advice = format!("cannot load the model {}", gguf.display());
        let engine = spawn_blocking(move || Engine::load(&gguf)).await.map_err(anyhow::Error::from).flatten();
        Ok(Arc::new(Mutex::new(engine.context(advice)?)))
    }

    fn chat(&self, request: &Request) -> Chat {
        let call = |call: &ToolCall| Call { name: call.name.clone(), arguments: call.arguments.clone() };
        // In the system prompt, the brief would have the whole thread read again.
        let task = request.entries.iter().rposition(|entry| matches!(entry, Entry::User(prompt) if !prompt.hidden));
        let messages = request.entries.iter().enumerate().map(|(at, entry)| match entry {
            Entry::User(prompt) => Message::User(match request.brief.as_ref().filter(|_| Some(at) == task) {
                Some(brief) => format!("{brief}\n\n{}", prompt.text),
                None => prompt.text.clone(),
            }),
            Entry::Assistant(answer) => {
                Message::Assistant(answer.text.clone(), answer.calls.iter().map(call).collect())
            }
            Entry::Tool(result) => Message::Result(result.output.clone()),
        });
        let tool = |ToolSpec { name, description, parameters }| Tool { name, description, parameters };
        Chat {
            system: request.system.clone(),
            messages: primer::primer(request).into_iter().chain(messages).collect(),
            tools: request.tools.iter().cloned().map(tool).collect(),
            forbids_calls: request.forbids_calls,
            schema: request.schema.clone(),
            max_tokens: request.max_tokens.or(self.settings.max_output_tokens).unwrap_or(DEFAULT_MAX_TOKENS) as usize,
        }
    }
}

#[async_trait]
impl Model for Starter {
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError> {
        if !request.images.is_empty() {
            return Err(ModelError::NoImages);
        }
        let engine = self.engine().await.map_err(|error| ModelError::Unloadable(format!("{error:#}")))?;
        let (mut engine, chat) = (engine.clone().lock_owned().await, self.chat(request));
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let generation = spawn_blocking(move || engine.generate(&chat, &mut Pieces(sender)));
        while let Some(piece) = pieces.recv().await {
            on_text(&piece);
        }
        generation.await.map_err(anyhow::Error::from).flatten().map(reply).map_err(|error| match error.downcast_ref() {
            Some(Halt::TooLong) => ModelError::ContextOverflow { limit: None },
            Some(Halt::CutCall) => ModelError::CallTooLong,
            _ => ModelError::Refused(format!("{error:#}")),
        })
    }

    fn name(&self) -> String {
        self.settings.model_name().to_owned()
    }

    fn window(&self) -> Option<usize> {
        Some(CONTEXT_TOKENS)
    }

    fn is_at_hand(&self) -> bool {
        files::gguf_path(self.settings.model_name()).is_ok_and(|gguf| gguf.is_file())
    }

    async fn prepare(&self) -> Result<()> {
        self.engine().await.map(drop)
    }
}

fn reply(done: Generation) -> Reply {
    tracing::debug!(
        tokens_read = done.prompt_tokens - done.cached_tokens,
        reading_seconds = done.reading_time.as_secs_f64(),
        tokens_written = done.written_tokens,
        writing_seconds = done.writing_time.as_secs_f64(),
    );
    let call = |Call { name, arguments }| ToolCall { id: fresh_call_id(), name, arguments, ..ToolCall::default() };
    Reply {
        answer: Answer {
            calls: done.calls.into_iter().map(call).collect(),
            ..Answer::text(strip_reasoning(&done.text))
        },
        usage: Usage {
            prompt_tokens: done.prompt_tokens as u64,
            completion_tokens: done.written_tokens as u64,
            cost: 0.0,
        },
        cache: CacheUse { read: done.cached_tokens as u64, written: 0 },
        is_truncated: done.is_truncated,
        used_fallback: false,
    }
}
