//! Whether a run may change its chat's memory, which outlasts the thread and every grant in it.

use super::{Actor, Approver, Policy, Rank, Reason, Ruling, RunRights, Tool};

impl Policy<'_> {
    pub(super) fn rule_on_remembering(
        self,
        requester: &Actor,
        tool: Tool,
        run: &RunRights,
        has_outside_text: bool,
    ) -> Ruling {
        let mut run = run.clone();
        run.grants.retain(|(grant, _)| !(has_outside_text && grant.approves));
        let is_private = !self.place.is_group && requester.rank < Rank::Admin;
        match self.rule_on_call(requester, Tool { is_gated: tool.is_gated || has_outside_text, ..tool }, &run) {
            // The card would show the admins what was said in private.
            Ruling::NeedsApproval(Approver::Admin) if is_private => Ruling::Refused(Reason::AdminsOnly),
            ruling => ruling,
        }
    }
}
