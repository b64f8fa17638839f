//! The writer's work on a goal that is saved: criteria for a person's own words, and what a later message changes.

use super::{
    Edit, Language, Situation, Writing, ask,
    material::memory_line,
    object_of, quoted, read_json,
    redact::redact,
    request, single_spaced,
    synthesis::{MAX_CRITERIA, WrittenCriterion, criteria_schema, read_criteria},
    with_dates,
};
use crate::{chat::*, model::Profile};
use jiff::civil::Date;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

const CRITERIA: [&str; 3] = [
    include_str!("prompts/criteria.txt"),
    include_str!("prompts/criteria.en.txt"),
    include_str!("prompts/criteria.zh.txt"),
];
const AMENDMENT: [&str; 3] = [
    include_str!("prompts/amendment.txt"),
    include_str!("prompts/amendment.en.txt"),
    include_str!("prompts/amendment.zh.txt"),
];

pub struct Reviser<'a> {
    pub model: &'a Profile,
    pub meter: &'a Meter,
    pub situation: &'a Situation,
    pub memories: &'a [String],
    pub redacts_personal_data: bool,
}

#[derive(Deserialize)]
struct WrittenCriteria {
    criteria: Option<Vec<WrittenCriterion>>,
    limits: Option<Vec<WrittenCriterion>>,
}

#[derive(Deserialize)]
pub struct WrittenAmendment {
    /// Required, or an object inside a broken reply would pass for one that changes nothing.
    kind: String,
    #[serde(default)]
    objective: String,
    #[serde(default)]
    drop: Vec<usize>,
    #[serde(default)]
    add: Vec<WrittenCriterion>,
}

impl WrittenAmendment {
    /// Additions come first, so that replacing the only criterion does not put the objective in its place.
    pub fn edits(self, former: &str, criteria: &[Criterion], today: Date, redacts_personal_data: bool) -> Vec<Edit> {
        let objective = single_spaced(&self.objective);
        let is_new = (1..=MAX_OBJECTIVE_CHARS).contains(&objective.chars().count())
            && objective != single_spaced(&redact(former, redacts_personal_data));
        let added = read_criteria(self.add);
        let dropped = criteria.iter().zip(1..).filter(|(_, number)| self.drop.contains(number)).map(|(old, _)| old);
        let dropped = dropped.filter(|old| old.text != former && added.iter().all(|new| new.text != old.text));
        let dropped: Vec<_> = dropped.map(|criterion| Edit::Drop(criterion.text.clone())).collect();
        let restated = is_new.then(|| Edit::Restate(with_dates(&objective, today)));
        restated.into_iter().chain(added.into_iter().map(Edit::Add)).chain(dropped).collect()
    }
}

impl Writing {
    /// What stands for the writer's work where it cannot be had. Remarks wait for the next try, and the verifier reads them meanwhile.
    pub fn without_model(goal: &Goal) -> Self {
        Self {
            objective: goal.plan.objective.clone(),
            criteria: goal.plan.lacks_criteria.then(Vec::new),
            ..Self::default()
        }
    }
}

impl Reviser<'_> {
    /// `last_said` is what the agent said before the remarks, which they may answer.
    pub async fn revise(&self, goal: &Goal, last_said: &str) -> Writing {
        let (mut writing, plan) = (Writing::without_model(goal), &goal.plan);
        writing.weighed = goal.steering.unweighed().cloned().collect();
        if plan.lacks_criteria {
            writing.criteria = Some(self.write_criteria(plan).await);
        }
        if !writing.weighed.is_empty() {
            let criteria = writing.criteria.as_ref().filter(|written| !written.is_empty()).unwrap_or(&plan.criteria);
            let Some(amendment) = self.weigh(&plan.objective, criteria, &writing.weighed, last_said).await else {
                return Writing { weighed: Vec::new(), ..writing };
            };
            writing.wakes = amendment.kind == "go on";
            if amendment.kind == "change" {
                writing.edits =
                    amendment.edits(&plan.objective, criteria, self.situation.today(), self.redacts_personal_data);
            }
        }
        writing
    }

    async fn write_criteria(&self, plan: &Plan) -> Vec<Criterion> {
        let mut lines = Vec::from_iter(memory_line(self.memories.iter().map(|fact| self.shown(fact))));
        lines.push(format!("objective: {}", self.shown(&plan.objective)));
        let earlier = plan.criteria.iter().filter(|criterion| !criterion.is_given && criterion.text != plan.objective);
        lines.extend(earlier.map(|criterion| format!("earlier criterion: {}", self.shown(&criterion.text))));
        let limits = json!({"type": "array", "items": {"type": "string"}, "maxItems": MAX_CRITERIA / 2});
        let schema = object_of(json!({"criteria": criteria_schema(), "limits": limits}));
        let Some(WrittenCriteria { criteria, limits }) = self.ask(CRITERIA, &plan.objective, lines, schema).await
        else {
            return Vec::new();
        };
        read_criteria(criteria.into_iter().chain(limits).flatten())
    }

    async fn weigh(
        &self,
        objective: &str,
        criteria: &[Criterion],
        remarks: &[Remark],
        last_said: &str,
    ) -> Option<WrittenAmendment> {
        let mut lines = vec![format!("objective: {}", self.shown(objective))];
        lines.extend((1..).zip(criteria).map(|(number, it)| format!("criterion {number}: {}", self.shown(&it.text))));
        lines.extend((!last_said.is_empty()).then(|| format!("assistant: {}", self.shown(&clip(last_said, 600)))));
        lines.extend(remarks.iter().map(|remark| format!("user: {}", self.shown(&remark.text))));
        let schema = object_of(json!({
            "kind": {"type": "string", "enum": ["change", "go on", "other"]},
            "objective": {"type": "string"},
            "drop": {"type": "array", "items": {"type": "integer"}, "maxItems": MAX_PLAN_ITEMS},
            "add": criteria_schema(),
        }));
        self.ask(AMENDMENT, objective, lines, schema).await
    }

    fn shown(&self, text: &str) -> String {
        quoted(&redact(text, self.redacts_personal_data))
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        prompts: [&str; 3],
        objective: &str,
        lines: Vec<String>,
        schema: Value,
    ) -> Option<T> {
        let ([rules, english, chinese], language) = (prompts, Language::of([objective]));
        let examples = if language == Language::Chinese { chinese } else { english };
        let system = format!("{rules}{examples}\nWrite every text in {}.", language.name());
        let text = lines.join("\n");
        let text = format!("{}\n{text}", self.situation.line_for(self.model, &text));
        let mut request = request(system, text.trim_start().to_owned(), schema);
        request.can_wait = true;
        let reply = ask(self.model, self.meter, &request).await;
        read_json(&reply.inspect_err(|error| tracing::warn!(%error, "a goal's writer failed")).ok()?)
    }
}
