//! A model in each agent's own protocol, which gets the answer wrong, and then right. It answers by content, since agents
//! make requests of their own in between.

use super::met;
use axum::{
    Router,
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone)]
pub struct Provider {
    pub url: String,
    file: PathBuf,
    /// The prompts that have had their call.
    acted_on: Arc<Mutex<HashSet<&'static str>>>,
    strays: Arc<Mutex<Vec<String>>>,
    tools: Arc<Mutex<Vec<String>>>,
}

enum Move {
    Say(String),
    Write,
    Run,
}

impl Provider {
    pub async fn start(project: &Path) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, (acted_on, strays)) = (format!("http://{}", listener.local_addr().unwrap()), Default::default());
        let provider = Self { url, file: project.join("answer.txt"), acted_on, strays, tools: Arc::default() };
        let served = provider.clone();
        let router = Router::new().fallback(async move |uri: Uri, body: String| served.answer(&uri, &body));
        tokio::spawn(axum::serve(listener, router).into_future());
        provider
    }

    /// Requests for other hosts.
    pub fn strays(&self) -> Vec<String> {
        self.strays.lock().clone()
    }

    /// Whether any request's list of tools had this in its JSON.
    pub fn was_offered(&self, words: &str) -> bool {
        self.tools.lock().iter().any(|tools| tools.contains(words))
    }

    fn choose(&self, body: &str) -> Move {
        let has_tools = serde_json::from_str::<Value>(body).is_ok_and(|body| !body["tools"][0].is_null());
        self.tools.lock().extend(serde_json::from_str::<Value>(body).map(|body| body["tools"].to_string()));
        let prompts = [("cannot change it", Move::Run), ("now been approved", Move::Write), ("Work out", Move::Write)];
        match prompts.into_iter().find(|(words, _)| body.contains(words)) {
            _ if !has_tools => Move::Say("A title".to_owned()),
            _ if body.contains("You check goals") => Move::Say(met("+42").to_string()),
            _ if body.contains("You write goals") => {
                Move::Say(json!({"criteria": ["It is 42"], "limits": []}).to_string())
            }
            Some((words, call)) if self.acted_on.lock().insert(words) => call,
            _ => Move::Say("I have put it in the file.".to_owned()),
        }
    }

    fn answer(&self, uri: &Uri, body: &str) -> Response {
        self.strays.lock().extend(uri.host().filter(|host| *host != "127.0.0.1").map(str::to_owned));
        let (id, file, run) = (format!("call_{}", fastrand::u32(..)), &self.file, "echo 42 > answer.txt");
        let pick = |write: (&'static str, Value), run: (&'static str, Value)| match self.choose(body) {
            Move::Say(text) => Err(text),
            Move::Write => Ok(write),
            Move::Run => Ok(run),
        };
        let (written, ran) =
            (json!({"file_path": file, "content": "41\n"}), json!({"command": run, "description": "Mend it"}));
        let events = match uri.path() {
            "/v1/messages" => anthropic(&id, pick(("Write", written), ("Bash", ran))),
            "/v1/chat/completions" => {
                chat(&id, pick(("write", json!({"filePath": file, "content": "41\n"})), ("bash", ran)))
            }
            "/v1/responses" => {
                let call = |line| {
                    (
                        "exec_command",
                        json!({"cmd": line, "sandbox_permissions": "require_escalated", "justification": "To write"}),
                    )
                };
                responses(&id, pick(call("echo 41 > answer.txt"), call(run)))
            }
            path if path.ends_with(":streamGenerateContent") => {
                gemini(pick(("write_file", written), ("run_shell_command", ran)))
            }
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        let event = |data: &Value| format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or("message"));
        let stream =
            events.iter().map(|data| if data["type"].is_null() { format!("data: {data}\n\n") } else { event(data) });
        ([("content-type", "text/event-stream")], stream.collect::<String>()).into_response()
    }
}

/// A tool's name with its arguments, or else text.
type Said = Result<(&'static str, Value), String>;

fn anthropic(id: &str, said: Said) -> Vec<Value> {
    let (block, delta, stop) = match said {
        Ok((name, input)) => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        Err(text) => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn"),
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 10});
    let message = json!({"id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn chat(id: &str, said: Said) -> Vec<Value> {
    let (delta, finish) = match said {
        Ok((name, input)) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            (json!({"tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}), "tool_calls")
        }
        Err(text) => (json!({"content": text}), "stop"),
    };
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
    vec![json!({"id": id, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}], "usage": usage})]
}

fn responses(id: &str, said: Said) -> Vec<Value> {
    let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
    let item = match said {
        Ok((name, input)) => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
        Err(text) => {
            let message = |text: &str| json!({"type": "message", "id": format!("msg_{id}"), "role": "assistant", "content": [{"type": "output_text", "text": text}]});
            events.push(json!({"type": "response.output_item.added", "item": message("")}));
            events.push(json!({"type": "response.output_text.delta", "delta": text}));
            message(&text)
        }
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 10, "total_tokens": 110});
    events.push(json!({"type": "response.output_item.done", "item": item}));
    events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
    events
}

fn gemini(said: Said) -> Vec<Value> {
    let part = said.map_or_else(
        |text| json!({"text": text}),
        |(name, args)| json!({"functionCall": {"name": name, "args": args}}),
    );
    let usage = json!({"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110});
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ]
}
