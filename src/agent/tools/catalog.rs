//! The tools that exist just now. It is rebuilt when an MCP server connects, and shared by all runs.

use super::{
    mcp::RemoteTool,
    names::{belongs_to, is_listed, listed_tools},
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
    built_in: Vec<ToolSpec>,
    disabled: Vec<String>,
    /// The tools that the settings name anywhere.
    listed: BTreeSet<String>,
    /// `None` until the server's first attempt to connect has ended.
    servers: BTreeMap<String, Option<Vec<RemoteTool>>>,
}

impl Catalog {
    pub fn new(settings: &Settings, built_in: impl Iterator<Item = ToolSpec>) -> Self {
        let mut catalog = Self {
            specs: Specs::default(),
            tokens: 0,
            built_in: built_in.collect(),
            disabled: settings.tools.disabled.clone(),
            listed: listed_tools(settings).map(|(_, name)| name.to_owned()).collect(),
            servers: settings.mcp.keys().map(|name| (name.clone(), None)).collect(),
        };
        catalog.rebuild();
        catalog
    }

    pub fn is_complete(&self) -> bool {
        self.servers.values().all(Option::is_some)
    }

    pub fn connected(&mut self, server: &str, tools: Vec<RemoteTool>) {
        for name in self.listed.iter().filter(|name| belongs_to(name, server)) {
            if !tools.iter().any(|tool| tool.spec.name == *name) {
                tracing::error!(server, tool = name, "the settings name a tool that this MCP server does not have");
            }
        }
        self.servers.insert(server.to_owned(), Some(tools));
        self.rebuild();
    }

    /// A server that was up keeps its tools, since it may well be back before one is called.
    pub fn failed(&mut self, server: &str) {
        self.servers.entry(server.to_owned()).or_default().get_or_insert_default();
    }

    pub fn remote_tools(&self) -> impl Iterator<Item = &RemoteTool> {
        self.servers.values().flatten().flatten()
    }

    fn rebuild(&mut self) {
        let all = self.built_in.iter().chain(self.remote_tools().map(|tool| &tool.spec));
        // Providers refuse a request in which two tools have one name.
        let mut names = BTreeSet::new();
        let specs =
            all.filter(|spec| !is_listed(&self.disabled, &spec.name) && names.insert(&spec.name)).cloned().collect();
        self.specs = specs;
        self.tokens = estimate_tools(&self.specs);
    }
}
