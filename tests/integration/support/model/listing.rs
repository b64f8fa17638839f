//! The routes that describe models.

use serde_json::{Value, json};

use super::{account::Account, service::Service};
use crate::support::{call::Call, faults::Canned};

const NEWEST: usize = 1_790_000_000;
const DAY: usize = 86_400;

pub(super) fn answer(account: &Account, call: &Call) -> Option<Canned> {
    if call.is("GET /v1/models") {
        // Azure lists what could be deployed, and not what has been.
        let is_azure = account.service == Service::Azure;
        let names = if is_azure { vec!["gpt-5.4-mini".to_owned()] } else { account.models() };
        let data: Vec<Value> = names.iter().enumerate().map(|(age, name)| entry(account, name, age)).collect();
        return Some(Canned::new(200, json!({"object": "list", "data": data, "has_more": false})));
    }
    let name = call.path.rsplit('/').next().filter(|_| call.is("GET /v1/models/*"))?;
    Some(match account.find(name) {
        Some(listed) => Canned::new(200, entry(account, &listed, 0)),
        None => account.service.unknown_model(name),
    })
}

fn entry(account: &Account, name: &str, age: usize) -> Value {
    match account.service {
        Service::Anthropic => json!({
            "type": "model", "id": name, "display_name": name, "line": name.split('-').nth(1), "lifecycle": "active",
            "created_at": format!("2026-12-{}T00:00:00Z", 28 - age),
            "max_input_tokens": 1_000_000, "max_tokens": account.output_limit(),
        }),
        Service::DeepSeek | Service::Gemini => json!({"id": name, "object": "model", "owned_by": "system"}),
        service => {
            let owner = if service == Service::Ollama { "library" } else { "system" };
            json!({"id": name, "object": "model", "created": NEWEST - age * DAY, "owned_by": owner})
        }
    }
}
