//! An MCP server that speaks one revision of the protocol and refuses the other, by HTTP or stdio.
//!
//! ```ignore
//! let server = Mcp::start(Revision::Discovery, Carrier::Stdio, &["log_in"]).await;
//! server.changes_on("log_in", &["orders"]);
//! let bot = Bot::with(&server.settings("shop")).await;
//! ```

mod http;
mod protocol;
mod stdio;

use serde_json::Value;

use self::protocol::State;
use super::{
    log::{Watched, in_time},
    wire::{Port, Wire},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Revision {
    /// 2025-11-25: `initialize`, and sessions.
    Handshake,
    /// 2026-07-28: `server/discover`, and subscriptions.
    Discovery,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Carrier {
    Http,
    Stdio,
}

pub struct Mcp {
    /// Used by HTTP alone.
    pub wire: Wire,
    /// The line of its table that says where it is.
    address: String,
    state: Watched<State>,
}

impl Mcp {
    /// The commonest kind.
    pub async fn with(tools: &[&str]) -> Self {
        Self::start(Revision::Handshake, Carrier::Http, tools).await
    }

    /// Unless told otherwise, a tool answers `NAME ran`.
    pub async fn start(revision: Revision, carrier: Carrier, tools: &[&str]) -> Self {
        let state = Watched::new(State::new(revision, owned(tools)));
        let port = Port::bind().await;
        let (wire, shared) = (Wire::new("mcp", &port), state.clone());
        port.serve(wire.router(move |call| std::future::ready(shared.update(|state| http::answer(state, &call)))));
        let address = match carrier {
            Carrier::Http => format!("url = \"{}/mcp\"", wire.url),
            Carrier::Stdio => stdio::serve(state.clone()).await,
        };
        Self { wire, address, state }
    }

    /// Its table, to which more keys can be added.
    pub fn settings(&self, name: &str) -> String {
        format!("[mcp.{name}]\n{}\n", self.address)
    }

    /// Answers 401 to any request without this header.
    pub fn demand(&self, header: &str, value: &str) -> &Self {
        self.state.update(|state| state.demands.push((header.to_owned(), value.to_owned())));
        self
    }

    /// As older SDKs do at a method that they do not know: the process exits, or HTTP answers 500.
    pub fn break_on_discovery(&self) {
        self.state.update(|state| state.is_brittle = true);
    }

    pub fn answers(&self, tool: &str, result: Value) -> &Self {
        self.state.update(|state| state.results.insert(tool.to_owned(), result));
        self
    }

    /// A call of `tool` makes these the tools, and says so before its result.
    pub fn changes_on(&self, tool: &str, tools: &[&str]) -> &Self {
        self.state.update(|state| state.changes.insert(tool.to_owned(), owned(tools)));
        self
    }

    /// Makes these the tools, and tells whoever listens.
    pub fn change(&self, tools: &[&str]) {
        self.state.update(|state| state.change(owned(tools)));
    }

    /// Waits until a client would hear of a change.
    pub async fn heard(&self) {
        let listening = self.state.until(|state| (!state.listeners.is_empty()).then_some(()));
        in_time(listening, || "a client to listen for changes".to_owned()).await;
    }

    /// The requests so far with this method.
    pub fn asked(&self, method: &str) -> Vec<Value> {
        self.state.read(|state| state.requests.iter().filter(|request| request["method"] == method).cloned().collect())
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}
