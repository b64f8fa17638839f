//! `/help`, `/status`, `/usage`, and commands that do not exist.

use crate::{
    channel::Inlet,
    chat::*,
    i18n::t,
    manager::desk::{Desk, Then},
    model::Profile,
    store::{Job, Lane, Result},
};

impl Desk<'_> {
    pub(super) fn help(&mut self) -> Then {
        let lang = self.lang();
        let commands = self.manager.commands();
        let lines = commands
            .iter()
            .filter(|spec| self.may_use(spec.verb) && (spec.verb != Verb::Pair || self.origin.is_admin))
            .map(|spec| {
                let label = spec.argument_label(lang).unwrap_or_default();
                let argument = match spec.argument {
                    Argument::None => String::new(),
                    Argument::Optional(_) => format!(" [{label}]"),
                    Argument::Required(_) => format!(" <{label}>"),
                };
                format!("/{}{argument} — {}", spec.words(), spec.describe(lang))
            });
        self.whisper([t!(lang, "help")].into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
    }

    pub(super) fn status(&mut self) -> Then {
        let (lang, conversation) = (self.lang(), &self.step.conversation);
        let activity = match (self.running(), conversation.pause()) {
            (Some(_), _) => t!(lang, "status-running"),
            (None, Some(pause)) if pause.is_approval() => t!(lang, "status-approval"),
            (None, Some(_)) => t!(lang, "status-question"),
            (None, None) => t!(lang, "status-idle"),
        };
        let waiting = conversation.work.waiting();
        let model = if self.manager.is_local() {
            self.model().map(Profile::shown_name)
        } else {
            conversation.preferences.model.clone()
        };
        let lines =
            [
                Some(activity),
                (waiting > 0).then(|| t!(lang, "status-waiting", count = waiting)),
                Some(conversation.thread.as_ref().map_or_else(
                    || t!(lang, "status-no-thread"),
                    |thread| t!(lang, "status-thread", id = &*thread.id),
                )),
                model.map(|name| t!(lang, "status-model", name = name.as_str())),
                conversation.goal().map(|goal| t!(lang, "status-goal", objective = clip(&goal.plan.objective, 100))),
                conversation.is_listening.then(|| t!(lang, "status-listening")),
            ];
        self.whisper(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn usage(&mut self) -> Result<Then> {
        let (lang, usage) = (self.lang(), self.step.conversation.usage);
        let today = self.manager.store.daily_tokens(&self.origin.sender.id, &self.step.conversation.id).await?;
        let limits = &self.manager.settings.limits;
        let lines = [
            Some(t!(lang, "usage", input = usage.prompt_tokens, output = usage.completion_tokens)),
            (usage.cost > 0.0).then(|| t!(lang, "usage-cost", cost = format!("{:.4}", usage.cost))),
            limits.daily_tokens_per_user.map(|limit| t!(lang, "usage-user-today", used = today.user, limit = limit)),
            limits.daily_tokens_per_chat.map(|limit| t!(lang, "usage-chat-today", used = today.chat, limit = limit)),
            (!self.manager.is_local()).then(|| t!(lang, "usage-backend")),
        ];
        Ok(self.whisper(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")))
    }

    pub fn unknown_command(&mut self, name: String, suggestion: Option<String>, text: String) -> Then {
        if !self.manager.gateway.capabilities().has_catalog || name.contains(' ') {
            return self.suggest(&name, suggestion);
        }
        self.errand(Job::Skill { name, text, suggestion })
    }

    pub fn suggest(&mut self, name: &str, suggestion: Option<String>) -> Then {
        let name = clip(name, 40);
        self.refuse(match suggestion {
            Some(meant) => t!(self.lang(), "unknown-command-suggestion", name = name, meant = meant),
            None => t!(self.lang(), "unknown-command", name = name),
        })
    }

    pub fn errand(&mut self, job: Job) -> Then {
        let limit = self.manager.settings.limits.queue;
        if self.step.conversation.errands.turns.len() >= limit {
            return self.refuse(t!(self.lang(), "queue-full", limit = limit));
        }
        self.enqueue(Lane::Errand, job);
        Then::Later
    }
}
