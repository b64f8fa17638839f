//! The real services that the stand-in can act as: their models, their addresses and their keys.

use serde_json::json;

use super::{
    Model,
    prompt::Protocol,
    refusal::{anthropic_error, gemini_error, openai_error, unknown_route},
};
use crate::support::{call::Call, faults::Canned};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Service {
    /// Speaks every protocol, and takes any key and any name that is not retired.
    #[default]
    Lenient,
    OpenAi,
    Azure,
    Anthropic,
    DeepSeek,
    Kimi,
    Gemini,
    Ollama,
}

impl Service {
    /// Newest first. The last is the one that [`Model::settings`] names.
    pub(super) fn models(self) -> &'static [&'static str] {
        match self {
            Self::Lenient => &[Model::NAME],
            Self::OpenAi => &[
                "gpt-transcribe",
                "text-embedding-3-small",
                "gpt-6-astra",
                "gpt-6-luna",
                "gpt-5.6-terra",
                "gpt-5.5-pro",
                "gpt-5.4",
                "gpt-5.4-mini",
            ],
            Self::Azure => &["gpt-6-luna", "team-chat"],
            Self::Anthropic => &["claude-opus-5-6", "claude-haiku-5-5", "claude-sonnet-5-6"],
            Self::DeepSeek => &["deepseek-v4-pro", "deepseek-flash"],
            Self::Kimi => &["kimi-k3", "kimi-k2.6"],
            Self::Gemini => {
                &["models/gemini-embedding-001", "models/imagen-4.0-generate-001", "models/gemini-3.8-flash"]
            }
            Self::Ollama => &["nomic-embed-text:latest", "gemma4:latest"],
        }
    }

    pub(super) fn provider(self) -> &'static str {
        match self {
            Self::Azure => "azure",
            Self::Anthropic => "anthropic",
            _ => "openai",
        }
    }

    pub(super) fn root(self) -> &'static str {
        if self == Self::Azure { "/openai/v1" } else { "/v1" }
    }

    pub(super) fn speaks(self, protocol: Protocol) -> bool {
        match self {
            Self::Lenient => true,
            Self::OpenAi | Self::Azure => protocol != Protocol::Messages,
            Self::Anthropic => protocol == Protocol::Messages,
            _ => protocol == Protocol::Chat,
        }
    }

    /// The answer to a call that has the wrong address or the wrong key.
    pub(super) fn turn_away(self, call: &Call) -> Option<Canned> {
        let key = match self {
            Self::Lenient | Self::Ollama => return None,
            Self::Azure => call.header("api-key"),
            Self::Anthropic => call.header("x-api-key").filter(|_| call.header("anthropic-version").is_some()),
            _ => call.header("authorization").and_then(|value| value.strip_prefix("Bearer ")),
        };
        if call.path.strip_prefix(self.root()).is_none_or(|route| route.contains("/v1/")) {
            return Some(unknown_route());
        }
        (key != Some(Model::KEY))
            .then(|| openai_error(401, "Incorrect API key provided.", None, Some("invalid_api_key")))
    }

    pub(super) fn unknown_model(self, name: &str) -> Canned {
        match self {
            Self::Lenient | Self::OpenAi => {
                let message = format!("The model `{name}` does not exist or you do not have access to it.");
                openai_error(404, &message, None, Some("model_not_found"))
            }
            Self::Azure => {
                let message = "The API deployment for this resource does not exist.";
                Canned::new(404, json!({"error": {"code": "DeploymentNotFound", "message": message}}))
            }
            Self::Anthropic => anthropic_error(404, "not_found_error", &format!("model: {name}")),
            Self::DeepSeek => {
                let names = self.models().join(", ");
                let message = format!("The supported API model names are {names}, but you passed {name}.");
                openai_error(400, &message, None, Some("invalid_request_error"))
            }
            Self::Kimi => {
                let message = format!("Not found the model {name} or Permission denied");
                Canned::new(404, json!({"error": {"type": "resource_not_found_error", "message": message}}))
            }
            Self::Gemini => gemini_error(
                404,
                &format!("models/{name} is not found for API version v1main, or is not supported for generateContent."),
            ),
            Self::Ollama => openai_error(404, &format!("model '{name}' not found"), None, None),
        }
    }
}
