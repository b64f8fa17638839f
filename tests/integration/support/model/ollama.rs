//! Ollama's own routes, and its way with a prompt that is too long.

use serde_json::{Value, json};

use super::{account::Account, prompt::Prompt};
use crate::support::{call::Call, faults::Canned};

/// What the model was trained for, which is not what it is run with.
const LARGEST_WINDOW: usize = 131_072;

/// `loaded` is the model that the latest request used.
pub(super) fn answer(account: &Account, loaded: Option<&str>, call: &Call) -> Option<Canned> {
    let body = match (call.method.as_str(), call.path.as_str()) {
        ("GET", "/api/version") => json!({"version": "0.40.12"}),
        ("GET", "/api/ps") => {
            let running = |name: &str| json!({"name": name, "model": name, "context_length": account.window()});
            let models: Vec<Value> = loaded.map(running).into_iter().collect();
            json!({"models": models})
        }
        ("POST", "/api/show") => {
            json!({"model_info": {"general.architecture": "gemma4", "gemma4.context_length": LARGEST_WINDOW}})
        }
        _ => return None,
    };
    Some(Canned::new(200, body))
}

/// Drops the oldest turns until the rest fits, and tells the client nothing.
pub(super) fn cut_to_window(account: &Account, prompt: &mut Prompt) {
    while prompt.turns.len() > 1 && prompt.tokens() > account.window() {
        prompt.turns.remove(0);
        prompt.dropped_turns += 1;
    }
}
