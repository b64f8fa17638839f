//! An independent look at whether a goal is met. The model points at evidence; this code checks that it exists.

use super::{
    Language, ask,
    case::{BUDGET_CHARS, case},
    evidence::{is_found, is_in_a_result},
    exhibits::exhibit_for,
    object_of, read_json, request, room_for, single_spaced,
};
use crate::{
    chat::*,
    model::{ModelError, Profile, Request},
};
use serde::Deserialize;
use serde_json::{Value, json};

const PROMPT: &str = include_str!("prompts/judge.txt");
const ATTEMPTS: usize = 3;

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
    let language = Language::of([plan.objective.as_str()]);
    let system = format!("{PROMPT}\nThe goal is written in {}. Never translate a quote.", language.name());
    let mut most = BUDGET_CHARS;
    for attempt in 0..ATTEMPTS {
        let budget = room_for(model, most, language);
        let request = request(system.clone(), case(plan, entries, budget), schema(plan.criteria.len()));
        match ask(model, meter, &Request { is_patient: attempt == 0, ..request }).await.map(|reply| read_json(&reply)) {
            Ok(Some(written)) => return Some(verify(plan, entries, &written)),
            Ok(None) => tracing::warn!("the judge's verdict could not be read"),
            Err(ModelError::ContextOverflow { .. }) => most = budget / 2,
            Err(error) => tracing::warn!(%error, "the judge failed"),
        }
    }
    None
}

/// The quote comes before the finding, so that the finding rests on it.
fn schema(criteria: usize) -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let finding = object_of(json!({"number": {"type": "integer"}, "action": flag, "quote": text, "met": flag}));
    object_of(json!({
        "criteria": {"type": "array", "items": finding, "minItems": criteria, "maxItems": criteria},
        "status": {"type": "string", "enum": ["met", "not_yet", "needs_user", "blocked"]},
        "progress": flag,
    }))
}

fn verify(plan: &Plan, entries: &[Entry], written: &Written) -> Verdict {
    let mut criteria = plan.criteria.clone();
    let mut has_new_evidence = false;
    for (position, finding) in written.criteria.iter().enumerate() {
        let index = finding.number.map_or(Some(position), |number| number.checked_sub(1));
        let Some(criterion) = index.and_then(|index| criteria.get_mut(index)) else { continue };
        let quote = single_spaced(finding.quote.as_deref().unwrap_or_default());
        let is_undone = !finding.met && is_in_a_result(&quote, entries);
        let was_a_claim =
            |evidence: &str| finding.action && !criterion.is_action && !is_found(evidence, true, plan, entries);
        if is_undone || criterion.evidence.as_deref().is_some_and(was_a_claim) {
            criterion.evidence = None;
        }
        criterion.is_action |= finding.action;
        if finding.met && criterion.evidence.is_none() {
            // Having seen a file, a judge often quotes the agent's report of it. The file is then the evidence.
            let file = || exhibit_for(&criterion.text, entries).filter(|_| is_found(&quote, false, plan, entries));
            let evidence = is_found(&quote, criterion.is_action, plan, entries).then_some(&*quote).or_else(file);
            criterion.evidence = evidence.map(|text| clip(&single_spaced(text), 300));
            has_new_evidence |= criterion.evidence.is_some();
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

/// The last two turns ended in the same words, and the last one used no tool.
fn repeats_itself(entries: &[Entry]) -> bool {
    let last_answer = entries.iter().rposition(|entry| matches!(entry, Entry::Assistant(_)));
    match &entries[..last_answer.map_or(0, |at| at + 1)] {
        [.., Entry::Assistant(before), Entry::User(_), Entry::Assistant(last)] => before.text == last.text,
        _ => false,
    }
}
