//! From a conversation to an objective and its criteria.

use super::{Material, ask, read_json, request, single_spaced, small_model};
use crate::{chat::*, model::Profile};
use serde::Deserialize;

const PROMPT: &str = include_str!("synthesis.txt");
const MAX_CRITERIA: usize = 8;

/// The model's `reason` is not read, so that it cannot be shown or logged.
#[derive(Deserialize)]
struct Written {
    #[serde(deserialize_with = "Option::deserialize")]
    objective: Option<String>,
    #[serde(default)]
    unclear: bool,
    criteria: Option<Vec<WrittenCriterion>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenCriterion {
    Text(String),
    Full {
        text: String,
        #[serde(default)]
        action: bool,
    },
}

pub async fn synthesize(
    model: &Profile,
    meter: &Meter,
    mut material: Material,
    redact_personal_data: bool,
) -> Result<Plan, GoalRefusal> {
    if material.is_empty() {
        return Err(GoalRefusal::NoContext);
    }
    let dropped = material.prepare(redact_personal_data);
    let failed = |error| {
        tracing::warn!(%error, "no goal could be written");
        GoalRefusal::SynthesisFailed
    };
    if model.is_starter() {
        return small_model::synthesize(model, meter, &material).await.map_err(failed)?.ok_or(GoalRefusal::Unclear);
    }
    read_plan(&ask(model, meter, &request(PROMPT, material.render(dropped))).await.map_err(failed)?)
}

fn read_plan(reply: &str) -> Result<Plan, GoalRefusal> {
    let written: Written = read_json(reply).ok_or(GoalRefusal::SynthesisFailed)?;
    if written.unclear {
        return Err(GoalRefusal::Unclear);
    }
    let objective = single_spaced(&written.objective.unwrap_or_default());
    if objective.is_empty() || objective.chars().count() > MAX_OBJECTIVE_CHARS {
        return Err(GoalRefusal::SynthesisFailed);
    }
    let criteria = written.criteria.into_iter().flatten().map(|criterion| {
        let (text, is_action) = match criterion {
            WrittenCriterion::Text(text) => (text, false),
            WrittenCriterion::Full { text, action } => (text, action),
        };
        Criterion { text: clip(&single_spaced(&text), 300), is_action, evidence: None }
    });
    let criteria: Vec<_> = criteria.filter(|criterion| !criterion.text.is_empty()).take(MAX_CRITERIA).collect();
    Ok(if criteria.is_empty() { Plan::of(&objective) } else { Plan { objective, criteria } })
}
