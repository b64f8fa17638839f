//! What a goal keeps of its course: what its people have said and changed, and what its runs have produced.

use super::{EntrySpan, File, clip};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steering {
    /// The latest messages of its owner and of admins, oldest first.
    pub remarks: Vec<Remark>,
    /// The latest, oldest first.
    pub amendments: Vec<Amendment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub by: String,
    pub text: String,
    /// The goal's writer has been asked whether it changes the goal.
    pub is_weighed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amendment {
    pub by: String,
    pub change: Change,
    /// The criterion, the command, the new objective or the objection.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    Added,
    Dropped,
    #[strum(serialize = "dropped")]
    DroppedCheck,
    Reworded,
    Objected,
}

impl Steering {
    pub fn unweighed(&self) -> impl Iterator<Item = &Remark> {
        self.remarks.iter().filter(|remark| !remark.is_weighed)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The runs whose answers the chat has not been sent, oldest first.
    pub held_answers: Vec<EntrySpan>,
    /// The last of them that ended in an answer, and was not just cut short.
    pub result: Option<EntrySpan>,
    /// The goal has been amended since the last of them.
    pub is_outdated: bool,
    /// The start of the latest answer, for the card.
    pub latest: String,
    /// The newest version of each file for the user.
    pub files: Vec<Deliverable>,
    /// What code last found suspect in it. The agent has been told.
    pub doubts: Vec<String>,
    /// The first of the files that it has changed in a git project, and how many there are.
    pub changes: Vec<FileChange>,
    pub changed_files: usize,
}

/// The diff of a goal's changes, among its files.
pub const DIFF_FILE: &str = "changes.diff";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    /// Lines.
    pub added: u64,
    pub removed: u64,
    pub is_new: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deliverable {
    pub file: File,
    /// Otherwise it goes out when work on the goal stops.
    pub is_sent: bool,
}

impl Deliverable {
    pub fn is_diff(&self) -> bool {
        self.file.source.is_none() && self.file.name == DIFF_FILE
    }
}

impl Work {
    pub fn hold(&mut self, answer: EntrySpan, text: &str, is_whole: bool) {
        const LATEST_CHARS: usize = 160;
        self.held_answers.push(answer);
        if is_whole {
            (self.result, self.is_outdated) = (Some(answer), false);
        }
        let words = text.split_whitespace().take(LATEST_CHARS).collect::<Vec<_>>().join(" ");
        self.latest = clip(&words.replace("**", "").replace('`', ""), LATEST_CHARS);
    }

    /// An answer that was written after an amendment takes the place of the last one from before it.
    pub fn note_answer_sent(&mut self) {
        if std::mem::take(&mut self.is_outdated) {
            self.result = Some(EntrySpan { after: 0, head: 0 });
            self.latest.clear();
        }
    }

    pub fn note_changes(&mut self, changes: &[FileChange], diff: Option<File>) {
        const KEPT_CHANGES: usize = 100;
        (self.changes, self.changed_files) = (changes.iter().take(KEPT_CHANGES).cloned().collect(), changes.len());
        if self.diff() != diff.as_ref() {
            self.files.retain(|deliverable| !deliverable.is_diff());
            self.files.extend(diff.map(|file| Deliverable { file, is_sent: false }));
        }
    }

    pub fn diff(&self) -> Option<&File> {
        self.files.iter().find(|deliverable| deliverable.is_diff()).map(|deliverable| &deliverable.file)
    }

    pub fn add_files(&mut self, files: &[File], is_sent: bool) {
        self.files.retain(|earlier| !files.iter().any(|file| file.path() == earlier.file.path()));
        self.files.extend(files.iter().map(|file| Deliverable { file: file.clone(), is_sent }));
    }
}
