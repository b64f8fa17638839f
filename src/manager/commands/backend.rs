//! The commands of a backend that has its own models, memory and agents.

use crate::{
    chat::*,
    i18n::t,
    manager::desk::{Desk, Then},
    store::{Job, Result, RunMode, Topic},
};

impl Desk<'_> {
    pub(super) fn inquire(&mut self, topic: Topic) -> Then {
        self.errand(Job::Inquire { topic })
    }

    pub(super) async fn bootstrap(&mut self, text: String) -> Result<Then> {
        let text = if text.is_empty() { t!(self.lang(), "bootstrap-default") } else { text };
        self.queue_message(Message::text(text), RunMode::Bootstrap).await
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
        self.errand(Job::Choose { topic: Topic::Agents, name: (name != "default").then(|| clip(&name, 100)), is_new })
    }
}
