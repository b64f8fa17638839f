//! The chat completions protocol, as OpenAI and the many servers that imitate it speak it.

mod request;
mod stream;

pub use stream::OpenAiDecoder;

use super::{Model, ModelError, OnText, Reply, Request, http::Endpoint};
use crate::config::ModelSettings;
use async_trait::async_trait;
use parking_lot::Mutex;
use request::Dialect;
use reqwest::Response;

pub struct OpenAi {
    settings: ModelSettings,
    endpoint: Endpoint,
    dialect: Mutex<Dialect>,
}

impl OpenAi {
    pub fn new(settings: &ModelSettings) -> Self {
        let endpoint = Endpoint::new(settings.url(), "/chat/completions", settings.proxy.clone(), settings.timeout.0);
        let dialect = Dialect {
            renames_limit: endpoint_is_openai(settings),
            asks_for_usage: true,
            takes_tools: true,
            takes_temperature: true,
            alternates: false,
        };
        Self { settings: settings.clone(), endpoint, dialect: Mutex::new(dialect) }
    }

    /// Sends again when the refusal teaches something about the server, which can happen once for each habit.
    async fn send(&self, request: &Request) -> Result<Response, ModelError> {
        let mut dialect = *self.dialect.lock();
        loop {
            let mut post = self.endpoint.post().await?.json(&request::body(&self.settings, dialect, request));
            if let Some(key) = &self.settings.api_key {
                post = post.bearer_auth(key.expose());
            }
            match self.endpoint.send(post).await {
                Err(ModelError::Refused(words)) if dialect.learn(&words) => *self.dialect.lock() = dialect,
                outcome => return outcome,
            }
        }
    }
}

fn endpoint_is_openai(settings: &ModelSettings) -> bool {
    settings.url().starts_with("https://api.openai.com/")
}

#[async_trait]
impl Model for OpenAi {
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError> {
        let response = self.send(request).await?;
        self.endpoint.decode::<OpenAiDecoder>(response, on_text).await?.into_reply(self.settings.model_name(), request)
    }
}
