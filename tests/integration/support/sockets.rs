//! The WebSocket side of a stand-in.
//!
//! ```ignore
//! let route = sockets.route(|peer| peer.send(Frame::text("hello")), |peer, frame| answer(peer, frame));
//! port.serve(wire.router(handler).route("/socket", route));
//! ```

pub use axum::extract::ws::Message as Frame;
use axum::{
    extract::ws::{CloseFrame, WebSocket, WebSocketUpgrade},
    http::Uri,
    routing::{MethodRouter, get},
};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::log::{Log, in_time};

#[derive(Clone, Default)]
pub struct Sockets {
    /// Every connection, once it has been greeted.
    pub peers: Log<Peer>,
    /// What the bot has sent on any of them, once it has been dealt with. Its pings are answered underneath.
    pub frames: Log<Frame>,
}

/// One connection of the bot's.
#[derive(Clone, Debug)]
pub struct Peer {
    /// That of the URL that it came to.
    pub query: String,
    /// `None` drops the connection.
    outgoing: UnboundedSender<Option<Frame>>,
}

impl Peer {
    /// Lost if the connection is over.
    pub fn send(&self, frame: Frame) {
        let _ = self.outgoing.send(Some(frame));
    }

    /// 1006 drops the connection with no closing frame.
    pub fn close(&self, code: u16) {
        let frame = (code != 1006).then(|| Frame::Close(Some(CloseFrame { code, reason: "closed".into() })));
        let _ = self.outgoing.send(frame);
    }

    pub async fn closed(&self) {
        in_time(self.outgoing.closed(), || "a socket to close".to_owned()).await;
    }
}

impl Sockets {
    pub fn route(
        &self,
        on_open: impl Fn(&Peer) + Clone + Send + Sync + 'static,
        on_frame: impl Fn(&Peer, &Frame) + Clone + Send + Sync + 'static,
    ) -> MethodRouter {
        let sockets = self.clone();
        get(move |uri: Uri, upgrade: WebSocketUpgrade| {
            let (sockets, on_open, on_frame) = (sockets.clone(), on_open.clone(), on_frame.clone());
            std::future::ready(upgrade.on_upgrade(move |socket| async move {
                let (outgoing, queued) = unbounded_channel();
                let peer = Peer { query: uri.query().unwrap_or_default().to_owned(), outgoing };
                on_open(&peer);
                sockets.peers.push(peer.clone());
                sockets.converse(socket, peer, queued, on_frame).await;
            }))
        })
    }

    /// Waits for the bot's connection of this number, counted from 1.
    pub async fn connection(&self, number: usize) -> Peer {
        self.peers.wait_for_count(number, |_| true).await.pop().unwrap()
    }

    /// The newest connection that is open.
    pub fn live(&self) -> Option<Peer> {
        self.peers.matching(|peer| !peer.outgoing.is_closed()).pop()
    }

    async fn converse(
        self,
        mut socket: WebSocket,
        peer: Peer,
        mut queued: UnboundedReceiver<Option<Frame>>,
        on_frame: impl Fn(&Peer, &Frame),
    ) {
        loop {
            tokio::select! {
                next = queued.recv() => {
                    let Some(Some(frame)) = next else { return };
                    if matches!(frame, Frame::Close(_)) {
                        queued.close();
                        let _ = socket.send(frame).await;
                        // Dropping a socket with unread data would reset it, and the closing frame could be lost.
                        while let Some(Ok(_)) = socket.recv().await {}
                        return;
                    }
                    // A broken socket shows in the next read.
                    let _ = socket.send(frame).await;
                }
                received = socket.recv() => {
                    let Some(Ok(frame)) = received else { return };
                    on_frame(&peer, &frame);
                    self.frames.push(frame);
                }
            }
        }
    }
}
