//! Skills in a run: their list in the prompt, the `skill` tool, and what is kept of them past a summary.

use super::{Skill, find, scan::MANIFESTS};
use crate::{
    agent::{
        run::Runner,
        tools::{Output, as_text, page},
        workspace::normalise,
    },
    chat::*,
    model::estimate_tokens,
};
use anyhow::{Context, Result, bail};
use std::sync::Arc;

const HEADING: &str = "Skills. When one fits the task, first load it with the tool skill, and follow it:";
/// Each is tried in turn, until the list fits.
const DESCRIPTION_CHARS: [usize; 3] = [usize::MAX, 200, 60];
const FILE_BYTES: u64 = 8 << 20;

/// The skills whose bodies are among `entries`, oldest first, as they were named there.
pub fn loaded_in<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<String> {
    let (mut names, mut calls) = (Vec::new(), Vec::<&ToolCall>::new());
    for entry in entries {
        match entry {
            Entry::User(prompt) => names.extend(prompt.skill.clone()),
            Entry::Assistant(answer) => calls = answer.calls.iter().collect(),
            Entry::Tool(result) if result.name == SKILL_TOOL && result.success => {
                let arguments = calls.iter().find(|call| call.id == result.call_id).map(|call| &call.arguments);
                let of_body = arguments.filter(|it| is_body(it["file"].as_str().unwrap_or_default()));
                names.extend(of_body.and_then(|it| it["name"].as_str()).map(skill_name));
            }
            Entry::Tool(_) => {}
        }
    }
    names
}

fn is_body(file: &str) -> bool {
    file.trim().is_empty() || MANIFESTS.contains(&file.trim())
}

impl Runner<'_> {
    /// One that only a person may call on is open to the model once they have.
    pub fn may_load(&self, skill: &Skill) -> bool {
        let name = &skill.manifest.name;
        let calls_on_it =
            |recorded: &Recorded| matches!(&recorded.entry, Entry::User(it) if it.skill.as_ref() == Some(name));
        !skill.manifest.is_manual || self.thread.view.skills.contains(name) || self.history.iter().any(calls_on_it)
    }

    /// For the system prompt of a request that may take `tokens`.
    pub fn skill_notes(&self, tokens: usize) -> Vec<String> {
        if !self.may_use(SKILL_TOOL) {
            return Vec::new();
        }
        self.list_skills(tokens / 8).into_iter().chain(self.kept_skills(tokens / 4)).collect()
    }

    fn list_skills(&self, tokens: usize) -> Option<String> {
        let listed: Vec<_> = self.skills.iter().map(|skill| &skill.manifest).filter(|it| !it.is_manual).collect();
        if listed.is_empty() {
            return None;
        }
        let described = |chars: usize| -> String {
            listed.iter().map(|it| format!("\n- {}: {}", it.name, clip(&it.description, chars))).collect()
        };
        let lines = DESCRIPTION_CHARS.into_iter().map(described).find(|lines| estimate_tokens(lines) <= tokens);
        let lines = lines.unwrap_or_else(|| listed.iter().map(|it| format!("\n- {}", it.name)).collect());
        Some(format!("{HEADING}{lines}"))
    }

    /// Those that were loaded in the turns that are now a summary, newest first.
    fn kept_skills(&self, mut tokens: usize) -> Vec<String> {
        if self.thread.view.skills.is_empty() || !self.notes.frames.is_empty() {
            return Vec::new();
        }
        let in_context = loaded_in(self.context());
        let names = self.thread.view.skills.iter().rev().filter(|name| !in_context.contains(name));
        let mut kept = Vec::new();
        for skill in names.filter_map(|name| find(&self.skills, name)) {
            let instructions = skill.instructions(&self.agent.settings.tools);
            kept.push(match tokens.checked_sub(estimate_tokens(&instructions)) {
                Some(left) => {
                    tokens = left;
                    instructions
                }
                None => {
                    format!("The skill {} was loaded earlier. Load it again to go on with it.", skill.manifest.name)
                }
            });
        }
        kept
    }

    /// The error is for the model.
    pub async fn read_skill(&self, name: &str, file: &str, offset: Option<usize>) -> Result<Output> {
        let tools = &self.agent.settings.tools;
        let Some(skill) = find(&self.skills, name).filter(|skill| self.may_load(skill)) else {
            bail!("There is no skill named {name} that you can load");
        };
        if !is_body(file) {
            let reading = tokio::time::timeout(tools.timeout.0, read_file(skill.clone(), file));
            return Ok(page(&reading.await.context("The call timed out")??, offset, tools.output_chars)?.into());
        }
        let text = page(&skill.instructions(tools), offset, tools.output_chars)?;
        let is_in_context = self.context().any(|entry| match entry {
            Entry::User(prompt) => prompt.background.contains(&text),
            Entry::Tool(result) => result.output == text,
            Entry::Assistant(_) => false,
        });
        Ok(if is_in_context { "That skill is loaded above already. Follow it.".to_owned() } else { text }.into())
    }
}

/// A file's text, or a folder's entries. Neither `..` nor a link leads out of the skill's folder.
async fn read_file(skill: Arc<Skill>, file: &str) -> Result<String> {
    let missing = format!("The skill's folder has no file {file}. Give . as the file to see what it has");
    let Ok(path) = normalise(file) else { bail!(missing) };
    let read = move || -> Result<Vec<u8>> {
        let root = skill.source.open(&skill.folder)?;
        match root.size(&path) {
            Ok(_) => root.read(&path, FILE_BYTES),
            Err(_) => Ok(root.list(&path).ok().context(missing)?.join("\n").into_bytes()),
        }
    };
    let content = tokio::task::spawn_blocking(read).await??;
    as_text(file, content.into()).await
}
