//! Anthropic's messages protocol.

mod request;
mod stream;

pub use stream::AnthropicDecoder;

use super::{Model, ModelError, OnText, Reply, Request, http::Endpoint};
use crate::config::ModelSettings;
use async_trait::async_trait;

/// The provider field that holds an answer's signed thinking blocks.
const THINKING: &str = "thinking_blocks";

pub struct Anthropic {
    settings: ModelSettings,
    endpoint: Endpoint,
}

impl Anthropic {
    pub fn new(settings: &ModelSettings) -> Self {
        let endpoint = Endpoint::new(settings.url(), "/v1/messages", settings.proxy.clone(), settings.timeout.0);
        Self { settings: settings.clone(), endpoint }
    }
}

#[async_trait]
impl Model for Anthropic {
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError> {
        let mut post = self.endpoint.post().await?.header("anthropic-version", "2023-06-01");
        if let Some(key) = &self.settings.api_key {
            post = post.header("x-api-key", key.expose());
        }
        let post = post.json(&request::body(&self.settings, request));
        let response = self.endpoint.send(post).await?;
        let draft = self.endpoint.decode::<AnthropicDecoder>(response, on_text).await?;
        draft.into_reply(self.settings.model_name(), request)
    }
}
