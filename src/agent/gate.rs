//! Asks the policy about a tool call, with the settings and the people's rights as they are at that moment.

use super::{
    run::Runner,
    tools::{SHELL_TOOL, is_gated_by_default},
};
use crate::{
    access::{Action, Policy, Ruling, Tool},
    config::{ApprovalMode, Settings},
    store::Result,
};

impl Runner<'_> {
    pub async fn rule_on(&self, name: &str) -> Result<Ruling> {
        let (request, tools, settings) = (self.request, &self.agent.tools, self.request.settings.now());
        let policy = Policy { settings: &settings, place: &request.place };
        let (requester, rights) = self.agent.store.run_rights(policy, &request.run.authority, &self.thread).await?;
        let (alias, mode) =
            (tools.flattened_name(name), request.preferences.approval_mode.unwrap_or(settings.agent.approval_mode));
        let tool = Tool {
            name,
            alias: alias.as_deref(),
            is_gated: mode == ApprovalMode::Manual && self.is_gated(&settings, name),
            needs_admin: name == SHELL_TOOL,
            is_reserved: tools.is_listed(&settings.access.admin_tools, name),
        };
        Ok(policy.rule(&requester, Action::Call(tool, &rights)))
    }

    /// Whether the tool waits for a decision, where approvals are manual.
    pub fn is_gated(&self, settings: &Settings, tool: &str) -> bool {
        settings
            .tools
            .ask
            .as_ref()
            .map_or_else(|| is_gated_by_default(tool), |ask| self.agent.tools.is_listed(ask, tool))
    }
}
