//! DeerFlow's goal routes.

use serde_json::{Value, json};

use super::{
    routes::{Reply, invalid, ok, refuse},
    world::{Thread, World},
};
use crate::support::{Call, Canned};

pub fn route(world: &mut World, call: &Call, id: &str, owner: &str) -> Reply {
    if call.method == "PUT" {
        world.threads.entry(id.to_owned()).or_insert_with(|| Thread { owner: owner.to_owned(), ..Thread::default() });
    } else if !world.threads.contains_key(id) {
        return ok(json!({"goal": null}));
    }
    let thread = world.thread(id, owner)?;
    if call.method == "GET" {
        return ok(json!({"goal": thread.goal}));
    }
    ensure_writable(thread)?;
    if call.method == "DELETE" {
        thread.goal = Value::Null;
        return ok(json!({"goal": null}));
    }
    let objective = call.text("objective").filter(|text| !text.trim().is_empty() && text.chars().count() <= 4000);
    let cap = Some(call.int("max_continuations").unwrap_or(8)).filter(|cap| (0..=8).contains(cap));
    save(thread, objective.ok_or_else(|| invalid("objective"))?, cap.ok_or_else(|| invalid("max_continuations"))?)
}

pub fn from_chat(world: &mut World, call: &Call, id: &str, owner: &str) -> Reply {
    if call.text("guidance").is_some_and(|hint| hint.chars().count() > 500) {
        return Err(invalid("guidance"));
    }
    let thread = world.thread(id, owner)?;
    ensure_writable(thread)?;
    match thread.messages.last() {
        None => return Err(refuse(422, json!({"code": "no_context"}))),
        Some(last) if last["name"] == "ask_clarification" => {
            return Err(refuse(422, json!({"code": "pending_clarification"})));
        }
        Some(_) => {}
    }
    let objective = world.objectives.pop_front().ok_or_else(|| refuse(502, json!({"code": "synthesis_failed"})))?;
    save(world.thread(id, owner)?, &objective, 8)
}

fn ensure_writable(thread: &Thread) -> Result<(), Canned> {
    if thread.is_busy() {
        return Err(refuse(409, "Thread has a run in flight. Set the goal after the run finishes."));
    }
    thread.interrupt.as_ref().map_or(Ok(()), |_| Err(refuse(409, json!({"code": "approval_pending"}))))
}

fn save(thread: &mut Thread, objective: &str, cap: i64) -> Reply {
    thread.checkpoint += 1;
    thread.goal = json!({
        "objective": objective.split_whitespace().collect::<Vec<_>>().join(" "),
        "status": "active",
        "created_at": chrono::Utc::now().to_rfc3339(),
        "continuation_count": 0,
        "max_continuations": cap,
    });
    ok(json!({"goal": thread.goal}))
}
