//! Clarifications and interrupts as questions and approvals, and the replies that each kind expects.

use super::{Message, State, items, text, tool_call};
use crate::chat::{Ask, Interrupt, Response, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const YES: &[&str] = &["yes", "y", "approve", "accept", "allow", "confirm"];
const NO: &[&str] = &["no", "n", "reject", "deny", "cancel"];
const SHELLS: &[&str] = &["bash", "shell"];

/// DeerFlow's clarification, which ends its run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    text: String,
    request_id: String,
    options: Vec<Choice>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Choice {
    id: String,
    label: String,
    value: String,
}

/// A graph's `interrupt()`.
#[derive(Clone, Debug)]
pub(super) struct Waiting {
    id: String,
    value: Value,
    node: String,
}

pub struct Paused {
    pub interrupt: Interrupt,
    /// The graph's own words about an approval.
    pub remark: String,
    pub held_calls: Vec<String>,
}

/// Kept in [`Interrupt::token`].
#[derive(Serialize, Deserialize)]
struct Token {
    /// The thread's last message at the pause.
    after: String,
    /// Set where several interrupts wait, and the reply must say which it is for.
    target: Option<String>,
    expects: Expects,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expects {
    Clarification(Question),
    /// DeerFlow's approval: a response for each call and its request id.
    Responses(Vec<(String, String)>),
    /// LangChain's human-in-the-loop middleware: so many decisions.
    Decisions(usize),
    Either {
        yes: Value,
        no: Value,
    },
    Text,
    /// A breakpoint before the tools. Any reply runs them, so a rejection is a new message.
    Breakpoint,
}

pub enum Resumption {
    /// The value of `command.resume`.
    Command(Value),
    Message {
        text: String,
        extras: Map<String, Value>,
    },
}

impl Question {
    /// `whole` is the ready-made text, which also lists the options or a form's fields.
    pub(super) fn read(request: &Value, whole: String) -> Self {
        let choice =
            |one: &Value| Choice { id: text(&one["id"]), label: text(&one["label"]), value: text(&one["value"]) };
        let options: Vec<_> =
            items(&request["options"]).iter().map(choice).filter(|one| !one.label.is_empty()).collect();
        let short = format!("{}\n\n{}", text(&request["context"]), text(&request["question"])).trim().to_owned();
        let words = if options.is_empty() || short.is_empty() { whole } else { short };
        Self { text: words, request_id: text(&request["request_id"]), options }
    }

    fn answer(&self, words: &str, option: Option<usize>) -> Resumption {
        let choice = option.and_then(|index| self.options.get(index));
        let words = choice.map(|choice| &*choice.value).filter(|value| !value.is_empty()).unwrap_or(words);
        let mut reply = json!({
            "version": 1,
            "kind": "human_input_response",
            "source": "ask_clarification",
            "request_id": self.request_id,
            "response_kind": if choice.is_some() { "option" } else { "text" },
            "value": words,
        });
        if let Some(choice) = choice {
            reply["option_id"] = json!(choice.id);
        }
        let extras = (!self.request_id.is_empty()).then(|| ("human_input_response".to_owned(), reply));
        Resumption::Message { text: words.to_owned(), extras: extras.into_iter().collect() }
    }
}

impl Waiting {
    pub(super) fn read(interrupt: &Value, node: String) -> Self {
        Self { id: text(&interrupt["id"]), value: interrupt["value"].clone(), node }
    }

    pub(super) fn is_deerflow_approval(&self) -> bool {
        self.value["kind"] == "hitl_approval"
    }

    /// What to ask, the words that go with an approval, and the reply that the graph expects.
    fn interpret(&self, open_calls: Vec<ToolCall>) -> (Asked, Expects) {
        let value = &self.value;
        if self.is_deerflow_approval() {
            let actions = items(&value["actions"]);
            // The summary may be shortened, and whoever decides must see all of it.
            let call = |action: &Value| {
                let whole = open_calls.iter().find(|call| action["tool_call_id"] == call.id).cloned();
                whole.unwrap_or_else(|| {
                    tool_call(&action["tool_call_id"], &action["tool_name"], &action["args_summary"])
                })
            };
            let ids = actions.iter().map(|action| (text(&action["tool_call_id"]), text(&action["request_id"])));
            return (
                Asked::Calls(actions.iter().map(call).collect(), String::new()),
                Expects::Responses(ids.collect()),
            );
        }
        if let Some(requests) = value["action_requests"].as_array() {
            let call = |request: &Value| {
                let same =
                    open_calls.iter().find(|call| request["name"] == call.name && request["args"] == call.arguments);
                same.cloned().unwrap_or_else(|| tool_call(&json!(self.id), &request["name"], &request["args"]))
            };
            return (
                Asked::Calls(requests.iter().map(call).collect(), String::new()),
                Expects::Decisions(requests.len()),
            );
        }
        let words = value.as_str().or(value["question"].as_str()).unwrap_or_default().trim().to_owned();
        let options: Vec<_> = items(&value["options"]).iter().filter_map(Value::as_str).map(str::to_owned).collect();
        let among = |wanted: &[&str]| options.iter().find(|option| wanted.contains(&&*option.to_lowercase()));
        let expects = match (among(YES), among(NO)) {
            (Some(yes), Some(no)) if options.len() == 2 => Expects::Either { yes: json!(yes), no: json!(no) },
            _ if !words.is_empty() => return (Asked::Question(words, options), Expects::Text),
            _ => Expects::Either { yes: json!(true), no: json!(false) },
        };
        // With several calls open, only the interrupt's own value says what is being asked.
        let described = tool_call(&json!(self.id), &json!(self.node), value);
        let calls = if open_calls.len() == 1 && !words.is_empty() { open_calls } else { vec![described] };
        (Asked::Calls(calls, words), expects)
    }
}

enum Asked {
    Calls(Vec<ToolCall>, String),
    Question(String, Vec<String>),
}

impl State {
    /// What the thread waits for, after a run that succeeded.
    pub fn pause(&self) -> Option<Paused> {
        self.asked_pause().or_else(|| {
            let calls = Some(self.open_calls()).filter(|calls| self.is_unfinished && !calls.is_empty())?;
            Some(self.paused(Asked::Calls(calls, String::new()), Expects::Breakpoint, None))
        })
    }

    pub(super) fn asked_pause(&self) -> Option<Paused> {
        if let Some(waiting) = self.waiting.first() {
            let (asked, expects) = waiting.interpret(self.open_calls());
            return Some(self.paused(asked, expects, (self.waiting.len() > 1).then(|| waiting.id.clone())));
        }
        let mut last_results =
            self.messages.iter().rev().take_while(|message| matches!(message.role, super::Role::Tool { .. }));
        let question = last_results.find_map(Message::question)?;
        let labels = question.options.iter().map(|choice| choice.label.clone()).collect();
        Some(self.paused(
            Asked::Question(question.text.clone(), labels),
            Expects::Clarification(question.clone()),
            None,
        ))
    }

    fn paused(&self, asked: Asked, expects: Expects, target: Option<String>) -> Paused {
        let after = self.messages.last().map(|message| message.id.clone()).unwrap_or_default();
        let token = json!(Token { after, target, expects });
        let (ask, remark, held_calls) = match asked {
            Asked::Question(text, options) => (Ask::Question { text, options }, String::new(), Vec::new()),
            Asked::Calls(calls, remark) => {
                let admin_only = calls.iter().any(|call| SHELLS.contains(&&*call.name));
                let held_calls = calls.iter().map(|call| call.id.clone()).collect();
                (Ask::Approval { call: as_one(calls), admin_only }, remark, held_calls)
            }
        };
        Paused { interrupt: Interrupt { ask, token }, remark, held_calls }
    }
}

/// The gateway wants all calls of a pause decided at once, so one card shows them all.
fn as_one(mut calls: Vec<ToolCall>) -> ToolCall {
    if calls.len() == 1 {
        return calls.remove(0);
    }
    ToolCall {
        id: calls.first().map(|call| call.id.clone()).unwrap_or_default(),
        name: calls.iter().map(|call| &*call.name).collect::<Vec<_>>().join(", "),
        arguments: calls.iter().map(|call| json!({"tool": call.name, "arguments": call.arguments})).collect(),
        provider_fields: Map::new(),
    }
}

pub(super) fn pause_anchor(interrupt: &Interrupt) -> String {
    Token::deserialize(&interrupt.token).map(|token| token.after).unwrap_or_default()
}

/// `None` if the pause was made by another kind of gateway.
pub fn resumption(interrupt: &Interrupt, response: &Response) -> Option<Resumption> {
    let Token { target, expects, .. } = Token::deserialize(&interrupt.token).ok()?;
    let is_approved = *response == Response::Approved;
    let (words, option) = match response {
        Response::Answered { text, option } => (Some(&**text), *option),
        Response::Rejected { reason } => (reason.as_deref(), None),
        Response::Approved => (None, None),
    };
    let verdict = if is_approved { "approve" } else { "reject" };
    let with_reason = |mut reply: Value, field: &str| {
        if let Some(reason) = words {
            reply[field] = json!(reason);
        }
        reply
    };
    let value = match expects {
        Expects::Clarification(question) => return Some(question.answer(words.unwrap_or_default(), option)),
        Expects::Breakpoint if !is_approved => {
            let text = format!("I do not approve that tool call. {}", words.unwrap_or_default()).trim_end().to_owned();
            return Some(Resumption::Message { text, extras: Map::new() });
        }
        Expects::Breakpoint => json!(verdict),
        Expects::Responses(ids) => {
            let reply = |(call, request)| json!({"tool_call_id": call, "request_id": request, "option_id": verdict});
            json!({"responses": ids.into_iter().map(|ids| with_reason(reply(ids), "value")).collect::<Value>()})
        }
        Expects::Decisions(count) => {
            json!({"decisions": vec![with_reason(json!({"type": verdict}), "message"); count]})
        }
        Expects::Either { yes, .. } if is_approved => yes,
        Expects::Either { no, .. } => no,
        Expects::Text => json!(words.unwrap_or_default()),
    };
    Some(Resumption::Command(match target {
        Some(id) => json!({id: value}),
        None => value,
    }))
}
