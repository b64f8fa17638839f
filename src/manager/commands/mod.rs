//! Messages, commands and buttons. Each is dealt with in the step that admits it, so none waits behind a run.

mod about;
mod amend;
mod budget;
mod draft;
mod gateway;
mod goal;
mod goal_list;
mod greeting;
mod help;
mod history;
mod memory;
mod platform;
mod preferences;
mod privacy;
mod project;
mod schedule;
mod scheduled_runs;
mod thread;
mod timezone;
mod users;

pub(super) use about::suggest;
pub use budget::read_budget;
pub(super) use greeting::send_greeting;
pub(super) use memory::describe_memory_changes;

use super::{
    exchange::{Exchange, Then},
    goals::Goals,
    pauses::Pauses,
    queue::Queue,
    schedules::answered_number,
};
use crate::{
    access::{self, Actor},
    audit::Record,
    channel::Channels,
    chat::*,
    i18n::{Lang, t},
    store::{Conversation, Job, Result, RunMode, Topic},
};

pub(super) struct Commands<'a> {
    exchange: &'a mut Exchange,
    actor: Actor,
    channels: &'a Channels,
    /// The message begins with the name of one of the built-in agent's skills.
    pub names_skill: bool,
}

impl<'a> Commands<'a> {
    pub fn new(exchange: &'a mut Exchange, actor: Actor, channels: &'a Channels) -> Self {
        Self { exchange, actor, channels, names_skill: false }
    }

    /// Deals with what someone who may use the bot has sent. Anyone may add it to a group.
    pub async fn take(&mut self, content: Content, was_waiting: bool) -> Result<Then> {
        match content {
            Content::Message(message) => self.message(message, was_waiting).await,
            Content::Press(action) => self.press(action).await,
            Content::Decide(pause, decision, comment) => {
                Pauses::of(self.exchange).decide(&self.actor, &pause, decision, comment).await
            }
            Content::Goal(write) => self.write_goal(write).await,
            Content::Joined => Ok(self.greet()),
            Content::Unsupported => Ok(self.exchange.refuse(t!(self.lang(), "unsupported-message"))),
        }
    }

    async fn message(&mut self, message: Message, was_waiting: bool) -> Result<Then> {
        let (lang, limit) = (self.lang(), self.exchange.settings().limits.message_chars);
        if message.text.chars().nth(limit).is_some() {
            return Ok(self.exchange.refuse(t!(lang, "too-long", limit = limit)));
        }
        let parsed = if message.forwarded_from.is_some() { Parsed::Message } else { parse(&message.text) };
        if let (Parsed::Message, Some(number)) = (&parsed, answered_number(&message)) {
            return self.answer_run(number, message).await;
        }
        match parsed {
            Parsed::Command(command) if !message.may_continue => self.run(command, message).await,
            Parsed::Unknown { .. } if self.names_skill && self.exchange.gateway().is_local() => {
                self.queue().add(message, RunMode::Chat, was_waiting).await
            }
            Parsed::Unknown { name, suggestion } => Ok(self.unknown_command(name, suggestion, message.text)),

            _ if self.confirms_goal(&message) => self.confirm_goal().await,
            _ if self.amends_draft(&message) => self.amend_draft(&message.text).await,
            _ if message.text.trim().is_empty() && message.attachments.is_empty() && message.quoted.is_none() => {
                Ok(self.exchange.whisper(t!(lang, "empty-message")))
            }
            _ => self.queue().add(message, RunMode::Chat, was_waiting).await,
        }
    }

