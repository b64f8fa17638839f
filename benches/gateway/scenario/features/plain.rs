//! A message and its answer, through each way in. Each turn is the first of its conversation.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, TryStreamExt};
use reqwest_websocket::{Message, RequestBuilderExt, WebSocket};
use serde_json::{Value, json};

use super::cost::{Cost, MANY, measure};
use crate::{
    figures::millis,
    gateway::{QUESTION, new_chats},
    model::{ANSWER, Scripted},
    rig::{Rig, time},
    support::{Matcher, StandIn, User},
};

#[derive(Clone, Copy)]
pub enum Route {
    Session { stream: bool },
    OpenAi { stream: bool },
}

/// Has the model give an answer of `size` characters next, and gives a message as long.
fn prepare(rig: &Rig, size: usize) -> String {
    let message: String = QUESTION.chars().chain([' ']).cycle().take(size).collect();
    rig.gateway.model.then(Scripted::Text(format!("{} {ANSWER}", &message[..size - ANSWER.len() - 1])));
    message
}

pub async fn on_telegram(size: usize) -> Result<Cost> {
    let (rig, answer) = (Rig::with("").await?, Matcher::from(ANSWER));
    measure(&rig, MANY, async |_| rig.gateway.exchange(new_chats(1).start, &prepare(&rig, size), &answer).await).await
}

pub async fn on_platform<S: StandIn>(size: usize) -> Result<Cost> {
    let platform = S::start().await;
    let table = platform.settings();
    let for_all: Vec<_> =
        table.lines().map(|line| if line.starts_with("allow =") { r#"allow = ["*"]"# } else { line }).collect();
    let rig = Rig::with(&for_all.join("\n")).await?;
    platform.listening(0).await;
    measure(&rig, MANY, async |run| {
        let (chat, message) = (platform.private(User::numbered(run)), prepare(&rig, size));
        let began = Instant::now();
        chat.ask(message, ANSWER).await;
        Ok(millis(began.elapsed()))
    })
    .await
}

pub async fn over_http(route: Route, size: usize) -> Result<Cost> {
    let rig = Rig::with("").await?;
    measure(&rig, MANY, async |run| {
        let content = prepare(&rig, size);
        let request = match route {
            Route::Session { stream } => {
                let path = format!("/api/v1/sessions/main:bench:{run}/chat");
                rig.post(&path, &json!({"content": content, "stream": stream}))
            }
            Route::OpenAi { stream } => {
                let messages = json!([{"role": "user", "content": content}]);
                rig.post(
                    "/v1/chat/completions",
                    &json!({"model": "agent:main", "messages": messages, "stream": stream}),
                )
            }
        };
        time(request, ANSWER).await
    })
    .await
}

pub async fn over_socket(size: usize) -> Result<Cost> {
    let (rig, mut sockets) = (Rig::with("").await?, Vec::new());
    for _ in 0..MANY {
        let session: Value = rig.post("/api/v1/sessions", &json!({})).send().await?.error_for_status()?.json().await?;
        let path = format!("/api/v1/sessions/{}/ws", session["id"].as_str().context("the session has no id")?);
        sockets.push(rig.get(&path).upgrade().send().await?.into_websocket().await?);
    }
    measure(&rig, MANY, async |run| socket_turn(&mut sockets[run], prepare(&rig, size)).await).await
}

async fn socket_turn(socket: &mut WebSocket, content: String) -> Result<f64> {
    let (began, mut said) = (Instant::now(), String::new());
    socket.send(Message::Text(json!({"type": "message", "content": content}).to_string())).await?;
    loop {
        let Message::Text(frame) = socket.try_next().await?.context("the socket was closed")? else { continue };
        let event: Value = serde_json::from_str(&frame)?;
        match event["type"].as_str() {
            Some("message" | "error") => said.push_str(&frame),
            Some("done") => break,
            _ => {}
        }
    }
    ensure!(said.contains(ANSWER), "the socket gave {said}");
    Ok(millis(began.elapsed()))
}

pub async fn by_send(size: usize) -> Result<Cost> {
    let rig = Rig::with("").await?;
    measure(&rig, MANY, async |run| {
        let (session, message) = (format!("bench{run}"), prepare(&rig, size));
        let (took, printed) = rig.run(&["send", "--session", &session, &message]).await?;
        ensure!(printed.contains(ANSWER), "it printed {printed:?}");
        Ok(took)
    })
    .await
}
