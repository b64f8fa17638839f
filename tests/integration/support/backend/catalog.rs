//! What DeerFlow has for each user: memory, agents and skills.

use serde_json::{Value, json};

use super::{
    Backend,
    routes::{Reply, ok, refuse},
    world::World,
};
use crate::support::Call;

/// Those in the folder that all users see.
const SHARED_AGENTS: [&str; 2] = ["code-reviewer", "travel-agent"];

#[derive(Default)]
pub struct Account {
    /// Every message that has run as this user.
    pub facts: Vec<String>,
    agents: Vec<String>,
    skills: Vec<String>,
}

impl World {
    pub fn account(&mut self, user: &str) -> &mut Account {
        self.accounts.entry(user.to_owned()).or_default()
    }

    pub fn agents(&mut self, user: &str) -> Vec<String> {
        SHARED_AGENTS.into_iter().map(str::to_owned).chain(self.account(user).agents.clone()).collect()
    }
}

impl Backend {
    pub fn facts(&self, user: &str) -> Vec<String> {
        self.world.lock().account(user).facts.clone()
    }

    pub fn seed_fact(&self, user: &str, fact: &str) {
        self.world.lock().account(user).facts.push(fact.to_owned());
    }

    /// A custom agent that only `user` has, as one made in the web interface.
    pub fn seed_agent(&self, user: &str, name: &str) {
        self.world.lock().account(user).agents.push(name.to_owned());
    }

    pub fn seed_skill(&self, user: &str, name: &str) {
        self.world.lock().account(user).skills.push(name.to_owned());
    }

    /// `agents_api.enabled`, which is off as DeerFlow is installed.
    pub fn enable_agents_api(&self) {
        self.world.lock().has_agents_api = true;
    }
}

pub fn route(world: &mut World, call: &Call, path: &[&str], user: &str) -> Reply {
    match (&*call.method, path) {
        ("GET", ["models"]) => ok(json!({"models": [{"name": "swift"}, {"name": "thorough"}]})),
        ("GET", ["memory"]) => ok(json!({"facts": each("content", &world.account(user).facts)})),
        ("DELETE", ["memory"]) => {
            world.account(user).facts.clear();
            ok(json!({"facts": []}))
        }
        ("GET", ["agents"]) if !world.has_agents_api => Err(refuse(403, "The agents API is off")),
        ("GET", ["agents"]) => ok(json!({"agents": each("name", &world.agents(user))})),
        ("POST", ["assistants", "search"]) => {
            let names = ["lead_agent".to_owned()].into_iter().chain(world.agents(user));
            let listed = names.map(|name| json!({"assistant_id": name, "graph_id": "lead_agent", "name": name}));
            ok(listed.take(call.int("limit").unwrap_or(10) as usize).collect())
        }
        ("GET", ["skills"]) => {
            let mut skills =
                vec![json!({"name": "deep-research", "enabled": true}), json!({"name": "podcast", "enabled": false})];
            skills.extend(world.account(user).skills.iter().map(|name| json!({"name": name, "enabled": true})));
            ok(json!({"skills": skills}))
        }
        _ => Err(refuse(404, "Not Found")),
    }
}

fn each(field: &str, texts: &[String]) -> Value {
    texts.iter().map(|text| json!({field: text})).collect()
}
