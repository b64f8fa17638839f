//! Who may do what: a pure function of the settings, the place, the actor and the action. Closed by default.
//!
//! Nothing stores its answers. Every command, button, run and tool call asks at the moment that it acts.

mod memory;
mod rank;
mod tools;

pub use rank::{Actor, Bindings, Grounds, Place, Rank, Standing};
pub use tools::{RunRights, Tool};

use crate::{
    chat::{COMMANDS, ChannelId, ScheduleKind, UserId, Verb},
    config::{Audience, Settings},
};

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Sending a message, or having a run made on one's behalf.
    Talk,
    /// A command, or the button that stands for it.
    Command(Verb),
    /// Having a schedule made, by a command or by the agent, or having one of theirs run.
    Schedule(ScheduleKind),
    /// Stopping or changing the run, the goal, the draft or the schedule of `owner`.
    Direct { owner: &'a UserId },
    /// Setting, accepting or dropping a goal's check, which runs as the shell does.
    SetCheck,
    /// Choosing a coding agent's mode, in which it may not ask.
    ChooseMode,
    /// Deleting the conversation's data.
    Erase,
    /// Having the group's discussion kept, or no longer.
    SwitchListening,
    /// Rejecting a tool for everyone, choosing a group's language, or vouching for a goal that was written from other
    /// people's talk.
    SpeakForAll,
    /// Listing, letting in and revoking the people of a channel.
    ManagePeople(&'a ChannelId),
    /// A model, a gateway or a project.
    Use(Audience<'a>),
    /// Approving or rejecting a call in a run of `requester`.
    Decide { requester: &'a UserId, approver: Approver },
    /// Answering the question of a run that `requester` started.
    Answer { requester: &'a UserId, is_unattended: bool },
    /// A tool call in the actor's run.
    Call(Tool<'a>, &'a RunRights),
    /// A call of `remember` in the actor's run, which may have read a page, a file or other people's words.
    Remember { tool: Tool<'a>, run: &'a RunRights, has_outside_text: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Allowed,
    NeedsApproval(Approver),
    Refused(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approver {
    /// The person whose run it is, or an admin.
    Requester,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    NoAccess,
    AdminsOnly,
    NotOwner,
    NotListed,
    /// Someone has rejected the tool for the whole thread.
    Rejected,
}

#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub settings: &'a Settings,
    pub place: &'a Place,
}

impl Policy<'_> {
    pub fn rule(self, actor: &Actor, action: Action) -> Ruling {
        let unless = |is_allowed, reason| if is_allowed { Ruling::Allowed } else { Ruling::Refused(reason) };
        let is_theirs = |owner: &UserId| !self.place.is_group || *owner == actor.sender.id;
        match action {
            _ if actor.rank == Rank::Stranger => Ruling::Refused(Reason::NoAccess),
            Action::Call(tool, run) => self.rule_on_call(actor, tool, run),
            Action::Remember { tool, run, has_outside_text } => {
                self.rule_on_remembering(actor, tool, run, has_outside_text)
            }
            Action::ManagePeople(channel) => {
                let is_its_admin = actor.rank == Rank::Admin && *channel == self.place.channel;
                unless(is_its_admin || actor.rank == Rank::Operator, Reason::AdminsOnly)
            }
            _ if actor.rank >= Rank::Admin => Ruling::Allowed,
            Action::Talk => Ruling::Allowed,
            Action::Command(verb) => unless(!self.is_kept_to_admins(verb), Reason::AdminsOnly),
            Action::Schedule(kind) => {
                let sets_kept_goal = kind == ScheduleKind::Goal && self.is_kept_to_admins(Verb::GoalSet);
                unless(!sets_kept_goal && !self.is_kept_to_admins(Verb::Schedule), Reason::AdminsOnly)
            }
            Action::Direct { owner } => unless(is_theirs(owner), Reason::NotOwner),
            Action::Erase => unless(!self.place.is_group, Reason::AdminsOnly),
            Action::SwitchListening
            | Action::SetCheck
            | Action::ChooseMode
            | Action::SpeakForAll
            | Action::Use(Audience { admins_only: true, .. })
            | Action::Decide { approver: Approver::Admin, .. } => Ruling::Refused(Reason::AdminsOnly),
            Action::Use(Audience { allow, .. }) => unless(
                allow.is_none_or(|list| rank::is_listed(list, &actor.sender, &actor.bindings)),
                Reason::NotListed,
            ),
            Action::Decide { requester, .. } => unless(*requester == actor.sender.id, Reason::NotOwner),
            // A member's answer would cost the run its grant.
            Action::Answer { requester, is_unattended } => {
                unless(!is_unattended || is_theirs(requester), Reason::NotOwner)
            }
        }
    }

    pub fn allows(self, actor: &Actor, action: Action) -> bool {
        self.rule(actor, action) == Ruling::Allowed
    }

    fn is_kept_to_admins(self, verb: Verb) -> bool {
        let mut kept = self.settings.access.admin_commands.iter().map(|words| words.trim_start_matches('/'));
        let spec = COMMANDS.iter().find(|spec| spec.verb == verb);
        spec.is_some_and(|spec| spec.admins_only || kept.any(|words| words == spec.name || words == spec.words()))
    }
}
