//! Scores a model on the cases in eval/.

use super::{Line, Material, Speaker, Standing, judge, synthesize};
use crate::{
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

fn cases<T: DeserializeOwned>(source: &str) -> Result<Vec<T>, toml::de::Error> {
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
        let material = Material { lines: lines.collect(), guidance: self.hint.clone(), ..Material::default() };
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
        let criteria =
            self.criteria.iter().cloned().map(|(text, is_action)| Criterion { text, is_action, evidence: None });
        let plan = Plan { objective: self.objective.clone(), criteria: criteria.collect() };
        let entries = self.turns.iter().cloned().map(|(speaker, text)| match &*speaker {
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
        let entries: Vec<_> = [Entry::User(Prompt::text(&self.objective))].into_iter().chain(entries).collect();
        judge(model, &Meter::default(), &plan, &entries).await.map(|verdict| verdict.standing)
    }
}
