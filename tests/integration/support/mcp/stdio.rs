//! Stdio. The program that goalpost starts is a bash script, which relays its lines to a port of the test's.

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc::unbounded_channel,
};

use super::{
    Revision,
    protocol::{State, error},
};
use crate::support::log::Watched;

/// Gives the settings that start the relay.
pub async fn serve(state: Watched<State>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(converse(state.clone(), socket));
        }
    });
    // Only the first cat keeps stdout, so that it closes when the socket does.
    let relay = format!("exec 3<>/dev/tcp/127.0.0.1/{port}; cat <&3 & exec >&3; cat; kill $!; wait");
    format!("command = \"/bin/bash\"\nargs = [\"--norc\", \"-c\", \"{relay}\"]")
}

async fn converse(state: Watched<State>, socket: TcpStream) {
    let (reader, mut writer) = socket.into_split();
    let (outlet, mut messages) = unbounded_channel::<Value>();
    tokio::spawn(async move {
        while let Some(message) = messages.recv().await {
            let line = format!("{message}\n");
            let _ = writer.write_all(line.as_bytes()).await;
        }
    });
    let mut lines = BufReader::new(reader).lines();
    let mut is_ready = state.read(|state| state.revision == Revision::Discovery);
    while let Ok(Some(line)) = lines.next_line().await {
        let message: Value = serde_json::from_str(&line).unwrap();
        if state.read(|state| state.breaks_on(&message)) {
            return;
        }
        if message["method"] == "notifications/initialized" {
            is_ready = true;
            state.update(|state| state.listeners.push((outlet.clone(), json!({}))));
        }
        let reply = if message["id"].is_null() {
            None
        } else if is_ready || message["method"] == "initialize" {
            state.update(|state| state.answer(&message, &outlet))
        } else {
            Some(error(&message["id"], -32602, "Not initialized"))
        };
        if let Some(reply) = reply {
            let _ = outlet.send(reply);
        }
    }
}
