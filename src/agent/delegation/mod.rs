//! The `task` tool: a subagent works in a context of its own, in the same loop and behind the same gate.

mod block;
mod subagents;

pub use subagents::Subagents;

use super::{
    notes::{Frame, Notes},
    run::Runner,
    tools::{Output, TASK_TOOL},
};
use crate::{
    audit::{Delegation, Record, Side},
    chat::*,
    store::Result,
};
use block::{Report, Schema};
use serde::Deserialize;
use std::time::Duration;

impl Runner<'_> {
    pub async fn start_task(&mut self, call: ToolCall, name: String, description: String) -> Result<()> {
        let problem = match self.agent.subagents.get(&name) {
            None => Some(format!(
                "There is no subagent named {name}. There are: {}.",
                self.agent.subagents.names().join(", ")
            )),
            Some(subagent) => block::input(&description, &name, subagent.input.as_ref())
                .err()
                .filter(|_| is_binding(&description, subagent.input.as_ref()))
                .map(|errors| format!("The subagent did not start. Its input block is invalid: {}", errors.join(", "))),
        };
        if let Some(problem) = problem {
            return self.settle(call, Output::failure(problem), Duration::ZERO, None).await;
        }
        (self.request.progress)(Progress::Tool(TASK_TOOL.to_owned()));
        let entries = vec![Entry::User(Prompt::text(description))];
        self.notes.frames.push(Frame { call, subagent: name, started_at: Time::now(), entries });
        self.save_notes().await
    }

    /// Ends the innermost subagent with its answer, or with the reason that it has none.
    pub async fn finish_task(&mut self, answer: Result<String, String>) -> Result<()> {
        let Some(Frame { call, subagent, started_at, .. }) = self.notes.frames.pop() else { return Ok(()) };
        let took = Time::now().since(started_at);
        let text = match answer {
            Ok(text) => text,
            Err(reason) => return self.settle(call, Output::failure(reason), took, None).await,
        };
        let schema = self.agent.subagents.get(&subagent).and_then(|subagent| subagent.output.as_ref());
        let (output, side, error) = match block::output(&text, &subagent, schema) {
            Ok(Report::Done(value)) => (Output::from(text), Side::Valid(value), None),
            Ok(Report::Failed(error)) => (Output::failure(text), Side::Valid(serde_json::Value::Null), Some(error)),
            Err(errors) if is_binding(&text, schema) => {
                let error = format!("The subagent's output block is invalid: {}", errors.join(", "));
                let output = Output::failure(format!("{error}\n\nIt answered:\n{text}"));
                (output, Side::Invalid { raw: text, errors }, Some(error))
            }
            Err(errors) => (Output::from(text.clone()), Side::Invalid { raw: text, errors }, None),
        };
        let record = self
            .notes
            .frames
            .is_empty()
            .then(|| Record::Delegation(delegation(&call, self.input_schema(&call), took, side, error)));
        self.settle(call, output, took, record).await
    }

    /// The record of a `task` call that got no answer from a subagent.
    pub fn unanswered_delegation(&self, call: &ToolCall, took: Duration, reason: &str) -> Delegation {
        unanswered(call, self.input_schema(call), took, reason)
    }

    fn input_schema(&self, call: &ToolCall) -> Option<&Schema> {
        self.agent.subagents.get(subagent_name(call))?.input.as_ref()
    }
}

/// The record of the subagent that was waiting in a pause that will never be answered, if one was.
pub fn dropped_delegation(interrupt: &Interrupt) -> Option<Delegation> {
    let Frame { call, started_at, .. } = Notes::deserialize(&interrupt.token).ok()?.frames.into_iter().next()?;
    // Its input met the schema when it started.
    Some(unanswered(&call, None, Time::now().since(started_at), "It was waiting for a person, and got no answer."))
}

fn subagent_name(call: &ToolCall) -> &str {
    call.arguments["subagent_type"].as_str().unwrap_or("unknown")
}

fn unanswered(call: &ToolCall, schema: Option<&Schema>, took: Duration, reason: &str) -> Delegation {
    let output = Side::Invalid { raw: reason.to_owned(), errors: vec![block::MISSING.to_owned()] };
    delegation(call, schema, took, output, Some(reason.to_owned()))
}

fn delegation(
    call: &ToolCall,
    schema: Option<&Schema>,
    took: Duration,
    output: Side,
    error: Option<String>,
) -> Delegation {
    let name = subagent_name(call);
    let description = call.arguments["description"].as_str().unwrap_or_default();
    let input = block::input(description, name, schema);
    let ended_at = Time::now();
    Delegation {
        id: call.id.clone(),
        subagent_type: name.to_owned(),
        started_at: ended_at - took,
        ended_at,
        succeeded: error.is_none(),
        input: input.map_or_else(|errors| Side::Invalid { raw: description.to_owned(), errors }, Side::Valid),
        output,
        error,
    }
}

/// Without a schema, plain words will do; but a block that is there must be right.
fn is_binding(text: &str, schema: Option<&Schema>) -> bool {
    schema.is_some() || block::is_present(text)
}
