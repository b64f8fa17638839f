//! `/listen`, `/privacy` and `/forget`.

use crate::{
    audit::Record,
    chat::*,
    gateway::Memory,
    i18n::t,
    manager::desk::{Desk, Then, button},
    store::*,
};

impl Desk<'_> {
    pub(super) async fn listen(&mut self, argument: &str) -> Result<Then> {
        let lang = self.lang();
        let switch_on = match &*fold(argument) {
            _ if !self.origin.address.is_group => return Ok(self.refuse(t!(lang, "listen-groups-only"))),
            "on" | "开" | "开启" => true,
            "off" | "关" | "关闭" => false,
            _ if self.step.conversation.is_listening => return Ok(self.whisper(t!(lang, "listen-is-on"))),
            _ => return Ok(self.whisper(t!(lang, "listen-is-off"))),
        };
        if !self.origin.is_admin {
            return self.refuse_non_admin().await;
        }
        self.step.conversation.is_listening = switch_on;
        let decision = if switch_on { "listen_on" } else { "listen_off" };
        self.audit(None, None, Record::Access { decision, subject: self.origin.sender.id.clone() }).await?;
        if !switch_on {
            self.step.clear_overheard().await?;
            return Ok(self.say(t!(lang, "listen-off")));
        }
        let goals = &self.manager.settings.goals;
        let announcement =
            t!(lang, "listen-on", count = goals.listen_messages, hours = goals.listen_for.0.as_secs().div_ceil(3600));
        let deaf = self.manager.channels.get(&self.origin.address.channel).and_then(|channel| channel.why_deaf(lang));
        Ok(self.say([announcement].into_iter().chain(deaf).collect::<Vec<_>>().join("\n\n")))
    }

    pub(super) fn privacy(&mut self) -> Then {
        let (lang, settings) = (self.lang(), &self.manager.settings);
        let host =
            |url: &str| url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
        let fallback =
            self.model().and_then(|model| self.manager.models.get(Some(model.settings.fallback.as_deref()?)));
        let mut hosts: Vec<_> =
            self.model().into_iter().chain(fallback).filter_map(|model| model.provider_host()).collect();
        hosts.extend(settings.gateway.url.as_deref().map(host));
        hosts.dedup();
        let lines = [
            Some(match settings.storage.keep_transcripts {
                Some(span) => t!(lang, "privacy-kept-for", days = span.0.as_secs().div_ceil(86_400)),
                None => t!(lang, "privacy-kept"),
            }),
            Some(if hosts.is_empty() {
                t!(lang, "privacy-no-provider")
            } else {
                t!(lang, "privacy-providers", hosts = hosts.join(", "))
            }),
            settings.transcription.as_ref().map(|service| t!(lang, "privacy-voice", host = host(&service.base_url))),
            self.origin.address.is_group.then(|| {
                if self.step.conversation.is_listening { t!(lang, "listen-is-on") } else { t!(lang, "listen-is-off") }
            }),
            self.manager.audit.is_enabled().then(|| t!(lang, "privacy-audit")),
            Some(t!(lang, "privacy-forget")),
        ];
        self.whisper(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    pub(super) async fn forget(&mut self, argument: &str) -> Result<Then> {
        let lang = self.lang();
        match &*fold(argument) {
            "confirm" | "确认" => self.confirm_forget(None).await,
            _ if !self.may_forget() => self.refuse_non_admin().await,
            _ => {
                let id = self.step.conversation.forget_offer.insert(short_id()).clone();
                Ok(self.offer(t!(lang, "forget-ask"), vec![button(t!(lang, "button-delete"), Action::Forget(id))]))
            }
        }
    }

    pub async fn forget_me(&mut self) -> Result<Then> {
        let id = self.origin.sender.id.clone();
        let person = self.manager.store.person(&id).await?;
        self.step.save_person(&id, &Person { is_unheard: true, ..person }).await?;
        self.step.unhear(&id).await?;
        Ok(self.whisper(t!(self.lang(), "forget-me")))
    }

    fn may_forget(&self) -> bool {
        self.origin.is_admin || !self.origin.address.is_group
    }

    pub(super) async fn confirm_forget(&mut self, id: Option<&str>) -> Result<Then> {
        if !self.may_forget() {
            return self.refuse_non_admin().await;
        }
        if self.step.conversation.forget_offer.take_if(|offer| id.is_none_or(|id| id == offer)).is_none() {
            return Ok(self.refuse(t!(self.lang(), "forget-stale")));
        }
        self.erase(true).await?;
        let lang = self.lang();
        let shared = match self.manager.gateway.memory() {
            Memory::Shared => Some(t!(lang, "forget-memory-shared")),
            Memory::PerOwner if self.step.conversation.has_shared_memory => Some(t!(lang, "forget-memory-earlier")),
            Memory::PerOwner | Memory::Absent => None,
        };
        Ok(self.say([t!(lang, "forgotten")].into_iter().chain(shared).collect::<Vec<_>>().join("\n")))
    }
}
