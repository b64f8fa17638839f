//! The starter model: a small Llama that runs in this process, so that a first try needs no key.

mod download;
mod engine;
mod files;
mod prompt;

use super::{Model, ModelError, OnText, Reply, Request};
use crate::config::ModelSettings;
use anyhow::{Context, Result};
use async_trait::async_trait;
use engine::Engine;
use std::sync::Arc;
use tokio::{
    sync::{Mutex, OnceCell, mpsc},
    task::spawn_blocking,
};

pub struct Starter {
    settings: ModelSettings,
    /// One generation uses every core, so they take turns.
    engine: OnceCell<Arc<Mutex<Engine>>>,
}

impl Starter {
    pub fn new(settings: &ModelSettings) -> Self {
        Self { settings: settings.clone(), engine: OnceCell::new() }
    }

    async fn engine(&self) -> Result<&Arc<Mutex<Engine>>> {
        self.engine.get_or_try_init(|| self.load()).await
    }

    async fn load(&self) -> Result<Arc<Mutex<Engine>>> {
        let folder = files::locate(&self.settings).await?;
        let advice = format!("cannot load the model in {}; it must be a SmolLM2 model, and whole", folder.display());
        let engine = spawn_blocking(move || Engine::load(&folder)).await.map_err(anyhow::Error::from).flatten();
        Ok(Arc::new(Mutex::new(engine.context(advice)?)))
    }
}

#[async_trait]
impl Model for Starter {
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError> {
        if !request.images.is_empty() {
            return Err(ModelError::NoImages);
        }
        let engine = self.engine().await.map_err(|error| ModelError::Unreachable(format!("{error:#}")))?;
        let mut engine = engine.clone().lock_owned().await;
        let request = Request { max_tokens: request.max_tokens.or(self.settings.max_output_tokens), ..request.clone() };
        // Dropping this future closes the channel, which stops the thread at its next token.
        let (sender, mut pieces) = mpsc::channel::<String>(64);
        let generation = spawn_blocking(move || engine.generate(&request, &sender));
        while let Some(piece) = pieces.recv().await {
            on_text(&piece);
        }
        let outcome = generation.await.map_err(anyhow::Error::from).flatten();
        outcome.map_err(|error| error.downcast().unwrap_or_else(|other| ModelError::Refused(format!("{other:#}"))))
    }

    async fn prepare(&self) -> Result<()> {
        self.engine().await.map(drop)
    }
}
