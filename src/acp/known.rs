//! What is known of the common agents beforehand.

#[derive(PartialEq)]
pub struct KnownAgent {
    /// For `init --agent`. The agent's own name for itself holds it.
    pub id: &'static str,
    pub label: &'static str,
    pub command: &'static str,
    pub args: &'static [&'static str],
    /// The npm package that has `command`.
    pub package: &'static str,
    /// The mode in which it asks before it writes or runs anything.
    pub(super) asking_mode: Option<&'static str>,
}

pub static KNOWN_AGENTS: [KnownAgent; 4] = [
    KnownAgent {
        id: "claude",
        label: "Claude Code",
        command: "claude-agent-acp",
        args: &[],
        package: "@agentclientprotocol/claude-agent-acp",
        asking_mode: Some("default"),
    },
    KnownAgent {
        id: "codex",
        label: "Codex",
        command: "codex-acp",
        args: &[],
        package: "@agentclientprotocol/codex-acp",
        asking_mode: Some("read-only"),
    },
    KnownAgent {
        id: "gemini",
        label: "Gemini CLI",
        command: "gemini",
        args: &["--acp"],
        package: "@google/gemini-cli",
        asking_mode: Some("default"),
    },
    KnownAgent {
        id: "opencode",
        label: "OpenCode",
        command: "opencode",
        args: &["acp"],
        package: "opencode-ai",
        asking_mode: None,
    },
];

/// What makes agents ask, and be heard. Every agent gets it, since a command such as `npx` does not say which it starts.
pub(super) const ASKING_VARIABLES: [(&str, &str); 4] = [
    ("INITIAL_AGENT_MODE", "read-only"),
    // OpenCode passes on no request of a subagent's, which then waits for ever.
    (
        "OPENCODE_PERMISSION",
        r#"{"edit":"ask","bash":"ask","webfetch":"ask","websearch":"ask","external_directory":"ask","task":"deny"}"#,
    ),
    // Claude Code would go on after its answer, when nobody hears what it asks or says.
    ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
    ("CLAUDE_CODE_DISABLE_CRON", "1"),
];

/// Beside hidden ones: files whose content an agent runs unasked when it opens their folder.
pub(super) const SETTINGS_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

impl KnownAgent {
    pub(super) fn called(name: &str) -> Option<&'static Self> {
        KNOWN_AGENTS.iter().find(|known| name.to_lowercase().contains(known.id))
    }
}