    pub async fn run(&mut self, Command { verb, argument }: Command, message: Message) -> Result<Then> {
        if !self.may_use(verb) {
            return self.refuse_non_admin().await;
        }
        if COMMANDS.iter().any(|spec| spec.verb == verb && spec.needs_catalog) && !self.has_catalog() {
            return Ok(match verb {
                Verb::Models => self.pick_model(""),
                _ => self.exchange.refuse(t!(self.lang(), "gateway-lacks-command")),
            });
        }
        Ok(match verb {
            Verb::Start => self.exchange.say(t!(self.lang(), "welcome")),
            Verb::Help => self.help(&argument),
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
            Verb::Timezone => self.timezone(&argument).await?,
            Verb::Model => self.pick_model(&argument),
            Verb::Gateway => self.pick_gateway(&argument).await?,
            Verb::Project => self.pick_project(&argument).await?,
            Verb::Instructions => self.instructions(argument),
            Verb::GoalStatus => self.goal_status(),
            Verb::GoalSet => self.set_typed_goal(&argument, message).await?,
            Verb::GoalAdd => self.add_criterion(&argument, message).await?,
            Verb::GoalDrop => self.drop_items(&argument).await?,
            Verb::GoalEdit => self.edit_objective(&argument).await?,
            Verb::GoalCheck => self.add_check(&argument).await?,
            Verb::GoalDone => self.accept_goal().await?,
            Verb::GoalList => self.list_goals().await?,
            Verb::GoalResume if !argument.is_empty() => self.take_up_listed(&argument).await?,
            Verb::GoalFromChat => self.goal_from_chat(&argument, message.quoted, false, true).await?,
            Verb::GoalDraft => self.goal_from_chat(&argument, message.quoted, true, true).await?,
            Verb::GoalPause => self.pause_goal().await?,
            Verb::GoalResume => self.resume_goal().await?,
            Verb::GoalClear => self.cancel_goal().await?,
            Verb::GoalBudget => self.set_budget(&argument).await?,
            Verb::Approve | Verb::Reject => self.decide(verb == Verb::Approve, argument).await?,
            Verb::Schedule => self.schedule(&argument, &message).await?,
            Verb::Schedules => self.schedules(&argument, message).await?,
            Verb::Listen => self.listen(&argument).await?,
            Verb::Privacy => self.privacy(),
            Verb::Forget => self.forget(&argument).await?,
            Verb::Pair => self.pair(&argument, true),
            Verb::Users => self.users().await?,
            Verb::Revoke => self.revoke(&argument).await?,
            Verb::Models => self.inquire(Topic::Models),
            Verb::Memory => self.memory(&argument).await?,
            Verb::Skills => self.list_skills(),
            Verb::Bootstrap => self.bootstrap(argument).await?,
            Verb::Agent => self.agent(&argument),
        })
    }

    pub async fn press(&mut self, action: Action) -> Result<Then> {
        let verb = match &action {
            Action::Goal(_, GoalAction::Pause) => Some(Verb::GoalPause),
            Action::Goal(_, GoalAction::Resume | GoalAction::Unattended) => Some(Verb::GoalResume),
            Action::Goal(_, GoalAction::Clear) => Some(Verb::GoalClear),
            Action::Goal(_, GoalAction::Confirm) => Some(Verb::GoalDone),
            Action::Goal(_, GoalAction::NotRight) => Some(Verb::GoalResume),
            Action::Goal(_, GoalAction::AcceptCheck) => Some(Verb::GoalCheck),
            Action::Goal(_, GoalAction::TakeUp) => Some(Verb::GoalSet),
            Action::Decide(_, decision) => Some(if decision.approves() { Verb::Approve } else { Verb::Reject }),
            Action::Draft(..) => Some(Verb::GoalSet),
            Action::Forget(_) => Some(Verb::Forget),
            Action::DropMemory(_) => Some(Verb::Memory),
            Action::Thread(_) => Some(Verb::Threads),
            Action::Model(_) => Some(Verb::Model),
            Action::Gateway(_) => Some(Verb::Gateway),
            Action::Project(_) => Some(Verb::Project),
            Action::Pair(..) => Some(Verb::Pair),
            Action::Schedule(..) => Some(Verb::Schedules),
            Action::Repeat(..) => Some(Verb::Schedule),
            Action::Choose(..) => None,
        };
        if verb.is_some_and(|verb| !self.may_use(verb)) {
            return self.refuse_non_admin().await;
        }
        if let Some(then) = self.forward_press(&action).await? {
            return Ok(then);
        }
        match action {
            Action::Decide(id, decision) => Pauses::of(self.exchange).decide(&self.actor, &id, decision, None).await,
            Action::Choose(id, index) => Pauses::of(self.exchange).choose(&self.actor, &id, index).await,
            Action::Goal(id, action) => self.press_goal(&id, action).await,
            Action::Draft(id, start) => self.press_draft(&id, start).await,
            Action::Pair(code, approve) => Ok(self.pair(&code, approve)),
            Action::Forget(id) => self.confirm_forget(Some(&id)).await,
            Action::DropMemory(id) => self.press_drop_memory(&id).await,
            Action::Thread(id) => self.switch_thread(|_, thread| *thread.id == id).await,
            Action::Model(index) => Ok(self.pick_model(&(index.saturating_add(1)).to_string())),
            Action::Gateway(id) => self.pick_gateway(&id).await,
            Action::Project(name) => self.pick_project(&name).await,
            Action::Schedule(id, action) => self.press_schedule(&id, action).await,
            Action::Repeat(id, cadence) => self.repeat_goal(&id, cadence).await,
        }
    }

