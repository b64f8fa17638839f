//! `/status`, `/usage`, and commands that do not exist.

use super::Commands;
use crate::{
    chat::*,
    i18n::t,
    manager::exchange::{Exchange, Then},
    store::{Job, Lane, Result},
};

impl Commands<'_> {
    pub(super) fn status(&mut self) -> Then {
        let (lang, conversation) = (self.lang(), self.conversation());
        let activity = match (conversation.running(), conversation.pauses()) {
            (Some(_), _) => t!(lang, "status-running"),
            (None, _) if conversation.awaits_approval() => t!(lang, "status-approval"),
            (None, [_, ..]) => t!(lang, "status-question"),
            (None, []) => t!(lang, "status-idle"),
        };
        let commands = conversation.lane(Lane::Work).filter(|turn| turn.is_waiting_command());
        let (waiting, gateway) = (conversation.queue.messages + commands.count(), conversation.gateway());
        let model = if self.exchange.gateway().is_local() {
            self.exchange.model().map(|model| model.shown_name())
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
                (gateway != GatewayId::default()).then(|| t!(lang, "status-gateway", name = &*gateway)),
                self.project_status(),
                model.map(|name| t!(lang, "status-model", name = name.as_str())),
                conversation.preferences.mode.as_deref().map(|name| t!(lang, "status-mode", name = name)),
                conversation.goal().map(|goal| t!(lang, "status-goal", objective = clip(&goal.plan.objective, 100))),
                conversation.is_listening.then(|| t!(lang, "status-listening")),
            ];
        self.exchange.whisper(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn usage(&mut self) -> Result<Then> {
        let (lang, usage) = (self.lang(), self.exchange.step.conversation.usage);
        let today = self
            .exchange
            .step
            .store()
            .daily_tokens(&self.exchange.origin.sender.id, &self.exchange.step.conversation.id)
            .await?;
        let limits = &self.exchange.settings().limits;
        let lines = [
            Some(t!(lang, "usage", input = usage.prompt_tokens, output = usage.completion_tokens)),
            (usage.cost > 0.0).then(|| t!(lang, "usage-cost", cost = format!("{:.4}", usage.cost))),
            limits.daily_tokens_per_user.map(|limit| t!(lang, "usage-user-today", used = today.user, limit = limit)),
            limits.daily_tokens_per_chat.map(|limit| t!(lang, "usage-chat-today", used = today.chat, limit = limit)),
            (!self.exchange.gateway().is_local()).then(|| t!(lang, "usage-gateway")),
        ];
        Ok(self.exchange.whisper(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")))
    }

    pub(super) fn unknown_command(&mut self, name: String, suggestion: Option<String>, text: String) -> Then {
        if !self.has_models() || name.contains(' ') {
            return suggest(self.exchange, &name, suggestion);
        }
        self.ask_gateway(Job::Skill { name, text, suggestion })
    }
}

pub(in crate::manager) fn suggest(exchange: &mut Exchange, name: &str, suggestion: Option<String>) -> Then {
    let (lang, name) = (exchange.lang(), clip(name, 40));
    exchange.refuse(match suggestion {
        Some(meant) => t!(lang, "unknown-command-suggestion", name = name, meant = meant),
        None => t!(lang, "unknown-command", name = name),
    })
}
