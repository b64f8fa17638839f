//! The tools that exist just now. It is rebuilt when an MCP server lists its own, and shared by all runs.

use super::{
    mcp::{Connection, RemoteName, RemoteTool, could_be_of},
    names::{OCCASIONAL_TOOLS, listed_tools},
    specs::built_in,
};
use crate::{
    config::Settings,
    model::{ToolSpec, estimate_tools},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub type Specs = Arc<[ToolSpec]>;

pub struct Catalog {
    pub specs: Specs,
    pub tokens: usize,
    /// The same without [`OCCASIONAL_TOOLS`].
    pub for_chat: (Specs, usize),
    built_in: Vec<ToolSpec>,
    disabled: Vec<String>,
    /// The tools that the settings name anywhere.
    listed: BTreeSet<String>,
    /// `None` until the server's first attempt to connect has ended.
    servers: BTreeMap<String, Option<Vec<RemoteTool>>>,
    /// By the name that the model sees. A tool that goes stays here, so that a call under way loses no guard.
    names: BTreeMap<String, RemoteName>,
}

impl Catalog {
    pub fn new(settings: &Settings, task: Option<ToolSpec>) -> Self {
        let mut catalog = Self {
            specs: Specs::default(),
            tokens: 0,
            for_chat: Default::default(),
            built_in: built_in(&settings.tools).into_iter().chain(task).collect(),
            disabled: settings.tools.disabled.clone(),
            listed: listed_tools(settings).map(|(_, name)| name.to_owned()).collect(),
            servers: settings.mcp.keys().map(|name| (name.clone(), None)).collect(),
            names: BTreeMap::new(),
        };
        catalog.rebuild();
        catalog
    }

    pub fn is_complete(&self) -> bool {
        self.servers.values().all(Option::is_some)
    }

    pub fn connected(&mut self, server: &str, tools: Vec<RemoteTool>) {
        self.replace(server, tools);
        for name in self.listed.iter().filter(|name| could_be_of(name, server) && self.matches_nothing(name)) {
            tracing::error!(server, tool = name, "the settings name a tool that this MCP server does not have");
        }
    }

    pub fn listed_again(&mut self, server: &str, tools: Vec<RemoteTool>) {
        let before = self.remote_tools().filter(|tool| tool.name.server == server);
        if !before.map(|tool| &tool.spec.name).eq(tools.iter().map(|tool| &tool.spec.name)) {
            tracing::info!(server, tools = tools.len(), "an MCP server's tools have changed");
        }
        self.replace(server, tools);
    }

    /// A server that was up keeps its tools, since it may well be back before one is called.
    pub fn failed(&mut self, server: &str) {
        self.servers.entry(server.to_owned()).or_default().get_or_insert_default();
    }

    /// Whether a list of the settings has the tool, under any of its names or as `*`.
    pub fn is_listed(&self, list: &[String], tool: &str) -> bool {
        let remote = self.remote_name(tool);
        list.iter().any(|entry| entry == tool || entry == "*" || remote.is_some_and(|name| name.answers_to(entry)))
    }

    pub fn remote_name(&self, tool: &str) -> Option<&RemoteName> {
        self.names.get(tool)
    }

    pub fn remote_tool(&self, name: &str) -> Option<&RemoteTool> {
        self.remote_tools().find(|tool| tool.spec.name == name)
    }

    /// To the server that has the tool, or had it.
    pub fn connection(&self, tool: &str) -> Option<Arc<Connection>> {
        let tools = self.servers.get(&self.remote_name(tool)?.server)?.as_ref()?;
        Some(Arc::clone(&tools.first()?.connection))
    }

    fn remote_tools(&self) -> impl Iterator<Item = &RemoteTool> {
        self.servers.values().flatten().flatten()
    }

    /// Where servers' names overlap, an entry may be meant for one that has yet to connect.
    fn matches_nothing(&self, entry: &str) -> bool {
        !self.servers.iter().any(|(server, tools)| match tools {
            _ if server == entry => true,
            Some(tools) => tools.iter().any(|tool| tool.name.answers_to(entry)),
            None => could_be_of(entry, server),
        })
    }

    fn replace(&mut self, server: &str, tools: Vec<RemoteTool>) {
        self.names.extend(tools.iter().map(|tool| (tool.spec.name.clone(), tool.name.clone())));
        self.servers.insert(server.to_owned(), Some(tools));
        self.rebuild();
    }

    fn rebuild(&mut self) {
        let all = self.built_in.iter().chain(self.remote_tools().map(|tool| &tool.spec));
        let (mut names, mut specs) = (BTreeSet::new(), Vec::new());
        for spec in all.filter(|spec| !self.is_listed(&self.disabled, &spec.name)) {
            // Providers refuse a request in which two tools have one name.
            if names.insert(spec.name.as_str()) {
                specs.push(spec.clone());
            } else {
                tracing::warn!(tool = spec.name, "an MCP server lists a tool twice; the first is used");
            }
        }
        let for_chat: Specs =
            specs.iter().filter(|spec| !OCCASIONAL_TOOLS.contains(&spec.name.as_str())).cloned().collect();
        self.for_chat = (for_chat.clone(), estimate_tools(&for_chat));
        self.specs = specs.into();
        self.tokens = estimate_tools(&self.specs);
    }
}
