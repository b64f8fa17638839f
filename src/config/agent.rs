use super::{BaseUrl, Headers, LocalPath, Proxy, Secret, Span, Text, table};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ApprovalMode {
    Manual,
    Auto,
}

table! { AgentSettings {
    name: String = "main".to_owned(),
    /// Takes the place of the default system prompt.
    prompt: Option<String> = None,
    approval_mode: ApprovalMode = ApprovalMode::Manual,
    approval_timeout: Span = Span::secs(3600),
    /// Model calls in one turn.
    max_steps: u32 = 40,
    /// How deep subagents may nest.
    max_depth: usize = 2,
    compaction_timeout: Span = Span::secs(60),
    /// All of one chat's remembered facts together.
    memory_chars: usize = 2000,
}}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sandbox {
    Bubblewrap,
    None,
}

table! { ToolSettings {
    /// The gated tools. Absent: `shell`, `fetch_url` and every MCP tool.
    ask: Option<Vec<String>> = None,
    disabled: Vec<String> = Vec::new(),
    shell: bool = false,
    sandbox: Sandbox = Sandbox::Bubblewrap,
    timeout: Span = Span::secs(60),
    output_chars: usize = 20_000,
    workspace_bytes: u64 = 100 << 20,
    workspace_files: usize = 1000,
    /// Hosts that `fetch_url` may reach although their addresses are private.
    private_hosts: Vec<String> = Vec::new(),
    /// Lets `fetch_url` reach names that a proxy resolves into 198.18.0.0/15.
    fake_ip: bool = false,
    search: Option<SearchSettings> = None,
}}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SearchProvider {
    Searxng,
    Brave,
    Tavily,
}

table! { SearchSettings {
    provider: SearchProvider = SearchProvider::Searxng,
    url: Option<BaseUrl> = None,
    api_key: Option<Secret> = None,
    proxy: Option<Proxy> = None,
}}

table! {
    /// Either `command` or `url`.
    McpSettings {
        command: Option<LocalPath> = None,
        args: Vec<Text> = Vec::new(),
        env: BTreeMap<String, Text> = BTreeMap::new(),
        url: Option<BaseUrl> = None,
        token: Option<Secret> = None,
        headers: Headers = Headers::default(),
    }
}

table! { SubagentSettings {
    description: String = String::new(),
    prompt: String = String::new(),
    /// Absent: all of the agent's tools.
    tools: Option<Vec<String>> = None,
    /// A JSON Schema, as a table or as a string of JSON.
    input_schema: Option<serde_json::Value> = None,
    output_schema: Option<serde_json::Value> = None,
}}
