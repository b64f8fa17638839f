//! Ollama's own routes, for the one thing that its compatible ones do not tell.

use super::{
    draft::{list_at, text_at},
    server::Server,
};
use serde_json::json;

/// With less, a goal's work is cut short all the time.
pub const ROOMY_TOKENS: usize = 16_000;

/// The window that `model` really runs with. Only a loaded model has one, so it is loaded first.
pub async fn window(server: &Server, model: &str) -> Option<usize> {
    if let Some(window) = loaded_window(server, model).await? {
        return Some(window);
    }
    let load = server.post("/../api/generate").await.ok()?.json(&json!({"model": model, "stream": false}));
    server.send(load).await.ok()?;
    loaded_window(server, model).await?
}

/// `None` if the server does not say what is loaded.
async fn loaded_window(server: &Server, model: &str) -> Option<Option<usize>> {
    let running = server.get("/../api/ps").await.ok()?;
    let is_same = |name: &str| name.trim_end_matches(":latest").eq_ignore_ascii_case(model.trim_end_matches(":latest"));
    let loaded = list_at(&running, "models").iter().find(|loaded| is_same(text_at(loaded, "name")));
    Some(loaded.and_then(|loaded| loaded["context_length"].as_u64()?.try_into().ok()).filter(|window| *window > 0))
}
