//! The names under which the API offers agents.

use super::error::{ApiError, Result};
use crate::{
    config::{GatewayKind, Settings},
    store::Conversation,
};

pub fn default_name(settings: &Settings) -> &str {
    let remote = settings.gateway.assistant.as_deref().filter(|_| settings.gateway.kind != GatewayKind::Builtin);
    remote.unwrap_or(&settings.agent.name)
}

pub fn name_of(settings: &Settings, conversation: &Conversation) -> String {
    conversation.preferences.agent.as_deref().unwrap_or(default_name(settings)).to_owned()
}

/// What a conversation's preferences hold for the agent `name`. A remote backend is left to judge its own names.
pub fn choose(settings: &Settings, name: Option<&str>) -> Result<Option<String>> {
    let default = default_name(settings);
    match name.map(str::trim).filter(|name| !["", "default", default].contains(name)) {
        Some(_) if settings.gateway.kind == GatewayKind::Builtin => {
            Err(ApiError::not_found("AGENT_NOT_FOUND", format!("No agent has that name. The one here is `{default}`.")))
        }
        other => Ok(other.map(str::to_owned)),
    }
}
