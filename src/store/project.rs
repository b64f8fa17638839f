//! The project that a thread works in, and which thread has a folder.
//!
//! Nothing gives a claim back. It holds while its thread is at work, which is read from that thread's conversation, so
//! no ending or crash can leave one behind.

use super::{Conversation, Input, Job, Result, Step, rows};
use crate::chat::*;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const REMEMBERED_FILES: usize = 50;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadProject {
    pub name: String,
    /// As it was last claimed.
    pub folder: PathBuf,
    /// The files that tools last wrote there, so that they can be found without a search.
    pub written: Vec<String>,
}

/// Whose work keeps a folder from others.
pub struct Holder {
    pub person: Sender,
    pub awaits_approval: bool,
}

impl ThreadProject {
    pub fn new(name: String, folder: PathBuf) -> Self {
        Self { name, folder, ..Self::default() }
    }

    pub fn note_written(&mut self, path: String) {
        self.written.retain(|earlier| *earlier != path);
        self.written.insert(0, path);
        self.written.truncate(REMEMBERED_FILES);
    }
}

impl Conversation {
    /// Who keeps `thread` at work. A question does not, since unlike an approval it never expires.
    fn holder(&self, thread: &str) -> Option<Holder> {
        let current = self.thread.as_ref().filter(|current| *current.id == *thread);
        let running = self.turns.iter().find_map(|turn| match &turn.job {
            Job::Run(run) if *run.thread == *thread => Some(&run.authority.requester),
            Job::Ask { input: Input::Resume { authority, .. }, .. } => current.map(|_| &authority.requester),
            _ => None,
        });
        let approval = current.and_then(|current| current.pauses.iter().find(|pause| pause.is_approval()));
        let goal = current.and_then(|current| current.goal.as_ref());
        let goal = goal.filter(|goal| matches!(goal.state, GoalState::Working | GoalState::Checking));
        let person = running.or(approval.map(|pause| &pause.authority.requester)).or(goal.map(|goal| &goal.owner))?;
        Some(Holder { person: person.clone(), awaits_approval: running.is_none() && approval.is_some() })
    }
}

impl Step {
    /// Claims `folder` for a run that this step starts, or says who is at work in it, above it or below it.
    ///
    /// A conversation has one claim at most, and none while it waits, so no two can wait for each other.
    pub async fn claim_folder(&mut self, thread: &ThreadId, folder: &Path) -> Result<Option<Holder>> {
        if self.store.is_shared() {
            // Until the commit, so that the next claimant sees this run. SQLite has one writer anyway.
            let lock = sqlx::query("LOCK TABLE folder_claims IN SHARE ROW EXCLUSIVE MODE");
            lock.execute(self.connection().await?).await?;
        }
        self.release_folder().await?;
        let query = sqlx::query_as("SELECT conversation, thread, folder FROM folder_claims");
        let claims: Vec<(String, String, String)> = query.fetch_all(self.connection().await?).await?;
        for (conversation, their_thread, theirs) in claims {
            if !folder.starts_with(&theirs) && !Path::new(&theirs).starts_with(folder) {
                continue;
            }
            let conversation = ConversationId::new(conversation);
            let (found, _) = rows::read(self.connection().await?, &conversation, None, None).await?;
            if let Some(holder) = found.and_then(|found| found.holder(&their_thread)) {
                return Ok(Some(holder));
            }
            self.delete_claim(&conversation).await?;
        }
        let insert = sqlx::query("INSERT INTO folder_claims (conversation, thread, folder) VALUES ($1, $2, $3)");
        let insert = insert.bind(self.conversation.id.to_string()).bind(thread.to_string());
        insert.bind(folder.to_string_lossy().into_owned()).execute(self.connection().await?).await?;
        Ok(None)
    }

    /// For a thread whose further work is somewhere else.
    pub async fn release_folder(&mut self) -> Result<()> {
        let id = self.conversation.id.clone();
        self.delete_claim(&id).await
    }

    async fn delete_claim(&mut self, conversation: &ConversationId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM folder_claims WHERE conversation = $1").bind(conversation.to_string());
        delete.execute(self.connection().await?).await?;
        Ok(())
    }
}