    /// The argument may begin with an approval's id.
    async fn decide(&mut self, approves: bool, argument: String) -> Result<Then> {
        let (word, rest) = first_word(&argument);
        let word = fold(word);
        let named = is_short_id(&word).then(|| PauseId::new(word));
        let (decision, comment) =
            read_decision(approves, if named.is_some() { rest } else { argument.as_str() }.to_owned());
        if let Some(then) = self.forward_decision(named.as_deref(), (decision, comment.clone())).await? {
            return Ok(then);
        }
        match named {
            Some(id) => Pauses::of(self.exchange).decide(&self.actor, &id, decision, comment).await,
            None => Pauses::of(self.exchange).decide_unnamed(&self.actor, decision, comment).await,
        }
    }

    fn lang(&self) -> Lang {
        self.exchange.lang()
    }

    fn conversation(&self) -> &Conversation {
        &self.exchange.step.conversation
    }

    fn queue(&mut self) -> Queue<'_> {
        Queue::of(self.exchange)
    }

    fn goals(&mut self) -> Goals<'_> {
        Goals::of(self.exchange)
    }

    fn in_background(&mut self, job: Job) -> Then {
        self.queue().add_background(job)
    }

    fn has_models(&self) -> bool {
        self.exchange.gateway().capabilities().has_models
    }

    fn has_catalog(&self) -> bool {
        self.exchange.gateway().capabilities().has_catalog
    }

    fn may(&self, action: access::Action) -> bool {
        self.exchange.allows(&self.actor, action)
    }

    fn may_use(&self, verb: Verb) -> bool {
        self.may(access::Action::Command(verb))
    }

    fn may_direct(&self, owner: &Sender) -> bool {
        self.may(access::Action::Direct { owner: &owner.id })
    }

    fn may_change_goal(&self) -> bool {
        self.conversation().goal().is_none_or(|goal| goal.state.is_ended() || self.may_direct(&goal.owner))
    }

    fn not_yours(&mut self) -> Then {
        self.exchange.refuse(t!(self.lang(), "not-yours"))
    }

    async fn refuse_non_admin(&mut self) -> Result<Then> {
        let record = Record::Access { decision: "command_refused", subject: self.actor.sender.id.clone() };
        self.exchange.audit(None, None, record).await?;
        Ok(self.exchange.refuse(t!(self.lang(), "admins-only")))
    }
}

/// The decision that `/approve` or `/reject` with this argument stands for, and its comment.
pub fn read_decision(approves: bool, argument: String) -> (Decision, Option<String>) {
    if approves && matches!(&*fold(&argument), "site" | "网站" | "站点" | "本站" | "此网站" | "这个网站") {
        return (Decision::AllowSite, None);
    }
    let is_always = matches!(&*fold(&argument), "always" | "总是" | "始终");
    let decision = match (approves, is_always) {
        (true, false) => Decision::Approve,
        (true, true) => Decision::AlwaysApprove,
        (false, false) => Decision::Reject,
        (false, true) => Decision::AlwaysReject,
    };
    (decision, Some(argument).filter(|comment| !comment.is_empty() && !is_always))
}
