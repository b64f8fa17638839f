//! What the judge is shown, cut to a budget.

use super::{evidence::written_by, quoted};
use crate::chat::{Entry, Plan, clip};

pub const BUDGET_CHARS: usize = 28_000;
/// What is kept of each entry that is not among the newest.
const OLDER_CHARS: usize = 300;

pub fn case(plan: &Plan, entries: &[Entry], budget: usize) -> String {
    let mut text = format!("objective: {}\n", quoted(&plan.objective));
    for (index, criterion) in plan.criteria.iter().enumerate() {
        let kind = if criterion.is_action { " (an action)" } else { "" };
        let state = if criterion.evidence.is_some() { " (met earlier)" } else { "" };
        text += &format!("criterion {}{kind}{state}: {}\n", index + 1, quoted(&criterion.text));
    }
    let mut said: Vec<_> = entries.iter().flat_map(labelled).filter(|(_, text)| !text.is_empty()).collect();
    let mut lines = Vec::new();
    let newest = budget * 5 / 7;
    for (mut total, each) in [(newest, (newest * 2 / 5).min(6000)), (budget - newest, OLDER_CHARS)] {
        while let Some((label, text)) = said.last() {
            let line = format!("{label}: {}", quoted(&both_ends(text, each)));
            let Some(left) = total.checked_sub(line.chars().count()) else { break };
            total = left;
            lines.push(line);
            said.pop();
        }
    }
    lines.extend((!said.is_empty()).then(|| format!("({} earlier lines are left out)", said.len())));
    lines.reverse();
    format!("{text}\n{}", lines.join("\n"))
}

fn labelled(entry: &Entry) -> Vec<(String, String)> {
    match entry {
        Entry::User(prompt) if prompt.hidden => vec![("reminder to the agent".to_owned(), "Go on.".to_owned())],
        Entry::User(prompt) => vec![("user".to_owned(), prompt.text.clone())],
        Entry::Assistant(answer) => {
            let calls = answer.calls.iter();
            let calls = calls.map(|call| match written_by(call) {
                Some((path, text)) => {
                    (format!("call of the tool {}, with this text for {}", call.name, quoted(path)), text.to_owned())
                }
                None => (format!("call of the tool {}", call.name), call.arguments.to_string()),
            });
            [("assistant".to_owned(), answer.text.clone())].into_iter().chain(calls).collect()
        }
        Entry::Tool(result) => {
            let outcome = if result.success { "result" } else { "FAILURE" };
            vec![(format!("{outcome} of the tool {}", result.name), result.output.clone())]
        }
    }
}

/// A long output's conclusion, such as a count of passed tests, is at its end.
fn both_ends(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    clip(text, limit / 2).chars().chain(text.chars().skip(length - limit / 2)).collect()
}
