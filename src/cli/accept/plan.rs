//! Plans, as their files hold them.

use super::check::Check;
use crate::{
    config::{Mistake, Span},
    i18n::{Lang, t},
    text::decode_typed,
};
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(default)]
    pub name: String,
    /// The language of the user whom the plan plays.
    #[serde(default)]
    pub lang: Lang,
    /// How long a step may take.
    pub timeout: Option<Span>,
    /// Laid over the operator's settings.
    #[serde(default)]
    pub settings: toml::Table,
    pub criteria: BTreeMap<String, Criterion>,
    #[serde(rename = "scenario")]
    pub scenarios: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub text: String,
    pub severity: Severity,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    Major,
    Minor,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(try_from = "WrittenStep")]
pub struct Step {
    pub action: Action,
    pub timeout: Option<Span>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Send(String),
    /// The newest button with this label.
    Press(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    send: Option<String>,
    press: Option<String>,
    timeout: Option<Span>,
    #[serde(default)]
    checks: Vec<Check>,
}

impl TryFrom<WrittenStep> for Step {
    type Error = &'static str;

    fn try_from(WrittenStep { send, press, timeout, checks }: WrittenStep) -> Result<Self, Self::Error> {
        let action = match (send, press) {
            (Some(text), None) => Action::Send(text),
            (None, Some(label)) => Action::Press(label),
            _ => return Err("a step needs either `send` or `press`"),
        };
        Ok(Self { action, timeout, checks })
    }
}

/// A folder stands for the TOML files in it.
pub fn files(given: &[PathBuf], lang: Lang) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in given {
        let Ok(entries) = fs::read_dir(path) else {
            files.push(path.clone());
            continue;
        };
        let mut inside = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        inside.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
        ensure!(!inside.is_empty(), t!(lang, "accept-no-plans", folder = path.display().to_string()));
        inside.sort();
        files.extend(inside);
    }
    Ok(files)
}

pub fn load(path: &Path, lang: Lang) -> Result<Plan> {
    let text = decode_typed(&fs::read(path).with_context(|| t!(lang, "accept-cannot-read"))?)?;
    let mut plan: Plan = toml::from_str(&text).map_err(|error| {
        let Mistake { line, problem } = Mistake::of(&text, &error, lang);
        anyhow!(t!(lang, "accept-bad-line", line = line.to_string(), problem = problem))
    })?;
    if plan.name.is_empty() {
        plan.name = path.file_stem().unwrap_or_default().display().to_string();
    }
    ensure!(!plan.scenarios.is_empty(), t!(lang, "accept-no-scenarios"));
    for scenario in &plan.scenarios {
        let checks: Vec<_> = scenario.steps.iter().flat_map(|step| &step.checks).collect();
        ensure!(!checks.is_empty(), t!(lang, "accept-no-checks", scenario = scenario.name.as_str()));
        for check in checks {
            let criterion = check.criterion.as_str();
            ensure!(plan.criteria.contains_key(criterion), t!(lang, "accept-no-criterion", criterion = criterion));
            check.validate(lang).with_context(|| scenario.name.clone())?;
        }
    }
    Ok(plan)
}
