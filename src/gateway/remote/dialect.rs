//! How the two gateways differ.

use crate::config::GatewayKind;
use anyhow::{Result, bail};

pub struct Dialect {
    pub name: &'static str,
    /// The first segment of every route but `health`.
    pub prefix: Option<&'static str>,
    /// The route that answers without a token.
    pub health: &'static str,
    pub default_assistant: &'static str,
    pub token_header: &'static str,
    /// It keeps each owner's threads, files and memory apart.
    pub owner_header: Option<&'static str>,
    /// Writes need a cookie and a header that match, even with a token.
    pub needs_csrf: bool,
    /// It replays a stream only for a run that asks for that. The other kind refuses the field.
    pub needs_resumable: bool,
    /// It answers a tool call that an earlier run left open before the model sees the history.
    pub closes_open_calls: bool,
    /// It has models, memory, skills and agents, and a run's `context` chooses among them.
    pub has_catalog: bool,
    pub has_files: bool,
    pub has_goals: bool,
}

const DEERFLOW: Dialect = Dialect {
    name: "DeerFlow",
    prefix: Some("api"),
    health: "health",
    default_assistant: "lead_agent",
    token_header: "x-deerflow-internal-token",
    owner_header: Some("x-deerflow-owner-user-id"),
    needs_csrf: true,
    needs_resumable: false,
    closes_open_calls: true,
    has_catalog: true,
    has_files: true,
    has_goals: true,
};

const LANGGRAPH: Dialect = Dialect {
    name: "LangGraph",
    prefix: None,
    health: "ok",
    default_assistant: "agent",
    token_header: "x-api-key",
    owner_header: None,
    needs_csrf: false,
    needs_resumable: true,
    closes_open_calls: false,
    has_catalog: false,
    has_files: false,
    has_goals: false,
};

impl Dialect {
    pub fn of(kind: GatewayKind) -> Result<&'static Self> {
        match kind {
            GatewayKind::Deerflow => Ok(&DEERFLOW),
            GatewayKind::Langgraph => Ok(&LANGGRAPH),
            GatewayKind::Builtin | GatewayKind::Acp => {
                bail!("[gateway] kind must be \"deerflow\" or \"langgraph\" for a remote gateway")
            }
        }
    }
}
