//! Whether a tool may run, must wait for a person, or is refused.

use super::{
    run::Runner,
    tools::{SHELL_TOOL, is_gated_by_default},
};
use crate::{
    chat::{GoalState, Grant},
    config::ApprovalMode,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gate {
    /// The tool is not gated.
    Open,
    /// It is gated, and may run.
    Granted,
    Ask {
        admin_only: bool,
    },
    AlwaysRejected,
    AdminsOnly,
}

impl Runner<'_> {
    pub fn gate(&self, tool: &str) -> Gate {
        let (settings, tools) = (&self.agent.settings, &self.agent.tools);
        let is_for_admins = tools.is_listed(&settings.access.admin_tools, tool);
        let is_gated =
            settings.tools.ask.as_ref().map_or_else(|| is_gated_by_default(tool), |ask| tools.is_listed(ask, tool));
        let mode = self.request.preferences.approval_mode.unwrap_or(settings.agent.approval_mode);
        let admin_only = is_for_admins || tool == SHELL_TOOL;
        match (self.rule(tool), self.grant()) {
            _ if is_for_admins && !self.notes.is_admin => Gate::AdminsOnly,
            (Some(false), _) => Gate::AlwaysRejected,
            _ if !is_gated => Gate::Open,
            _ if mode == ApprovalMode::Auto => Gate::Granted,
            (Some(true), _) | (_, Some(Grant::All)) => Gate::Granted,
            (_, Some(Grant::User)) if !admin_only => Gate::Granted,
            _ => Gate::Ask { admin_only },
        }
    }

    /// What the thread has decided for good. As in the settings, a flattened name guards all the tools that share it;
    /// it approves none of them, since that was meant for one.
    fn rule(&self, tool: &str) -> Option<bool> {
        let stored = |name: &str| self.thread.rules.get(name).copied();
        stored(tool).or_else(|| stored(&self.agent.tools.flattened_name(tool)?).filter(|approves| !approves))
    }

    fn grant(&self) -> Option<Grant> {
        self.thread.goal.as_ref().filter(|goal| goal.state == GoalState::Running && self.notes.serves_goal)?.unattended
    }
}
