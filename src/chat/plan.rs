//! What a goal asks for, and how each part of it stands.

use super::Sender;
use crate::i18n::{Lang, t};
use serde::{Deserialize, Serialize};

pub const MAX_OBJECTIVE_CHARS: usize = 4000;
pub const MAX_HINT_CHARS: usize = 500;
pub const MAX_CRITERION_CHARS: usize = 500;
/// Criteria and checks together.
pub const MAX_PLAN_ITEMS: usize = 20;

/// What is to be done, and how to tell that it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub objective: String,
    pub criteria: Vec<Criterion>,
    /// People see them numbered after the criteria.
    #[serde(default)]
    pub checks: Vec<Check>,
    /// The criteria for this wording of the objective are yet to be written.
    #[serde(default)]
    pub lacks_criteria: bool,
}

impl Plan {
    /// Until its criteria are written, the objective itself is the one criterion.
    pub fn of(objective: &str) -> Self {
        let criteria = vec![Criterion::new(objective, false)];
        Self { objective: objective.to_owned(), criteria, checks: Vec::new(), lacks_criteria: true }
    }

    pub fn names_file(&self, path: &str) -> bool {
        names_file(&self.objective, path) || self.criteria.iter().any(|criterion| names_file(&criterion.text, path))
    }

    pub fn items(&self) -> usize {
        self.criteria.len() + self.checks.len()
    }

    pub fn items_met(&self) -> usize {
        let criteria = self.criteria.iter().filter(|criterion| criterion.is_met());
        criteria.count() + self.checks.iter().filter(|check| check.has_passed()).count()
    }

    /// Whether it says no more than its objective.
    pub fn is_bare(&self) -> bool {
        self.checks.is_empty() && self.criteria.iter().all(|criterion| criterion.text == self.objective)
    }

    /// The same demands, with nothing found of them yet.
    pub fn afresh(mut self) -> Self {
        self.criteria.iter_mut().for_each(|criterion| criterion.reopen(None));
        self.checks.iter_mut().for_each(|check| check.result = None);
        self
    }
}

/// Whether `text` has the last part of `path`. Chinese runs on without spaces, so only ASCII can be part of a longer name.
pub fn names_file(text: &str, path: &str) -> bool {
    let (text, name) = (text.to_lowercase(), path.rsplit('/').next().unwrap_or(path).to_lowercase());
    let goes_on = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices(&name).any(|(at, _)| {
        let after = &text[at + name.len()..];
        !text[..at].ends_with(goes_on) && !after.strip_prefix('.').unwrap_or(after).starts_with(goes_on)
    })
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Criterion {
    pub text: String,
    /// The agent's word cannot show that it is met.
    pub is_action: bool,
    /// A person wrote it, so no model replaces it.
    pub is_given: bool,
    /// The quote that shows it met.
    pub evidence: Option<String>,
    /// Where the evidence is from, or who has to give it.
    pub basis: Option<Basis>,
    /// Why it was last found met, or not.
    pub reason: Option<String>,
}

impl Criterion {
    pub fn new(text: &str, is_action: bool) -> Self {
        Self { text: text.to_owned(), is_action, ..Self::default() }
    }

    pub fn is_met(&self) -> bool {
        self.evidence.is_some()
    }

    pub fn awaits_person(&self) -> bool {
        !self.is_met() && self.basis == Some(Basis::Person)
    }

    /// `evidence` is its own, as it may be shown.
    pub fn describe_evidence(&self, evidence: &str, lang: Lang) -> String {
        let basis: &str = self.basis.unwrap_or(Basis::ToolResult).into();
        t!(lang, &format!("goal-basis-{basis}"), evidence = evidence)
    }

    pub fn reopen(&mut self, reason: Option<String>) {
        (self.evidence, self.basis, self.reason) = (None, None, reason);
    }
}

/// The strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Basis {
    /// The verifier's own script or sum.
    Recomputed,
    File,
    /// One that the agent got.
    ToolResult,
    /// The answer, where its text is itself what was asked for.
    Words,
    Person,
}

/// A command that must exit 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    /// `None` while it is only proposed, and so is not run.
    pub set_by: Option<Sender>,
    pub result: Option<CheckResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub has_passed: bool,
    /// Its end.
    pub output: String,
}

impl Check {
    pub fn has_passed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result.has_passed)
    }

    pub fn describe(&self, lang: Lang) -> String {
        let key = if self.set_by.is_some() { "goal-check-item" } else { "goal-check-item-proposed" };
        t!(lang, key, command = &*self.command)
    }
}
