//! Taking one tool call from the model's request to its stored result.

use super::{
    context::cap,
    run::Runner,
    tools::{HISTORY_TOOL, Invocation, OCCASIONAL_TOOLS, Output, SCHEDULE_TOOL, Specs, TASK_TOOL, WAIT_TOOL},
    writes::Stakes,
};
use crate::{
    access::{Approver, Reason, Ruling},
    audit::Record,
    chat::*,
    config::scrub,
    gateway::Ending,
    model::estimate_tools,
    store::{Result, StoreError},
};
use std::time::{Duration, Instant};

const MAX_OPTIONS: usize = 10;

impl Runner<'_> {
    pub async fn act(&mut self, call: ToolCall) -> Result<Option<Ending>> {
        if self.notes.has_begun {
            return self.conclude(call, self.unfinished()).await;
        }
        let is_approved = match self.notes.response.take() {
            Some(Response::Answered { text, .. }) => return self.conclude(call, Output::from(text)).await,
            Some(Response::Rejected { reason }) => {
                let reason = reason.map(|reason| format!(" Their reason: {reason}")).unwrap_or_default();
                let text = format!("The user rejected this call, so it did not run. Go on without it.{reason}");
                return self.conclude(call, Output::failure(text)).await;
            }
            Some(Response::Approved) => true,
            None => false,
        };
        self.agent.tools.ready().await;
        let mut invocation = match self.invocation(&call) {
            Ok(invocation) => invocation,
            Err(problem) => return self.conclude(call, Output::failure(problem)).await,
        };
        let held = self.notes.held.take().filter(|_| is_approved);
        // It is asked about once it is planned, so that the card shows where it lands.
        let asks_later = self.foresee(&invocation) != Stakes::Nothing;
        // An approval is asked about again: the rights behind it may have gone since.
        match self.rule_on_call(&call, held.as_ref().map_or(Stakes::Nothing, |held| held.stakes)).await? {
            Ruling::Allowed => {}
            Ruling::NeedsApproval(_) if is_approved || asks_later => {}
            Ruling::NeedsApproval(approver) => return self.ask(call, approver),
            Ruling::Refused(reason) => return self.refuse(call, reason).await,
        }
        self.confine(&call, &mut invocation, is_approved).await?;
        if let Some(held) = held {
            return Box::pin(self.release(call, held)).await;
        }
        match invocation {
            Invocation::AskUser { question, mut options } => {
                options.retain(|option| !option.trim().is_empty());
                if question.trim().is_empty() || options.len() > MAX_OPTIONS {
                    let problem = format!("Give a question, and at most {MAX_OPTIONS} options.");
                    return self.conclude(call, Output::failure(problem)).await;
                }
                return self.pause(Ask::Question { text: question, options }).map(Some);
            }
            Invocation::Wait { until, reason } => {
                let output = self.wait(&until, reason);
                return self.conclude(call, output).await;
            }
            Invocation::Schedule(arguments) => {
                let output = Box::pin(self.schedule(&call.id, arguments, is_approved)).await?;
                return self.conclude(call, output).await;
            }
            Invocation::Remember { fact, replaces, forget } => {
                let output = self.remember(&fact, &replaces, forget).await?;
                return self.conclude(call, output).await;
            }
            Invocation::SearchHistory { query } => {
                (self.request.progress)(Progress::Tool(call.name.clone()));
                let started = Instant::now();
                let output = Box::pin(self.search_history(&query)).await?;
                self.settle(call, output, started.elapsed(), None).await?;
            }
            Invocation::Skill { name, file, offset } => {
                let started = Instant::now();
                let output =
                    Box::pin(self.read_skill(&name, &file, offset)).await.or_else(|error| self.report(&error))?;
                self.settle(call, output, started.elapsed(), None).await?;
            }
            Invocation::Task { subagent_type, description } => {
                self.start_task(call, subagent_type, description).await?
            }
            Invocation::Tool(tool) => {
                (self.request.progress)(Progress::Tool(call.name.clone()));
                let is_gated = !asks_later && self.is_gated(&self.request.settings.now(), &call.name);
                if is_approved || is_gated || tool.reaches_out() {
                    self.notes.has_begun = true;
                    self.save_notes().await?;
                }
                let (started, workspace, settings) = (Instant::now(), self.workspace(), self.request.settings.now());
                let running = self.agent.tools.run(tool, &workspace, &settings);
                let output = match self.request.stop.run_until_cancelled(running).await {
                    Some(outcome) => outcome.or_else(|error| self.report(&error))?,
                    None => self.unfinished(),
                };
                if !output.writes.is_empty() {
                    return Box::pin(self.write(call, output, started)).await;
                }
                self.settle(call, output, started.elapsed(), None).await?;
            }
        }
        Ok(None)
    }

    pub fn ask(&self, call: ToolCall, approver: Approver) -> Result<Option<Ending>> {
        self.pause(Ask::Approval { call, admin_only: approver == Approver::Admin }).map(Some)
    }

    pub async fn refuse(&mut self, call: ToolCall, reason: Reason) -> Result<Option<Ending>> {
        let text = match reason {
            Reason::NoAccess => return Ok(Some(Ending::Cancelled)),
            Reason::Rejected => {
                let text = "The user has rejected this tool for the whole thread, so it did not run. Go on without it.";
                return self.conclude(call, Output::failure(text)).await;
            }
            Reason::NotListed => {
                "This run may no longer work in the project, so the call did not run. Stop, and say so."
            }
            Reason::AdminsOnly | Reason::NotOwner => "Only an admin may use this tool, so it did not run.",
        };
        let subject = self.request.run.authority.requester.id.clone();
        let refusal = Record::Access { decision: "tool_refused", subject };
        self.settle(call, Output::failure(text), Duration::ZERO, Some(refusal)).await.map(|()| None)
    }

    /// A fault of the database is not the tool's. It fails the step, which is tried again, if the call may repeat.
    pub fn report(&self, error: &anyhow::Error) -> Result<Output> {
        match error.downcast_ref() {
            Some(StoreError::Database(fault)) if !self.notes.has_begun => Err(StoreError::Database(fault.clone())),
            _ => Ok(Output::failure(format!("{error:#}"))),
        }
    }

    /// Whether the current context has the tool, supposing that it exists.
    pub fn may_use(&self, tool: &str) -> bool {
        let subagent = self.notes.frames.last().and_then(|frame| self.agent.settings.subagents.get(&frame.subagent));
        let is_too_deep = tool == TASK_TOOL && self.notes.frames.len() >= self.agent.settings.agent.max_depth;
        !is_too_deep
            && (tool != WAIT_TOOL || self.own_goal().is_some())
            && (!matches!(tool, SCHEDULE_TOOL | REMEMBER_TOOL) || self.may_plan_ahead())
            && (tool != REMEMBER_TOOL || self.agent.settings.agent.memory_chars > 0)
            && (tool != HISTORY_TOOL || self.notes.frames.is_empty() && self.request.has_earlier_threads)
            && (tool != SKILL_TOOL || self.skills.iter().any(|skill| self.may_load(skill)))
            && subagent
                .and_then(|subagent| subagent.tools.as_ref())
                .is_none_or(|tools| self.agent.tools.is_listed(tools, tool))
    }

    /// The tools of the current context, and their size in tokens.
    pub async fn offered_tools(&self) -> (Specs, usize) {
        self.agent.tools.ready().await;
        let (all, tokens) = self.agent.tools.specs(OCCASIONAL_TOOLS.iter().any(|tool| self.may_use(tool)));
        if all.iter().all(|spec| self.may_use(&spec.name)) {
            return (all, tokens);
        }
        let own: Specs = all.iter().filter(|spec| self.may_use(&spec.name)).cloned().collect();
        let tokens = estimate_tools(&own);
        (own, tokens)
    }

    /// The error is for the model.
    pub fn invocation(&self, call: &ToolCall) -> Result<Invocation, String> {
        if !self.agent.tools.has(&call.name) {
            return Err(format!("There is no tool named {}.", call.name));
        }
        if call.name == WAIT_TOOL && self.goal().is_none() {
            return Err("Only a goal can wait. Tell the user that they can set one with /goal.".to_owned());
        }
        if !self.may_use(&call.name) {
            return Err(format!("The tool {} is not available to you here. Do the work without it.", call.name));
        }
        Invocation::parse(call).map_err(|error| format!("The arguments of {} are wrong: {error}.", call.name))
    }

    /// Gives a call a result without running it.
    async fn conclude(&mut self, call: ToolCall, output: Output) -> Result<Option<Ending>> {
        self.settle(call, output, Duration::ZERO, None).await.map(|()| None)
    }

    /// Stores a call's result with its effects, its event and its audit records, in one step.
    pub async fn settle(
        &mut self,
        call: ToolCall,
        output: Output,
        took: Duration,
        mut record: Option<Record>,
    ) -> Result<()> {
        let Output { text, success, manifest, written, file, memory, .. } = output;
        let whole = scrub(&text).into_owned();
        let text = cap(&whole, self.agent.settings.tools.output_chars);
        // A model can invent any number of names, and each label is kept for good.
        let label = if self.agent.tools.has(&call.name) { call.name.clone() } else { "unknown".to_owned() };
        metrics::histogram!("goalpost_tool_seconds", "tool" => label.clone()).record(took.as_secs_f64());
        if !success {
            metrics::counter!("goalpost_tool_errors_total", "tool" => label).increment(1);
        }
        if record.is_none() && call.name == TASK_TOOL && self.notes.frames.is_empty() {
            record = Some(Record::Delegation(self.unanswered_delegation(&call, took, &text)));
        }
        let result = ToolResult { call_id: call.id.clone(), name: call.name.clone(), output: text, success, took };
        (self.notes.has_begun, self.notes.response, self.notes.held) = (false, None, None);
        self.notes.files.extend(file.filter(|file| !self.notes.files.contains(file)));

        let journal = &self.request.journal;
        let mut step = journal.step().await?;
        self.has_queue = step.conversation.queue.messages > 0;
        let thread = step.thread(&self.thread.id).await?;
        if manifest.is_some() {
            thread.view.manifest = manifest;
        }
        if let Some(project) = &mut thread.project {
            written.into_iter().for_each(|path| project.note_written(path));
        }
        if let Some(change) = memory {
            step.change_memory(&change, &self.request.run.authority.requester);
            journal.run(&mut step)?.memory_changes.push(change);
        }
        step.emit(&journal.origin.request, EventKind::ToolResult(result.clone()));
        for record in [Record::ToolCall { call, result: ToolResult { output: whole, ..result.clone() } }]
            .into_iter()
            .chain(record)
        {
            self.agent
                .audit
                .record(&mut step, Some(&self.thread.id), &journal.origin, Some(&journal.key), record)
                .await?;
        }
        self.append(&mut step, Entry::Tool(result)).await?;
        self.commit(step).await
    }
}
