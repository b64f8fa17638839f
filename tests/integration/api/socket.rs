//! A session over WebSocket.

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use super::*;

struct Socket(WebSocketStream<TcpStream>);

impl Socket {
    async fn open(session: &Session) -> Self {
        Self::offering(session, "authorization", &format!("Bearer {}", Api::TOKEN)).await.unwrap()
    }

    async fn offering(session: &Session, header: &'static str, value: &str) -> Result<Self, Box<Error>> {
        let address = session.api.url.trim_start_matches("http://");
        let mut request = format!("ws://{address}{}", session.path("/ws")).into_client_request().unwrap();
        request.headers_mut().insert(header, value.parse().unwrap());
        Ok(Self(client_async(request, TcpStream::connect(address).await.unwrap()).await?.0))
    }

    async fn send(&mut self, frame: impl ToString) {
        self.0.send(Message::text(frame.to_string())).await.unwrap();
    }

    async fn until(&mut self, kind: &str) -> Value {
        loop {
            let frame = in_time(self.0.next(), || format!("a {kind} event")).await.unwrap().unwrap();
            let event: Value = serde_json::from_str(frame.to_text().unwrap()).unwrap();
            if event["type"] == kind {
                return event;
            }
        }
    }
}

#[tokio::test]
async fn a_socket_sends_approves_and_cancels() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    let mut socket = Socket::open(&session).await;
    bot.model.chat(write_file("a.txt")).chat(Reply::text("Written, and").stall());

    socket.send(json!({"type": "message", "content": "Write it"})).await;
    let asked = socket.until("approval_required").await;
    assert_eq!((&asked["tool_call"]["name"], &asked["session_id"]), (&json!("write_file"), &json!(session.id)));
    socket.send(json!({"type": "approval", "approval_id": asked["approval_id"], "approved": true})).await;
    assert_eq!(socket.until("tool_result").await["tool_result"]["success"], true);
    socket.until("text_delta").await;
    socket.send(json!({"type": "cancel"})).await;
    while socket.until("done").await["finish_reason"] != "cancelled" {}
}

#[tokio::test]
async fn a_bad_frame_gets_an_error_and_the_socket_goes_on() {
    let bot = Bot::start().await;
    let mut socket = Socket::open(&Session::new(&bot).await).await;

    for (frame, code) in [
        ("hello", "INVALID_JSON"),
        (r#"{"type": "dance"}"#, "INVALID_REQUEST"),
        (r#"{"type": "message", "content": " "}"#, "INVALID_REQUEST"),
        (r#"{"type": "approval", "approval_id": "none", "approved": true}"#, "APPROVAL_NOT_FOUND"),
    ] {
        socket.send(frame).await;
        assert_eq!(socket.until("error").await["error_code"], code);
    }
    socket.send(json!({"type": "message", "content": "hello"})).await;
    assert_eq!(socket.until("message").await["content"], "echo: hello");
}

#[tokio::test]
async fn a_browser_gives_its_token_as_a_subprotocol() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let offer = async |token| Socket::offering(&session, "sec-websocket-protocol", &format!("bearer, {token}")).await;

    assert!(matches!(*offer("wrong").await.err().unwrap(), Error::Http(response) if response.status() == 401));
    let mut socket = offer(Api::TOKEN).await.unwrap();
    session.say("over HTTP").await;
    assert_eq!(socket.until("message").await["content"], "echo: over HTTP");
    session.post("/end", json!({})).await.ok();
    assert_eq!(socket.until("error").await["error_code"], "SESSION_NOT_ACTIVE");
}
