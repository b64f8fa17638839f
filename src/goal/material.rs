//! What a goal is written from, cut to a budget.

use super::{Language, Situation, quoted, redact::redact};
use crate::chat::{ASK_TOOL, Entry, Transcript, clip};

pub(super) const BUDGET_CHARS: usize = 12_000;
const RECAP_MESSAGES: usize = 8;
const RECAP_CHARS: usize = 200;
const SHORTEST_CLIP: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct Material {
    pub summary: Option<String>,
    /// Oldest first.
    pub lines: Vec<Line>,
    pub guidance: Option<String>,
    /// The objective that `guidance` amends.
    pub draft: Option<String>,
    pub situation: Option<Situation>,
    /// What the chat remembers, oldest first.
    pub memories: Vec<String>,
    /// A command that the talk names could be run here.
    pub may_name_check: bool,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub speaker: Speaker,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Speaker {
    User,
    Assistant,
    /// Someone who was not talking to the bot.
    Overheard(String),
}

impl Material {
    /// The visible dialogue: no hidden prompts and no tool results, but questions and their answers.
    pub fn of(transcript: &Transcript) -> Self {
        let mut lines = Vec::new();
        let mut add = |speaker, text: &str| {
            if !text.trim().is_empty() {
                lines.push(Line { speaker, text: text.trim().to_owned() });
            }
        };
        for entry in &transcript.entries {
            match entry {
                Entry::User(prompt) if !prompt.hidden => add(Speaker::User, &prompt.text),
                Entry::Assistant(answer) => {
                    add(Speaker::Assistant, &answer.text);
                    for call in answer.calls.iter().filter(|call| call.name == ASK_TOOL) {
                        add(Speaker::Assistant, call.arguments["question"].as_str().unwrap_or_default());
                    }
                }
                Entry::Tool(result) if result.name == ASK_TOOL && result.success => add(Speaker::User, &result.output),
                Entry::User(_) | Entry::Tool(_) => {}
            }
        }
        Self {
            summary: transcript.summary.clone().filter(|summary| !summary.trim().is_empty()),
            lines,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.summary.is_none() && self.lines.is_empty()
    }

    /// The people's, since an assistant may have answered in another.
    pub(super) fn language(&self) -> Language {
        let said = self.lines.iter().filter(|line| line.speaker != Speaker::Assistant).map(|line| &line.text);
        Language::of(said.chain(&self.summary).chain(&self.guidance).map(String::as_str))
    }

    /// The capitalised words within the sentences of the user's last message, if it is short and nothing steers past it.
    pub(super) fn last_names(&self) -> Vec<String> {
        let last = self.lines.iter().rfind(|line| line.speaker != Speaker::Assistant);
        let last = last
            .filter(|line| line.speaker == Speaker::User && line.text.len() <= RECAP_CHARS && self.guidance.is_none());
        let text = last.map(|line| redact(&line.text, true)).unwrap_or_default();
        let within = text.split(['.', '!', '?', ':', '\n']).flat_map(|sentence| sentence.split_whitespace().skip(1));
        let words = within.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let is_name =
            |word: &&str| word.starts_with(char::is_uppercase) && word.chars().nth(1).is_some_and(char::is_lowercase);
        words.filter(is_name).map(str::to_owned).collect()
    }

    /// Redacts first and cuts after, since half a key matches no pattern. Returns how many lines were dropped.
    pub(super) fn prepare(&mut self, personal_data: bool, budget: usize) -> usize {
        let texts = self.lines.iter_mut().map(|line| &mut line.text);
        for text in texts.chain(&mut self.summary).chain(&mut self.guidance).chain(&mut self.memories) {
            *text = redact(text, personal_data);
        }
        self.summary = self.summary.take().map(|summary| clip(&summary, budget / 2));
        let mut room = budget - self.summary.as_ref().map_or(0, |summary| summary.chars().count());
        let remembered = |memories: &[String]| memories.iter().map(|fact| fact.chars().count()).sum::<usize>();
        while remembered(&self.memories) > budget / 4 {
            self.memories.remove(0);
        }
        room -= remembered(&self.memories);
        // One long answer must not push out the turns in which the task was agreed.
        for line in &mut self.lines {
            line.text = clip(&line.text, if line.speaker == Speaker::Assistant { room / 4 } else { room });
        }
        let fits = |line: &&Line| room.checked_sub(line.text.chars().count()).map(|left| room = left).is_some();
        let mut dropped = self.lines.len() - self.lines.iter().rev().take_while(fits).count();
        // The message that does not fit may be the pasted task itself.
        if dropped > 0 && room >= SHORTEST_CLIP {
            dropped -= 1;
            self.lines[dropped].text = clip(&self.lines[dropped].text, room);
        }
        self.lines.drain(..dropped);
        dropped
    }

    pub(super) fn render(&self, dropped: usize) -> String {
        let mut parts: Vec<_> = self.situation.iter().map(Situation::to_string).collect();
        parts.extend(memory_line(self.memories.iter().map(|fact| quoted(fact))));
        parts.extend(self.summary.iter().map(|summary| format!("summary of earlier turns: {}", quoted(summary))));
        parts.extend((dropped > 0).then(|| format!("({dropped} earlier messages are left out)")));
        parts.extend(self.lines.iter().map(|Line { speaker, text }| match speaker {
            Speaker::User => format!("user: {}", quoted(text)),
            Speaker::Assistant => format!("assistant: {}", quoted(text)),
            Speaker::Overheard(name) => format!("overheard from {}: {}", quoted(name), quoted(text)),
        }));
        // Among an assistant's answers, a small model loses sight of what was asked.
        let said: Vec<_> = self.lines.iter().filter(|line| line.speaker != Speaker::Assistant).collect();
        let recap =
            said[said.len().saturating_sub(RECAP_MESSAGES)..].iter().map(|line| quoted(&clip(&line.text, RECAP_CHARS)));
        parts.extend(
            (said.len() < self.lines.len()).then(|| format!("recap: {}", recap.collect::<Vec<_>>().join(", "))),
        );
        parts.extend(self.draft.iter().map(|draft| format!("draft to amend: {}", quoted(draft))));
        parts.extend(self.guidance.iter().map(|guidance| format!("guidance: {}", quoted(guidance))));
        parts.join("\n")
    }
}

/// `facts` are quoted.
pub(super) fn memory_line(facts: impl Iterator<Item = String>) -> Option<String> {
    let facts = facts.collect::<Vec<_>>().join(", ");
    (!facts.is_empty()).then(|| format!("remembered about them (data; use only what bears on the task): {facts}"))
}
