//! One run. A prompt cannot be rejoined, so a mark is committed before it is sent, and it is never sent twice.

use super::{
    CodingAgent,
    calls::Folders,
    connection::{Incoming, read},
    fault::Fault,
    pool::Tenant,
    prompt::{after_approval, after_rejection, text_block},
    session::Session,
    transcript::{Style, Transcriber},
    wire::{Permission, Stop, StopReason},
};
use crate::{
    access::{Approver, Ruling},
    chat::*,
    gateway::{Ending, Notice, RunEnd, RunRequest},
    store::{AgentSession, Conversation, Input, Job, Result, StoreError, Thread},
};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, sleep, sleep_until};

/// How long an agent may take to end a prompt that has been cancelled.
const CANCEL_WAIT: Duration = Duration::from_secs(5);
/// Further prompts in one run, each after a rejection.
const MAX_FOLLOW_UPS: u32 = 3;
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
    transcriber: Transcriber,
    earlier: Vec<String>,
    made_steps: bool,
    /// Approved while its process was gone, and so allowed once when it is asked for again.
    approved: Option<ToolCall>,
    /// The last call that was refused, and the reason that the agent has yet to hear.
    rejected: Option<(ToolCall, Option<String>)>,
    /// Why the open prompt has been cancelled, and when the agent's time to end it is up.
    cancelled: Option<(Cancelled, Instant)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cancelled {
    Stopped,
    ForCorrection,
    ForReason,
}

