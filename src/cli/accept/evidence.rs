//! Gathers the facts that checks look at: a step's events, the API's records, and the store.

use super::{
    check::{Fact, Source},
    session::{Session, list, text},
};
use crate::{
    audit,
    chat::{Address, Goal, GoalState},
    config::GatewayKind,
    i18n::{Lang, t},
    store::Thread,
};
use anyhow::{Result, ensure};
use serde_json::Value;

const PAGE: usize = 100;

/// Fails where the facts cannot be known, which is not the same as there being none.
pub async fn gather(session: &Session<'_>, source: Source, lang: Lang) -> Result<Vec<Fact>> {
    Ok(match source {
        Source::Reply => replies(session),
        Source::Error => errors(session),
        Source::Button => {
            let buttons = session.events_of("message").flat_map(|message| list(&message["buttons"]));
            buttons.map(|button| fact("", "", text(&button["label"]))).collect()
        }
        Source::Delta => session.events_of("text_delta").map(|delta| fact("", "", text(&delta["content"]))).collect(),
        Source::Finish => {
            session.events_of("done").map(|done| fact(text(&done["finish_reason"]), "", text(&done["usage"]))).collect()
        }
        Source::Stream => Vec::from_iter(stream(session).await?),
        Source::History => history(session).await?,
        Source::ToolCall => list(&session.get("tool-calls").await?["tool_calls"]).iter().map(call).collect(),
        Source::Approval => list(&session.get("approvals?status=all").await?["approvals"]).iter().map(call).collect(),
        Source::Checkpoint => checkpoints(session).await?,
        Source::Goal => Vec::from_iter(thread(session).await?.and_then(|thread| thread.goal).map(goal)),
        Source::Audit => audit_events(session, lang).await?,
        Source::File => files(session, lang).await?,
    })
}

fn fact(name: impl Into<String>, status: impl Into<String>, text: String) -> Fact {
    Fact { name: name.into(), status: status.into(), text }
}

pub fn replies(session: &Session<'_>) -> Vec<Fact> {
    let status = |message: &Value| if message["answer"] == true { "answer" } else { "notice" };
    session.events_of("message").map(|message| fact("", status(message), text(&message["content"]))).collect()
}

pub fn errors(session: &Session<'_>) -> Vec<Fact> {
    session.events_of("error").map(|error| fact(text(&error["error_code"]), "", text(&error["error"]))).collect()
}

/// The deltas that led up to the step's last answer.
async fn stream(session: &Session<'_>) -> Result<Option<Fact>> {
    let (mut streamed, mut of_answer) = (String::new(), String::new());
    for event in &session.events {
        match event["type"].as_str().unwrap_or_default() {
            "text_delta" => streamed.push_str(&text(&event["content"])),
            "text_restart" => streamed.clear(),
            "message" if event["answer"] == true => of_answer = std::mem::take(&mut streamed),
            _ => {}
        }
    }
    let stored = history(session).await?.into_iter().rfind(|message| message.name == "assistant");
    let is_same = stored.is_some_and(|message| message.text.trim() == of_answer.trim());
    Ok((!of_answer.is_empty()).then(|| fact("", if is_same { "same_as_history" } else { "different" }, of_answer)))
}

async fn history(session: &Session<'_>) -> Result<Vec<Fact>> {
    let messages = items(session).await?.into_iter().filter(|item| item["type"] != "checkpoint");
    Ok(messages.map(|message| fact(text(&message["role"]), "", text(&message["content"]))).collect())
}

async fn checkpoints(session: &Session<'_>) -> Result<Vec<Fact>> {
    let checkpoints = items(session).await?.into_iter().filter(|item| item["type"] == "checkpoint");
    Ok(checkpoints.map(|checkpoint| fact("", "", text(&checkpoint["id"]))).collect())
}

async fn items(session: &Session<'_>) -> Result<Vec<Value>> {
    let mut items: Vec<Value> = Vec::new();
    loop {
        let after = items.last().map(|last| format!("&after={}", text(&last["id"]))).unwrap_or_default();
        let page = session.get(&format!("items?limit={PAGE}{after}")).await?;
        items.extend_from_slice(list(&page["data"]));
        if page["has_more"] != true || list(&page["data"]).is_empty() {
            return Ok(items);
        }
    }
}

fn call(call: &Value) -> Fact {
    let parts = ["arguments", "result", "error"].map(|key| text(&call[key]));
    fact(text(&call["tool_name"]), text(&call["status"]), parts.join("\n").trim_end().to_owned())
}

async fn thread(session: &Session<'_>) -> Result<Option<Thread>> {
    let conversation = session.deployment.store.conversation(&Address::session(&session.id).conversation()).await?;
    Ok(conversation.and_then(|conversation| conversation.thread))
}

fn goal(goal: Goal) -> Fact {
    match goal.state {
        state if state.is_pursued() || state.is_ended() || state == GoalState::Saved => {
            fact("", state.name(), goal.plan.objective)
        }
        state => fact(state.name(), "halted", goal.plan.objective),
    }
}

async fn audit_events(session: &Session<'_>, lang: Lang) -> Result<Vec<Fact>> {
    ensure!(session.deployment.settings.audit.enabled, t!(lang, "accept-audit-off"));
    let Some(thread) = thread(session).await? else { return Ok(Vec::new()) };
    let records = audit::records(&session.deployment.store, &thread.id).await?;
    Ok(records.iter().map(|record| fact(text(&record["event"]), "", record.to_string())).collect())
}

async fn files(session: &Session<'_>, lang: Lang) -> Result<Vec<Fact>> {
    ensure!(session.deployment.settings.gateway.kind == GatewayKind::Builtin, t!(lang, "accept-no-workspace"));
    let (store, conversation) = (&session.deployment.store, Address::session(&session.id).conversation());
    let manifest = thread(session).await?.and_then(|thread| thread.view.manifest);
    let mut files = Vec::new();
    for (path, entry) in store.manifest(&conversation, manifest.as_ref()).await? {
        let content = store.read_file(&conversation, &entry.blob).await?;
        files.push(fact(path, "", String::from_utf8_lossy(&content).into_owned()));
    }
    Ok(files)
}
