//! What DeerFlow has to choose from, and what it remembers.

use super::Remote;
use crate::{gateway::Refusal, store::Topic};
use reqwest::Method;

const MAX_LISTED: usize = 1000;

impl Remote {
    pub(super) async fn catalog(&self, topic: Topic, owner: Option<&str>) -> Result<Vec<String>, Refusal> {
        let (route, list, field) = match topic {
            Topic::Models => ("models", "models", "name"),
            Topic::Memory => ("memory", "facts", "content"),
            Topic::Agents => ("agents", "agents", "name"),
            Topic::Skills => ("skills", "skills", "name"),
        };
        let answer = self.http.repeatable(self.http.request(Method::GET, [route], owner)).await;
        let answer = answer.map_err(|error| error.refusal())?;
        let enabled = answer[list].as_array().ok_or(Refusal::Invalid)?.iter().filter(|item| item["enabled"] != false);
        Ok(enabled.filter_map(|item| item[field].as_str()).take(MAX_LISTED).map(str::to_owned).collect())
    }
}
