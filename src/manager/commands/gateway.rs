//! `/gateway`, and the commands of a gateway that has its own models, memory and agents.

use super::Commands;
use crate::{
    access,
    chat::*,
    gateway::NamedGateway,
    i18n::t,
    manager::exchange::{DONE, Then, button},
    store::{Inheritable, Job, Result, RunMode, Topic},
};

const MAX_BUTTONS: usize = 20;

impl Commands<'_> {
    fn may_use_gateway(&self, gateway: &NamedGateway) -> bool {
        self.may(access::Action::Use(gateway.settings.audience()))
    }

    pub(super) async fn pick_gateway(&mut self, argument: &str) -> Result<Then> {
        let (lang, services) = (self.lang(), self.exchange.services());
        if argument.is_empty() {
            return Ok(self.list_gateways());
        }
        let exact = services.gateways.all().find(|gateway| *gateway.id == *argument);
        let Some(gateway) = exact.or_else(|| services.gateways.all().find(|it| fold(&it.id) == fold(argument))) else {
            return Ok(self.exchange.refuse(t!(lang, "gateway-unknown")));
        };
        if !self.may_use_gateway(gateway) {
            return Ok(self.exchange.refuse(t!(lang, "gateway-denied")));
        }
        let former = self.conversation().gateway();
        let then = self.leave_thread(None, t!(lang, "gateway-chosen", name = &*gateway.id), i64::MAX).await?;
        if then == DONE {
            self.move_preferences(&former, gateway.id.clone());
        }
        Ok(then)
    }

    /// A model's or an agent's name means something on one gateway only.
    pub(super) fn move_preferences(&mut self, former: &GatewayId, gateway: GatewayId) {
        let preferences = &mut self.exchange.step.conversation.preferences;
        if gateway != *former {
            (preferences.model, preferences.mode, preferences.agent) = (None, None, None);
        }
        preferences.gateway = gateway;
        self.exchange.step.conversation.keep_own(Inheritable::Gateway);
    }

    fn list_gateways(&mut self) -> Then {
        let (lang, services, current) = (self.lang(), self.exchange.services(), self.conversation().gateway());
        let usable: Vec<_> = services.gateways.all().filter(|gateway| self.may_use_gateway(gateway)).collect();
        let lines = usable.iter().map(|gateway| {
            let kind: &str = gateway.settings.kind.into();
            format!("• {} ({kind}){}", gateway.id, if gateway.id == current { " ←" } else { "" })
        });
        let text = [t!(lang, "gateways")].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        let buttons = usable.iter().map(|gateway| button(gateway.id.to_string(), Action::Gateway(gateway.id.clone())));
        self.exchange.offer(text, buttons.take(MAX_BUTTONS).collect())
    }

    /// Queues a question to the conversation's gateway, if the sender may use that.
    pub(super) fn ask_gateway(&mut self, job: Job) -> Then {
        self.refuse_gateway().unwrap_or_else(|| self.in_background(job))
    }

    pub(super) fn refuse_gateway(&mut self) -> Option<Then> {
        crate::manager::runs::gateway_refusal(self.exchange, &self.actor).map(Then::Done)
    }

    pub(super) fn inquire(&mut self, topic: Topic) -> Then {
        self.ask_gateway(Job::Inquire { topic })
    }

    pub(super) fn list_skills(&mut self) -> Then {
        if !self.has_catalog() && !self.exchange.gateway().is_local() {
            return self.exchange.refuse(t!(self.lang(), "skill-not-here"));
        }
        self.inquire(Topic::Skills)
    }

    pub(super) async fn bootstrap(&mut self, text: String) -> Result<Then> {
        let text = if text.is_empty() { t!(self.lang(), "bootstrap-default") } else { text };
        self.queue().add(Message::text(text), RunMode::Bootstrap, false).await
    }

    pub(super) fn agent(&mut self, argument: &str) -> Then {
        let (word, rest) = first_word(argument);
        let is_new = fold(word) == "new" && !rest.is_empty();
        let name = match &*fold(word) {
            "" | "list" => return self.inquire(Topic::Agents),
            "use" if rest.is_empty() => return self.inquire(Topic::Agents),
            "use" => fold(rest),
            _ if is_new => fold(rest),
            _ => fold(argument),
        };
        let name = (name != "default").then(|| clip(&name, 100));
        self.ask_gateway(Job::Choose { topic: Topic::Agents, name, is_new })
    }

    /// The messages and goals that came after `position` belong to the thread that this starts.
    pub async fn set_agent(&mut self, name: Option<String>, position: i64) -> Result<Then> {
        let then = self.leave_thread(None, t!(self.lang(), "new-thread"), position).await?;
        if then == DONE {
            self.exchange.say(t!(self.lang(), "agent-chosen", name = name.as_deref().unwrap_or("default")));
            self.exchange.step.conversation.preferences.agent = name;
            self.exchange.step.conversation.keep_own(Inheritable::Agent);
        }
        Ok(then)
    }
}
