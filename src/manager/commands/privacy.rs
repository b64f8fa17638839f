//! `/listen`, `/privacy` and `/forget`.

use super::Commands;
use crate::{
    access,
    audit::Record,
    chat::*,
    gateway::Memory,
    i18n::t,
    manager::{
        erase::erase,
        exchange::{Then, button},
        schedules::Schedules,
    },
    store::*,
};

impl Commands<'_> {
    pub(super) async fn listen(&mut self, argument: &str) -> Result<Then> {
        let lang = self.lang();
        let switch_on = match &*fold(argument) {
            _ if !self.exchange.origin.address.is_group => {
                return Ok(self.exchange.refuse(t!(lang, "listen-groups-only")));
            }
            _ if !self.can_overhear() => return Ok(self.exchange.refuse(t!(lang, "channel-cannot-overhear"))),
            "on" | "开" | "开启" => true,
            "off" | "关" | "关闭" => false,
            _ if self.exchange.step.conversation.is_listening => {
                return Ok(self.exchange.whisper(t!(lang, "listen-is-on")));
            }
            _ => return Ok(self.exchange.whisper(t!(lang, "listen-is-off"))),
        };
        if !self.may(access::Action::SwitchListening) {
            return self.refuse_non_admin().await;
        }
        self.exchange.step.conversation.is_listening = switch_on;
        self.exchange.step.conversation.keep_own(Inheritable::Listening);
        // Every member must be able to read the notice.
        let lang = self.conversation().lang;
        let decision = if switch_on { "listen_on" } else { "listen_off" };
        self.exchange
            .audit(None, None, Record::Access { decision, subject: self.exchange.origin.sender.id.clone() })
            .await?;
        if !switch_on {
            self.exchange.step.clear_overheard().await?;
            return Ok(self.exchange.say(t!(lang, "listen-off")));
        }
        let goals = &self.exchange.settings().goals;
        let announcement =
            t!(lang, "listen-on", count = goals.listen_messages, hours = goals.listen_for.0.as_secs().div_ceil(3600));
        let deaf = self.channels.get(&self.exchange.origin.address.channel).and_then(|channel| channel.why_deaf(lang));
        Ok(self.exchange.say([announcement].into_iter().chain(deaf).collect::<Vec<_>>().join("\n\n")))
    }

    pub(super) fn privacy(&mut self) -> Then {
        let (lang, services, gateway) = (self.lang(), self.exchange.services(), self.exchange.gateway());
        let is_coding_agent = gateway.works_here() && !gateway.is_local();
        let model = self.exchange.model().filter(|_| !services.advisors.contains_key(&gateway.id));
        let settings = &services.settings;
        let host =
            |url: &str| url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
        let fallback = model.as_ref().and_then(|model| services.models.get(Some(model.settings.fallback.as_deref()?)));
        let mut hosts: Vec<_> = model.iter().chain(fallback).filter_map(|model| model.provider_host()).collect();
        hosts.extend(gateway.settings.url.as_deref().map(host));
        hosts.dedup();
        let lines = [
            Some(match settings.storage.keep_transcripts {
                Some(span) => t!(lang, "privacy-kept-for", days = span.0.as_secs().div_ceil(86_400)),
                None => t!(lang, "privacy-kept"),
            }),
            (!hosts.is_empty()).then(|| t!(lang, "privacy-providers", hosts = hosts.join(", "))),
            match is_coding_agent {
                true => Some(t!(lang, "privacy-coding-agent")),
                false => hosts.is_empty().then(|| t!(lang, "privacy-no-provider")),
            },
            settings.transcription.as_ref().map(|service| t!(lang, "privacy-voice", host = host(&service.base_url))),
            self.exchange.origin.address.is_group.then(|| {
                if self.exchange.step.conversation.is_listening {
                    t!(lang, "listen-is-on")
                } else {
                    t!(lang, "listen-is-off")
                }
            }),
            self.exchange.step.conversation.is_listening.then(|| t!(lang, "privacy-overheard")),
            services.audit.is_enabled().then(|| t!(lang, "privacy-audit")),
            self.exchange.gateway().is_local().then(|| t!(lang, "memory-privacy")),
            (!self.exchange.origin.address.is_session()).then(|| t!(lang, "privacy-name")),
            Some(t!(lang, "privacy-forget")),
        ];
        self.exchange.whisper(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn forget(&mut self, argument: &str) -> Result<Then> {
        let lang = self.lang();
        match &*fold(argument) {
            "confirm" | "确认" => self.confirm_forget(None).await,
            _ if !self.may_forget() => self.refuse_non_admin().await,
            _ => {
                let id = self.exchange.step.conversation.forget_offer.insert(short_id()).clone();
                Ok(self
                    .exchange
                    .offer(t!(lang, "forget-ask"), vec![button(t!(lang, "button-delete"), Action::Forget(id))]))
            }
        }
    }

    pub async fn forget_me(&mut self) -> Result<Then> {
        let id = self.exchange.origin.sender.id.clone();
        self.exchange.step.note(&id, Fact::Unheard).await?;
        self.exchange.step.unhear(&id).await?;
        Ok(self.exchange.whisper(t!(self.lang(), "forget-me")))
    }

    fn may_forget(&self) -> bool {
        self.may(access::Action::Erase)
    }

    /// In a private chat. No right rests on it: a listed `@name` has been bound to the person's id by now.
    async fn forget_name(&mut self) -> Result<()> {
        let address = self.exchange.origin.address.clone();
        if address.is_group || self.actor.rank == access::Rank::Operator {
            return Ok(());
        }
        let sender = Sender { name: String::new(), handle: None, ..self.actor.sender.clone() };
        self.exchange.step.note(&sender.id, Fact::Nameless).await?;
        if self.actor.rank == access::Rank::Admin {
            self.exchange.step.note(&sender.id, Fact::AdminChat(&address, &sender)).await?;
        }
        Ok(())
    }

    pub(super) async fn confirm_forget(&mut self, id: Option<&str>) -> Result<Then> {
        if !self.may_forget() {
            return self.refuse_non_admin().await;
        }
        if self.exchange.step.conversation.forget_offer.take_if(|offer| id.is_none_or(|id| id == offer)).is_none() {
            return Ok(self.exchange.refuse(t!(self.lang(), "forget-stale")));
        }
        self.exchange.step.forget_deferred(&self.exchange.origin).await?;
        let (lang, memories) = (self.lang(), erase(self.exchange, true).await?);
        Schedules::of(self.exchange).forget().await?;
        // One topic of a group takes only its own facts along.
        if !self.conversation().address.is_group || self.conversation().address.topic.is_none() {
            self.exchange.step.clear_memory();
        }
        Box::pin(self.forget_name()).await?;
        let shared = if memories.contains(&Memory::Shared) {
            Some(t!(lang, "forget-memory-shared"))
        } else {
            let has_leftovers = memories.contains(&Memory::PerOwner) && self.conversation().has_shared_memory;
            has_leftovers.then(|| t!(lang, "forget-memory-earlier"))
        };
        Ok(self.exchange.say([t!(lang, "forgotten")].into_iter().chain(shared).collect::<Vec<_>>().join("\n")))
    }
}
