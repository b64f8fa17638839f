//! The two reports for people. What a plan or a model wrote stays text.

use super::{
    check::Fact,
    plan::{Action, Severity},
    results::{CheckResult, Results, Status, StepResult},
};
use crate::{
    cli::output::one_line,
    i18n::{Lang, t},
};

pub fn results(results: &Results, lang: Lang) -> String {
    let mut blocks = vec![format!("# {}", t!(lang, "accept-results-title", env = results.environment.to_string()))];
    blocks.push(format!("{} · {}", results.started_at, outcome(results.status, results.duration_ms, lang)));
    blocks.push(results.summary.describe(lang));
    for plan in &results.plans {
        blocks.push(format!("## {}: {}", escape(&plan.name), outcome(plan.status, plan.duration_ms, lang)));
        for scenario in &plan.scenarios {
            let (name, took) = (escape(&scenario.name), scenario.duration_ms);
            blocks.push(format!("### {name}: {}", outcome(scenario.status, took, lang)));
            for (index, step) in scenario.steps.iter().enumerate() {
                blocks.push(format!(
                    "#### {}: {}",
                    title(index, step, lang),
                    outcome(step.status, step.duration_ms, lang)
                ));
                blocks.extend(step.problem.as_deref().map(escape));
                blocks.extend(quote(&step.replies));
                blocks.extend(step.checks.iter().flat_map(|check| finding(check, lang)));
            }
        }
        if let Some(log) = code_block(&plan.log) {
            blocks.extend([format!("### {}", t!(lang, "accept-log")), log]);
        }
    }
    blocks.join("\n\n") + "\n"
}

/// Whatever did not pass: by severity, and within one by plan, scenario and step.
pub fn fixes(results: &Results, lang: Lang) -> String {
    let mut blocks = vec![format!("# {}", t!(lang, "accept-fixes-title", env = results.environment.to_string()))];
    if results.status == Status::Passed {
        blocks.push(t!(lang, "accept-nothing-to-fix"));
    }
    for severity in [Severity::Critical, Severity::Major, Severity::Minor] {
        let mut heading = Some(format!("## {}", severity_label(severity, lang)));
        for (place, step) in steps(results, lang) {
            let open: Vec<_> = step.checks.iter().filter(|check| check.status != Status::Passed).collect();
            // A step that broke with no criterion to rate it by is taken to be critical.
            let is_unrated = open.is_empty() && step.status != Status::Passed && severity == Severity::Critical;
            let rated: Vec<_> = open.into_iter().filter(|check| check.severity == severity).collect();
            if is_unrated || !rated.is_empty() {
                blocks.extend(heading.take());
                blocks.push(format!("### {place}: {}", step.status.label(lang)));
                blocks.extend(step.problem.as_deref().map(escape));
                blocks.extend(rated.into_iter().flat_map(|check| finding(check, lang)));
            }
        }
    }
    blocks.join("\n\n") + "\n"
}

fn steps(results: &Results, lang: Lang) -> Vec<(String, &StepResult)> {
    let mut steps = Vec::new();
    for plan in &results.plans {
        for scenario in &plan.scenarios {
            for (index, step) in scenario.steps.iter().enumerate() {
                let place = [escape(&plan.name), escape(&scenario.name), title(index, step, lang)].join(" › ");
                steps.push((place, step));
            }
        }
    }
    steps
}

fn title(index: usize, step: &StepResult, lang: Lang) -> String {
    match &step.action {
        Action::Send(text) => t!(lang, "accept-step-send", number = index + 1, text = escape(text)),
        Action::Press(label) => t!(lang, "accept-step-press", number = index + 1, label = escape(label)),
    }
}

fn finding(check: &CheckResult, lang: Lang) -> Vec<String> {
    let (status, severity) = (check.status.label(lang), severity_label(check.severity, lang));
    let mut line = format!("- **{status}** ({severity}) {}", escape(&check.criterion));
    if check.status != Status::NotRun {
        let expected = escape(&check.expected.describe());
        line += &format!("\n  {}", t!(lang, "accept-expected", expected = expected, found = check.found));
    }
    [line].into_iter().chain(check.problem.as_deref().map(escape)).chain(quote(&check.evidence)).collect()
}

fn outcome(status: Status, milliseconds: u128, lang: Lang) -> String {
    format!("{} ({milliseconds} ms)", status.label(lang))
}

fn severity_label(severity: Severity, lang: Lang) -> String {
    match severity {
        Severity::Critical => t!(lang, "accept-critical"),
        Severity::Major => t!(lang, "accept-major"),
        Severity::Minor => t!(lang, "accept-minor"),
    }
}

fn quote(facts: &[Fact]) -> Option<String> {
    let line = |Fact { name, status, text }: &Fact| match format!("{name} {status}").trim() {
        "" => text.clone(),
        label => format!("[{label}] {text}"),
    };
    code_block(&facts.iter().map(line).collect::<Vec<_>>())
}

/// Its fence is longer than any run of backticks inside it.
fn code_block(lines: &[String]) -> Option<String> {
    let body = lines.join("\n");
    let fence = "`".repeat(body.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    (!lines.is_empty()).then(|| format!("{fence}text\n{body}\n{fence}"))
}

fn escape(text: &str) -> String {
    let escaped = |c: char| "\\`*_[]<>#~&|".contains(c).then_some('\\').into_iter().chain([c]);
    one_line(text).chars().flat_map(escaped).collect()
}
