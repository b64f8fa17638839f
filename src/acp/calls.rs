//! An agent's tool call under one of our tools' names, so that our cards show it and our policy rules on it.

use super::{
    known::SETTINGS_FILES,
    patch::{diffs, name_in, patch},
    wire::{Call, Kind},
};
use crate::{
    agent::{CHAT_FOLDER, SHELL_TOOL, TASK_TOOL},
    chat::{FETCH_TOOL, PATCH_ARGUMENT, ToolCall},
    model::tool_name,
};
use serde_json::{Map, Value};
use std::path::{Component, Path, PathBuf};

type Arguments = Map<String, Value>;

#[derive(Clone)]
pub struct Folders {
    /// Where the agent works.
    pub work: PathBuf,
    /// The thread's own, which has the files that people sent. Outside a project it is `work`.
    pub own: PathBuf,
}

pub struct Described {
    pub call: ToolCall,
    pub reach: Reach,
    /// Those that `reach` rests on, as long as none is a link.
    pub paths: Vec<PathBuf>,
    /// Those that its patch shows as empty before. Claude Code and Codex show so a file that they overwrite.
    pub shown_as_new: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Reads the files that people sent.
    Attachments,
    /// Ordinary files of the folder, as for `Edits`.
    Reads,
    Edits,
    /// It can do all that the operator's account can.
    Host,
}

impl Folders {
    pub fn describe(&self, call: &Call) -> Described {
        let mut arguments = call.raw_input.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        arguments.retain(|name, value| name != "cwd" || value.as_str() != self.work.to_str());
        let (title, paths) = (call.title.clone().unwrap_or_default(), self.paths(call));
        // Gemini CLI gives no arguments, but some of them as text. Once a call has ended, the text is its result.
        let details = if call.raw_input.is_none() && !call.has_ended() { call.text() } else { String::new() };
        let all = |holds: &dyn Fn(&Path) -> bool| !paths.is_empty() && paths.iter().all(|path| holds(path));
        let has = |name: &str| arguments.contains_key(name);
        let (name, reach) = match call.kind.unwrap_or(Kind::Other) {
            // Codex gives this kind to MCP tools too.
            Kind::Execute if has("command") || !(has("server") || has("serverName")) => {
                // A model's account of its command is no part of it, and could only mislead.
                arguments.retain(|name, _| !matches!(&**name, "description" | "command_description" | "justification"));
                arguments.entry("command").or_insert(title.clone().into());
                arguments.extend(folder_in(&details).map(|folder| ("cwd".to_owned(), Value::from(folder))));
                (SHELL_TOOL.to_owned(), Reach::Host)
            }
            Kind::Edit | Kind::Delete | Kind::Move => {
                self.show_change(call, &paths, &mut arguments);
                match all(&|path| self.is_ordinary(path)) {
                    true => ("edit_file".to_owned(), Reach::Edits),
                    false => ("edit_other_file".to_owned(), Reach::Host),
                }
            }
            Kind::Read | Kind::Search if all(&|path| self.is_attachment(path)) => {
                ("read_file".to_owned(), Reach::Attachments)
            }
            Kind::Read | Kind::Search if all(&|path| self.is_ordinary(path)) => ("read_file".to_owned(), Reach::Reads),
            Kind::Read => ("read_other_file".to_owned(), Reach::Host),
            Kind::Search => ("search".to_owned(), Reach::Host),
            Kind::Fetch if has("query") && !has("url") => ("web_search".to_owned(), Reach::Host),
            // Unlike our own, an agent's fetch reaches private addresses.
            Kind::Fetch => (FETCH_TOOL.to_owned(), Reach::Host),
            // Under this name, a subagent's report or a to-do list is no evidence for a goal.
            kind if kind == Kind::Think || call.todos().is_some() => (TASK_TOOL.to_owned(), Reach::Host),
            _ => (format!("agent__{}", tool_name(&own_name(call, &arguments).unwrap_or(title.clone()))), Reach::Host),
        };
        if arguments.is_empty() {
            let shown = paths.iter().map(|path| Value::from(path.to_string_lossy())).collect::<Vec<_>>();
            arguments = Map::from_iter([("title".to_owned(), title.into())]);
            arguments.extend((!shown.is_empty()).then(|| ("paths".to_owned(), shown.into())));
            arguments.extend((!details.is_empty()).then(|| ("details".to_owned(), details.into())));
        }
        let shown_as_new = diffs(call).filter(|(_, old, _)| old.is_empty()).map(|it| self.work.join(it.0)).collect();
        let call = ToolCall { id: call.tool_call_id.clone(), name, arguments: arguments.into(), ..ToolCall::default() };
        Described { call, reach, paths, shown_as_new }
    }

