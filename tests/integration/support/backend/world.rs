//! What the backend keeps.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};

use super::{Script, Started, catalog::Account, stream::Run};

type Responder = Box<dyn Fn(&Started) -> Script + Send>;

#[derive(Default)]
pub struct World {
    pub threads: HashMap<String, Thread>,
    pub scripts: VecDeque<Script>,
    pub otherwise: Option<Responder>,
    pub objectives: VecDeque<String>,
    pub accounts: HashMap<String, Account>,
    pub has_agents_api: bool,
    /// Authentication is off.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Thread {
    pub owner: String,
    pub messages: Vec<Value>,
    pub summary: Option<String>,
    /// The value of a pending `interrupt()`.
    pub interrupt: Option<Value>,
    pub goal: Value,
    /// By their paths in the sandbox.
    pub files: HashMap<String, Vec<u8>>,
    pub runs: Vec<Run>,
    pub checkpoint: u64,
}

pub fn fresh() -> String {
    uuid::Uuid::new_v4().to_string()
}

pub fn message(kind: &str, content: impl Into<Value>) -> Value {
    json!({"type": kind, "content": content.into(), "id": fresh(), "additional_kwargs": {}})
}

impl Thread {
    pub fn seeded(owner: &str, question: &str, answer: &str) -> Self {
        Self {
            owner: owner.to_owned(),
            messages: vec![message("human", question), message("ai", answer)],
            ..Self::default()
        }
    }

    pub fn is_busy(&self) -> bool {
        self.runs.last().is_some_and(Run::is_active)
    }

    pub fn orphan_runs(&mut self) {
        self.runs.iter().for_each(Run::orphan);
    }

    pub fn push(&mut self, message: Value) {
        self.checkpoint += 1;
        self.messages.push(message);
    }

    /// The ids of the tool calls that have no result.
    pub fn open_calls(&self) -> Vec<Value> {
        let calls = self.messages.iter().filter_map(|message| message["tool_calls"].as_array()).flatten();
        calls.filter(|call| self.messages.iter().all(|result| result["tool_call_id"] != call["id"])).cloned().collect()
    }

    pub fn values(&self) -> Value {
        json!({"messages": self.messages, "summary_text": self.summary, "goal": self.goal})
    }

    pub fn state(&self) -> Value {
        let task =
            |value| json!({"id": "task", "name": "tools", "interrupts": [{"id": "interrupt-1", "value": value}]});
        let tasks: Vec<_> = self.interrupt.iter().map(task).collect();
        let next: Vec<_> = tasks.iter().map(|task| &task["name"]).collect();
        json!({"values": self.values(), "next": next, "tasks": tasks, "metadata": {}, "checkpoint_id": self.checkpoint.to_string()})
    }
}
