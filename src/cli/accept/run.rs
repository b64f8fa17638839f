//! Runs one plan: its scenarios in order, each in a session of its own.

use super::{
    check::{Check, Fact, Source},
    deployment::{Cluster, Deployment, Resources},
    evidence,
    plan::{Plan, Scenario, Step},
    results::{CheckResult, PlanResult, ScenarioResult, Status, StepResult},
    session::Session,
};
use crate::{
    chat::clip,
    cli::output::explain,
    config::scrub,
    i18n::{Lang, t},
};
use anyhow::Result;
use std::time::{Duration, Instant};
use tokio_util::sync::CancellationToken;

const STEP_TIMEOUT: Duration = Duration::from_secs(180);
const START_TIMEOUT: Duration = Duration::from_secs(300);
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const EVIDENCE_FACTS: usize = 8;
const EVIDENCE_CHARS: usize = 1500;

/// What came of something, or why nothing did.
type Outcome<T> = Result<T, String>;

pub struct Runner {
    pub cluster: Option<Cluster>,
    pub stop: CancellationToken,
    pub lang: Lang,
}

impl Runner {
    pub async fn plan(&self, plan: &Plan, settings: &toml::Table) -> PlanResult {
        let began = Instant::now();
        let mut resources = Resources::default();
        let deployment =
            self.within(START_TIMEOUT, resources.start(settings.clone(), self.cluster.as_ref(), self.lang)).await;
        let mut scenarios = Vec::new();
        for scenario in &plan.scenarios {
            scenarios.push(self.scenario(plan, scenario, &deployment).await);
        }
        let status = Status::worst(scenarios.iter().map(|scenario| scenario.status));
        let log = if status == Status::Passed { Vec::new() } else { resources.log().await };
        resources.remove(self.lang).await;
        PlanResult { name: plan.name.clone(), status, duration_ms: began.elapsed().as_millis(), scenarios, log }
    }

    async fn scenario(&self, plan: &Plan, scenario: &Scenario, deployment: &Outcome<Deployment>) -> ScenarioResult {
        let began = Instant::now();
        let mut session = match deployment {
            Ok(deployment) => self.within(READ_TIMEOUT, Session::open(deployment, plan.lang)).await,
            Err(problem) => Err(problem.clone()),
        };
        let mut steps = Vec::new();
        for step in &scenario.steps {
            steps.push(self.step(plan, step, &mut session).await);
        }
        let status = Status::worst(steps.iter().map(|step| step.status));
        ScenarioResult { name: scenario.name.clone(), status, duration_ms: began.elapsed().as_millis(), steps }
    }

    /// A step that cannot be done ends its session, since the later ones build on it.
    async fn step(&self, plan: &Plan, step: &Step, session: &mut Outcome<Session<'_>>) -> StepResult {
        let began = Instant::now();
        let patience = step.timeout.or(plan.timeout).map_or(STEP_TIMEOUT, |span| span.0);
        let acted = match session {
            Ok(session) => self.within(patience, session.act(&step.action, patience * 2, self.lang)).await,
            Err(problem) => Err(problem.clone()),
        };
        let mut result = StepResult {
            action: step.action.clone(),
            status: Status::NotRun,
            duration_ms: began.elapsed().as_millis(),
            problem: acted.err(),
            replies: session.as_ref().map(|session| sample(evidence::replies(session))).unwrap_or_default(),
            checks: step.checks.iter().map(|check| unchecked(plan, check)).collect(),
        };
        let (Ok(session), None) = (&*session, &result.problem) else {
            *session = Err(t!(self.lang, "accept-after-earlier"));
            return result;
        };
        for check in &mut result.checks {
            self.check(check, session).await;
        }
        // Otherwise a step that checks only for what must not happen would pass on a broken model.
        let is_checked = |error: &_| step.checks.iter().any(|check| check.on == Source::Error && check.fits(error));
        let error = evidence::errors(session).into_iter().rfind(|error| !is_checked(error));
        result.problem = error.map(|error| t!(self.lang, "accept-unexpected-error", code = error.name));
        let own = if result.problem.is_some() { Status::Failed } else { Status::Passed };
        result.status = Status::worst(result.checks.iter().map(|check| check.status).chain([own]));
        result
    }

    async fn check(&self, result: &mut CheckResult, session: &Session<'_>) {
        let check = &result.expected;
        match self.within(READ_TIMEOUT, evidence::gather(session, check.on, self.lang)).await {
            Ok(facts) => {
                let (fitting, others): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| check.fits(fact));
                result.found = fitting.len();
                result.status = if check.is_met_by(fitting.len()) { Status::Passed } else { Status::Failed };
                result.evidence = sample(if fitting.is_empty() { others } else { fitting });
            }
            Err(problem) => result.problem = Some(problem),
        }
    }

    async fn within<T>(&self, limit: Duration, work: impl Future<Output = Result<T>>) -> Outcome<T> {
        match self.stop.run_until_cancelled(tokio::time::timeout(limit, work)).await {
            Some(Ok(done)) => done.map_err(|error| explain(&error)),
            Some(Err(_)) => {
                Err(t!(self.lang, "accept-timed-out", limit = humantime::format_duration(limit).to_string()))
            }
            None => Err(t!(self.lang, "accept-interrupted")),
        }
    }
}

fn unchecked(plan: &Plan, check: &Check) -> CheckResult {
    let criterion = &plan.criteria[&check.criterion];
    CheckResult {
        criterion: criterion.text.clone(),
        severity: criterion.severity,
        expected: check.clone(),
        status: Status::NotRun,
        problem: None,
        found: 0,
        evidence: Vec::new(),
    }
}

/// The newest facts, shortened. Secrets go first, so that none is cut in half and missed.
fn sample(facts: Vec<Fact>) -> Vec<Fact> {
    let older = facts.len().saturating_sub(EVIDENCE_FACTS);
    facts.into_iter().skip(older).map(|fact| Fact { text: clip(&scrub(&fact.text), EVIDENCE_CHARS), ..fact }).collect()
}
