//! The names under which the API offers agents.

use super::{
    Api,
    error::{ApiError, Result},
};
use crate::{
    chat::{Address, Failure},
    config::{GatewayKind, Settings},
    manager::Listing,
    store::{Conversation, Topic},
};

/// Stands for a session that has no id yet. Like it, it has only the agents that all of the backend's users have.
const NEW_SESSION: &str = "new-session";

pub fn default_name(settings: &Settings) -> &str {
    let remote = settings.gateway.assistant.as_deref().filter(|_| settings.gateway.kind != GatewayKind::Builtin);
    remote.unwrap_or(&settings.agent.name)
}

pub fn name_of(settings: &Settings, conversation: &Conversation) -> String {
    conversation.preferences.agent.as_deref().unwrap_or(default_name(settings)).to_owned()
}

/// What the preferences of `session` hold for the agent `name`. A backend that lists no agents judges the name itself.
pub async fn choose(api: &Api, name: Option<&str>, session: Option<&str>) -> Result<Option<String>> {
    let default = default_name(&api.settings);
    let Some(name) = name.map(str::trim).filter(|name| !["", "default", default].contains(name)) else {
        return Ok(None);
    };
    let owner = Address::session(session.unwrap_or(NEW_SESSION)).conversation();
    let listing = match api.settings.gateway.kind {
        GatewayKind::Builtin => Listing::Lacks(Vec::new()),
        _ => api.manager.look_for(Topic::Agents, name, &owner).await,
    };
    match listing {
        Listing::Has(listed) => Ok(Some(listed)),
        Listing::Closed => Ok(Some(name.to_owned())),
        Listing::Lacks(others) => {
            let known: Vec<_> = others.iter().map(String::as_str).filter(|other| *other != default).collect();
            let known = [vec![default], known].concat().join("`, `");
            Err(ApiError::not_found("AGENT_NOT_FOUND", format!("No agent has that name. Use one of: `{known}`.")))
        }
        Listing::NoAnswer => {
            Err(ApiError::of_turn(Failure::GatewayUnreachable, "The gateway did not list its agents. Try again."))
        }
    }
}
