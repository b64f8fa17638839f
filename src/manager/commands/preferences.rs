//! `/lang`, `/model` and `/instructions`.

use crate::{
    chat::*,
    i18n::{Lang, t},
    manager::desk::{Desk, Then, button},
    store::{Job, Person, Result, Topic},
};

const MAX_INSTRUCTION_CHARS: usize = 4000;

fn is_reset(argument: &str) -> bool {
    matches!(&*fold(argument), "clear" | "reset" | "off" | "default" | "auto" | "清除" | "默认" | "自动")
}

impl Desk<'_> {
    pub(super) async fn choose_lang(&mut self, argument: &str) -> Result<Then> {
        let lang = Lang::from_tag(&fold(argument));
        if lang.is_none() && !is_reset(argument) {
            return Ok(self.whisper(t!(self.lang(), "lang-help")));
        }
        let person = self.manager.store.person(&self.origin.sender.id).await?;
        self.step.save_person(&self.origin.sender.id, &Person { lang, ..person }).await?;
        self.origin.lang = lang.unwrap_or(self.lang());
        self.step.conversation.lang = self.lang();
        Ok(self.whisper(if lang.is_some() { t!(self.lang(), "lang-set") } else { t!(self.lang(), "lang-auto") }))
    }

    pub(super) fn pick_model(&mut self, argument: &str) -> Then {
        let (lang, manager) = (self.lang(), self.manager);
        if !manager.is_local() && !manager.gateway.capabilities().has_catalog {
            return self.refuse(t!(lang, "model-fixed"));
        }
        if argument.is_empty() {
            return if manager.is_local() { self.list_models() } else { self.inquire(Topic::Models) };
        }
        if !manager.is_local() {
            let name = (!is_reset(argument)).then(|| clip(argument, 200));
            return self.errand(Job::Choose { topic: Topic::Models, name, is_new: false });
        }
        let mut ours = (1..).zip(manager.models.all());
        let chosen =
            ours.find(|(number, model)| fold(&model.name) == fold(argument) || fold(argument) == number.to_string());
        let name = match chosen {
            Some((_, model)) if !self.may_call(model) => return self.refuse(t!(lang, "model-denied")),
            Some((_, model)) => Some(model.name.clone()),
            None if is_reset(argument) => None,
            None => return self.refuse(t!(lang, "model-unknown")),
        };
        self.set_model(name)
    }

    pub(super) fn set_model(&mut self, name: Option<String>) -> Then {
        let lang = self.lang();
        let text =
            name.as_deref().map_or_else(|| t!(lang, "model-default"), |name| t!(lang, "model-chosen", name = name));
        self.step.conversation.preferences.model = name;
        self.say(text)
    }

    fn list_models(&mut self) -> Then {
        let current = self.model().map(|model| &model.name);
        let usable: Vec<_> =
            self.manager.models.all().iter().enumerate().filter(|(_, model)| self.may_call(model)).collect();
        let lines = usable.iter().map(|(index, model)| {
            format!("{}. {}{}", index + 1, model.name, if Some(&model.name) == current { " ←" } else { "" })
        });
        let text = [t!(self.lang(), "models")].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        self.offer(
            text,
            usable.iter().take(20).map(|(index, model)| button(clip(&model.name, 60), Action::Model(*index))).collect(),
        )
    }

    pub(super) fn instructions(&mut self, text: String) -> Then {
        let (lang, instructions) = (self.lang(), &mut self.step.conversation.preferences.instructions);
        if text.is_empty() {
            let shown = instructions
                .as_deref()
                .map_or_else(|| t!(lang, "instructions-none"), |text| t!(lang, "instructions", text = text));
            return self.whisper(shown);
        }
        if text.chars().count() > MAX_INSTRUCTION_CHARS {
            return self.refuse(t!(lang, "too-long", limit = MAX_INSTRUCTION_CHARS));
        }
        *instructions = Some(text).filter(|text| !is_reset(text));
        let told = if instructions.is_some() { t!(lang, "instructions-set") } else { t!(lang, "instructions-cleared") };
        self.say(told)
    }
}
