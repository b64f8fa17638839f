//! OpenAI's Responses API, for a client that has nothing stored on the server.

mod writer;

use serde_json::Value;

pub(super) use self::writer::Writer;
use super::prompt::{Prompt, Turn, list, string, text_of, turn};
use crate::support::call::Call;

/// What chat completions take, and this does not.
const FOREIGN: [&str; 5] = ["messages", "max_tokens", "max_completion_tokens", "reasoning_effort", "response_format"];
const SEALED: &str = "sealed-thought";

pub(super) fn read(call: Call) -> Result<Prompt, String> {
    let body = &call.body;
    if let Some(name) = FOREIGN.into_iter().find(|name| body.get(*name).is_some()) {
        return Err(format!("Unsupported parameter: '{name}'."));
    }
    if !body["stream_options"]["include_usage"].is_null() {
        return Err("Unknown parameter: 'stream_options.include_usage'.".to_owned());
    }
    if call.int("max_output_tokens").is_some_and(|limit| limit < 16) {
        return Err("Invalid 'max_output_tokens': integer below minimum value.".to_owned());
    }
    let mut system: Vec<String> = body["instructions"].as_str().map(str::to_owned).into_iter().collect();
    let mut turns = Vec::new();
    let items = list(&body["input"]);
    for (index, item) in items.iter().enumerate() {
        match item["type"].as_str().unwrap_or("message") {
            "message" if item["role"] == "system" || item["role"] == "developer" => {
                system.push(text_of(&item["content"]));
            }
            "message" => turns.push(read_message(item)?),
            "reasoning" => check_reasoning(item, items.get(index + 1))?,
            "function_call" => read_call(item, &mut turns)?,
            "function_call_output" => turns.push(turn("tool", &item["output"], vec![string(&item["call_id"])])),
            other => return Err(format!("Invalid value: '{other}'.")),
        }
    }
    let names = list(&body["tools"]).iter().map(|tool| tool["name"].as_str().map(str::to_owned));
    let tools = names.collect::<Option<Vec<String>>>().ok_or("Missing required parameter: 'tools[0].name'.")?;
    Prompt::new(call, system.join("\n"), turns, tools)
}

fn read_message(item: &Value) -> Result<Turn, String> {
    let (role, content) = (string(&item["role"]), &item["content"]);
    let kinds = match role.as_str() {
        "user" => ["input_text", "input_image"],
        "assistant" => ["output_text", "refusal"],
        other => return Err(format!("{other:?} is not a role")),
    };
    if let Some(name) = ["tool_calls", "reasoning_content"].into_iter().find(|name| item.get(*name).is_some()) {
        return Err(format!("Unknown parameter: 'input[].{name}'."));
    }
    for part in list(content) {
        if !kinds.iter().any(|kind| part["type"] == *kind) || part["image_url"].is_object() {
            return Err(format!("Invalid value: {}. Supported values are: {kinds:?}.", part["type"]));
        }
    }
    Ok(turn(&role, content, Vec::new()))
}

fn check_reasoning(item: &Value, next: Option<&Value>) -> Result<(), String> {
    let id =
        item["id"].as_str().filter(|_| item["summary"].is_array()).ok_or("a reasoning item needs id and summary")?;
    if item["encrypted_content"] != SEALED {
        return Err(format!("The encrypted content for item {id} could not be verified."));
    }
    if next.is_none_or(|next| next["type"] != "function_call" && next["role"] != "assistant") {
        return Err(format!("Item '{id}' of type 'reasoning' was provided without its required following item."));
    }
    Ok(())
}

/// Each call is an item of its own, but they belong to the turn of the text before them.
fn read_call(item: &Value, turns: &mut Vec<Turn>) -> Result<(), String> {
    if item["id"].as_str().is_some_and(|id| !id.starts_with("fc")) {
        return Err("Invalid 'input[].id': expected an ID that begins with 'fc'.".to_owned());
    }
    let arguments = string(&item["arguments"]);
    serde_json::from_str::<Value>(&arguments).map_err(|_| format!("the arguments {arguments:?} are not JSON"))?;
    let id = string(&item["call_id"]);
    match turns.last_mut() {
        Some(last) if last.role == "assistant" => last.call_ids.push(id),
        _ => turns.push(turn("assistant", &Value::Null, vec![id])),
    }
    Ok(())
}
