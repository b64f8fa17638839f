//! Whether a tool may run. A run has the rights of the least privileged person whose words steer it.

use super::{Action, Actor, Approver, Policy, Rank, Reason, Ruling};
use crate::chat::{Grant, GrantScope, Site, Verb};

#[derive(Clone, Copy, Debug)]
pub struct Tool<'a> {
    pub name: &'a str,
    /// A name that it shares with tools that read alike. A rejection of that holds for all of them, an approval for none.
    pub alias: Option<&'a str>,
    /// Where the call goes, if it is a fetch that can be kept there.
    pub site: Option<&'a Site>,
    /// It waits for a decision.
    pub is_gated: bool,
    /// Only an admin may approve it.
    pub needs_admin: bool,
    /// It is in `[access] admin_tools`.
    pub is_reserved: bool,
}

/// The people and the grants behind a run, as they stand now.
#[derive(Clone, Debug, Default)]
pub struct RunRights {
    /// Beside its requester.
    pub steered_by: Vec<Actor>,
    /// Those of its thread and of the goal that it serves, each with its giver, where that is known.
    pub grants: Vec<(Grant, Option<Actor>)>,
}

impl Policy<'_> {
    pub(super) fn rule_on_call(self, requester: &Actor, tool: Tool, run: &RunRights) -> Ruling {
        let steerers = || run.steered_by.iter().chain([requester]);
        let holds = |grant: &Grant, actor: &Actor| grant.holder.as_ref().is_none_or(|id| *id == actor.sender.id);
        let held = || run.grants.iter().filter(|(grant, _)| holds(grant, requester));
        let rejects = |grant: &Grant| match &grant.scope {
            GrantScope::Tool(name) => !grant.approves && (name == tool.name || Some(&**name) == tool.alias),
            GrantScope::Site { .. } | GrantScope::Goal(_) => false,
        };
        let approves = |(grant, giver): &(Grant, Option<Actor>)| {
            let is_for_it = match &grant.scope {
                GrantScope::Tool(name) => name == tool.name,
                GrantScope::Site { tool: name, site } => name == tool.name && Some(site) == tool.site,
                GrantScope::Goal(_) => true,
            };
            let is_party = |actor: &Actor| actor.rank >= Rank::Admin || holds(grant, actor);
            grant.approves
                && is_for_it
                && steerers().all(is_party)
                && steerers().chain(giver).all(|actor| self.could_approve(actor, tool))
        };
        if tool.is_reserved && steerers().any(|actor| actor.rank < Rank::Admin) {
            Ruling::Refused(Reason::AdminsOnly)
        } else if held().any(|(grant, _)| rejects(grant)) {
            Ruling::Refused(Reason::Rejected)
        } else if !tool.is_gated || held().any(approves) {
            Ruling::Allowed
        } else if tool.needs_admin || tool.is_reserved || !self.could_approve(requester, tool) {
            Ruling::NeedsApproval(Approver::Admin)
        } else {
            Ruling::NeedsApproval(Approver::Requester)
        }
    }

    /// In a run of their own.
    fn could_approve(self, actor: &Actor, tool: Tool) -> bool {
        let approver = if tool.needs_admin || tool.is_reserved { Approver::Admin } else { Approver::Requester };
        self.allows(actor, Action::Command(Verb::Approve))
            && self.allows(actor, Action::Decide { requester: &actor.sender.id, approver })
    }
}
