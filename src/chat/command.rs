//! The one table of commands, which feeds the parser, `/help` and the platforms' menus.

use crate::i18n::{Lang, t};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Start,
    Help,
    New,
    Status,
    Stop,
    Retry,
    Lang,
    Timezone,
    GoalStatus,
    GoalSet,
    GoalFromChat,
    GoalDraft,
    GoalPause,
    GoalResume,
    GoalClear,
    GoalBudget,
    GoalAdd,
    GoalDrop,
    GoalEdit,
    GoalCheck,
    GoalDone,
    GoalList,
    Schedule,
    Schedules,
    Listen,
    Approve,
    Reject,
    Threads,
    Model,
    Instructions,
    Checkpoints,
    Undo,
    Restore,
    Compact,
    Usage,
    Privacy,
    Forget,
    Pair,
    Users,
    Revoke,
    Gateway,
    Project,
    Models,
    Memory,
    Skills,
    Bootstrap,
    Agent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub verb: Verb,
    /// The rest of the message, trimmed.
    pub argument: String,
}

#[derive(Debug)]
pub struct CommandSpec {
    pub verb: Verb,
    pub name: &'static str,
    /// The second word, as in `/goal clear`.
    pub sub: Option<&'static str>,
    pub argument: Argument,
    /// It means something only on a gateway that has models, memory and agents of its own.
    pub needs_catalog: bool,
    pub admins_only: bool,
    pub group: Group,
}

/// Where the short `/help` puts a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Group {
    /// First, each on a line of its own.
    Main,
    Work,
    History,
    Settings,
    Data,
    Admin,
    Catalog,
    /// Left to `/help goal` and `/help all`.
    Unlisted,
}

/// What may follow a command, with the name that menus give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    None,
    Optional(&'static str),
    Required(&'static str),
}

const fn top(verb: Verb, name: &'static str, argument: Argument) -> CommandSpec {
    CommandSpec { verb, name, sub: None, argument, needs_catalog: false, admins_only: false, group: Group::Settings }
}

const fn goal(verb: Verb, sub: &'static str, argument: Argument) -> CommandSpec {
    CommandSpec { sub: Some(sub), group: Group::Unlisted, ..top(verb, "goal", argument) }
}

const fn admin(verb: Verb, name: &'static str, argument: Argument) -> CommandSpec {
    CommandSpec { admins_only: true, group: Group::Admin, ..top(verb, name, argument) }
}

const fn catalog(verb: Verb, name: &'static str, argument: Argument) -> CommandSpec {
    CommandSpec { needs_catalog: true, group: Group::Catalog, ..top(verb, name, argument) }
}

pub const COMMANDS: &[CommandSpec] = &[
    goal(Verb::GoalFromChat, "from-chat", Argument::Optional("hint")).under(Group::Main),
    goal(Verb::GoalDraft, "draft", Argument::Optional("hint")),
    goal(Verb::GoalSet, "set", Argument::Required("objective")).under(Group::Main),
    goal(Verb::GoalStatus, "status", Argument::None).under(Group::Main),
    goal(Verb::GoalPause, "pause", Argument::None),
    goal(Verb::GoalResume, "resume", Argument::Optional("number")),
    goal(Verb::GoalAdd, "add", Argument::Required("criterion")),
    goal(Verb::GoalDrop, "drop", Argument::Required("number")),
    goal(Verb::GoalEdit, "edit", Argument::Required("objective")),
    goal(Verb::GoalCheck, "check", Argument::Required("command")),
    goal(Verb::GoalDone, "done", Argument::None),
    goal(Verb::GoalList, "list", Argument::None),
    goal(Verb::GoalClear, "clear", Argument::None),
    goal(Verb::GoalBudget, "budget", Argument::Optional("limits")),
    top(Verb::New, "new", Argument::None).under(Group::Main),
    top(Verb::Stop, "stop", Argument::None).under(Group::Main),
    top(Verb::Status, "status", Argument::None).under(Group::Work),
    top(Verb::Retry, "retry", Argument::None).under(Group::Work),
    top(Verb::Approve, "approve", Argument::Optional("scope")).under(Group::Work),
    top(Verb::Reject, "reject", Argument::Optional("reason")).under(Group::Work),
    top(Verb::Schedule, "schedule", Argument::Required("when")).under(Group::Work),
    top(Verb::Schedules, "schedules", Argument::Optional("operation")).under(Group::Work),
    top(Verb::Undo, "undo", Argument::None).under(Group::History),
    top(Verb::Checkpoints, "checkpoints", Argument::None).under(Group::History),
    top(Verb::Restore, "restore", Argument::Required("number")).under(Group::History),
    top(Verb::Threads, "threads", Argument::Optional("number")).under(Group::History),
    top(Verb::Model, "model", Argument::Optional("name")),
    top(Verb::Gateway, "gateway", Argument::Optional("name")),
    top(Verb::Project, "project", Argument::Optional("name")),
    top(Verb::Instructions, "instructions", Argument::Optional("text")),
    top(Verb::Skills, "skills", Argument::None).under(Group::Work),
    top(Verb::Compact, "compact", Argument::None).under(Group::History),
    top(Verb::Usage, "usage", Argument::None).under(Group::Data),
    top(Verb::Listen, "listen", Argument::Optional("switch")),
    top(Verb::Lang, "lang", Argument::Optional("language")),
    top(Verb::Timezone, "timezone", Argument::Optional("name")),
    top(Verb::Memory, "memory", Argument::Optional("text")).under(Group::Data),
    top(Verb::Privacy, "privacy", Argument::None).under(Group::Data),
    top(Verb::Forget, "forget", Argument::Optional("who")).under(Group::Data),
    admin(Verb::Pair, "pair", Argument::Required("code")),
    admin(Verb::Users, "users", Argument::None),
    admin(Verb::Revoke, "revoke", Argument::Required("user")),
    top(Verb::Start, "start", Argument::None).under(Group::Unlisted),
    top(Verb::Help, "help", Argument::Optional("topic")).under(Group::Unlisted),
    catalog(Verb::Models, "models", Argument::None),
    catalog(Verb::Bootstrap, "bootstrap", Argument::Optional("text")),
    catalog(Verb::Agent, "agent", Argument::Optional("name")),
];

impl CommandSpec {
    const fn under(self, group: Group) -> Self {
        Self { group, ..self }
    }

    /// As it is typed, without the slash: `goal clear`.
    pub fn words(&self) -> String {
        self.sub.map_or_else(|| self.name.to_owned(), |sub| format!("{} {sub}", self.name))
    }

    pub fn describe(&self, lang: Lang) -> String {
        t!(lang, &format!("command-{}", self.words().replace(' ', "-")))
    }

    /// Describes the first word alone, for menus that list `/goal` once.
    pub fn describe_family(&self, lang: Lang) -> String {
        t!(lang, &format!("command-{}", self.name))
    }

    /// The argument's name in `lang`: one lower-case word.
    pub fn argument_label(&self, lang: Lang) -> Option<String> {
        let (Argument::Optional(name) | Argument::Required(name)) = self.argument else { return None };
        Some(t!(lang, &format!("argument-{name}")))
    }
}
