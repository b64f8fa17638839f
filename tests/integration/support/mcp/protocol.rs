//! What the server says, whatever carries it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::Revision;

const META_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const META_SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
const TOOLS_PER_PAGE: usize = 3;

pub type Outlet = UnboundedSender<Value>;

pub struct State {
    pub revision: Revision,
    pub demands: Vec<(String, String)>,
    pub is_brittle: bool,
    pub results: BTreeMap<String, Value>,
    pub changes: BTreeMap<String, Vec<String>>,
    /// Each with the parameters that its notifications carry.
    pub listeners: Vec<(Outlet, Value)>,
    pub requests: Vec<Value>,
    tools: Vec<String>,
}

impl Revision {
    pub(super) fn date(self) -> &'static str {
        match self {
            Self::Handshake => "2025-11-25",
            Self::Discovery => "2026-07-28",
        }
    }
}

pub fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

impl State {
    pub fn new(revision: Revision, tools: Vec<String>) -> Self {
        Self {
            revision,
            demands: Vec::new(),
            is_brittle: false,
            results: BTreeMap::new(),
            changes: BTreeMap::new(),
            listeners: Vec::new(),
            requests: Vec::new(),
            tools,
        }
    }

    pub fn change(&mut self, tools: Vec<String>) {
        self.tools = tools;
        for (outlet, params) in &self.listeners {
            let _ =
                outlet.send(json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed", "params": params}));
        }
    }

    pub fn breaks_on(&self, message: &Value) -> bool {
        self.is_brittle && message["method"] == "server/discover"
    }

    /// `None` for a subscription, whose messages go to `outlet`.
    pub fn answer(&mut self, request: &Value, outlet: &Outlet) -> Option<Value> {
        self.requests.push(request.clone());
        let (id, params, date) = (&request["id"], &request["params"], self.revision.date());
        if self.revision == Revision::Discovery && params["_meta"][META_VERSION] != date {
            let mut refusal = error(id, -32022, "Unsupported protocol version");
            refusal["error"]["data"] = json!({"supported": [date]});
            return Some(refusal);
        }
        let capabilities = json!({"tools": {"listChanged": true}});
        let mut result = match (self.revision, request["method"].as_str().unwrap_or_default()) {
            (Revision::Handshake, "initialize") => {
                let identity = json!({"name": "box", "version": "1"});
                json!({"protocolVersion": date, "capabilities": capabilities, "serverInfo": identity})
            }
            (Revision::Discovery, "server/discover") => {
                json!({"supportedVersions": [date], "capabilities": capabilities, "ttlMs": 0, "cacheScope": "private"})
            }
            (Revision::Discovery, "subscriptions/listen") => {
                self.subscribe(request, outlet);
                return None;
            }
            (_, "tools/list") => self.page(params["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap())),
            (_, "tools/call") => match self.call(params["name"].as_str().unwrap_or_default()) {
                Some(result) => result,
                None => return Some(error(id, -32602, "Unknown tool")),
            },
            _ => return Some(error(id, -32601, "Method not found")),
        };
        if self.revision == Revision::Discovery {
            result["resultType"] = json!("complete");
        }
        Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    }

    fn subscribe(&mut self, request: &Value, outlet: &Outlet) {
        let meta = json!({META_SUBSCRIPTION: request["id"]});
        let is_wanted = request["params"]["notifications"]["toolsListChanged"].as_bool().unwrap_or_default();
        let params = json!({"_meta": meta, "notifications": {"toolsListChanged": is_wanted}});
        let _ = outlet
            .send(json!({"jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged", "params": params}));
        if is_wanted {
            self.listeners.push((outlet.clone(), json!({"_meta": meta})));
        }
    }

    fn page(&self, start: usize) -> Value {
        let names = self.tools.iter().skip(start).take(TOOLS_PER_PAGE);
        let schema = json!({"type": "object", "properties": {}});
        let tools: Vec<_> = names.map(|name| json!({"name": name, "inputSchema": schema})).collect();
        let mut page = json!({"tools": tools});
        if start + TOOLS_PER_PAGE < self.tools.len() {
            page["nextCursor"] = json!((start + TOOLS_PER_PAGE).to_string());
        }
        if self.revision == Revision::Discovery {
            page["ttlMs"] = json!(3_600_000);
            page["cacheScope"] = json!("private");
        }
        page
    }

    fn call(&mut self, tool: &str) -> Option<Value> {
        if !self.tools.iter().any(|name| name == tool) {
            return None;
        }
        if let Some(tools) = self.changes.get(tool).cloned() {
            self.change(tools);
        }
        let text = format!("{tool} ran");
        Some(self.results.get(tool).cloned().unwrap_or_else(|| json!({"content": [{"type": "text", "text": text}]})))
    }
}
