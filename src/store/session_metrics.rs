//! A session's running totals, kept as its events are emitted so that reading them reads no event.

use crate::chat::{EventKind, RequestId, clip};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, time::Duration};

/// A model can make up any number of tool names, of any length.
const MOST_TOOLS: usize = 100;
const LONGEST_NAME: usize = 100;
const OTHER_TOOLS: &str = "other";
/// Far more than can be under way at once in one session.
const MOST_RUNNING: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SessionMetrics {
    /// Of the requests that ran the agent.
    pub responses: Timings,
    pub tools: BTreeMap<String, Timings>,
    /// By code.
    pub errors: BTreeMap<String, u64>,
    /// The requests that have run the agent, and are not done.
    running: Vec<RequestId>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Timings {
    pub count: u32,
    pub total: Duration,
    pub longest: Duration,
}

impl Timings {
    fn add(&mut self, took: Duration) {
        self.count = self.count.saturating_add(1);
        self.total = self.total.saturating_add(took);
        self.longest = self.longest.max(took);
    }
}

impl SessionMetrics {
    pub(super) fn record(&mut self, request: &RequestId, event: &EventKind) {
        match event {
            EventKind::Started if !self.running.contains(request) => {
                self.running.insert(0, request.clone());
                self.running.truncate(MOST_RUNNING);
            }
            EventKind::Done { took, .. } if self.running.contains(request) => {
                self.running.retain(|running| running != request);
                self.responses.add(*took);
            }
            EventKind::Error { failure, .. } => *self.errors.entry(failure.code()).or_default() += 1,
            EventKind::ToolResult(result) => {
                let name = clip(&result.name, LONGEST_NAME);
                let has_room = self.tools.len() < MOST_TOOLS || self.tools.contains_key(&name);
                self.tools.entry(if has_room { name } else { OTHER_TOOLS.to_owned() }).or_default().add(result.took);
                if !result.success {
                    *self.errors.entry("TOOL_ERROR".to_owned()).or_default() += 1;
                }
            }
            _ => {}
        }
    }
}
