//! An independent look at whether a goal is met. The model points at evidence; this code checks that it exists.

use super::{ask, case::case, read_json, request, single_spaced};
use crate::{chat::*, model::Profile};
use serde::Deserialize;

const PROMPT: &str = include_str!("judge.txt");
const ATTEMPTS: usize = 3;
/// A shorter quote is found almost anywhere, unless it is a whole message.
const SHORTEST_QUOTE: usize = 4;
/// Tools whose result is only what a person or a subagent says.
const CLAIMS: [&str; 2] = [ASK_TOOL, "task"];

#[derive(Clone, Debug)]
pub struct Verdict {
    /// With the evidence found so far.
    pub criteria: Vec<Criterion>,
    pub standing: Standing,
    pub made_progress: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Met,
    NotYet,
    NeedsUser,
    Blocked,
}

#[derive(Deserialize)]
struct Written {
    criteria: Vec<Finding>,
    status: Standing,
    #[serde(default)]
    progress: bool,
}

#[derive(Deserialize)]
struct Finding {
    number: Option<usize>,
    met: bool,
    #[serde(default)]
    action: bool,
    quote: Option<String>,
}

/// `None` if no readable verdict could be had. `entries` are those since the goal was set.
pub async fn judge(model: &Profile, meter: &Meter, plan: &Plan, entries: &[Entry]) -> Option<Verdict> {
    // It cannot write a verdict, and each try would take a minute.
    if model.is_starter() {
        return None;
    }
    let request = request(PROMPT, case(plan, entries));
    for _ in 0..ATTEMPTS {
        match ask(model, meter, &request).await.map(|reply| read_json(&reply)) {
            Ok(Some(written)) => return Some(verify(plan, entries, &written)),
            Ok(None) => tracing::warn!("the judge's verdict could not be read"),
            Err(error) => tracing::warn!(%error, "the judge failed"),
        }
    }
    None
}

fn verify(plan: &Plan, entries: &[Entry], written: &Written) -> Verdict {
    let mut criteria = plan.criteria.clone();
    let mut has_new_evidence = false;
    for (position, finding) in written.criteria.iter().enumerate() {
        let index = finding.number.map_or(Some(position), |number| number.checked_sub(1));
        let Some(criterion) = index.and_then(|index| criteria.get_mut(index)) else { continue };
        let quote = single_spaced(finding.quote.as_deref().unwrap_or_default());
        let is_undone = !finding.met && is_among(&quote, entries.iter().filter_map(tool_output));
        let was_a_claim = |evidence: &str| {
            finding.action && !criterion.is_action && !is_found(evidence.trim_end_matches('…'), true, plan, entries)
        };
        if is_undone || criterion.evidence.as_deref().is_some_and(was_a_claim) {
            criterion.evidence = None;
        }
        criterion.is_action |= finding.action;
        if finding.met && criterion.evidence.is_none() && is_found(&quote, criterion.is_action, plan, entries) {
            criterion.evidence = Some(clip(&quote, 300));
            has_new_evidence = true;
        }
    }
    let standing = match written.status {
        _ if criteria.iter().all(|criterion| criterion.evidence.is_some()) && written.status == Standing::Met => {
            Standing::Met
        }
        Standing::Met => Standing::NotYet,
        other => other,
    };
    Verdict { criteria, standing, made_progress: has_new_evidence || written.progress && !repeats_itself(entries) }
}

fn is_found(quote: &str, needs_tool: bool, plan: &Plan, entries: &[Entry]) -> bool {
    let sources = entries.iter().filter_map(|entry| match entry {
        Entry::Tool(result) if result.success && !(needs_tool && CLAIMS.contains(&&*result.name)) => {
            Some(&result.output)
        }
        Entry::Assistant(answer) if !needs_tool => Some(&answer.text),
        // Asking for something is no evidence that it was done.
        Entry::User(prompt) if !needs_tool && !prompt.hidden && prompt.text != plan.objective => Some(&prompt.text),
        _ => None,
    });
    is_among(quote, sources)
}

/// A failure's too, since it can show that a criterion no longer holds.
fn tool_output(entry: &Entry) -> Option<&String> {
    match entry {
        Entry::Tool(result) => Some(&result.output),
        _ => None,
    }
}

fn is_among<'a>(quote: &str, sources: impl Iterator<Item = &'a String>) -> bool {
    let is_long_enough = quote.chars().count() >= SHORTEST_QUOTE;
    !quote.is_empty()
        && sources.map(|text| single_spaced(text)).any(|text| text == quote || is_long_enough && text.contains(quote))
}

/// The last two turns ended in the same words, and the last one used no tool.
fn repeats_itself(entries: &[Entry]) -> bool {
    match entries {
        [.., Entry::Assistant(before), Entry::User(_), Entry::Assistant(last)] => before.text == last.text,
        _ => false,
    }
}
