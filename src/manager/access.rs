//! Who may do what. Closed by default.

use super::{Manager, desk::Desk};
use crate::{chat::*, config::Listed, store::Person};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rank {
    Stranger,
    User,
    Admin,
}

impl Manager {
    pub(super) fn rank(&self, address: &Address, scopes: &[String], sender: &Sender, person: &Person) -> Rank {
        // The API's token is the operator's.
        if address.is_session() {
            return Rank::Admin;
        }
        let Some(channel) = self.settings.channels.get(&address.channel) else { return Rank::Stranger };
        let is_in = |list: &[Listed]| list.iter().any(|entry| entry.names(sender));
        let is_open_group =
            address.is_group && channel.groups.iter().any(|group| scopes.iter().any(|scope| group.is(scope)));
        if person.is_admin || is_in(&channel.admins) {
            Rank::Admin
        } else if person.is_paired || is_open_group || is_in(&channel.allow) {
            Rank::User
        } else {
            Rank::Stranger
        }
    }
}

impl Desk<'_> {
    pub fn may_use(&self, verb: Verb) -> bool {
        let kept = self.manager.settings.access.admin_commands.iter().map(|words| words.trim_start_matches('/'));
        let spec = COMMANDS.iter().find(|spec| spec.verb == verb);
        self.origin.is_admin
            || spec.is_none_or(|spec| kept.clone().all(|words| words != spec.name && words != spec.words()))
    }

    /// Whether the sender may stop or change what `owner` started.
    pub fn may_direct(&self, owner: &Sender) -> bool {
        !self.origin.address.is_group || self.origin.is_admin || owner.id == self.origin.sender.id
    }

    /// Whether the sender may stop the run, the pause and the goal that are here.
    pub fn may_interrupt(&self) -> bool {
        let conversation = &self.step.conversation;
        let runner = conversation.work.turns.first().map(|turn| &turn.origin.sender);
        let asker = conversation.pause().map(|pause| &pause.requester);
        let goal = conversation.goal().filter(|goal| goal.state != GoalState::Met);
        let is_goals_owner = goal.is_some_and(|goal| goal.state == GoalState::Running && self.may_direct(&goal.owner));
        is_goals_owner || runner.into_iter().chain(asker).all(|owner| self.may_direct(owner))
    }

    pub fn may_change_goal(&self) -> bool {
        self.step.conversation.goal().is_none_or(|goal| goal.state == GoalState::Met || self.may_direct(&goal.owner))
    }
}