    fn paths(&self, call: &Call) -> Vec<PathBuf> {
        let located = call.locations.iter().flatten().map(|location| location.path.as_path());
        let mut paths: Vec<_> = located.chain(diffs(call).map(|it| it.0)).map(|path| self.work.join(path)).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The patch takes the arguments' place. It lacks a moved file's old name, and a file that is too large.
    fn show_change(&self, call: &Call, paths: &[PathBuf], arguments: &mut Arguments) {
        let patch = patch(call, &self.work);
        if patch.is_empty() {
            return;
        }
        arguments.retain(|name, value| name == "replace_all" && *value == true);
        arguments.insert(PATCH_ARGUMENT.to_owned(), patch.into());
        let shown: Vec<_> = diffs(call).map(|it| self.work.join(it.0)).collect();
        let others: Vec<_> = paths.iter().filter(|it| !shown.contains(it)).map(|it| name_in(&self.work, it)).collect();
        if !others.is_empty() {
            arguments.insert("also_moves_or_changes".to_owned(), others.into());
        }
    }

    fn is_attachment(&self, path: &Path) -> bool {
        names_within(path, &self.own.join(CHAT_FOLDER)).is_some()
    }

    /// Hidden files hold secrets. They and an agent's settings can also make it, or git, run a program unasked.
    fn is_ordinary(&self, path: &Path) -> bool {
        let is_plain = |name: &&str| !name.starts_with('.') && !SETTINGS_FILES.contains(&&*name.to_lowercase());
        names_within(path, &self.work).is_some_and(|names| names.iter().all(is_plain))
    }
}

/// Grants go by a tool's name, so it must not vary with the call, as a title does.
fn own_name(call: &Call, arguments: &Arguments) -> Option<String> {
    let text = |name: &str| arguments.get(name).and_then(Value::as_str);
    let gemini = &call.meta["gemini-cli"]["mcp"];
    let codex = text("server").zip(text("tool")).filter(|_| call.kind == Some(Kind::Execute));
    let mcp = gemini["server_name"].as_str().zip(gemini["tool_name"].as_str()).or(codex);
    // OpenCode asks for another folder apart from the call that needs it.
    let is_folder =
        text("parentDir").is_some() || ["directories", "patterns"].iter().all(|it| arguments.contains_key(*it));
    let mcp = mcp.map(|(server, tool)| format!("mcp__{server}__{tool}"));
    call.name.clone().or(mcp).or(is_folder.then(|| "external_directory".to_owned()))
}

/// Gemini CLI says where a command runs as `[in FOLDER] (the model's account)`.
fn folder_in(details: &str) -> Option<&str> {
    let rest = details.strip_prefix("[in ")?;
    rest.split_once("] ").map(|(folder, _)| folder).or(rest.strip_suffix(']'))
}

/// The way down from `folder` to `path`, if that is all there is to it.
fn names_within<'a>(path: &'a Path, folder: &Path) -> Option<Vec<&'a str>> {
    let name = |part: Component<'a>| if let Component::Normal(name) = part { name.to_str() } else { None };
    path.strip_prefix(folder).ok()?.components().map(name).collect()
}
