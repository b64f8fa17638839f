//! Making a list of entries valid for a provider, and small enough.

use super::tools::TASK_TOOL;
use crate::{
    chat::*,
    model::{Profile, estimate_entry, estimate_tokens},
};
use serde_json::Value;
use std::time::Duration;

pub const CANCELLED: &str = "Cancelled: this call did not run.";
/// The call that was left waiting may be a subagent's, after others that it made.
const TASK_DROPPED: &str = "Cancelled before it finished. What the subagent had done by then may have taken effect.";

/// A longer history is compacted whatever the model could hold, since every turn reads and sends all of it.
pub const MAX_ENTRIES: usize = 400;

/// What a provider adds around each message.
const FRAMING_TOKENS: usize = 4;

/// No text is shortened to less than this.
const STUB_TOKENS: usize = 100;

/// The tokens that a request may take. The rest is for the reply, and for the error in our estimates.
pub fn budget(profile: &Profile) -> usize {
    let context = profile.context_tokens();
    let output = profile.settings.max_output_tokens.map_or(0, |tokens| tokens as usize);
    context - output.clamp(context / 4, context / 2)
}

pub fn size<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> usize {
    entries.into_iter().map(|entry| estimate_entry(entry) + FRAMING_TOKENS).sum()
}

/// The entries with exactly one result after each call. Providers refuse anything else, and empty answers too.
pub fn paired<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Entry> {
    let mut valid = Vec::with_capacity(entries.size_hint().0);
    let mut open: Vec<&ToolCall> = Vec::new();
    for entry in entries {
        match entry {
            Entry::Tool(result) => {
                let Some(index) = open.iter().position(|call| call.id == result.call_id) else { continue };
                open.remove(index);
            }
            Entry::Assistant(answer) if answer.calls.is_empty() && answer.text.trim().is_empty() => continue,
            Entry::Assistant(answer) => {
                valid.extend(open.drain(..).map(cancelled));
                open.extend(&answer.calls);
            }
            Entry::User(_) => valid.extend(open.drain(..).map(cancelled)),
        }
        valid.push(entry.clone());
    }
    valid.extend(open.into_iter().map(cancelled));
    valid
}

fn cancelled(call: &ToolCall) -> Entry {
    let (call_id, name) = (call.id.clone(), call.name.clone());
    let output = if name == TASK_TOOL { TASK_DROPPED } else { CANCELLED }.to_owned();
    Entry::Tool(ToolResult { call_id, name, output, success: false, took: Duration::ZERO })
}

/// Makes each message's background part of its text, where it can be shortened.
pub fn add_backgrounds(entries: &mut [Entry]) {
    for entry in entries {
        if let Entry::User(Prompt { text, background, .. }) = entry {
            text.push_str(&std::mem::take(background));
        }
    }
}

/// Ends each message with its time. In the system prompt, the time would void the provider's cache every minute.
pub fn add_times(entries: &mut [Entry], profile: &Profile) {
    for entry in entries {
        if let Entry::User(Prompt { text, local_time: Some(time), .. }) = entry
            && profile.needs_time_for(text)
        {
            text.extend(["\n\n[", time, "]"]);
        }
    }
}

/// The entries without the earlier turns that got no answer.
pub fn answered_turns(entries: &[Entry]) -> Vec<Entry> {
    let mut turns = entries.chunk_by(|_, next| !matches!(next, Entry::User(_)));
    let current = turns.next_back();
    let answered = turns.filter(|turn| matches!(turn.last(), Some(Entry::Assistant(_))));
    answered.chain(current).flatten().cloned().collect()
}

/// Cuts `excess` tokens out of a turn that is too long by itself: oldest first, and the user's words last.
pub fn shorten(entries: &mut [Entry], mut excess: usize) {
    if excess == 0 {
        return;
    }
    let (mut work, mut prompts) = (Vec::new(), Vec::new());
    for entry in entries {
        match entry {
            Entry::User(prompt) => prompts.push(&mut prompt.text),
            Entry::Tool(result) => work.push(&mut result.output),
            Entry::Assistant(answer) => {
                work.push(&mut answer.text);
                let arguments = answer.calls.iter_mut().filter_map(|call| call.arguments.as_object_mut()).flatten();
                work.extend(arguments.filter_map(|(_, value)| match value {
                    Value::String(text) => Some(text),
                    _ => None,
                }));
            }
        }
    }
    for text in work.into_iter().chain(prompts) {
        let tokens = estimate_tokens(text);
        let kept = tokens.saturating_sub(excess).max(STUB_TOKENS);
        if kept < tokens {
            *text = cap_tokens(text, kept);
            excess -= tokens - kept;
        }
    }
}

pub fn cap_tokens(text: &str, limit: usize) -> String {
    cap(text, text.chars().count().saturating_mul(limit) / estimate_tokens(text).max(1))
}

/// At most `limit` characters of `text` and a mark. The end is kept too: that is where errors and conclusions are.
pub fn cap(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let offset = |chars| text.char_indices().nth(chars).map_or(text.len(), |(offset, _)| offset);
    let (head, tail) = (offset(limit - limit / 4), offset(length - limit / 4));
    format!("{}\n[… too long: the middle is left out …]\n{}", &text[..head], &text[tail..])
}
