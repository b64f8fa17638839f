//! Getting a thread's session: the process that has it, or else a new one that loads it.

use super::{
    fault::Fault,
    session::Session,
    turn::{Problem, Turn},
};
use crate::{
    chat::Entry,
    gateway::Notice,
    store::{AgentSession, StoreError},
};

/// So many messages in a row with no word from the agent are taken for all that there was.
const RECENT_ENTRIES: i64 = 200;

impl Turn<'_> {
    /// The thread's process, if nothing has happened in the session without it.
    pub(super) async fn kept_session(&self, is_resumed: bool) -> Option<Session> {
        let session = self.agent.pool.take(&self.tenant())?;
        let is_current = session.prompts == self.record.prompts && self.record.folder == self.folders.work;
        if is_current && session.waiting.is_some() == is_resumed {
            return Some(session);
        }
        session.connection.close().await;
        None
    }

    /// Gives a session that is ready for a prompt.
    pub(super) async fn open(&mut self, kept: Option<Session>, mode: Option<String>) -> Result<Session, Problem> {
        let mut session = match kept {
            Some(session) => session,
            None => self.start_session().await?,
        };
        let (settings, record) = (&self.agent.pool.settings, &self.record);
        let usual = settings.mode.as_deref().or(session.asking_mode()).or(record.first_mode.as_deref());
        if let Some(mode) = mode.as_deref().or(usual) {
            session.set_mode(mode).await?;
        }
        let is_offered = |model: &&str| session.models.iter().any(|it| it.values().iter().any(|value| value == model));
        if let Some(model) =
            self.request.preferences.model.as_deref().or(record.first_model.as_deref().filter(is_offered))
        {
            session.set_model(model).await?;
        }
        Ok(session)
    }

    async fn start_session(&mut self) -> Result<Session, Problem> {
        let folders = self.folders.clone();
        tokio::fs::create_dir_all(&folders.own).await.map_err(|error| Fault::NotStarted(error.to_string()))?;
        let mut session = self.agent.pool.start(&folders.work).await?;
        let earlier = self.record.ids.last();
        // Agents file a session under its folder.
        if let Some(id) = earlier.filter(|_| self.record.folder == folders.work) {
            match session.load(id, &folders.work).await {
                Ok(true) => return Ok(session),
                Ok(false) => {}
                Err(lost @ Fault::SessionLost(_)) => {
                    // Gemini CLI keeps no session whose first prompt failed, and then there is nothing to lose.
                    if self.has_been_answered().await? {
                        return Err(lost.into());
                    }
                }
                Err(fault) => return Err(fault.into()),
            }
        }
        self.notices.extend(earlier.map(|_| Notice::SessionReplaced));
        session.create(&folders.work).await?;
        self.is_new_session = true;
        self.record = AgentSession {
            ids: self.record.ids.iter().chain([&session.id]).cloned().collect(),
            host: self.agent.host.clone(),
            folder: folders.work,
            prompts: self.record.prompts,
            first_mode: session.modes.as_ref().map(|modes| modes.current.clone()),
            first_model: session.models.as_ref().map(|models| models.current.clone()),
            ..AgentSession::default()
        };
        Ok(session)
    }

    async fn has_been_answered(&self) -> Result<bool, StoreError> {
        let (store, run) = (&self.request.journal.store, &self.request.run);
        let history = store.last_entries(&run.thread, run.after, RECENT_ENTRIES).await?;
        Ok(history.iter().any(|recorded| matches!(recorded.entry, Entry::Assistant(_))))
    }
}
