//! The names under which the API offers agents.

use super::{
    Api,
    error::{ApiError, Result},
    extract::check_length,
};
use crate::{
    chat::{Address, Failure, GatewayId},
    config::Settings,
    manager::{Listing, look_for},
    store::{Conversation, Topic},
};

/// Stands for a session that has no id yet. Like it, it has only the agents that all of the gateway's users have.
const NEW_SESSION: &str = "new-session";
/// A name that no list vouches for is kept in the state that every step reads and writes.
const LONGEST_NAME: usize = 200;

pub fn default_name(settings: &Settings) -> String {
    settings.agent_name(&GatewayId::default()).to_owned()
}

pub fn name_of(settings: &Settings, conversation: &Conversation) -> String {
    conversation.preferences.agent.as_deref().unwrap_or(settings.agent_name(&conversation.gateway())).to_owned()
}

/// What the preferences of `session` hold for the agent `name`. A gateway that lists no agents judges the name itself.
pub async fn choose(api: &Api, name: Option<&str>, session: Option<&str>) -> Result<Option<String>> {
    let default = &*default_name(&api.manager.settings());
    let Some(name) = name.map(str::trim).filter(|name| !["", "default", default].contains(name)) else {
        return Ok(None);
    };
    check_length("agent_id` or `model", name, LONGEST_NAME)?;
    let owner = Address::session(session.unwrap_or(NEW_SESSION)).conversation();
    let gateway = api.manager.services().gateways.get(&GatewayId::default());
    let listing = if gateway.works_here() {
        Listing::Lacks(Vec::new())
    } else {
        look_for(&gateway, Topic::Agents, name, &owner).await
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
