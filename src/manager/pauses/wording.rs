//! What an approval's cards say of the call.

use super::values::{diff, list, quote, quote_line, visible};
use crate::{
    chat::{
        Approval, ApprovalStatus, FETCH_TOOL, MemoryChange, PATCH_ARGUMENT, REMEMBER_TOOL, ToolCall, WRITES_ARGUMENT,
        clip,
    },
    i18n::{Lang, t},
};
use serde::Deserialize;
use serde_json::Value;

const CLOSED_CARD_CHARS: usize = 1500;

/// One of several calls that a remote gateway wants decided at once.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batched {
    tool: String,
    arguments: Value,
}

/// An open card shows the whole call. A remote gateway's tool may share a name with one of ours and do something else.
pub fn request_text(call: &ToolCall, is_built_in: bool, lang: Lang) -> String {
    t!(lang, "approval-request", action = action(call, is_built_in, lang))
}

/// The same, for a reader who has no chat to send a command in.
pub fn call_text(call: &ToolCall, is_built_in: bool, lang: Lang) -> String {
    t!(lang, "approval-call", action = action(call, is_built_in, lang))
}

pub(super) fn closed_text(approval: &Approval, is_built_in: bool, lang: Lang) -> String {
    let action = clip(&action(&approval.call, is_built_in, lang), CLOSED_CARD_CHARS);
    let name = approval.decided_by.as_deref().unwrap_or_default();
    match approval.status {
        ApprovalStatus::Approved => t!(lang, "approval-approved", name = name, action = action),
        ApprovalStatus::Rejected => t!(lang, "approval-rejected", name = name, action = action),
        _ => t!(lang, "approval-lapsed", action = action),
    }
}

pub(super) fn tools(call: &ToolCall) -> impl Iterator<Item = &str> {
    call.name.split(", ")
}

fn action(call: &ToolCall, is_built_in: bool, lang: Lang) -> String {
    let described = if is_built_in { built_in(call, lang) } else { batch(call, lang) };
    described.unwrap_or_else(|| any_tool(&call.name, &call.arguments, lang))
}

/// `None` for a tool that has no sentence of its own, or arguments that do not fit it.
fn built_in(call: &ToolCall, lang: Lang) -> Option<String> {
    let mut rest = call.arguments.as_object()?.clone();
    let is_patch = rest.contains_key(PATCH_ARGUMENT);
    let mut take = |name: &str| rest.shift_remove(name)?.as_str().map(str::to_owned);
    let (sentence, can_write) = match &*call.name {
        "shell" => (t!(lang, "approval-shell", command = quote(&take("command")?)), false),
        FETCH_TOOL => (t!(lang, "approval-fetch", address = quote_line(&take("url")?)), false),
        "web_search" => (t!(lang, "approval-search", query = quote(&take("query")?)), false),
        "run_code" => (t!(lang, "approval-code", code = quote(&take("code")?)), true),
        "write_file" => {
            let (path, content) = (quote_line(&take("path")?), quote(&take("content")?));
            (t!(lang, "approval-write", path = path, content = content), true)
        }
        "edit_file" if is_patch => (t!(lang, "approval-patch", patch = quote(&take(PATCH_ARGUMENT)?)), false),
        "edit_other_file" => (t!(lang, "approval-other-patch", patch = quote(&take(PATCH_ARGUMENT)?)), false),
        "edit_file" => {
            let (path, change) = (quote_line(&take("path")?), diff(&take("old_text")?, &take("new_text")?));
            (t!(lang, "approval-edit", path = path, change = change), true)
        }
        REMEMBER_TOOL => {
            let (fact, replaces) = (take("fact")?, take("replaces").unwrap_or_default());
            let forgets = rest.shift_remove("forget") == Some(Value::Bool(true));
            (memory_change(MemoryChange::asked(&fact, &replaces, forgets)?, lang), false)
        }
        _ => return None,
    };
    let mut parts = vec![sentence];
    if can_write && let Some(writes) = rest.shift_remove(WRITES_ARGUMENT) {
        let files: Vec<String> = serde_json::from_value(writes).ok()?;
        // A link can take a write elsewhere than its path says.
        if call.name == "run_code" || !matches!(&files[..], [only] if call.arguments["path"] == **only) {
            let files: Vec<_> = files.iter().map(String::as_str).map(quote_line).collect();
            parts.push(t!(lang, "approval-writes", files = files.join("\n")));
        }
    }
    if !rest.is_empty() {
        parts.push(t!(lang, "approval-other-arguments", arguments = list(&Value::Object(rest))));
    }
    Some(parts.join("\n"))
}

fn memory_change(change: MemoryChange, lang: Lang) -> String {
    match change {
        MemoryChange::Keep(fact) => t!(lang, "memory-approval-keep", fact = quote(&fact)),
        MemoryChange::Correct { old, new } => t!(lang, "memory-approval-correct", old = quote(&old), new = quote(&new)),
        MemoryChange::Drop(fact) => t!(lang, "memory-approval-drop", fact = quote(&fact)),
    }
}

fn batch(call: &ToolCall, lang: Lang) -> Option<String> {
    let calls = Vec::<Batched>::deserialize(&call.arguments).ok()?;
    // One tool's own arguments may have this shape too.
    if calls.len() < 2 || !calls.iter().map(|one| one.tool.as_str()).eq(tools(call)) {
        return None;
    }
    let actions = calls.iter().map(|one| any_tool(&one.tool, &one.arguments, lang));
    actions.reduce(|earlier, action| format!("{earlier}\n\n{}", t!(lang, "approval-and", action = action)))
}

fn any_tool(name: &str, arguments: &Value, lang: Lang) -> String {
    if arguments.is_null() || arguments.as_object().is_some_and(|fields| fields.is_empty()) {
        t!(lang, "approval-bare-tool", tool = visible(name))
    } else {
        t!(lang, "approval-tool", tool = visible(name), arguments = list(arguments))
    }
}
