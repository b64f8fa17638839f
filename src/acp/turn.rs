//! One run. A prompt cannot be rejoined, so a mark is committed before it is sent, and it is never sent twice.
//! Its ending is committed as soon as it is known, since the agent cannot be asked for it again.

use super::{
    CodingAgent,
    calls::Folders,
    fault::Fault,
    listen::Cancelled,
    pool::Tenant,
    save::has_result,
    transcript::{Style, Transcriber},
};
use crate::{
    chat::*,
    gateway::{Ending, Notice, RunEnd, RunRequest},
    store::{AgentSession, Conversation, Input, Job, Result, StoreError, Thread},
};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const LOOK_AT_PAUSE: Duration = Duration::from_secs(1);

pub struct Turn<'a> {
    pub agent: &'a CodingAgent,
    pub request: &'a RunRequest,
    /// As of the last step.
    pub thread: Thread,
    pub record: AgentSession,
    pub folders: Folders,
    pub notices: Vec<Notice>,
    pub is_new_session: bool,
    pub transcriber: Transcriber,
    pub earlier: Vec<String>,
    pub made_steps: bool,
    /// Once the prompt has ended, or waits for a person.
    pub ending: Option<Ending>,
    /// Approved while its process was gone, and so allowed once when it is asked for again.
    pub approved: Option<ToolCall>,
    /// The last call that was refused, and the reason that the agent has yet to hear.
    pub rejected: Option<(ToolCall, Option<String>)>,
    /// Why the open prompt has been cancelled, and when the agent's time to end it is up.
    pub cancelled: Option<(Cancelled, Instant)>,
}

#[derive(thiserror::Error, Debug)]
#[error(transparent)]
pub enum Problem {
    Store(#[from] StoreError),
    Agent(#[from] Fault),
}

impl<'a> Turn<'a> {
    pub fn new(agent: &'a CodingAgent, request: &'a RunRequest) -> Self {
        Self {
            agent,
            request,
            thread: request.thread.clone(),
            record: request.thread.on_gateway.session.as_deref().cloned().unwrap_or_default(),
            folders: agent.folders(&request.thread),
            notices: Vec::new(),
            is_new_session: false,
            transcriber: Transcriber::default(),
            earlier: Vec::new(),
            made_steps: false,
            ending: None,
            approved: None,
            rejected: None,
            cancelled: None,
        }
    }

    pub(super) fn tenant(&self) -> Tenant {
        Tenant::Thread(self.thread.on_gateway.id.clone())
    }

    pub async fn run(mut self) -> Result<RunEnd> {
        let ending = if self.request.run.notes.is_null() { self.work().await? } else { self.recover().await? };
        let files = self.hand_in(&ending).await?;
        Ok(RunEnd { earlier: self.earlier, files, notices: self.notices, ..ending.into() })
    }

    /// The agent's fault ends the run. The database's has it taken up again.
    fn failed(&self, problem: Problem) -> Result<Ending> {
        let fault = match problem {
            Problem::Store(error) => return Err(error),
            Problem::Agent(fault) => fault,
        };
        let made_steps = self.made_steps || has_result(&self.transcriber.entries);
        tracing::warn!(gateway = %self.thread.on_gateway.gateway, "{fault}");
        Ok(match fault.outage().filter(|_| self.served_goal().is_some()) {
            Some(retry_after) => Ending::Outage { failure: fault.failure(), retry_after, made_steps },
            None => Ending::Failed(fault.failure()),
        })
    }

    pub(super) fn served_goal(&self) -> Option<&Goal> {
        self.thread.pursued_goal().filter(|_| self.request.run.authority.serves_goal)
    }

    async fn work(&mut self) -> Result<Ending> {
        let request = self.request;
        let mut session = match self.begin().await {
            Ok(Some(session)) => session,
            Ok(None) => return Ok(Ending::Cancelled),
            Err(problem) => return self.failed(problem),
        };
        let ending = self.listen(&mut session).await;
        self.transcriber
            .close_all(Style { folders: &self.folders, output_chars: request.settings.now().tools.output_chars });
        self.record.is_unfinished = match &ending {
            Err(Problem::Agent(fault)) => fault.failure() == Failure::AgentCutOff,
            _ => session.waiting.is_some(),
        };
        // Codex leaves a cancelled command running, and only a new process is sure to read a new login.
        let is_spent = self.record.is_unfinished
            || matches!(ending, Ok(Ending::Cancelled) | Err(Problem::Store(_) | Problem::Agent(Fault::Login(_))));
        let ending = ending.or_else(|problem| self.failed(problem));
        self.ending = ending.as_ref().ok().cloned();
        self.save().await?;
        if session.waiting.is_some() {
            let (store, conversation) = (request.journal.store.clone(), request.journal.conversation.clone());
            let thread = self.thread.id.clone();
            // Whatever ends a pause shows in the store, also when it happens on another replica.
            self.agent.pool.keep_until(self.tenant(), session, async move {
                while store
                    .conversation(&conversation)
                    .await
                    .map_or(true, |it| it.is_some_and(|it| awaits(&it, &thread)))
                {
                    sleep(LOOK_AT_PAUSE).await;
                }
            });
        } else if is_spent {
            session.connection.close().await;
        } else {
            self.agent.pool.keep_while_idle(self.tenant(), session);
        }
        ending
    }
}

/// Whether the thread's open request may still be answered.
fn awaits(conversation: &Conversation, thread: &ThreadId) -> bool {
    let carries_it = |job: &Job| matches!(job, Job::Run(_) | Job::Ask { input: Input::Resume { .. }, .. });
    conversation.thread.as_ref().is_some_and(|current| current.id == *thread)
        && (conversation.awaits_approval() || conversation.turns.iter().any(|turn| carries_it(&turn.job)))
}
