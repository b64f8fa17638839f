//! The conversations that schedules run in. Each sends to its chat's address, and hears from the chat through jobs.

use super::{Conversation, Result, Step, Store};
use crate::chat::*;
use serde::{Deserialize, Serialize};

/// What such a conversation knows of its schedule and its latest run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScheduledRun {
    /// That of the chat where the schedule was made.
    pub memory_chat: Option<ConversationId>,
    pub number: i64,
    pub label: String,
    pub kind: ScheduleKind,
    /// The schedule's row says that it is running.
    pub is_open: bool,
    /// The chat has been told that a later time was skipped for it.
    pub is_overdue: bool,
    /// `None` while it has neither answered nor been stopped.
    pub outcome: Option<ScheduleOutcome>,
    /// The last of our own words in it. If it ends without an answer, they say why.
    pub last_notice: Option<String>,
    /// What a watcher last told the chat, however many runs ago.
    pub last_report: Option<String>,
    /// The history's head when it began.
    pub after: i64,
}

/// What is done to one conversation from a step of another.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScheduleJob {
    Run(ScheduleId),
    Stop(ScheduleId),
    /// Erases the conversations of the chat's schedules, which are gone.
    Erase,
    /// Takes a run's message to its session, whose clients read only that.
    Relay(Box<Outbound>),
}

/// What a person in the chat has for a scheduled run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunInput {
    Press(Action),
    Decide(PauseId, Decision, Option<String>),
    Answer(Box<Message>),
}

impl Conversation {
    /// Whether a run has asked something, and only a person's words can move it.
    pub fn awaits_words(&self) -> bool {
        self.pauses().iter().any(|pause| !pause.is_approval())
            || self.goal().is_some_and(|goal| goal.state.awaits_message())
    }

    pub fn is_busy(&self) -> bool {
        self.has_work() || !self.pauses().is_empty() || self.goal().is_some_and(|goal| goal.state.is_active())
    }
}

impl Store {
    /// Those whose requests or buttons can still be answered in the chat.
    pub async fn answerable_runs(&self, home: &ConversationId) -> Result<Vec<Conversation>> {
        let sql = "SELECT id FROM schedules WHERE conversation = $1 AND (is_running = 1 OR kind = 'goal')";
        let ids: Vec<String> = sqlx::query_scalar(sql).bind(&**home).fetch_all(self.reader()).await?;
        let mut runs = Vec::new();
        for id in ids {
            runs.extend(self.conversation(&home.of_runs(&ScheduleId::new(id))).await?);
        }
        Ok(runs)
    }

    /// Those of the chat's that owe it a reply.
    pub async fn runs_with_replies(&self, home: &ConversationId) -> Result<Vec<ConversationId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM run_conversations AS run
             WHERE home = $1 AND EXISTS (SELECT 1 FROM outbox WHERE conversation = run.id AND parked IS NULL)",
        );
        let ids: Vec<String> = query.bind(&**home).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }
}

impl Step {
    /// Notes that this conversation is its chat's to erase.
    pub async fn register_run(&mut self) -> Result<()> {
        self.about_run("INSERT INTO run_conversations (home, id) VALUES ($1, $2) ON CONFLICT DO NOTHING").await
    }

    pub async fn unregister_run(&mut self) -> Result<()> {
        self.about_run("DELETE FROM run_conversations WHERE home = $1 AND id = $2").await
    }

    async fn about_run(&mut self, sql: &'static str) -> Result<()> {
        let query = sqlx::query(sql).bind(self.conversation.id.home().to_string());
        query.bind(self.conversation.id.to_string()).execute(self.connection().await?).await?;
        Ok(())
    }

    /// This chat's, whose schedules have been deleted.
    pub async fn orphaned_runs(&mut self) -> Result<Vec<ConversationId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM run_conversations AS run
             WHERE home = $1 AND NOT EXISTS (SELECT 1 FROM schedules WHERE id = SUBSTR(run.id, LENGTH(run.home) + 2))",
        );
        let query = query.bind(self.conversation.id.to_string());
        let ids: Vec<String> = query.fetch_all(self.connection().await?).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }
}
