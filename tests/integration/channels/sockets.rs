//! The socket loop that channels share, under a protocol of the test's own.

use super::adapter::{Broken, Recorder};
use crate::{
    delivery::fixture::{CAPABILITIES, Fixture},
    manager::panics::inbound,
    support::{
        sockets::{self, Sockets},
        wire::{Port, http_client},
    },
};
use async_trait::async_trait;
use goalpost::internals::{
    adapting::{
        intake::{Intake, listen},
        socket::{Ended, Frame, Link, Protocol, Socket},
    },
    managing::Message,
    sending::{Channel, ChannelFault, Lang},
};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

const NEVER: Duration = Duration::from_secs(600);

struct Toy<'a> {
    scene: &'a Scene,
    intake: Intake<'a>,
}

#[async_trait]
impl Protocol for Toy<'_> {
    async fn open(&mut self) -> Result<Link, Ended> {
        let socket = Socket::open(http_client().get(&self.scene.url)).await?;
        Ok(Link::new(socket, self.scene.beat, self.scene.beat))
    }

    async fn take(&mut self, frame: Frame, link: &mut Link) -> Result<(), Ended> {
        let Frame::Text(text) = frame else { return Ok(()) };
        match text.as_str() {
            "hello" => link.go_live(),
            "renew" => return Err(Ended::Renew),
            _ => {
                let deadline = if text == "urgent" { Duration::ZERO } else { NEVER };
                let stored = self.intake.admit(inbound(&self.scene.fixture, Message::text(&text)), None).await;
                link.confirm(stored, deadline, move |receipt| {
                    Some(Frame::Text(format!("{} {text}", if receipt.is_some() { "stored" } else { "late" })))
                });
            }
        }
        Ok(())
    }

    /// Nothing answers it.
    fn ping(&mut self) -> Frame {
        Frame::Text("ping".to_owned())
    }

    fn fault(&mut self, ended: Ended) -> ChannelFault {
        match ended {
            Ended::Closed(4004) => ChannelFault::TokenRejected("rejected".to_owned()),
            other => ChannelFault::Unreachable(other.to_string()),
        }
    }
}

struct Scene {
    fixture: Fixture,
    inlet: Recorder,
    sockets: Sockets,
    url: String,
    beat: Duration,
    stop: CancellationToken,
}

impl Scene {
    async fn new(beat: Duration) -> Self {
        let (port, sockets) = (Port::bind().await, Sockets::default());
        let url = format!("ws://{}/?ticket=1", port.address());
        let route = sockets.route(|peer| peer.send(sockets::Frame::text("hello")), |_, _| {});
        port.serve(axum::Router::new().route("/", route));
        let (fixture, inlet) = (Fixture::new(CAPABILITIES).await, Recorder::default());
        Self { fixture, inlet, sockets, url, beat, stop: CancellationToken::new() }
    }

    async fn listen(&self) -> Result<(), ChannelFault> {
        listen(&*self.fixture.channel, &self.inlet, Lang::En, &self.stop, |intake| Toy { scene: self, intake }).await
    }

    async fn received(&self, text: &'static str) {
        self.sockets.frames.wait_for(|frame| *frame == sockets::Frame::text(text)).await;
    }
}

#[tokio::test]
async fn an_event_is_confirmed_only_once_it_is_stored_and_a_late_one_is_stored_all_the_same() {
    let scene = Scene::new(NEVER).await;
    *scene.inlet.broken.lock() = Broken::Everything;
    let platform = async {
        let peer = scene.sockets.connection(1).await;
        assert_eq!(peer.query, "ticket=1");
        ["first", "urgent"].into_iter().for_each(|text| peer.send(sockets::Frame::text(text)));
        scene.received("late urgent").await;
        assert_eq!(scene.sockets.frames.all().len(), 1);
        assert!(scene.fixture.channel.health().now().last_heard.is_some());
        *scene.inlet.broken.lock() = Broken::Nothing;
        scene.received("stored first").await;
        let admitted = scene.inlet.admitted.wait_for_count(2, |_| true).await;
        assert_eq!([&admitted[0].event_id, &admitted[1].event_id], ["first", "urgent"]);
        scene.stop.cancel();
        scene.sockets.frames.wait_for(|frame| matches!(frame, sockets::Frame::Close(_))).await;
    };
    tokio::join!(scene.listen(), platform).0.unwrap();
}

#[tokio::test]
async fn a_connection_is_replaced_until_a_fault_lasts() {
    let scene = Scene::new(NEVER).await;
    let platform = async {
        let first = scene.sockets.connection(1).await;
        first.send(sockets::Frame::text("renew"));
        scene.sockets.connection(2).await.close(1006);
        first.closed().await;
        scene.sockets.connection(3).await;
        scene.sockets.live().unwrap().close(4004);
    };
    assert!(matches!(tokio::join!(scene.listen(), platform).0, Err(ChannelFault::TokenRejected(_))));
    assert_eq!(scene.fixture.channel.health().now().problem.as_deref(), Some("rejected"));
}

#[tokio::test]
async fn a_connection_that_answers_no_ping_is_replaced() {
    let scene = Scene::new(Duration::from_millis(100)).await;
    let platform = async {
        scene.received("ping").await;
        scene.sockets.connection(2).await;
        scene.stop.cancel();
    };
    tokio::join!(scene.listen(), platform).0.unwrap();
}
