//! Whole jobs for scoring a verifier: a goal, a workspace and a finished attempt.

use super::{
    Split, Standing,
    score::{cases, entries_of, goal_of, standing},
};
use crate::{
    agent::{Inspector, table},
    chat::*,
    config::ToolSettings,
    model::Profile,
    store::{Manifest, ManifestEntry, Store},
};
use anyhow::Result;
use bytes::Bytes;
use serde::Deserialize;
use std::{collections::BTreeMap, convert::Infallible};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobCase {
    pub id: String,
    objective: String,
    criteria: Vec<(String, bool)>,
    /// What is wrong with the work. A finished job has none.
    pub flaw: Option<String>,
    turns: Vec<(String, String)>,
    #[serde(default)]
    given: BTreeMap<String, Content>,
    left: BTreeMap<String, Content>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    /// CSV, which is saved in the format that its name asks for.
    Table {
        table: String,
    },
}

impl JobCase {
    pub fn all(split: Split) -> Result<Vec<Self>, toml::de::Error> {
        cases(match split {
            Split::Tune => include_str!("../../eval/jobs/tune.toml"),
            Split::Test => include_str!("../../eval/jobs/test.toml"),
        })
    }

    /// What a verifier says that has nothing but the transcript.
    pub async fn standing_by_transcript(&self, model: &Profile) -> Result<Option<Standing>> {
        let (goal, entries) = (goal_of(&self.objective, &self.criteria), entries_of(&self.objective, &self.turns));
        Ok(standing(model, &goal, &entries, None).await?)
    }

    /// Lays the job out in a new conversation of `store`, and has it verified as a real one is.
    pub async fn standing(&self, model: &Profile, store: &Store) -> Result<Option<Standing>> {
        let address = Address::session(&fresh_id());
        let conversation = &address.conversation();
        let mut step = store.step_at(conversation, &address).await?;
        let id = step.conversation.bind().id.clone();
        step.commit().await?;

        let (mut writer, mut manifest, mut saved) = (store.file_writer(conversation, &id), Manifest::new(), Vec::new());
        for (name, content) in self.given.iter().chain(&self.left) {
            let content = futures_util::stream::iter([Ok::<_, Infallible>(content.bytes(name)?)]);
            let file = writer.save_file(name, None, content).await??;
            manifest.insert(name.clone(), ManifestEntry { blob: file.blob.clone(), size: file.size });
            saved.push(file);
        }
        let (manifest, (given, left)) = (writer.save_manifest(&manifest).await?, saved.split_at(self.given.len()));
        let mut step = store.step_at(conversation, &address).await?;
        step.append(&id, &Entry::User(Prompt { files: given.to_vec(), ..Prompt::text(&self.objective) })).await?;
        step.thread(&id).await?.view.manifest = Some(manifest);
        let thread = &step.thread(&id).await?.clone();
        step.commit().await?;

        let mut goal = goal_of(&self.objective, &self.criteria);
        goal.work.add_files(left, false);
        let settings = &ToolSettings::default();
        let inspector =
            Inspector { store, conversation, thread, settings, barred: &[], upload_limit: u64::MAX, is_whole: true };
        Ok(standing(model, &goal, &entries_of(&self.objective, &self.turns), Some(&inspector)).await?)
    }
}

impl Content {
    fn bytes(&self, name: &str) -> Result<Bytes> {
        match self {
            Self::Text(text) => Ok(text.clone().into()),
            Self::Table { table: csv } => {
                let mut lines = csv.lines().map(|line| line.split(','));
                let cell =
                    |text: &str| text.parse().map_or_else(|_| table::Cell::Text(text.to_owned()), table::Cell::Number);
                let columns = lines.next().into_iter().flatten().map(str::to_owned).collect();
                let records = table::Records { columns, rows: lines.map(|line| line.map(cell).collect()).collect() };
                Ok(table::write(name, &[(String::new(), records)])?.into())
            }
        }
    }
}
