//! An agent's tool call under one of our tools' names, so that our cards show it and our policy rules on it.

use super::{
    known::SETTINGS_FILES,
    wire::{Call, CallContent, Kind},
};
use crate::{
    agent::SHELL_TOOL,
    chat::{FETCH_TOOL, PATCH_ARGUMENT, ToolCall},
    model::tool_name,
};
use serde_json::{Map, Value};
use std::{
    path::{Component, Path, PathBuf},
    time::Duration,
};

/// After this, a diff is still whole, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_millis(20);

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Reads,
    /// Ordinary files of the folder.
    Edits,
    /// It can do all that the operator's account can.
    Host,
}

impl Folders {
    pub fn describe(&self, call: &Call) -> Described {
        let mut arguments = call.raw_input.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        // A model's account of its call is no part of it, and could only mislead.
        arguments.retain(|name, value| {
            !matches!(&**name, "description" | "justification")
                && (name != "cwd" || value.as_str() != self.work.to_str())
        });
        let (title, paths) = (call.title.clone().unwrap_or_default(), self.paths(call));
        let all = |holds: &dyn Fn(&Path) -> bool| !paths.is_empty() && paths.iter().all(|path| holds(path));
        let (name, reach) = match call.kind.unwrap_or(Kind::Other) {
            Kind::Execute => {
                arguments.entry("command").or_insert(title.clone().into());
                (SHELL_TOOL.to_owned(), Reach::Host)
            }
            Kind::Edit | Kind::Delete | Kind::Move => {
                let patch = self.patch(call);
                if !patch.is_empty() {
                    arguments.retain(|name, value| name == "replace_all" && *value == true);
                    arguments.insert(PATCH_ARGUMENT.to_owned(), patch.into());
                }
                match all(&|path| self.is_ordinary(path)) {
                    true => ("edit_file".to_owned(), Reach::Edits),
                    false => ("edit_other_file".to_owned(), Reach::Host),
                }
            }
            Kind::Read | Kind::Search if all(&|path| self.is_readable(path)) => ("read_file".to_owned(), Reach::Reads),
            Kind::Read => ("read_other_file".to_owned(), Reach::Host),
            Kind::Search => ("search".to_owned(), Reach::Host),
            // Unlike our own, an agent's fetch reaches private addresses.
            Kind::Fetch => (FETCH_TOOL.to_owned(), Reach::Host),
            Kind::Other => (format!("agent__{}", tool_name(call.name.as_ref().unwrap_or(&title))), Reach::Host),
        };
        if arguments.is_empty() {
            let shown = paths.iter().map(|path| Value::from(path.to_string_lossy())).collect::<Vec<_>>();
            arguments = Map::from_iter([("title".to_owned(), title.into())]);
            arguments.extend((!shown.is_empty()).then(|| ("paths".to_owned(), shown.into())));
        }
        let call = ToolCall { id: call.tool_call_id.clone(), name, arguments: arguments.into(), ..ToolCall::default() };
        Described { call, reach, paths }
    }

    fn paths(&self, call: &Call) -> Vec<PathBuf> {
        let located = call.locations.iter().flatten().map(|location| &location.path);
        let mut paths: Vec<_> =
            located.chain(diffs(call).map(|(path, ..)| path)).map(|it| self.work.join(it)).collect();
        paths.dedup();
        paths
    }

    fn patch(&self, call: &Call) -> String {
        let one = |(path, old, new): (&PathBuf, &str, &str)| {
            let name =
                path.strip_prefix(&self.work).unwrap_or(path).to_string_lossy().replace(char::is_control, "\u{fffd}");
            let diff = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
            format!("--- {name}\n+++ {name}\n{}", diff.unified_diff().missing_newline_hint(false))
        };
        diffs(call).map(one).collect::<String>().trim_end_matches('\n').to_owned()
    }

    fn is_readable(&self, path: &Path) -> bool {
        [&self.work, &self.own].into_iter().any(|folder| names_within(path, folder).is_some())
    }

    /// Hidden files and an agent's settings can make it, or git, run a program unasked.
    fn is_ordinary(&self, path: &Path) -> bool {
        let is_plain = |name: &&str| !name.starts_with('.') && !SETTINGS_FILES.contains(&&*name.to_lowercase());
        names_within(path, &self.work).is_some_and(|names| names.iter().all(is_plain))
    }
}

fn diffs(call: &Call) -> impl Iterator<Item = (&PathBuf, &str, &str)> {
    call.content.iter().flatten().filter_map(|content| match content {
        CallContent::Diff { path, old_text, new_text } => {
            Some((path, old_text.as_deref().unwrap_or_default(), new_text.as_deref().unwrap_or_default()))
        }
        CallContent::Content { .. } => None,
    })
}

/// The way down from `folder` to `path`, if that is all there is to it.
fn names_within<'a>(path: &'a Path, folder: &Path) -> Option<Vec<&'a str>> {
    let name = |part: Component<'a>| if let Component::Normal(name) = part { name.to_str() } else { None };
    path.strip_prefix(folder).ok()?.components().map(name).collect()
}
