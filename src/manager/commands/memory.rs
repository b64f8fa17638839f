//! `/memory`, and the line that tells of a change.

use super::Commands;
use crate::{
    access,
    chat::*,
    i18n::{Lang, t},
    manager::exchange::{Then, button},
    store::{Remembered, Result, Topic},
};

const MAX_BUTTONS: usize = 20;

impl Commands<'_> {
    pub(super) async fn memory(&mut self, argument: &str) -> Result<Then> {
        if self.has_catalog() {
            return Ok(self.inquire(Topic::Memory));
        }
        let (lang, (word, rest), memories) = (self.lang(), word_before_number(argument), self.memories().await?);
        let (word, rest) = (fold(word), fold(rest));
        let is_deletion = ["delete", "drop", "forget", "remove", "删除", "忘记"].contains(&word.as_str());
        let is_for_all = match rest.as_str() {
            "" => ["clear", "清空"].contains(&word.as_str()),
            other => is_deletion && ["all", "全部"].contains(&other),
        };
        if is_for_all {
            return self.clear_memory().await;
        }
        if ["", "list", "列表"].contains(&word.as_str()) {
            return Ok(self.list_memories(&memories));
        }
        let Some(numbers) = read_numbers(&rest).filter(|_| is_deletion) else {
            return Ok(self.exchange.refuse(t!(lang, "memory-usage")));
        };
        if numbers.iter().any(|number| !(1..=memories.len()).contains(number)) {
            return Ok(self.exchange.refuse(t!(lang, "memory-unknown")));
        }
        let named = (1..).zip(memories).filter(|(number, _)| numbers.contains(number));
        Ok(self.drop_memories(named.map(|(_, memory)| memory).collect()))
    }

    /// Only this chat's are looked at, whatever the button says.
    pub(super) async fn press_drop_memory(&mut self, id: &str) -> Result<Then> {
        Ok(match self.memories().await?.into_iter().find(|memory| memory.id == id) {
            Some(memory) => self.drop_memories(vec![memory]),
            None => self.exchange.refuse(t!(self.lang(), "memory-unknown")),
        })
    }

    async fn memories(&mut self) -> Result<Vec<Remembered>> {
        let chat = self.conversation().memory_chat();
        self.exchange.step.store().memories(&chat).await
    }

    fn list_memories(&mut self, memories: &[Remembered]) -> Then {
        let (lang, is_group) = (self.lang(), self.conversation().address.is_group);
        if memories.is_empty() {
            return self.exchange.whisper(t!(lang, "memory-none"));
        }
        let (mut lines, mut buttons) = (Vec::new(), Vec::new());
        for (number, memory) in (1..).zip(memories) {
            lines.push(format!("{number}. {}", memory.shown(is_group)));
            let label = format!("{number}. 🗑 {}", clip(&memory.fact, 24));
            buttons.push(button(label, Action::DropMemory(memory.id.clone())));
        }
        buttons.truncate(MAX_BUTTONS);
        self.exchange.offer(t!(lang, "memory-list", list = lines.join("\n")), buttons)
    }

    fn drop_memories(&mut self, memories: Vec<Remembered>) -> Then {
        let changes: Vec<_> = memories.into_iter().map(|memory| MemoryChange::Drop(memory.fact)).collect();
        for change in &changes {
            self.exchange.step.change_memory(change, &self.actor.sender);
        }
        self.exchange.say(describe_memory_changes(&changes, self.lang()))
    }

    async fn clear_memory(&mut self) -> Result<Then> {
        if !self.may(access::Action::Erase) {
            return self.refuse_non_admin().await;
        }
        self.exchange.step.clear_memory();
        Ok(self.exchange.say(t!(self.lang(), "memory-cleared")))
    }
}

pub(in crate::manager) fn describe_memory_changes(changes: &[MemoryChange], lang: Lang) -> String {
    let lines = changes.iter().map(|change| match change {
        MemoryChange::Keep(fact) => t!(lang, "memory-kept", fact = fact.as_str()),
        MemoryChange::Correct { old, new } => t!(lang, "memory-corrected", old = old.as_str(), new = new.as_str()),
        MemoryChange::Drop(fact) => t!(lang, "memory-dropped", fact = fact.as_str()),
    });
    lines.collect::<Vec<_>>().join("\n")
}
