//! What follows from a tool's name alone.

use super::mcp::could_be_of;
use crate::{
    chat::{ASK_TOOL, REMEMBER_TOOL, SKILL_TOOL},
    config::Settings,
};
use anyhow::{Result, ensure};

pub const TASK_TOOL: &str = "task";
pub const CODE_TOOL: &str = "run_code";
pub const WAIT_TOOL: &str = "wait";
pub const SHELL_TOOL: &str = "shell";
pub const SCHEDULE_TOOL: &str = "schedule";
pub const HISTORY_TOOL: &str = "search_history";

/// Offered only where there is something to use them on.
pub const OCCASIONAL_TOOLS: [&str; 3] = [WAIT_TOOL, HISTORY_TOOL, SKILL_TOOL];

/// Stands between an MCP server's name and its tool's. No built-in name has it.
pub const SEPARATOR: &str = "__";

/// The tools whose every effect is in the store, or in the thread's project.
const CONTAINED: [&str; 11] = [
    "calculator",
    CODE_TOOL,
    "read_file",
    "write_file",
    "edit_file",
    "list_files",
    "search_files",
    HISTORY_TOOL,
    SKILL_TOOL,
    ASK_TOOL,
    WAIT_TOOL,
];
/// The verifier's. What a script writes is only asked for, and can be discarded.
pub const READING_TOOLS: [&str; 5] = ["calculator", CODE_TOOL, "read_file", "list_files", "search_files"];
const OUTWARD: [&str; 7] =
    ["send_file", "web_search", "fetch_url", SHELL_TOOL, TASK_TOOL, SCHEDULE_TOOL, REMEMBER_TOOL];

/// Whether the tool may have had effects that a restore cannot undo.
pub fn leaves_traces(tool: &str) -> bool {
    OUTWARD.contains(&tool) || is_mcp(tool)
}

/// Whether the files that the tool is told of may lie outside the workspace.
pub fn is_elsewhere(tool: &str) -> bool {
    tool == "fetch_url" || is_mcp(tool)
}

pub fn is_mcp(tool: &str) -> bool {
    tool.contains(SEPARATOR)
}

pub fn is_gated_by_default(tool: &str) -> bool {
    matches!(tool, SHELL_TOOL | "fetch_url") || is_mcp(tool)
}

/// A misspelt name would leave a tool unguarded without a word.
pub fn check_lists(settings: &Settings) -> Result<()> {
    for server in settings.mcp.keys() {
        let is_plain = server.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        ensure!(is_plain && server.len() <= 32, "rename [mcp.{server}]: use up to 32 ASCII letters, digits, - and _");
    }
    let built_in = [&CONTAINED[..], &OUTWARD].concat();
    for (key, name) in listed_tools(settings) {
        let is_remote = settings.mcp.keys().any(|server| name == server || could_be_of(name, server));
        ensure!(
            name == "*" || is_remote || built_in.contains(&name),
            "{key} names \"{name}\", which is no tool; use {}, an MCP server's name, or SERVER{SEPARATOR}TOOL",
            built_in.join(", ")
        );
    }
    Ok(())
}

/// Each name in the settings' lists of tools, with its list's key.
pub fn listed_tools(settings: &Settings) -> impl Iterator<Item = (String, &str)> {
    let lists = [
        ("tools.ask".to_owned(), settings.tools.ask.as_deref().unwrap_or_default()),
        ("tools.disabled".to_owned(), &settings.tools.disabled),
        ("access.admin_tools".to_owned(), &settings.access.admin_tools),
    ];
    let of_subagents = settings
        .subagents
        .iter()
        .map(|(name, subagent)| (format!("subagents.{name}.tools"), subagent.tools.as_deref().unwrap_or_default()));
    let lists = lists.into_iter().chain(of_subagents);
    lists.flat_map(|(key, names)| names.iter().map(move |name| (key.clone(), name.as_str())))
}
