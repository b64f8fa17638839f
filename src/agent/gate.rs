//! Whether a tool may run, must wait for a person, or is refused.

use super::{
    run::Runner,
    tools::{SHELL_TOOL, is_gated_by_default, is_listed},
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
        let settings = &self.agent.settings;
        let is_for_admins = is_listed(&settings.access.admin_tools, tool);
        let is_gated =
            settings.tools.ask.as_ref().map_or_else(|| is_gated_by_default(tool), |ask| is_listed(ask, tool));
        let mode = self.request.preferences.approval_mode.unwrap_or(settings.agent.approval_mode);
        let admin_only = is_for_admins || tool == SHELL_TOOL;
        match (self.thread.rules.get(tool), self.grant()) {
            _ if is_for_admins && !self.notes.is_admin => Gate::AdminsOnly,
            (Some(false), _) => Gate::AlwaysRejected,
            _ if !is_gated => Gate::Open,
            _ if mode == ApprovalMode::Auto => Gate::Granted,
            (Some(true), _) | (_, Some(Grant::All)) => Gate::Granted,
            (_, Some(Grant::User)) if !admin_only => Gate::Granted,
            _ => Gate::Ask { admin_only },
        }
    }

    fn grant(&self) -> Option<Grant> {
        self.thread.goal.as_ref().filter(|goal| goal.state == GoalState::Running && self.notes.serves_goal)?.unattended
    }
}
