//! Whether the model has read text that nobody in the chat said to it. Such text could be what asks for a memory or a schedule.

use crate::{
    agent::{
        run::{Runner, has_run},
        tools::{SCHEDULE_TOOL, WAIT_TOOL},
    },
    chat::*,
    store::Result,
};

/// Their results hold nothing but the model's words, a person's answer, or ours. Any other tool's count as outside text.
const PLAIN_TOOLS: [&str; 7] =
    ["calculator", "write_file", "send_file", ASK_TOOL, WAIT_TOOL, REMEMBER_TOOL, SCHEDULE_TOOL];
const PAGE_ENTRIES: i64 = 500;

impl Runner<'_> {
    /// Anywhere on the thread's line: a summary, or a later answer, can carry the text on.
    pub async fn has_outside_text(&self) -> Result<bool> {
        // Their descriptions are in the prompt, and are from whoever wrote the project's files.
        let has_project_skills = self.skills.iter().any(|skill| skill.is_in_project());
        if has_project_skills || self.thread.view.has_outside_text || any_from_outside(&self.history) {
            return Ok(true);
        }
        let mut head = self.thread.view.floor;
        while head > 0 {
            let page = match self.agent.store.last_entries(&self.thread.id, head, PAGE_ENTRIES).await {
                Err(error) if error.is_lasting() => return Ok(true),
                page => page?,
            };
            if any_from_outside(&page) {
                return Ok(true);
            }
            head = page.first().filter(|_| page.len() as i64 == PAGE_ENTRIES).map_or(0, |oldest| oldest.seq);
        }
        Ok(false)
    }
}

fn any_from_outside(entries: &[Recorded]) -> bool {
    entries.iter().any(|recorded| is_from_outside(&recorded.entry))
}

fn is_from_outside(entry: &Entry) -> bool {
    let has_quote = |text: &str| text.lines().any(|line| line.starts_with("> "));
    match entry {
        // A hidden one passes on what a verifier has read.
        Entry::User(Prompt { text, files, hidden, background, has_outside_text, .. }) => {
            *has_outside_text || *hidden || !files.is_empty() || !background.is_empty() || has_quote(text)
        }
        Entry::Tool(result) if result.name == ASK_TOOL => has_quote(&result.output),
        Entry::Tool(result) => has_run(result) && !PLAIN_TOOLS.contains(&result.name.as_str()),
        Entry::Assistant(_) => false,
    }
}
