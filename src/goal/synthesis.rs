//! From a conversation to an objective and its criteria.

use super::{Language, Material, ask, material::BUDGET_CHARS, object_of, read_json, request, room_for, single_spaced};
use crate::{
    chat::*,
    model::{ModelError, Profile},
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashSet;

const PROMPT: &str = include_str!("prompts/writer.txt");
/// A small model follows its examples' language more than any instruction.
const ENGLISH_EXAMPLES: &str = include_str!("prompts/writer.en.txt");
const CHINESE_EXAMPLES: &str = include_str!("prompts/writer.zh.txt");
const MAX_CRITERIA: usize = 8;

/// The model's `reason` is not read, so that it cannot be shown or logged.
#[derive(Deserialize)]
struct Written {
    #[serde(deserialize_with = "Option::deserialize")]
    objective: Option<String>,
    #[serde(default)]
    unclear: bool,
    criteria: Option<Vec<WrittenCriterion>>,
    /// Asked for apart, or a small model forgets them.
    limits: Option<Vec<WrittenCriterion>>,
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
    material: Material,
    redact_personal_data: bool,
) -> Result<Plan, GoalRefusal> {
    if material.is_empty() {
        return Err(GoalRefusal::NoContext);
    }
    let language = material.language();
    let examples = if language == Language::Chinese { CHINESE_EXAMPLES } else { ENGLISH_EXAMPLES };
    let system = format!("{PROMPT}{examples}\nWrite every text in {}.", language.name());
    let compose = |mut material: Material, budget| {
        let dropped = material.prepare(redact_personal_data, budget);
        request(system.clone(), material.render(dropped), schema(language))
    };
    let budget = room_for(model, BUDGET_CHARS, language);
    let mut request = compose(material.clone(), budget);
    let mut reply = ask(model, meter, &request).await;
    if matches!(reply, Err(ModelError::ContextOverflow { .. })) {
        request = compose(material.clone(), room_for(model, budget / 2, language));
        reply = ask(model, meter, &request).await;
    }
    let reply = reply.map_err(|error| {
        tracing::warn!(%error, "no goal could be written");
        GoalRefusal::SynthesisFailed
    })?;
    let plan = read_plan(&reply)?;
    let (names, objective) = (material.last_names(), plan.objective.to_lowercase());
    if !is_in(&plan, language) {
        let in_its_words = if language == Language::Chinese { " 请全部用中文写。" } else { "" };
        let correction =
            format!("Write the same JSON object again, with every text in {}.{in_its_words}", language.name());
        request.entries.extend([Entry::Assistant(Answer::text(reply)), Entry::User(Prompt::text(correction))]);
    } else if !names.is_empty() && !names.iter().any(|name| objective.contains(&name.to_lowercase())) {
        // Shown its first try, a small model would only copy it.
        let guidance = Some(format!("Mind what the last message says about {}.", names.join(" ")));
        request = compose(Material { guidance, ..material }, budget);
    } else {
        return Ok(plan);
    }
    // A goal with a flaw is still better than none.
    let second = ask(model, meter, &request).await.ok().and_then(|reply| read_plan(&reply).ok());
    Ok(second.filter(|second| language.fits(&second.objective)).unwrap_or(plan))
}

fn is_in(plan: &Plan, language: Language) -> bool {
    let criteria: Vec<_> = plan.criteria.iter().map(|criterion| criterion.text.as_str()).collect();
    language.fits(&plan.objective) && language.fits(&criteria.join(" "))
}

/// The first three fields are not read. Writing them makes a small model weigh what still holds against what was said last.
fn schema(language: Language) -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let list = |items: &Value, most: usize| json!({"type": "array", "items": items, "maxItems": most});
    let mut fields = json!({
        "kind": {"type": "string", "enum": ["task", "small talk"]},
        "latest": text,
        "details": list(&text, 16),
        "objective": text,
        "limits": list(&text, MAX_CRITERIA / 2),
        "criteria": list(&object_of(json!({"text": text, "action": flag})), MAX_CRITERIA / 2),
        "unclear": flag,
    });
    // In Chinese, SmolLM3 takes this list for the task, and does better without it.
    if let (Language::Chinese, Some(fields)) = (language, fields.as_object_mut()) {
        fields.shift_remove("details");
    }
    object_of(fields)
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
    let criteria = written.criteria.into_iter().chain(written.limits).flatten().map(|criterion| {
        let (text, is_action) = match criterion {
            WrittenCriterion::Text(text) => (text, false),
            WrittenCriterion::Full { text, action } => (text, action),
        };
        Criterion { text: clip(&single_spaced(&text), 300), is_action, evidence: None }
    });
    let mut seen = HashSet::new();
    let is_new = |criterion: &Criterion| !criterion.text.is_empty() && seen.insert(criterion.text.clone());
    let criteria: Vec<_> = criteria.filter(is_new).take(MAX_CRITERIA).collect();
    Ok(if criteria.is_empty() { Plan::of(&objective) } else { Plan { objective, criteria } })
}
