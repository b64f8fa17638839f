//! Commands and buttons. Each is dealt with in the step that admits it, so none waits behind a run.

mod about;
mod backend;
mod budget;
mod choice;
mod draft;
mod goal;
mod history;
mod preferences;
mod privacy;
mod thread;

pub use choice::Listing;

use super::desk::{Desk, Then};
use crate::{
    audit::Record,
    chat::*,
    i18n::t,
    store::{GoalOrder, Result, Topic},
};

impl Desk<'_> {
    pub async fn command(&mut self, Command { verb, argument }: Command, message: Message) -> Result<Then> {
        if !self.may_use(verb) {
            return self.refuse_non_admin().await;
        }
        let is_backends = COMMANDS.iter().any(|spec| spec.verb == verb && spec.backend_only);
        if is_backends && !self.manager.gateway.capabilities().has_catalog {
            return Ok(if verb == Verb::Models {
                self.pick_model("")
            } else {
                self.refuse(t!(self.lang(), "backend-only"))
            });
        }
        Ok(match verb {
            Verb::Start => self.say(t!(self.lang(), "welcome")),
            Verb::Help => self.help(),
            Verb::Status => self.status(),
            Verb::Usage => self.usage().await?,
            Verb::New => self.new_thread().await?,
            Verb::Stop => self.stop().await?,
            Verb::Threads => self.threads(&argument).await?,
            Verb::Retry => self.retry().await?,
            Verb::Checkpoints => self.checkpoints().await?,
            Verb::Undo => self.restore(None).await?,
            Verb::Restore => self.restore(Some(&argument)).await?,
            Verb::Compact => self.compact(),
            Verb::Lang => self.choose_lang(&argument).await?,
            Verb::Model => self.pick_model(&argument),
            Verb::Instructions => self.instructions(argument),
            Verb::GoalStatus => self.goal_status(),
            Verb::GoalSet => self.set_goal(GoalOrder {
                attachments: message.attachments,
                ..GoalOrder::new(Plan::of(&argument), Vec::new(), true)
            }),
            Verb::GoalFromChat => self.goal_from_chat(&argument, message.quoted, false, true),
            Verb::GoalDraft => self.goal_from_chat(&argument, message.quoted, true, true),
            Verb::GoalPause => self.pause_goal().await?,
            Verb::GoalResume => self.resume_goal(),
            Verb::GoalClear => self.clear_goal().await?,
            Verb::GoalBudget => self.set_budget(&argument),
            Verb::Approve | Verb::Reject => {
                let (decision, comment) = read_decision(verb == Verb::Approve, argument);
                self.decide(None, decision, comment).await?
            }
            Verb::Listen => self.listen(&argument).await?,
            Verb::Privacy => self.privacy(),
            Verb::Forget => self.forget(&argument).await?,
            Verb::Pair => self.pair(&argument, true),
            Verb::Models => self.inquire(Topic::Models),
            Verb::Memory => self.inquire(Topic::Memory),
            Verb::Bootstrap => self.bootstrap(argument).await?,
            Verb::Agent => self.agent(&argument),
        })
    }

    pub async fn press(&mut self, action: Action) -> Result<Then> {
        let verb = match &action {
            Action::Goal(_, GoalAction::Pause) => Some(Verb::GoalPause),
            Action::Goal(_, GoalAction::Resume | GoalAction::Unattended) => Some(Verb::GoalResume),
            Action::Goal(_, GoalAction::Clear) => Some(Verb::GoalClear),
            Action::Decide(_, decision) => Some(if decision.approves() { Verb::Approve } else { Verb::Reject }),
            Action::Draft(..) => Some(Verb::GoalSet),
            Action::Forget(_) => Some(Verb::Forget),
            Action::Thread(_) => Some(Verb::Threads),
            Action::Model(_) => Some(Verb::Model),
            Action::Choose(..) | Action::Pair(..) => None,
        };
        if verb.is_some_and(|verb| !self.may_use(verb)) {
            return self.refuse_non_admin().await;
        }
        match action {
            Action::Decide(id, decision) => self.decide(Some(&id), decision, None).await,
            Action::Choose(id, index) => self.choose(&id, index).await,
            Action::Goal(id, action) => self.press_goal(&id, action).await,
            Action::Draft(id, start) => Ok(self.press_draft(&id, start)),
            Action::Pair(code, approve) => Ok(self.pair(&code, approve)),
            Action::Forget(id) => self.confirm_forget(Some(&id)).await,
            Action::Thread(id) => self.switch_thread(|_, thread| *thread.id == id).await,
            Action::Model(index) => Ok(self.pick_model(&(index.saturating_add(1)).to_string())),
        }
    }

    async fn refuse_non_admin(&mut self) -> Result<Then> {
        self.audit(None, None, Record::Access { decision: "command_refused", subject: self.origin.sender.id.clone() })
            .await?;
        Ok(self.refuse(t!(self.lang(), "admins-only")))
    }
}

/// The decision that `/approve` or `/reject` with this argument stands for, and its comment.
pub fn read_decision(approves: bool, argument: String) -> (Decision, Option<String>) {
    let is_always = matches!(&*fold(&argument), "always" | "总是" | "始终");
    let decision = match (approves, is_always) {
        (true, false) => Decision::Approve,
        (true, true) => Decision::AlwaysApprove,
        (false, false) => Decision::Reject,
        (false, true) => Decision::AlwaysReject,
    };
    (decision, Some(argument).filter(|comment| !comment.is_empty() && !is_always))
}
