//! The change that an agent's edit makes, as text.

use super::wire::{Call, CallContent};
use std::{path::Path, time::Duration};

/// After this, a diff is still whole, but may be longer than it need be.
const DIFF_TIME: Duration = Duration::from_millis(20);

/// Each path with its old and its new text.
pub fn diffs(call: &Call) -> impl Iterator<Item = (&Path, &str, &str)> {
    call.content.iter().flatten().filter_map(|content| match content {
        CallContent::Diff { path, old_text, new_text } => {
            Some((path.as_path(), old_text.as_deref().unwrap_or_default(), new_text.as_deref().unwrap_or_default()))
        }
        CallContent::Content { .. } => None,
    })
}

/// It has no line numbers, since some agents give only a part of the file.
pub fn patch(call: &Call, folder: &Path) -> String {
    let one = |(path, old, new): (&Path, &str, &str)| {
        let name = name_in(folder, path);
        let diff = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
        let hunks = diff.unified_diff().missing_newline_hint(false).to_string();
        let hunks: String =
            hunks.split_inclusive('\n').map(|it| if it.starts_with("@@") { "@@\n" } else { it }).collect();
        format!("--- {name}\n+++ {name}\n{hunks}")
    };
    diffs(call).map(one).collect::<String>().trim_end_matches('\n').to_owned()
}

pub fn name_in(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(char::is_control, "\u{fffd}")
}
