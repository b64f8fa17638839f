//! The records of a run and of a goal.

use super::text;
use crate::{
    chat::{GoalState, Halt, Need, RunKey, Usage},
    gateway::{RemoteGoal, RunId},
};
use serde_json::Value;

/// Names in a run's metadata, which both gateways give back.
pub const KEY: &str = "goalpost_key";
pub const FILES_LOST: &str = "goalpost_files_lost";

#[derive(Clone, Debug)]
pub struct RunRecord {
    pub id: RunId,
    pub key: Option<RunKey>,
    pub status: RunStatus,
    pub lost_files: bool,
    /// Zero on LangGraph.
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunStatus {
    Active,
    /// Also a run that has paused for a person.
    Succeeded,
    Failed,
    /// The gateway died under it.
    Orphaned,
    TimedOut,
    Cancelled,
}

impl RunRecord {
    pub fn read(value: &Value) -> Option<Self> {
        let status = match value["status"].as_str().unwrap_or_default() {
            "success" | "waiting_for_input" => RunStatus::Succeeded,
            "error" if value["stop_reason"] == "orphan_recovered" => RunStatus::Orphaned,
            "error" => RunStatus::Failed,
            "timeout" => RunStatus::TimedOut,
            "interrupted" => RunStatus::Cancelled,
            _ => RunStatus::Active,
        };
        let tokens = |kind| value[kind].as_u64().unwrap_or_default();
        Some(Self {
            id: RunId(value["run_id"].as_str()?.to_owned()),
            key: value["metadata"][KEY].as_str().map(RunKey::new),
            status,
            lost_files: value["metadata"][FILES_LOST] == true,
            usage: Usage {
                prompt_tokens: tokens("total_input_tokens"),
                completion_tokens: tokens("total_output_tokens"),
                cost: 0.0,
            },
        })
    }

    /// Stands in for the record of a run that the gateway no longer knows.
    pub fn forgotten(id: RunId, was_stopped: bool) -> Self {
        let status = if was_stopped { RunStatus::Cancelled } else { RunStatus::Orphaned };
        Self { id, key: None, status, lost_files: false, usage: Usage::default() }
    }

    pub fn has_ended(&self) -> bool {
        self.status != RunStatus::Active
    }
}

pub fn goal(value: &Value) -> Option<RemoteGoal> {
    Some(RemoteGoal {
        objective: value["objective"].as_str()?.to_owned(),
        created_at: text(&value["created_at"]),
        continuations: value["continuation_count"].as_u64().and_then(|count| count.try_into().ok()).unwrap_or_default(),
        stood_down: value["last_evaluation"]["stand_down_reason"].as_str().map(stood_down),
    })
}

fn stood_down(reason: &str) -> GoalState {
    match reason {
        "max_continuations_reached" | "token_capped" | "recursion_capped" => GoalState::Paused(Halt::OutOfBudget),
        "no_progress_detected" | "loop_capped" => GoalState::Paused(Halt::NoProgress),
        "blocked:needs_user_input" => GoalState::NeedsYou(Need::Reply),
        "blocked:run_failed" | "no_durable_end_of_turn" => GoalState::Paused(Halt::RunFailed),
        _ if reason.starts_with("blocked:") => GoalState::Paused(Halt::Blocked),
        _ => GoalState::Paused(Halt::Unjudged),
    }
}
