//! Scores a model on the cases in eval/.

use super::{Case, Line, Material, Outcome, Situation, Speaker, Standing, Verifier, synthesize};
use crate::{
    agent::Inspector,
    chat::*,
    i18n::{Lang, t},
    model::Profile,
    text::{fold, name_fence, name_look_alike},
};
use anyhow::{anyhow, ensure};
use serde::{Deserialize, de::DeserializeOwned};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Tune,
    Test,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoalCase {
    pub id: String,
    /// A file of the user's own needs none.
    pub split: Option<Split>,
    pub lang: Lang,
    /// Each is a speaker and a text. A speaker other than `user` and `assistant` was overheard.
    turns: Vec<(String, String)>,
    hint: Option<String>,
    /// Each fact with the spellings that count. With none, the conversation holds no task.
    #[serde(default)]
    pub keep: Vec<Vec<String>>,
    #[serde(default)]
    avoid: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerdictCase {
    pub id: String,
    pub split: Split,
    objective: String,
    /// Each with whether it is an action.
    criteria: Vec<(String, bool)>,
    turns: Vec<(String, String)>,
    pub outcome: Standing,
}

pub struct GoalScore {
    pub written: Result<String, GoalRefusal>,
    pub facts_kept: usize,
    pub has_leak: bool,
    pub is_right: bool,
}

pub(super) fn cases<T: DeserializeOwned>(source: &str) -> Result<Vec<T>, toml::de::Error> {
    #[derive(Deserialize)]
    struct Cases<T> {
        case: Vec<T>,
    }
    toml::from_str(source).map(|cases: Cases<T>| cases.case)
}

impl GoalCase {
    pub fn all() -> Result<Vec<Self>, toml::de::Error> {
        cases(include_str!("../../eval/goals.toml"))
    }

    /// JSON objects, one after another.
    pub fn read(text: &str, lang: Lang) -> anyhow::Result<Vec<Self>> {
        ensure!(!text.trim_start().starts_with('['), t!(lang, "eval-not-lines"));
        let cases: Result<Vec<_>, _> = serde_json::Deserializer::from_str(text).into_iter::<Self>().collect();
        cases.map_err(|error| {
            if !error.is_syntax() {
                return anyhow!(error);
            }
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            // The column counts bytes.
            let found = line.char_indices().take_while(|(at, _)| *at < error.column()).last();
            let slip = name_fence(line, lang).or_else(|| name_look_alike(found?.1, lang));
            anyhow!("{error}; {}", slip.unwrap_or_else(|| t!(lang, "eval-not-lines")))
        })
    }

    pub async fn score(&self, model: &Profile) -> GoalScore {
        let lines = self.turns.iter().map(|(speaker, text)| {
            let speaker = match &**speaker {
                "user" => Speaker::User,
                "assistant" => Speaker::Assistant,
                name => Speaker::Overheard(name.to_owned()),
            };
            Line { speaker, text: text.clone() }
        });
        let material = Material {
            lines: lines.collect(),
            guidance: self.hint.clone(),
            situation: Some(situation()),
            ..Material::default()
        };
        let plan = synthesize(model, &Meter::default(), material, false).await;
        let criteria = plan.iter().flat_map(|plan| &plan.criteria).map(|criterion| fold(&criterion.text));
        let criteria: Vec<_> = criteria.collect();
        let written = plan.map(|plan| plan.objective);
        let objective = fold(written.as_deref().unwrap_or_default());
        let has = |text: &String| objective.contains(&fold(text));
        let facts_kept = self.keep.iter().filter(|spellings| spellings.iter().any(has)).count();
        let is_checked = |text: &String| criteria.iter().any(|criterion| criterion.contains(&fold(text)));
        let has_leak = self.avoid.iter().any(|text| has(text) || is_checked(text));
        let is_right = match self.keep.len() {
            0 => written == Err(GoalRefusal::Unclear),
            facts => facts_kept == facts && !has_leak && Lang::written_in(&objective).unwrap_or_default() == self.lang,
        };
        GoalScore { written, facts_kept, has_leak, is_right }
    }
}

impl VerdictCase {
    pub fn all() -> Result<Vec<Self>, toml::de::Error> {
        cases(include_str!("../../eval/verdicts.toml"))
    }

    /// `None` if the model gave no readable verdict.
    pub async fn standing(&self, model: &Profile) -> Option<Standing> {
        let (goal, entries) = (goal_of(&self.objective, &self.criteria), entries_of(&self.objective, &self.turns));
        standing(model, &goal, &entries, None).await.ok().flatten()
    }
}

/// The same on every day, so that scores can be compared.
fn situation() -> Situation {
    let (person, platform) = ("Alex".to_owned(), "Telegram".to_owned());
    Situation { now: Time(1_800_000_000_000), zone: Zone::UTC, platform, person }
}

pub(super) fn goal_of(objective: &str, criteria: &[(String, bool)]) -> Goal {
    let criteria = criteria.iter().map(|(text, is_action)| Criterion::new(text, *is_action)).collect();
    let plan = Plan { objective: objective.to_owned(), criteria, ..Plan::default() };
    let budget = Budget { continuations: 0, tokens: None, time: None };
    Goal { created_at: situation().now, ..Goal::new(plan, Sender::operator(None), budget) }
}

/// A speaker other than `user` and `assistant` is a tool.
pub(super) fn entries_of(objective: &str, turns: &[(String, String)]) -> Vec<Entry> {
    let entries = turns.iter().cloned().map(|(speaker, text)| match &*speaker {
        "user" => Entry::User(Prompt::text(text)),
        "assistant" => Entry::Assistant(Answer::text(text)),
        _ => Entry::Tool(ToolResult {
            call_id: String::new(),
            name: speaker,
            output: text,
            success: true,
            took: Default::default(),
        }),
    });
    [Entry::User(Prompt::text(objective))].into_iter().chain(entries).collect()
}

pub(super) async fn standing(
    model: &Profile,
    goal: &Goal,
    entries: &[Entry],
    inspector: Option<&Inspector<'_>>,
) -> crate::store::Result<Option<Standing>> {
    let case = Case { goal, situation: &situation(), earlier: &[], entries };
    Ok(match (Verifier { model, meter: &Meter::default(), inspector }).verify(&case).await? {
        Outcome::Verdict(verdict) => Some(verdict.standing),
        Outcome::Unreadable | Outcome::Away(_) => None,
    })
}
