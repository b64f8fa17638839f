//! From what the verifier wrote to a verdict. The model points at evidence; this code checks that it exists.

use super::{evidence::Sources, object_of, single_spaced};
use crate::chat::*;
use serde::Deserialize;
use serde_json::{Value, json};

const QUOTE_CHARS: usize = 300;
const REASON_CHARS: usize = 1500;
const NO_EVIDENCE: [&str; 2] = [
    "Neither a file, a tool's result nor the answer was found to show this. A report that it was done is not enough.",
    "文件、工具结果和回答中都没有找到证据。只说已经完成是不够的。",
];

#[derive(Clone, Debug)]
pub struct Verdict {
    /// With what has been found of each criterion and check.
    pub plan: Plan,
    pub standing: Standing,
    pub made_progress: bool,
    /// What is missing, needed or in the way, beyond the criteria's own reasons.
    pub note: Option<String>,
    /// They are not sent.
    pub broken_files: Vec<File>,
    /// What code finds suspect in the work as it now is. `None` if it has not looked.
    pub doubts: Option<Vec<String>>,
}

impl Verdict {
    /// One that code has come to, without a model.
    pub fn not_yet(plan: Plan, entries: &[Entry]) -> Self {
        let last_turn = entries.iter().rev().take_while(|entry| !matches!(entry, Entry::User(_)));
        let made_progress = last_turn.into_iter().any(|entry| matches!(entry, Entry::Tool(result) if result.success));
        Self { plan, standing: Standing::NotYet, made_progress, note: None, broken_files: Vec::new(), doubts: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Met,
    NotYet,
    NeedsUser,
    Blocked,
    /// All is met but what only a person can tell.
    #[serde(skip)]
    NeedsOpinion,
}

#[derive(Deserialize)]
pub struct Written {
    criteria: Vec<Finding>,
    status: Standing,
    needs: Option<String>,
    #[serde(default)]
    progress: bool,
}

#[derive(Clone, Deserialize)]
struct Finding {
    number: Option<usize>,
    reason: Option<String>,
    quote: Option<String>,
    #[serde(default)]
    action: bool,
    met: bool,
    #[serde(default)]
    person: bool,
}

/// The quote and the reason come before the finding, so that the finding rests on them.
pub(super) fn schema(criteria: usize) -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let finding = object_of(json!({
        "number": {"type": "integer"}, "quote": text, "reason": text, "action": flag, "met": flag, "person": flag,
    }));
    object_of(json!({
        "criteria": {"type": "array", "items": finding, "minItems": criteria, "maxItems": criteria},
        "status": {"type": "string", "enum": ["met", "not_yet", "needs_user", "blocked"]},
        "needs": text,
        "progress": flag,
    }))
}

fn tidy(text: Option<&str>, limit: usize) -> Option<String> {
    Some(clip(&single_spaced(text?), limit)).filter(|text| !text.is_empty())
}

/// The quote as it is kept, and its source. It is looked for again later, so on its one line it must still be found.
fn evidence_in(sources: &Sources, quote: &str, is_action: bool) -> Option<(String, Basis)> {
    let (basis, joined) = (sources.basis_of(quote, is_action)?, tidy(Some(quote), QUOTE_CHARS)?);
    let lines: Vec<_> = quote.lines().filter(|line| !line.trim().is_empty()).collect();
    if lines.len() == 1 || sources.basis_of(&joined, is_action) == Some(basis) {
        return Some((joined, basis));
    }
    Some((tidy(Some(&lines.join(" … ")), QUOTE_CHARS)?, basis))
}

impl Written {
    /// Of several findings on one criterion, the least favourable.
    fn finding(&self, number: usize) -> Option<&Finding> {
        let numbered =
            self.criteria.iter().zip(1..).filter(|(finding, position)| finding.number.unwrap_or(*position) == number);
        numbered.map(|(finding, _)| finding).min_by_key(|finding| finding.met)
    }

    /// With the findings of `second` on the criteria with these numbers.
    pub fn corrected(self, second: &Self, numbers: &[usize], criteria: usize) -> Self {
        let chosen = (1..=criteria).filter_map(|number| {
            let finding = if numbers.contains(&number) { second } else { &self }.finding(number)?;
            Some(Finding { number: Some(number), ..finding.clone() })
        });
        Self { criteria: chosen.collect(), ..self }
    }

    /// Also gives the numbers of the criteria that it passes over, or calls met without evidence.
    pub fn weigh(&self, before: &Plan, sources: &Sources, entries: &[Entry]) -> (Verdict, Vec<usize>) {
        let (mut plan, mut unfounded) = (before.clone(), Vec::new());
        let no_evidence = NO_EVIDENCE[usize::from(super::is_chinese(&plan.objective))];
        for (index, criterion) in plan.criteria.iter_mut().enumerate() {
            let finding = self.finding(index + 1);
            criterion.is_action |= finding.is_some_and(|finding| finding.action);
            let found = |quote: Option<&str>| evidence_in(sources, quote?, criterion.is_action);
            // An earlier tick holds only while its evidence is still there.
            let quote = finding.and_then(|finding| finding.quote.as_deref());
            let by_file = || Some((tidy(sources.file_behind(quote?, &criterion.text), QUOTE_CHARS)?, Basis::File));
            let evidence = found(quote).or_else(by_file).or_else(|| found(criterion.evidence.as_deref()));
            let reason = finding.map_or(criterion.reason.clone(), |it| tidy(it.reason.as_deref(), REASON_CHARS));
            match (finding, evidence) {
                (Some(Finding { person: true, .. }), _) => {
                    criterion.reopen(reason);
                    criterion.basis = Some(Basis::Person);
                }
                (Some(Finding { met: false, .. }), _) => criterion.reopen(reason),
                (None, None) => {
                    criterion.reopen(reason);
                    unfounded.push(index + 1);
                }
                (_, Some((quote, basis))) => {
                    (criterion.evidence, criterion.basis, criterion.reason) = (Some(quote), Some(basis), reason);
                }
                (Some(_), None) => {
                    criterion.reopen(Some(no_evidence.to_owned()));
                    unfounded.push(index + 1);
                }
            }
        }
        let open: Vec<_> = plan.criteria.iter().filter(|criterion| !criterion.is_met()).collect();
        let needs = tidy(self.needs.as_deref(), REASON_CHARS);
        let standing = match self.status {
            Standing::Met if open.is_empty() => Standing::Met,
            Standing::Blocked => Standing::Blocked,
            Standing::NotYet if needs.is_some() => Standing::NotYet,
            _ if !open.is_empty() && open.iter().all(|criterion| criterion.awaits_person()) => Standing::NeedsOpinion,
            Standing::Met => Standing::NotYet,
            other => other,
        };
        let has_new_tick = plan.criteria.iter().zip(&before.criteria).any(|(now, then)| now.is_met() && !then.is_met());
        let made_progress = has_new_tick || self.progress && !repeats_itself(entries);
        let note = needs.filter(|_| self.status != Standing::Met);
        (Verdict { plan, standing, made_progress, note, broken_files: Vec::new(), doubts: None }, unfounded)
    }
}

/// The last two turns ended in the same words, and the last one used no tool.
fn repeats_itself(entries: &[Entry]) -> bool {
    let last_answer = entries.iter().rposition(|entry| matches!(entry, Entry::Assistant(_)));
    match &entries[..last_answer.map_or(0, |at| at + 1)] {
        [.., Entry::Assistant(before), Entry::User(_), Entry::Assistant(last)] => before.text == last.text,
        _ => false,
    }
}
