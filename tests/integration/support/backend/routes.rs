//! Authentication, and every route but those of runs and goals.

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{
    Backend, Flavour,
    world::{Thread, World},
};
use crate::support::{Call, Canned};

/// An error is the response too; it only lets a handler leave early.
pub type Reply = Result<Canned, Canned>;

pub fn ok(body: Value) -> Reply {
    Ok(Canned::new(200, body))
}

pub fn refuse(status: u16, detail: impl Into<Value>) -> Canned {
    Canned::new(status, json!({"detail": detail.into()}))
}

pub fn invalid(field: &str) -> Canned {
    refuse(422, json!([{"type": "value_error", "loc": ["body", field], "msg": "invalid"}]))
}

impl World {
    /// Another owner's thread looks like none at all.
    pub fn thread(&mut self, id: &str, owner: &str) -> Result<&mut Thread, Canned> {
        let owned = self.threads.get_mut(id).filter(|thread| thread.owner == owner);
        owned.ok_or_else(|| refuse(404, format!("Thread {id} not found")))
    }
}

impl Backend {
    pub(super) async fn handle(self, call: Call) -> Response {
        self.route(&call).unwrap_or_else(IntoResponse::into_response)
    }

    fn route(&self, call: &Call) -> Result<Response, Canned> {
        match (&*call.path, self.is_deerflow()) {
            ("/health", true) => return Ok(Canned::new(200, json!({"status": "healthy"})).into_response()),
            ("/ok", false) => return Ok(Canned::new(200, json!({"ok": true})).into_response()),
            _ => {}
        }
        let owner = self.authenticate(call)?;
        let path = call.path.strip_prefix(if self.is_deerflow() { "/api/" } else { "/" }).unwrap_or_default();
        let segments: Vec<_> = path.split('/').map(unescape).collect();
        let segments: Vec<_> = segments.iter().map(String::as_str).collect();
        let world = &mut *self.world.lock();
        let reply = match (&*call.method, &segments[..]) {
            ("POST", ["threads"]) => self.create_thread(world, call, owner),
            ("POST", ["threads", "search"]) => ok(json!([])),
            ("POST", ["assistants", "search"]) if !self.is_deerflow() => {
                ok(json!([{"assistant_id": "fe096781", "graph_id": self.assistant()}]))
            }
            ("GET", ["threads", id, "state"]) => ok(world.thread(id, owner)?.state()),
            ("DELETE", ["threads", id]) => {
                world.thread(id, owner)?.orphan_runs();
                world.threads.remove(*id);
                ok(json!({"success": true}))
            }
            ("POST", ["threads", id, "runs"]) => self.create_run(world, call, id, owner),
            ("GET", ["threads", id, "runs"]) => self.list_runs(world, call, id, owner),
            (method, ["threads", id, "runs", run, rest @ ..]) => {
                return self.on_run(world.thread(id, owner)?, call, method, run, rest);
            }
            _ if !self.is_deerflow() => Err(refuse(404, "Not Found")),
            ("POST", ["threads", id, "goal", "from-chat"]) if self.flavour == Flavour::November => {
                super::goals::from_chat(world, call, id, owner)
            }
            (_, ["threads", id, "goal"]) => super::goals::route(world, call, id, owner),
            ("POST", ["threads", id, "uploads"]) => upload(world.thread(id, owner)?, call),
            ("GET", ["threads", id, "artifacts", path @ ..]) => {
                let file = world.thread(id, owner)?.files.get(&format!("/{}", path.join("/"))).cloned();
                return Ok(file.ok_or_else(|| refuse(404, "Artifact not found"))?.into_response());
            }
            (_, path) => super::catalog::route(world, call, path, owner),
        };
        reply.map(IntoResponse::into_response)
    }

    pub(super) fn assistant(&self) -> &'static str {
        if self.is_deerflow() { "lead_agent" } else { "agent" }
    }

    /// Gives the owner.
    fn authenticate<'a>(&self, call: &'a Call) -> Result<&'a str, Canned> {
        if !self.is_deerflow() {
            return Ok("default");
        }
        let has_token = call.header("x-deerflow-internal-token") == Some(Self::TOKEN);
        if !has_token && self.world.lock().is_open {
            return Ok("default");
        }
        let cookie = call.header("cookie").and_then(|cookie| cookie.strip_prefix("csrf_token="));
        if call.method != "GET" && (cookie.is_none() || cookie != call.header("x-csrf-token")) {
            return Err(refuse(403, "CSRF token missing"));
        }
        if !has_token {
            return Err(refuse(401, json!({"code": "not_authenticated"})));
        }
        Ok(call.header("x-deerflow-owner-user-id").unwrap_or("default"))
    }

    fn create_thread(&self, world: &mut World, call: &Call, owner: &str) -> Reply {
        let id = call
            .text("thread_id")
            .filter(|id| uuid::Uuid::parse_str(id).is_ok())
            .ok_or_else(|| invalid("thread_id"))?;
        if !self.is_deerflow() && world.threads.contains_key(id) && call.body["if_exists"] != "do_nothing" {
            return Err(refuse(409, "Thread already exists"));
        }
        // As on DeerFlow, this moves a thread that exists to the caller.
        owner.clone_into(&mut world.threads.entry(id.to_owned()).or_default().owner);
        ok(json!({"thread_id": id, "status": "idle"}))
    }
}

fn upload(thread: &mut Thread, call: &Call) -> Reply {
    let file = call.files.first().ok_or_else(|| refuse(400, "No files provided"))?;
    let path = format!("/mnt/user-data/uploads/{}", file.name);
    thread.files.insert(path.clone(), file.bytes.clone());
    ok(
        json!({"success": true, "files": [{"filename": file.name, "path": format!("/host{path}"), "virtual_path": path}]}),
    )
}

fn unescape(segment: &str) -> String {
    let pair = format!("={}", segment.replace('+', "%2B").replace('&', "%26"));
    url::form_urlencoded::parse(pair.as_bytes()).map(|(_, value)| value).collect()
}
