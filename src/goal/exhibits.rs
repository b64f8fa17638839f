//! The files of a goal, opened by code before any model is asked: those for the user, and those that they come from.

use super::{Case, quoted};
use crate::{
    agent::{Inspector, Survey},
    chat::*,
    store::Result,
};
use regex::Regex;
use std::sync::LazyLock;

/// Further files are named, and left to the verifier's tools.
const MOST_OPENED: usize = 8;
const MOST_NAMED: usize = 50;

/// A document's name where a text asks for that document to be made.
static ASKED_FOR: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"([A-Za-z0-9_\p{Han}][\w-]*?\.(?:md|txt|csv|tsv|xlsx|docx|pptx|pdf|png|svg|html|json|zip))(?-u:\b)";
    let before = r"(?:(?-u:\b)(?:to|into|in|as|named|called|create|write|save|produce) |[到为成入] ?)";
    let after = r" ?(?:is (?:written|saved|created|sent)|exists|has|lists|holds|contains|已|里有|中有|列出)";
    Regex::new(&format!("(?i){before}{name}|^{name}{after}")).expect("a valid pattern")
});

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Source,
    /// A file that the user sent, which the agent has changed since.
    Original,
    Changed,
    Delivered,
    Listing,
}

pub struct Exhibit {
    pub role: Role,
    pub path: String,
    pub text: String,
}

impl Exhibit {
    pub fn label(&self) -> String {
        let path = quoted(&self.path);
        match self.role {
            Role::Source => format!("source file {path}"),
            Role::Original => format!("file {path} as the user sent it, BEFORE THE AGENT CHANGED IT"),
            Role::Changed => format!("file {path}, not sent to the user, as the agent left it"),
            Role::Delivered => format!("file {path}, the agent's work, as the user gets it"),
            Role::Listing => self.path.clone(),
        }
    }
}

/// Why a file does not count.
pub(super) struct Defect {
    pub path: String,
    pub reason: String,
    /// The delivery that is called off.
    pub file: Option<File>,
}

#[derive(Default)]
pub(super) struct Exhibits {
    pub shown: Vec<Exhibit>,
    pub defects: Vec<Defect>,
}

impl Exhibits {
    pub async fn gather(case: &Case<'_>, inspector: &Inspector<'_>) -> Result<Self> {
        let (goal, survey, mut found) = (case.goal, inspector.survey(case.goal).await?, Self::default());
        let is_delivered = |path: &str| goal.work.files.iter().any(|deliverable| deliverable.file.path() == path);
        let mut delivered = Vec::new();
        for Deliverable { file, .. } in &goal.work.files {
            match inspector.open_delivery(file).await? {
                Ok(text) => delivered.push(Exhibit { role: Role::Delivered, path: file.path().to_owned(), text }),
                Err(reason) => {
                    found.defects.push(Defect { path: file.path().to_owned(), reason, file: Some(file.clone()) })
                }
            }
        }
        found.find_absences(case, &survey, inspector);

        for (path, original) in survey.originals.iter().take(MOST_OPENED) {
            let text = inspector.open_stored(original).await?.unwrap_or_else(|problem| problem);
            found.shown.push(Exhibit { role: Role::Original, path: path.clone(), text });
        }
        let is_source = |path: &&String| goal.plan.names_file(path) || survey.uploads.contains(path);
        let sources = survey.unchanged.iter().filter(is_source).map(|path| (Role::Source, path));
        let changed = survey.changed.iter().filter(|path| !is_delivered(path)).map(|path| (Role::Changed, path));
        for (role, path) in sources.take(MOST_OPENED).chain(changed.take(MOST_OPENED)) {
            found.shown.push(Exhibit { role, path: path.clone(), text: inspector.open(path).await? });
        }
        found.shown.extend(delivered.into_iter().take(MOST_OPENED));
        for (heading, paths) in
            [("other files that the agent changed", &survey.changed), ("other files", &survey.unchanged)]
        {
            let others = paths.iter().filter(|path| found.shown.iter().all(|exhibit| exhibit.path != **path));
            let text = others.take(MOST_NAMED).map(String::as_str).collect::<Vec<_>>().join("\n");
            found.shown.extend((!text.is_empty()).then(|| Exhibit {
                role: Role::Listing,
                path: heading.to_owned(),
                text,
            }));
        }
        Ok(found)
    }

    /// The files that the goal asks for, and that are not there or are not on their way to the user.
    fn find_absences(&mut self, Case { goal, entries, .. }: &Case, survey: &Survey, inspector: &Inspector) {
        let is_delivered = |path: &str| goal.work.files.iter().any(|deliverable| deliverable.file.path() == path);
        // A project's files are the user's own already.
        for path in survey.changed.iter().filter(|path| goal.plan.names_file(path) && !inspector.is_in_project(path)) {
            if !is_delivered(path) {
                let reason = "it was not sent. Send it with send_file: it must not be empty or too large".to_owned();
                self.defects.push(Defect { path: path.clone(), reason, file: None });
            }
        }
        // A file that another tool was given may lie somewhere else.
        let is_elsewhere = |name: &str| {
            let calls = entries
                .iter()
                .flat_map(|entry| if let Entry::Assistant(answer) = entry { &answer.calls[..] } else { &[] });
            calls
                .filter(|call| inspector.reaches_elsewhere(&call.name))
                .any(|call| call.arguments.to_string().contains(name))
        };
        let names = goal
            .plan
            .criteria
            .iter()
            .flat_map(|criterion| asked_for(&criterion.text).map(move |name| (criterion, name)));
        for (criterion, name) in names.filter(|_| survey.is_whole) {
            // In Chinese, the words before a name may have been taken for a part of it.
            let exists = survey
                .changed
                .iter()
                .chain(&survey.unchanged)
                .any(|path| names_file(name, path) || path.ends_with(name));
            if !exists
                && !is_elsewhere(name)
                && !forbids(&criterion.text)
                && self.defects.iter().all(|it| it.path != name)
            {
                self.defects.push(Defect {
                    path: name.to_owned(),
                    reason: "there is no such file".to_owned(),
                    file: None,
                });
            }
        }
    }
}

pub fn asked_for(text: &str) -> impl Iterator<Item = &str> {
    ASKED_FOR.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

/// A text that may want a file gone is left to the verifier.
fn forbids(text: &str) -> bool {
    let is_ban =
        |word: &str| ["no", "not", "never", "nothing", "don", "delete", "deleted", "remove", "removed"].contains(&word);
    text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_ban)
        || ["不要", "不得", "没有", "删", "移除"].iter().any(|word| text.contains(word))
}
