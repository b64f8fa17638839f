//! The files of a project that a goal is about, found by their names and never by a search.

use super::{Root, relative};
use crate::{
    chat::{Goal, Time},
    store::ThreadProject,
};
use anyhow::Result;
use regex::Regex;
use std::{
    collections::BTreeSet,
    sync::LazyLock,
    time::{Duration, UNIX_EPOCH},
};

const MAX_GUESSES: usize = 500;
/// A file's time is coarser than the clock.
const SLACK: Duration = Duration::from_secs(2);

static EXTENSION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.[A-Za-z0-9]+").expect("a valid pattern"));

/// Those that it names, if the thread wrote them or they have changed since it was set.
pub async fn goal_files(project: &ThreadProject, goal: &Goal) -> Result<Vec<String>> {
    let (plan, written, since) = (&goal.plan, project.written.clone(), goal.created_at);
    let mut candidates = BTreeSet::from_iter(written.clone());
    for text in plan.criteria.iter().map(|criterion| &criterion.text).chain([&plan.objective]) {
        candidates.extend(paths_in(text).take(MAX_GUESSES).filter_map(|path| relative(project, path).ok()));
    }
    candidates.retain(|path| plan.names_file(path));
    let look = move |root: &Root| {
        let is_work =
            |path: &String| changed_since(root, path, since) || written.contains(path) && root.size(path).is_ok();
        Ok(candidates.into_iter().filter(is_work).collect::<Vec<_>>())
    };
    Root::with(project, look).await
}

/// It blocks.
pub fn changed_since(root: &Root, path: &str, since: Time) -> bool {
    let changed = || root.metadata(path).ok()?.modified().ok()?.into_std().duration_since(UNIX_EPOCH).ok();
    changed().is_some_and(|changed| Time(0) + changed >= since - SLACK)
}

/// What could be a path with an extension. Chinese runs on without spaces, so one may begin at any of its characters.
fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let ends_path = |c: char| !c.is_alphanumeric() && !matches!(c, '.' | '/' | '_' | '-');
    EXTENSION.find_iter(text).flat_map(move |extension| {
        let word = text[..extension.end()].rsplit(ends_path).next().unwrap_or_default();
        let may_begin = move |&(at, c): &(usize, char)| !c.is_ascii() || !word[..at].ends_with(|b: char| b.is_ascii());
        word.char_indices().filter(may_begin).map(move |(at, _)| &word[at..])
    })
}
