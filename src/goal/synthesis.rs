//! From a conversation to an objective and its criteria.

use super::{
    Language, Material, ask, material::BUDGET_CHARS, object_of, read_json, request, room_for, single_spaced, with_dates,
};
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
const CHECK_RULE: &str = "\nAlso give \"check\": a shell command that the conversation names as the test of the work, \
    copied exactly, or else \"\".";
pub(super) const MAX_CRITERIA: usize = 8;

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
    check: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum WrittenCriterion {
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
    let mut plan = write(model, meter, material.clone(), redact_personal_data).await?;
    // A model must not make up a command for someone to accept unread.
    let is_named = |check: &Check| material.lines.iter().any(|line| line.text.contains(&check.command));
    plan.checks.retain(|check| material.may_name_check && is_named(check));
    if let Some(situation) = &material.situation {
        let undated = plan.objective.clone();
        plan.objective = with_dates(&undated, situation.today());
        let same = plan.criteria.iter_mut().filter(|criterion| criterion.text == undated);
        same.for_each(|criterion| criterion.text.clone_from(&plan.objective));
    }
    Ok(plan)
}

async fn write(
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
    let check_rule = if material.may_name_check { CHECK_RULE } else { "" };
    let system = format!("{PROMPT}{examples}{check_rule}\nWrite every text in {}.", language.name());
    let compose = |mut material: Material, budget| {
        let dropped = material.prepare(redact_personal_data, budget);
        let mut texts = material.lines.iter().map(|line| &line.text).chain(&material.guidance);
        material.situation = material.situation.filter(|_| texts.any(|text| model.needs_time_for(text)));
        request(system.clone(), material.render(dropped), schema(language, material.may_name_check))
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
fn schema(language: Language, has_check: bool) -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let list = |items: &Value, most: usize| json!({"type": "array", "items": items, "maxItems": most});
    let mut fields = json!({
        "kind": {"type": "string", "enum": ["task", "small talk"]},
        "latest": text,
        "details": list(&text, 16),
        "objective": text,
        "limits": list(&text, MAX_CRITERIA / 2),
        "criteria": criteria_schema(),
        "unclear": flag,
    });
    // In Chinese, SmolLM3 takes this list for the task, and does better without it.
    if let (Language::Chinese, Some(fields)) = (language, fields.as_object_mut()) {
        fields.shift_remove("details");
    }
    if has_check {
        fields["check"] = text;
    }
    object_of(fields)
}

pub(super) fn criteria_schema() -> Value {
    let criterion = object_of(json!({"text": {"type": "string"}, "action": {"type": "boolean"}}));
    json!({"type": "array", "items": criterion, "maxItems": MAX_CRITERIA / 2})
}

pub fn read_plan(reply: &str) -> Result<Plan, GoalRefusal> {
    let written: Written = read_json(reply).ok_or(GoalRefusal::SynthesisFailed)?;
    if written.unclear {
        return Err(GoalRefusal::Unclear);
    }
    let objective = single_spaced(&written.objective.unwrap_or_default());
    if objective.is_empty() || objective.chars().count() > MAX_OBJECTIVE_CHARS {
        return Err(GoalRefusal::SynthesisFailed);
    }
    let mut criteria = read_criteria(written.criteria.into_iter().chain(written.limits).flatten());
    criteria.extend(criteria.is_empty().then(|| Criterion::new(&objective, false)));
    let command = written.check.map(|command| command.trim_matches(|c: char| c == '`' || c.is_whitespace()).to_owned());
    let command = command.filter(|command| (1..=MAX_CRITERION_CHARS).contains(&command.chars().count()));
    let checks = command.into_iter().map(|command| Check { command, set_by: None, result: None }).collect();
    Ok(Plan { objective, criteria, checks, lacks_criteria: false })
}

pub(super) fn read_criteria(written: impl IntoIterator<Item = WrittenCriterion>) -> Vec<Criterion> {
    let criteria = written.into_iter().map(|criterion| {
        let (text, is_action) = match criterion {
            WrittenCriterion::Text(text) => (text, false),
            WrittenCriterion::Full { text, action } => (text, action),
        };
        Criterion::new(&clip(&single_spaced(&text), MAX_CRITERION_CHARS), is_action)
    });
    let mut seen = HashSet::new();
    let is_new = |criterion: &Criterion| !criterion.text.is_empty() && seen.insert(criterion.text.clone());
    criteria.filter(is_new).take(MAX_CRITERIA).collect()
}
