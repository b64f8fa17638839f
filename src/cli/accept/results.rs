//! What a run found. The JSON report is these types as they are.

use super::{
    Environment,
    check::{Check, Fact},
    plan::{Action, Severity},
};
use crate::{
    chat::Time,
    i18n::{Lang, t},
};
use serde::Serialize;
use std::time::Duration;

/// From best to worst. A whole has the worst status among its parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    NotRun,
    Failed,
}

impl Status {
    pub fn worst(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().max().unwrap_or(Self::NotRun)
    }

    pub fn label(self, lang: Lang) -> String {
        match self {
            Self::Passed => t!(lang, "accept-passed"),
            Self::NotRun => t!(lang, "accept-not-run"),
            Self::Failed => t!(lang, "accept-failed"),
        }
    }
}

#[derive(Serialize)]
pub struct Results {
    pub environment: Environment,
    pub started_at: String,
    pub status: Status,
    pub duration_ms: u128,
    pub summary: Summary,
    pub plans: Vec<PlanResult>,
}

/// Counts steps.
#[derive(Serialize)]
pub struct Summary {
    total: usize,
    passed: usize,
    failed: usize,
    not_run: usize,
}

#[derive(Serialize)]
pub struct PlanResult {
    pub name: String,
    pub status: Status,
    pub duration_ms: u128,
    pub scenarios: Vec<ScenarioResult>,
    /// The end of the servers' logs, if the plan did not pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
}

#[derive(Serialize)]
pub struct ScenarioResult {
    pub name: String,
    pub status: Status,
    pub duration_ms: u128,
    pub steps: Vec<StepResult>,
}

#[derive(Serialize)]
pub struct StepResult {
    #[serde(flatten)]
    pub action: Action,
    pub status: Status,
    pub duration_ms: u128,
    /// Why it could not run, or the error that no check expected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub replies: Vec<Fact>,
    pub checks: Vec<CheckResult>,
}

#[derive(Serialize)]
pub struct CheckResult {
    pub criterion: String,
    pub severity: Severity,
    pub expected: Check,
    pub status: Status,
    /// Why its facts could not be had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// How many facts fit.
    pub found: usize,
    /// Some of the facts that fit; where none does, some of the others.
    pub evidence: Vec<Fact>,
}

impl Results {
    pub fn new(environment: Environment, plans: Vec<PlanResult>, took: Duration) -> Self {
        let steps = || plans.iter().flat_map(|plan| &plan.scenarios).flat_map(|scenario| &scenario.steps);
        let [passed, failed, not_run] = [Status::Passed, Status::Failed, Status::NotRun]
            .map(|status| steps().filter(|step| step.status == status).count());
        Self {
            environment,
            started_at: (Time::now() - took).rfc3339(),
            status: Status::worst(plans.iter().map(|plan| plan.status)),
            duration_ms: took.as_millis(),
            summary: Summary { total: steps().count(), passed, failed, not_run },
            plans,
        }
    }
}

impl Summary {
    pub fn describe(&self, lang: Lang) -> String {
        t!(lang, "accept-summary", total = self.total, passed = self.passed, failed = self.failed, rest = self.not_run)
    }
}
