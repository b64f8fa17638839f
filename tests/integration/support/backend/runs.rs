//! The routes of runs.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{
    Backend, Flavour, Script, Started,
    routes::{Reply, invalid, ok, refuse},
    stream::Run,
    world::{Thread, World, message},
};
use crate::support::{Call, Canned};

const DEERFLOW_FIELDS: &[&str] = &[
    "assistant_id",
    "input",
    "command",
    "metadata",
    "config",
    "context",
    "stream_mode",
    "multitask_strategy",
    "on_disconnect",
];

impl Backend {
    pub(super) fn create_run(&self, world: &mut World, call: &Call, id: &str, owner: &str) -> Reply {
        let body = &call.body;
        self.check_fields(body)?;
        let thread = world.thread(id, owner)?;
        let key = call.header("idempotency-key").filter(|_| self.flavour == Flavour::November).map(str::to_owned);
        if let Some(run) = thread.runs.iter().find(|run| key.is_some() && run.key == key) {
            return if run.body == *body { ok(run.record()) } else { Err(refuse(409, "Idempotency-Key already used")) };
        }
        if thread.is_busy() {
            return Err(refuse(409, format!("Thread {id} already has an active run")));
        }
        if self.flavour == Flavour::November {
            check_approval(thread, &body["command"]["resume"])?;
        }

        let run = Run::new(body.clone(), key, self.is_deerflow());
        thread.runs.last().inspect(|earlier| earlier.drop_events());
        thread.runs.push(run.clone());
        let content = body["input"]["messages"].as_array().and_then(|all| all.last()).map(|last| &last["content"]);
        let text = content.map(|content| content.as_str().map_or_else(|| content.to_string(), str::to_owned));
        let started = Started {
            thread: id.to_owned(),
            owner: owner.to_owned(),
            text: text.unwrap_or_default(),
            body: body.clone(),
        };
        let script =
            world.scripts.pop_front().or_else(|| world.otherwise.as_ref().map(|otherwise| otherwise(&started)));
        let mut script = script.unwrap_or_else(|| match body["command"].get("resume") {
            Some(value) => format!("resumed: {value}").as_str().into(),
            None => format!("echo: {}", started.text).as_str().into(),
        });
        let thread = world.thread(id, owner)?;
        if !script.drops_input {
            self.take_input(thread, &run);
        }
        if !self.is_deerflow() && !thread.open_calls().is_empty() {
            // As a provider does with a history in which a call has no result.
            script = Script::new().crash("BadRequestError");
        }
        if !owner.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            script = Script::new().crash("ValueError");
        }
        if self.is_deerflow() {
            let context = &body["context"];
            let user = context["user_id"].as_str().unwrap_or(owner);
            world.account(user).facts.push(started.text.clone());
            let agent = context["agent_name"].as_str().filter(|_| context["is_bootstrap"] != true);
            if agent.is_some_and(|agent| world.agents(user).iter().all(|known| known != agent)) {
                script = Script::new().crash("FileNotFoundError");
            }
        }
        self.runs.push(started);
        tokio::spawn(script.play(self.clone(), id.to_owned(), run.clone()));
        ok(run.record())
    }

    fn check_fields(&self, body: &Value) -> Result<(), Canned> {
        let fields = body.as_object().ok_or_else(|| invalid("body"))?;
        if body["assistant_id"] != self.assistant() {
            return Err(refuse(422, "Invalid assistant"));
        }
        // The real servers take other values, and would then queue a second run or cancel this one.
        if body["multitask_strategy"] != "reject" || body["on_disconnect"] != "continue" {
            return Err(invalid("multitask_strategy"));
        }
        if !self.is_deerflow() {
            let has_both = fields.contains_key("context") && !body["config"]["configurable"].is_null();
            return if has_both { Err(refuse(400, "Cannot specify both configurable and context")) } else { Ok(()) };
        }
        if let Some(unknown) = fields.keys().find(|field| !DEERFLOW_FIELDS.contains(&field.as_str())) {
            return Err(invalid(unknown));
        }
        match body["context"]["model_name"].as_str() {
            None | Some("swift" | "thorough") => Ok(()),
            Some(name) => Err(refuse(400, format!("Model '{name}' is not in the configured model allowlist"))),
        }
    }

    fn take_input(&self, thread: &mut Thread, run: &Run) {
        let was_paused = thread.interrupt.take().is_some();
        if let Some(decision) = run.body["command"].get("resume").filter(|_| was_paused) {
            for call in thread.open_calls() {
                thread.push(super::script::result(&call, &format!("decision={decision}")));
            }
        }
        for sent in run.body["input"]["messages"].as_array().into_iter().flatten() {
            let mut kept = message(sent["role"].as_str().unwrap(), "");
            for (field, value) in sent.as_object().unwrap().iter().filter(|(field, _)| *field != "role") {
                kept[field] = value.clone();
            }
            if self.is_deerflow() {
                kept["additional_kwargs"]["run_id"] = json!(run.id);
            }
            if self.is_deerflow() && thread.messages.is_empty() {
                let mut reminder = message("system", "<system-reminder>the date</system-reminder>");
                reminder["additional_kwargs"]["hide_from_ui"] = json!(true);
                reminder["id"] = kept["id"].take();
                kept["id"] = json!(format!("{}__user", reminder["id"].as_str().unwrap()));
                thread.push(reminder);
            }
            run.emit("messages", &json!([kept, {}]));
            thread.push(kept);
        }
    }

    pub(super) fn list_runs(&self, world: &mut World, call: &Call, id: &str, owner: &str) -> Reply {
        if self.is_deerflow() && !world.threads.contains_key(id) {
            return ok(json!([]));
        }
        let limit = if self.is_deerflow() { 100 } else { call.int("limit").unwrap_or(10) };
        ok(world.thread(id, owner)?.runs.iter().rev().take(limit as usize).map(Run::record).collect())
    }

    pub(super) fn on_run(
        &self,
        thread: &Thread,
        call: &Call,
        method: &str,
        id: &str,
        rest: &[&str],
    ) -> Result<Response, Canned> {
        let run =
            thread.runs.iter().rfind(|run| run.id == id).ok_or_else(|| refuse(404, format!("Run {id} not found")))?;
        match (method, rest) {
            ("GET", []) => Ok(Canned::new(200, run.record()).into_response()),
            ("GET", ["stream"]) if run.can_be_joined() => Ok(run.join(call.header("last-event-id"))),
            ("GET", ["stream"]) => {
                Err(refuse(409, format!("Run {id} is not active on this worker and cannot be streamed")))
            }
            ("POST", ["cancel"]) if run.is_active() => {
                run.end("interrupted");
                Ok(axum::http::StatusCode::NO_CONTENT.into_response())
            }
            ("POST", ["cancel"]) => Err(refuse(if self.is_deerflow() { 409 } else { 404 }, "The run has ended")),
            _ => Err(refuse(404, "Not Found")),
        }
    }
}

fn check_approval(thread: &Thread, resume: &Value) -> Result<(), Canned> {
    let Some(pending) = &thread.interrupt else {
        return if resume.is_null() { Ok(()) } else { Err(refuse(409, json!({"code": "no_pending_approval"}))) };
    };
    if resume.is_null() {
        return Err(refuse(409, json!({"code": "approval_pending"})));
    }
    let responses = resume["responses"].as_array().cloned().unwrap_or_default();
    let is_decided = |action: &Value| {
        responses.iter().any(|response| {
            ["tool_call_id", "request_id"].iter().all(|field| response[field] == action[field])
                && matches!(response["option_id"].as_str(), Some("approve" | "reject"))
        })
    };
    let is_complete = pending["actions"].as_array().unwrap().iter().all(is_decided);
    if is_complete { Ok(()) } else { Err(refuse(422, json!({"code": "invalid_approval_response"}))) }
}
