//! SearXNG's `/search`.

use std::sync::Arc;

use axum::response::IntoResponse;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    call::Call,
    faults::Canned,
    wire::{Port, Wire},
};

#[derive(Default)]
struct State {
    serves_json: bool,
    results: Vec<Value>,
    blocked: Vec<Value>,
}

pub struct Searxng {
    pub wire: Wire,
    state: Arc<Mutex<State>>,
}

impl Searxng {
    /// It serves only HTML, and finds nothing.
    pub async fn as_installed() -> Self {
        let port = Port::bind().await;
        let (wire, state) = (Wire::new("searxng", &port), Arc::new(Mutex::new(State::default())));
        let shared = Arc::clone(&state);
        port.serve(wire.router(move |call| std::future::ready(answer(&shared.lock(), &call).into_response())));
        Self { wire, state }
    }

    pub fn settings(&self) -> String {
        format!("[tools.search]\nprovider = \"searxng\"\nurl = \"{}\"\n", self.wire.url)
    }

    pub fn allow_json(&self) -> &Self {
        self.state.lock().serves_json = true;
        self
    }

    /// Adds a page that every search finds.
    pub fn index(&self, title: &str, url: &str, content: &str) -> &Self {
        self.state.lock().results.push(json!({"title": title, "url": url, "content": content, "engine": "wikipedia"}));
        self
    }

    pub fn block(&self, engine: &str, reason: &str) -> &Self {
        self.state.lock().blocked.push(json!([engine, reason]));
        self
    }
}

fn answer(state: &State, call: &Call) -> Canned {
    let page = |status: u16, html: &str| Canned::new(status, html).header("content-type", "text/html; charset=utf-8");
    match (call.text("format"), call.text("q").unwrap_or_default()) {
        _ if call.path != "/search" => page(404, "<h1>Page not found</h1>"),
        (None | Some("html"), _) => page(200, "<h1>SearXNG</h1>"),
        (Some(format), _) if format != "json" || !state.serves_json => page(403, "<h1>Forbidden</h1>"),
        (_, "") => Canned::new(400, json!({"error": "No query"})),
        (_, query) => Canned::new(
            200,
            json!({
                "query": query, "results": state.results, "answers": [], "corrections": [], "infoboxes": [],
                "suggestions": [], "unresponsive_engines": state.blocked,
            }),
        ),
    }
}
