//! The audit record: one hash chain for each thread, written in the transaction of the thing that it records.

mod chain;
mod format;

pub use chain::{Flaw, Reader, chains, records, verify};

use crate::{
    chat::{GatewayId, Pause, RunKey, Schedule, ScheduleId, ThreadId, Time, ToolCall, ToolResult, UserId},
    config::Settings,
    store::{AuditRow, ChainLink, Origin, Result, Step},
};
use format::{Actor, Event, Line};
use serde_json::Value;
use std::{collections::HashMap, sync::Arc};

/// The chain of the decisions and changes that belong to no thread.
const ACCESS_CHAIN: &str = "access";

#[derive(Clone, Debug)]
pub enum Record {
    /// `prompt` is the agent's last visible text before the message.
    Turn {
        prompt: Option<String>,
        message: String,
    },
    Response {
        pause: Box<Pause>,
        response: String,
    },
    ToolCall {
        call: ToolCall,
        result: ToolResult,
    },
    Goal {
        change: String,
        objective: String,
    },
    Access {
        decision: &'static str,
        subject: UserId,
    },
    /// Without the task, since its chain outlasts `/forget`.
    Schedule {
        change: &'static str,
        id: ScheduleId,
        owner: UserId,
    },
    Delegation(Delegation),
}

impl Record {
    pub fn of_schedule(change: &'static str, schedule: &Schedule) -> Self {
        Self::Schedule { change, id: schedule.id.clone(), owner: schedule.owner.id.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Delegation {
    /// The id of the `task` call.
    pub id: String,
    pub subagent_type: String,
    pub started_at: Time,
    pub ended_at: Time,
    pub succeeded: bool,
    pub input: Side,
    pub output: Side,
    pub error: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Side {
    Valid(Value),
    Invalid { raw: String, errors: Vec<String> },
}

#[derive(Clone)]
pub struct Audit {
    is_enabled: bool,
    /// What the records call the agent of each gateway.
    agent_names: Arc<HashMap<GatewayId, String>>,
}

impl Audit {
    pub fn new(settings: &Settings) -> Self {
        let names = settings.all_gateways().map(|(id, _)| (id.clone(), settings.agent_name(&id).to_owned()));
        Self { is_enabled: settings.audit.enabled, agent_names: Arc::new(names.collect()) }
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// Adds to a thread's chain, or without one to the chain `access`. Does nothing while audit is off.
    pub async fn record(
        &self,
        step: &mut Step,
        chain: Option<&ThreadId>,
        actor: &Origin,
        run: Option<&RunKey>,
        record: Record,
    ) -> Result<()> {
        if !self.is_enabled {
            return Ok(());
        }
        self.append(step, chain, Some(actor), run, record.into()).await
    }

    /// Replaces the records of each of the conversation's threads with a tombstone, even if audit is off by now.
    pub async fn forget(&self, step: &mut Step, actor: Option<&Origin>) -> Result<()> {
        for (chain, newest) in step.own_chains().await? {
            if !newest.is_some_and(|body| chain::is_tombstone(&body)) {
                let removed = step.empty_chain(&chain).await?;
                self.append(step, Some(&ThreadId::new(chain)), actor, None, Event::tombstone(removed)).await?;
            }
        }
        Ok(())
    }

    async fn append(
        &self,
        step: &mut Step,
        thread: Option<&ThreadId>,
        actor: Option<&Origin>,
        run: Option<&RunKey>,
        event: Event,
    ) -> Result<()> {
        let chain = thread.map_or(ACCESS_CHAIN, |thread| thread);
        let head = step.lock_chain(chain, thread.is_some()).await?;
        let conversation = &step.conversation;
        let current = conversation.thread.as_ref().filter(|current| Some(&current.id) == thread);
        let gateway = conversation.gateway();
        let (seq, usual_name) = (head.seq + 1, self.agent_names.get(&gateway).map_or(&*gateway, String::as_str));
        let body = serde_json::to_string(&Line {
            agent_name: current.and_then(|thread| thread.on_gateway.agent.as_deref()).unwrap_or(usual_name),
            event: event.name,
            subagent_type: event.subagent_type,
            run_id: run,
            delegation_id: event.delegation_id,
            start_time: event.started_at.rfc3339(),
            detail: event.detail,
            actor: actor.map(Actor::from),
            conversation: &conversation.id,
            chain,
            seq,
            prev_hash: &head.hash,
        })?;
        step.extend_chain(chain, AuditRow { link: ChainLink { seq, hash: chain::hash(&body) }, body }).await
    }
}
