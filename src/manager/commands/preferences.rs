//! `/lang`, `/model` and `/instructions`.

use super::Commands;
use crate::{
    access,
    chat::*,
    i18n::{Lang, t},
    manager::exchange::{Then, button},
    model::Profile,
    store::{Fact, Inheritable, Job, Preferences, Result, Topic},
};

const MAX_INSTRUCTION_CHARS: usize = 4000;

pub(super) fn is_reset(argument: &str) -> bool {
    matches!(&*fold(argument), "clear" | "reset" | "off" | "default" | "auto" | "清除" | "默认" | "自动")
}

impl Commands<'_> {
    pub(super) async fn choose_lang(&mut self, argument: &str) -> Result<Then> {
        let lang = Lang::from_tag(&fold(argument));
        if lang.is_none() && !is_reset(argument) {
            return Ok(self.exchange.whisper(t!(self.lang(), "lang-help")));
        }
        self.exchange.step.note(&self.actor.sender.id, Fact::Lang(lang)).await?;
        let Some(lang) = lang else { return Ok(self.exchange.whisper(t!(self.lang(), "lang-auto"))) };
        self.exchange.origin.lang = lang;
        let (is_group, speaks_for_all) = (self.exchange.origin.address.is_group, self.may(access::Action::SpeakForAll));
        let conversation = &mut self.exchange.step.conversation;
        let goal = conversation.thread.as_mut().and_then(|thread| thread.goal.as_mut());
        if let Some(goal) = goal.filter(|goal| goal.owner.id == self.actor.sender.id) {
            goal.lang = Some(lang);
        }
        if !is_group || speaks_for_all {
            conversation.lang = lang;
            conversation.keep_own(Inheritable::Lang);
        }
        Ok(if is_group && speaks_for_all {
            self.exchange.say(format!("{}\n{}", t!(lang, "lang-set"), t!(lang, "lang-set-for-group")))
        } else {
            self.exchange.whisper(t!(lang, "lang-set"))
        })
    }

    pub(super) fn pick_model(&mut self, argument: &str) -> Then {
        let (lang, services, is_local) = (self.lang(), self.exchange.services(), self.exchange.gateway().is_local());
        if !is_local && !self.has_models() {
            return self.exchange.refuse(t!(lang, "model-fixed"));
        }
        if argument.is_empty() {
            return if is_local { self.list_models() } else { self.inquire(Topic::Models) };
        }
        if !is_local {
            let name = (!is_reset(argument)).then(|| clip(argument, 200));
            return self.ask_gateway(Job::Choose { topic: Topic::Models, name, is_new: false });
        }
        let mut ours = (1..).zip(services.models.all());
        let chosen =
            ours.find(|(number, model)| fold(&model.name) == fold(argument) || fold(argument) == number.to_string());
        let name = match chosen {
            Some((_, model)) if !self.may_call(model) => return self.exchange.refuse(t!(lang, "model-denied")),
            Some((_, model)) => Some(model.name.clone()),
            None if is_reset(argument) => None,
            None => return self.exchange.refuse(t!(lang, "model-unknown")),
        };
        self.set_model(name)
    }

    pub fn set_model(&mut self, name: Option<String>) -> Then {
        let lang = self.lang();
        let text =
            name.as_deref().map_or_else(|| t!(lang, "model-default"), |name| t!(lang, "model-chosen", name = name));
        let preferences = &mut self.exchange.step.conversation.preferences;
        preferences.mode.take_if(|_| name.is_none());
        preferences.model = name;
        self.exchange.step.conversation.keep_own(Inheritable::Model);
        self.exchange.say(text)
    }

    pub fn set_mode(&mut self, name: String) -> Then {
        if !self.may(access::Action::ChooseMode) {
            return self.exchange.refuse(t!(self.lang(), "mode-admins-only"));
        }
        let text = t!(self.lang(), "mode-chosen", name = name.as_str());
        self.exchange.step.conversation.preferences.mode = Some(name);
        self.exchange.say(text)
    }

    fn may_call(&self, model: &Profile) -> bool {
        self.may(access::Action::Use(model.settings.audience()))
    }

    fn list_models(&mut self) -> Then {
        let (current, services) = (self.exchange.model().map(|model| model.name.clone()), self.exchange.services());
        let usable: Vec<_> =
            services.models.all().iter().enumerate().filter(|(_, model)| self.may_call(model)).collect();
        let lines = usable.iter().map(|(index, model)| {
            format!("{}. {}{}", index + 1, model.name, if Some(&model.name) == current.as_ref() { " ←" } else { "" })
        });
        let text = [t!(self.lang(), "models")].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        self.exchange.offer(
            text,
            usable.iter().take(20).map(|(index, model)| button(clip(&model.name, 60), Action::Model(*index))).collect(),
        )
    }

    pub(super) fn instructions(&mut self, text: String) -> Then {
        let (lang, is_group) = (self.lang(), self.exchange.origin.address.is_group);
        let Preferences { instructions, instructed_by, .. } = &mut self.exchange.step.conversation.preferences;
        if text.is_empty() {
            let shown = instructions
                .as_deref()
                .map_or_else(|| t!(lang, "instructions-none"), |text| t!(lang, "instructions", text = text));
            return self.exchange.whisper(shown);
        }
        if text.chars().count() > MAX_INSTRUCTION_CHARS {
            return self.exchange.refuse(t!(lang, "too-long", limit = MAX_INSTRUCTION_CHARS));
        }
        *instructions = Some(text).filter(|text| !is_reset(text));
        *instructed_by = (is_group && instructions.is_some()).then(|| self.actor.sender.clone());
        let told = if instructions.is_some() { t!(lang, "instructions-set") } else { t!(lang, "instructions-cleared") };
        self.exchange.step.conversation.keep_own(Inheritable::Instructions);
        self.exchange.say(told)
    }
}
