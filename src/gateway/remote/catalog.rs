//! What DeerFlow has to choose from, and what it remembers.

use super::http::{Http, HttpError};
use crate::{gateway::Refusal, store::Topic};
use reqwest::Method;
use serde_json::{Value, json};

const MAX_LISTED: usize = 1000;

/// As `owner` sees it: agents, skills and memory differ from user to user.
pub(super) async fn list(http: &Http, topic: Topic, owner: Option<&str>) -> Result<Vec<String>, Refusal> {
    let (route, list, field) = match topic {
        Topic::Models => ("models", "models", "name"),
        Topic::Modes => return Err(Refusal::Unsupported),
        Topic::Memory => ("memory", "facts", "content"),
        Topic::Agents => ("agents", "agents", "name"),
        Topic::Skills => ("skills", "skills", "name"),
    };
    let answer = http.repeatable(http.request(Method::GET, [route], owner)).await;
    match answer {
        Ok(answer) => texts(&answer[list], field, |item| item["enabled"] != false),
        // That route is off unless `agents_api.enabled` is set. The assistants are the lead agent and the custom ones.
        Err(error) if topic == Topic::Agents && error.status() == Some(403) => {
            let search =
                http.request(Method::POST, ["assistants", "search"], owner).json(&json!({"limit": MAX_LISTED}));
            let found = http.repeatable(search).await.map_err(|error| refusal(http, &error))?;
            texts(&found, "assistant_id", |item| item["assistant_id"] != item["graph_id"])
        }
        Err(error) => Err(refusal(http, &error)),
    }
}

/// An agent's name as a run's context must give it.
pub(super) fn agent_name(chosen: &str) -> String {
    chosen.to_lowercase().replace('_', "-")
}

fn texts(list: &Value, field: &str, is_wanted: fn(&Value) -> bool) -> Result<Vec<String>, Refusal> {
    let wanted = list.as_array().ok_or(Refusal::Invalid)?.iter().filter(|item| is_wanted(item));
    Ok(wanted.filter_map(|item| item[field].as_str()).take(MAX_LISTED).map(str::to_owned).collect())
}

/// A personal token opens none of these routes, however valid it is.
fn refusal(http: &Http, error: &HttpError) -> Refusal {
    if http.has_personal_token && error.status() == Some(403) { Refusal::Unsupported } else { error.refusal() }
}
