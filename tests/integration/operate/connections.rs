//! What keeps file descriptors from running out.

use crate::support::*;
use axum::{
    Router,
    body::Body,
    extract::ws::{WebSocket, WebSocketUpgrade},
    routing::get,
};
use futures_util::{SinkExt, StreamExt, stream};
use goalpost::internals::hearing::serve_http;
use std::{net::SocketAddr, time::Duration};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::CancellationToken;

/// The tests send before the server starts, so that no request can be late for it.
const HEADER_DEADLINE: Duration = Duration::from_millis(50);

async fn bind() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

async fn sending(address: SocketAddr, text: &str) -> TcpStream {
    let mut connection = TcpStream::connect(address).await.unwrap();
    connection.write_all(text.as_bytes()).await.unwrap();
    connection
}

async fn until_closed(mut connection: TcpStream) -> String {
    let mut received = String::new();
    in_time(connection.read_to_string(&mut received), || "the connection to close".to_owned()).await.unwrap();
    received
}

#[tokio::test]
async fn a_connection_that_sends_no_headers_is_closed() {
    let (listener, address) = bind().await;
    let silent = sending(address, "").await;
    let halting = sending(address, "GET / HTTP/1.1\r\nHost: te").await;
    let kept_alive = sending(address, "GET / HTTP/1.1\r\nHost: test\r\n\r\n").await;
    let router = Router::new().route("/", get(async || "hello"));
    tokio::spawn(serve_http(listener, || router, HEADER_DEADLINE, CancellationToken::new()));
    until_closed(silent).await;
    until_closed(halting).await;
    assert!(until_closed(kept_alive).await.ends_with("hello"));
}

#[tokio::test]
async fn a_stream_outlasts_the_deadline_and_is_finished_before_a_stop() {
    let ((listener, address), barrier, stop) = (bind().await, Barrier::new(), CancellationToken::new());
    let held = barrier.clone();
    let answer = move || {
        let held = held.clone();
        std::future::ready(Body::from_stream(stream::once(async move {
            held.pass().await;
            Ok::<_, std::io::Error>("the end")
        })))
    };
    let streaming = sending(address, "GET / HTTP/1.1\r\nHost: test\r\n\r\n").await;
    let server =
        tokio::spawn(serve_http(listener, || Router::new().route("/", get(answer)), HEADER_DEADLINE, stop.clone()));
    barrier.reached().await;
    until_closed(sending(address, "").await).await;
    stop.cancel();
    barrier.release();
    assert!(until_closed(streaming).await.contains("the end"));
    in_time(server, || "the server to stop".to_owned()).await.unwrap();
}

#[tokio::test]
async fn a_quiet_websocket_outlasts_the_deadline() {
    async fn echo(mut socket: WebSocket) {
        let message = socket.recv().await.unwrap().unwrap();
        socket.send(message).await.unwrap();
    }
    let (listener, address) = bind().await;
    let router = Router::new().route("/", get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(echo)));
    let connection = TcpStream::connect(address).await.unwrap();
    let mut handshake = Box::pin(tokio_tungstenite::client_async(format!("ws://{address}/"), connection));
    assert!(futures_util::FutureExt::now_or_never(&mut handshake).is_none());
    tokio::spawn(serve_http(listener, || router, HEADER_DEADLINE, CancellationToken::new()));
    let (mut socket, _) = in_time(handshake, || "the handshake".to_owned()).await.unwrap();
    until_closed(sending(address, "").await).await;
    socket.send(Message::text("still here")).await.unwrap();
    let echoed = in_time(socket.next(), || "the echo".to_owned()).await.unwrap().unwrap();
    assert_eq!(echoed, Message::text("still here"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_soft_limit_on_open_files_is_raised_to_the_hard_one() {
    let (home, _model) = super::home_with_model("").await;
    let server = home.serve_after("ulimit -Sn 128; ulimit -Hn 900").await;
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", server.id())).unwrap();
    let line = limits.lines().find_map(|line| line.strip_prefix("Max open files")).unwrap();
    assert_eq!(Vec::from_iter(line.split_whitespace().take(2)), ["900", "900"]);
}
