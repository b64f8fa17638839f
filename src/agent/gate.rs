//! Asks the policy about a tool call, with the settings and the people's rights as they are at that moment.

use super::{
    run::Runner,
    tools::{Invocation, SHELL_TOOL, is_gated_by_default},
    writes::Stakes,
};
use crate::{
    access::{Action, Policy, Rank, Reason, Ruling, Tool},
    chat::{REMEMBER_TOOL, Site, ToolCall},
    config::{ApprovalMode, Settings},
    store::Result,
};

impl Runner<'_> {
    pub async fn rule_on_call(&self, call: &ToolCall, stakes: Stakes) -> Result<Ruling> {
        self.rule(&call.name, Site::of_call(call).as_ref(), stakes).await
    }

    /// For the tool, wherever it goes.
    pub async fn rule_on(&self, name: &str, stakes: Stakes) -> Result<Ruling> {
        self.rule(name, None, stakes).await
    }

    /// Keeps a fetch to its site if it runs on a grant for that site alone, as the one that was approved with it does.
    pub async fn confine(&self, call: &ToolCall, invocation: &mut Invocation, is_approved: bool) -> Result<()> {
        if Site::of_call(call).is_some()
            && self.rule_on(&call.name, Stakes::Nothing).await? != Ruling::Allowed
            && (!is_approved || self.rule_on_call(call, Stakes::Nothing).await? == Ruling::Allowed)
        {
            invocation.keep_to_site();
        }
        Ok(())
    }

    async fn rule(&self, name: &str, site: Option<&Site>, stakes: Stakes) -> Result<Ruling> {
        let (request, tools, settings) = (self.request, &self.agent.tools, self.request.settings.now());
        let policy = Policy { settings: &settings, place: &request.place };
        let (requester, rights) = self.agent.store.run_rights(policy, &request.run.authority, &self.thread).await?;
        let people = || rights.steered_by.iter().chain([&requester]);
        let mut is_gated = self.is_gated(&settings, name);
        if let Some(entered) = self.thread.project.as_ref().filter(|_| requester.rank != Rank::Stranger) {
            // The run has no claim on another folder.
            let project = settings.projects.get(&entered.name).filter(|project| project.path.real == entered.folder);
            let open = project.filter(|it| people().all(|person| policy.allows(person, Action::Use(it.audience()))));
            let Some(project) = open else { return Ok(Ruling::Refused(Reason::NotListed)) };
            let may_write = stakes == Stakes::ProjectFiles || name == SHELL_TOOL;
            is_gated |= stakes == Stakes::GitFolder || may_write && project.ask_to_write;
        }
        let (alias, mode) =
            (tools.flattened_name(name), request.preferences.approval_mode.unwrap_or(settings.agent.approval_mode));
        // In any mode: the operator may have left the shell off, and a hook would stand in for it.
        let is_above_rank = stakes == Stakes::GitFolder && people().any(|person| person.rank < Rank::Admin);
        let tool = Tool {
            name,
            alias: alias.as_deref(),
            site,
            is_gated: mode == ApprovalMode::Manual && is_gated || is_above_rank,
            needs_admin: name == SHELL_TOOL || stakes == Stakes::GitFolder,
            is_reserved: tools.is_listed(&settings.access.admin_tools, name),
        };
        if name == REMEMBER_TOOL {
            let has_outside_text = Box::pin(self.has_outside_text()).await?;
            return Ok(policy.rule(&requester, Action::Remember { tool, run: &rights, has_outside_text }));
        }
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