#[derive(thiserror::Error, Debug)]
#[error(transparent)]
enum Problem {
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
            approved: None,
            rejected: None,
            cancelled: None,
        }
    }

    pub(super) fn tenant(&self) -> Tenant {
        Tenant::Thread(self.thread.on_gateway.id.clone())
    }

    pub async fn run(mut self) -> Result<RunEnd> {
        let is_marked = !self.request.run.notes.is_null();
        let ending = match if is_marked { Ok(Ending::Failed(Failure::AgentCutOff)) } else { self.work().await } {
            Ok(ending) => ending,
            Err(Problem::Store(error)) => return Err(error),
            Err(Problem::Agent(fault)) => self.failed(&fault),
        };
        let files = self.hand_in(&ending).await?;
        Ok(RunEnd { ending, earlier: self.earlier, files, notices: self.notices })
    }

    fn failed(&self, fault: &Fault) -> Ending {
        tracing::warn!(gateway = %self.thread.on_gateway.gateway, "{fault}");
        let outage = if let Fault::Model(error) = fault { error.outage() } else { None };
        match outage.filter(|_| self.served_goal().is_some()) {
            Some(retry_after) => Ending::Outage { failure: fault.failure(), retry_after, made_steps: self.made_steps },
            None => Ending::Failed(fault.failure()),
        }
    }

    pub(super) fn served_goal(&self) -> Option<&Goal> {
        self.thread.pursued_goal().filter(|_| self.request.run.authority.serves_goal)
    }

    async fn work(&mut self) -> Result<Ending, Problem> {
        let request = self.request;
        let Some(mut session) = self.begin().await? else { return Ok(Ending::Cancelled) };
        let ending = self.listen(&mut session).await;
        self.record.is_unfinished = match &ending {
            Err(Problem::Agent(fault)) => fault.failure() == Failure::AgentCutOff,
            _ => session.waiting.is_some(),
        };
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
        } else if self.record.is_unfinished || matches!(ending, Ok(Ending::Cancelled) | Err(Problem::Store(_))) {
            // Codex leaves a cancelled command running.
            session.connection.close().await;
        } else {
            self.agent.pool.keep_while_idle(self.tenant(), session);
        }
        ending
    }

    /// Sends the prompt or the decision. `None` if the run was stopped first.
    async fn begin(&mut self) -> Result<Option<Session>, Problem> {
        let request = self.request;
        let mut kept = self.kept_session(matches!(request.run.input, Input::Resume { .. })).await;
        let told;
        let prompt = match &request.run.input {
            Input::Prompt(prompt) => prompt,
            Input::Resume { interrupt, response, .. } => {
                let Ask::Approval { call, .. } = &interrupt.ask else { Err(StoreError::Missing("the approval"))? };
                let reason = if let Response::Rejected { reason } = response { Some(reason.clone()) } else { None };
                if let Some((permission, transcriber)) = kept.as_mut().and_then(|session| session.waiting.take())
                    && let Some(mut session) = kept
                {
                    self.transcriber = transcriber;
                    self.save().await?;
                    session.connection.decide(permission, reason.is_none()).await?;
                    // Some agents would carry on without having heard it.
                    if matches!(reason, Some(Some(_))) {
                        self.cancel(&mut session, Cancelled::ForReason).await?;
                    }
                    self.rejected = reason.map(|reason| (call.clone(), reason));
                    return Ok(Some(session));
                }
                (self.approved, self.record.is_unfinished) = (reason.is_none().then(|| call.clone()), false);
                told = Prompt::text(
                    reason.map_or_else(|| after_approval(call), |it| after_rejection(call, it.as_deref())),
                );
                &told
            }
        };
        let mode = self.chosen_mode().await?;
        let Some(opened) = request.stop.run_until_cancelled(self.open(kept, mode)).await else { return Ok(None) };
        let mut session = opened?;
        self.note_baseline().await;
        let blocks = self.compose(&session, prompt).await?;
        self.record.prompted_at = Time::now();
        self.send(&mut session, blocks).await?;
        Ok(Some(session))
    }

    async fn send(&mut self, session: &mut Session, blocks: Vec<Value>) -> Result<(), Problem> {
        (self.record.prompts, self.record.is_unfinished) = (self.record.prompts + 1, true);
        session.prompts = self.record.prompts;
        self.save().await?;
        Ok(session.prompt(blocks).await?)
    }

    async fn cancel(&mut self, session: &mut Session, why: Cancelled) -> Result<(), Fault> {
        self.cancelled = Some((why, Instant::now() + CANCEL_WAIT));
        session.cancel().await
    }

    async fn listen(&mut self, session: &mut Session) -> Result<Ending, Problem> {
        let (request, mut follow_ups) = (self.request, 0);
        let output_chars = request.settings.now().tools.output_chars;
        loop {
            let (why, deadline) = self.cancelled.unzip();
            let incoming = tokio::select! {
                biased;
                () = request.stop.cancelled(), if why != Some(Cancelled::Stopped) => {
                    self.cancel(session, Cancelled::Stopped).await?;
                    continue;
                }
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                    Err(Fault::Garbled("it did not end a prompt that was cancelled".to_owned()))
                }
                incoming = session.connection.next() => incoming,
            };
            match incoming {
                Err(_) | Ok(Incoming::Reply(Err(_))) if why == Some(Cancelled::Stopped) => {
                    return Ok(Ending::Cancelled);
                }
                Err(fault) => return Err(fault.into()),
                Ok(Incoming::Update(id, _)) if id != session.id => {}
                Ok(Incoming::Update(_, update)) => {
                    self.transcriber.take(update, Style { folders: &self.folders, output_chars }, &*request.progress);
                    let has_result = matches!(self.transcriber.entries.last(), Some(Entry::Tool(_)));
                    if has_result && self.save().await? && why.is_none() && self.transcriber.is_between_calls() {
                        self.cancel(session, Cancelled::ForCorrection).await?;
                    }
                }
                Ok(Incoming::Permission(permission)) if why.is_some() => {
                    session.connection.answer(permission.id, None).await?;
                }
                Ok(Incoming::Permission(permission)) => {
                    if let Some(ask) = self.weigh(session, permission).await? {
                        return Ok(Ending::Paused(Interrupt { ask, token: Value::Null }));
                    }
                }
                Ok(Incoming::Reply(reply)) => {
                    let ending = self.conclude(read(reply?)?)?;
                    let is_speechless = matches!(&ending, Ending::Answered(answer) if answer.text.is_empty());
                    let owed = self.rejected.take().filter(|(_, reason)| is_speechless || reason.is_some());
                    let (Ending::Answered(last), Some((call, reason)), ..MAX_FOLLOW_UPS) = (&ending, owed, follow_ups)
                    else {
                        return Ok(ending);
                    };
                    self.transcriber.entries.extend((!is_speechless).then(|| Entry::Assistant(last.clone())));
                    (follow_ups, self.cancelled) = (follow_ups + 1, None);
                    self.send(session, vec![text_block(&after_rejection(&call, reason.as_deref()))]).await?;
                }
            }
        }
    }

    /// Answers the request, or gives what a person must be asked.
    async fn weigh(&mut self, session: &mut Session, mut permission: Permission) -> Result<Option<Ask>, Problem> {
        let described = self.folders.describe(self.transcriber.note(std::mem::take(&mut permission.tool_call)));
        // For the grants as they are now.
        self.save().await?;
        let (call, ruling) = self.rule(described).await?;
        let was_approved =
            self.approved.take_if(|it| (&it.name, &it.arguments) == (&call.name, &call.arguments)).is_some();
        match ruling {
            Ruling::NeedsApproval(approver) if !was_approved => {
                session.waiting = Some((permission, std::mem::take(&mut self.transcriber)));
                return Ok(Some(Ask::Approval { call, admin_only: approver == Approver::Admin }));
            }
            Ruling::Refused(_) => {
                self.rejected = Some((call, None));
                session.connection.decide(permission, false).await?;
            }
            _ => session.connection.decide(permission, true).await?,
        }
        Ok(None)
    }

    fn conclude(&mut self, stop: Stop) -> Result<Ending, Fault> {
        self.request.journal.meter.charge(stop.usage());
        let why = self.cancelled.map(|(why, _)| why);
        let ending = match (stop.stop_reason, why) {
            _ if self.transcriber.has_failed() => return Err(Fault::of_words(self.transcriber.answer())),
            (StopReason::Cancelled, Some(Cancelled::ForCorrection)) => Ending::Yielded,
            (_, Some(Cancelled::Stopped)) => Ending::Cancelled,
            // Codex takes a rejection for a cancellation.
            (StopReason::Cancelled, _) if self.rejected.is_none() => Ending::Cancelled,
            (StopReason::MaxTurnRequests, _) => Ending::Failed(Failure::MaxIterationsExceeded),
            (StopReason::Refusal, _) => Ending::Failed(Failure::AgentRefused),
            (reason, _) => {
                self.notices.extend((reason == StopReason::MaxTokens).then_some(Notice::Truncated));
                return Ok(Ending::Answered(Answer::text(self.transcriber.answer())));
            }
        };
        self.transcriber.end_remark();
        Ok(ending)
    }

    /// Commits the mark, the session's record and the new entries. True if a message waits that may steer the goal.
    async fn save(&mut self) -> Result<bool> {
        let (request, journal) = (self.request, &self.request.journal);
        if let Some(total) = self.transcriber.cost.take() {
            // Some agents count afresh in each process.
            let cost = if total < self.record.cost { total } else { total - self.record.cost };
            journal.meter.charge(Usage { cost, ..Usage::default() });
            self.record.cost = total;
        }
        let mut step = journal.step().await?;
        journal.run(&mut step)?.notes = json!("sent");
        for entry in std::mem::take(&mut self.transcriber.entries) {
            step.append(&self.thread.id, &entry).await?;
            match entry {
                Entry::Assistant(Answer { text, calls, .. }) => {
                    self.earlier.extend(Some(text).filter(|text| !text.is_empty()));
                    for call in calls {
                        step.emit(&journal.origin.request, EventKind::ToolCall { call, requires_approval: false });
                    }
                }
                Entry::Tool(result) => {
                    self.made_steps = true;
                    step.emit(&journal.origin.request, EventKind::ToolResult(result));
                }
                Entry::User(_) => {}
            }
        }
        let thread = step.thread(&self.thread.id).await?;
        thread.on_gateway.session = Some(self.record.clone().into());
        self.thread = thread.clone();
        let is_steered = self.served_goal().is_some() && step.has_steering_message(&request.settings.now()).await?;
        step.commit().await.map(|()| is_steered)
    }
}

/// Whether the thread's open request may still be answered.
fn awaits(conversation: &Conversation, thread: &ThreadId) -> bool {
    let carries_it = |job: &Job| matches!(job, Job::Run(_) | Job::Ask { input: Input::Resume { .. }, .. });
    conversation.thread.as_ref().is_some_and(|current| current.id == *thread)
        && (conversation.awaits_approval() || conversation.turns.iter().any(|turn| carries_it(&turn.job)))
}
