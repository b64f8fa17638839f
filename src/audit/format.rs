//! A record as JSON. Other tools read these, so the fields keep their order, and empty ones are left out.

use super::{Delegation, Record, Side};
use crate::{
    chat::{Ask, ChannelId, ConversationId, Pause, PauseId, RunKey, Time, UserId},
    config::scrub,
    store::Origin,
};
use serde::{Serialize, Serializer};
use serde_json::Value;

pub const TOMBSTONE: &str = "thread.forgotten";

#[derive(Serialize)]
pub struct Line<'a> {
    pub agent_name: &'a str,
    pub event: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent_type: Option<Clean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<&'a RunKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegation_id: Option<Clean>,
    pub start_time: String,
    #[serde(flatten)]
    pub detail: Fields,
    #[serde(flatten)]
    pub actor: Option<Actor<'a>>,
    pub conversation: &'a ConversationId,
    pub chain: &'a str,
    pub seq: i64,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub prev_hash: &'a str,
}

#[derive(Serialize)]
pub struct Actor<'a> {
    actor: &'a UserId,
    actor_name: Clean,
    channel: &'a ChannelId,
}

impl<'a> From<&'a Origin> for Actor<'a> {
    fn from(Origin { sender, address, .. }: &'a Origin) -> Self {
        Self { actor: &sender.id, actor_name: Clean::new(sender.name.as_str()), channel: &address.channel }
    }
}

/// A value that holds no secret. Each string is scrubbed before JSON's escapes could disguise one.
#[derive(Serialize)]
pub struct Clean(Value);

impl Clean {
    fn new(value: impl Into<Value>) -> Self {
        fn clean(value: Value) -> Value {
            match value {
                Value::String(text) => scrub(&text).into(),
                Value::Array(items) => items.into_iter().map(clean).collect(),
                Value::Object(map) => {
                    map.into_iter().map(|(key, value)| (scrub(&key).into_owned(), clean(value))).collect()
                }
                other => other,
            }
        }
        Self(clean(value.into()))
    }
}

/// An event's own fields, in order.
#[derive(Default)]
pub struct Fields(Vec<(&'static str, Clean)>);

impl Fields {
    fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        let value = value.into();
        if !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()) {
            self.0.push((name, Clean::new(value)));
        }
        self
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

pub struct Event {
    pub name: &'static str,
    pub started_at: Time,
    pub subagent_type: Option<Clean>,
    pub delegation_id: Option<Clean>,
    pub detail: Fields,
}

impl Event {
    fn new(name: &'static str, detail: Fields) -> Self {
        Self { name, started_at: Time::now(), subagent_type: None, delegation_id: None, detail }
    }

    pub fn tombstone(removed: u64) -> Self {
        Self::new(TOMBSTONE, Fields::default().with("removed", removed))
    }
}

impl From<Record> for Event {
    fn from(record: Record) -> Self {
        let fields = Fields::default();
        match record {
            Record::Turn { prompt, message } => {
                Self::new("user.turn", fields.with("prompt", prompt).with("message", message))
            }
            Record::Response { pause, response } => Self::new("user.response", response_fields(*pause, response)),
            Record::ToolCall { call, result } => {
                let fields = fields
                    .with("tool_name", call.name)
                    .with("tool_call_id", call.id)
                    .with("duration_ms", result.took.as_millis() as u64)
                    .with("status", status(result.success))
                    .with("arguments", call.arguments)
                    .with("result", result.output);
                Self { started_at: Time::now() - result.took, ..Self::new("tool.call", fields) }
            }
            Record::Goal { change, objective } => {
                Self::new("goal.change", fields.with("change", change).with("objective", objective))
            }
            Record::Access { decision, subject } => {
                Self::new("access.decision", fields.with("decision", decision).with("subject", &*subject))
            }
            Record::Schedule { change, id, owner } => {
                let fields = fields.with("change", change).with("schedule_id", &*id).with("subject", &*owner);
                Self::new("schedule.change", fields)
            }
            Record::Delegation(delegation) => delegation.into(),
        }
    }
}

fn response_fields(Pause { id, interrupt, .. }: Pause, response: String) -> Fields {
    let context = |id: &PauseId| serde_json::json!({ "interrupt_id": id });
    let (kind, prompt, options, context) = match interrupt.ask {
        Ask::Question { text, options } => ("choice", text, options, context(&id)),
        Ask::Approval { call, .. } => {
            let options = ["approve", "reject", "always_approve", "always_reject"].map(str::to_owned).into();
            let (prompt, mut context) = (format!("{} {}", call.name, Clean::new(call.arguments).0), context(&id));
            context["tool_name"] = call.name.into();
            ("approval", prompt, options, context)
        }
    };
    let fields = Fields::default().with("kind", kind).with("prompt", prompt).with("options", options);
    fields.with("response", response).with("context", context)
}

impl From<Delegation> for Event {
    fn from(
        Delegation { id, subagent_type, started_at, ended_at, succeeded, input, output, error }: Delegation,
    ) -> Self {
        let open = |side| match side {
            Side::Valid(value) => (Some(value), None, Vec::new()),
            Side::Invalid { raw, errors } => (None, Some(raw), errors),
        };
        let ((input, raw_input, input_errors), (output, raw_output, output_errors)) = (open(input), open(output));
        let detail = Fields::default()
            .with("end_time", ended_at.rfc3339())
            .with("duration_ms", ended_at.since(started_at).as_millis() as u64)
            .with("status", status(succeeded))
            .with("input_valid", input.is_some())
            .with("output_valid", output.is_some())
            .with("input_errors", input_errors)
            .with("output_errors", output_errors)
            .with("input", input)
            .with("output", output)
            .with("error", error)
            .with("task_description_raw", raw_input)
            .with("result_raw", raw_output);
        let subagent_type = if subagent_type.is_empty() { "unknown".to_owned() } else { subagent_type };
        let (subagent_type, delegation_id) = (Some(Clean::new(subagent_type)), Some(Clean::new(id)));
        Self { name: "subagent.delegation", started_at, subagent_type, delegation_id, detail }
    }
}

fn status(succeeded: bool) -> &'static str {
    if succeeded { "ok" } else { "failed" }
}
