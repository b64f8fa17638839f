//! The long connection: signing in, pings, and an acknowledgement for each event once it is stored.

use super::{
    Feishu,
    api::TOO_MANY_CONNECTIONS,
    catch_up::{CatchUp, TIME_FORMAT},
    events::Event,
    frame::{Fragments, Frame, Outcome},
    wire::ClientConfig,
};
use crate::{
    channel::{
        ChannelFault,
        downtime::Ledger,
        intake::Intake,
        socket::{self, Ended, Link, Protocol, Socket},
    },
    chat::ChatId,
    i18n::t,
};
use async_trait::async_trait;
use prost::Message;
use std::{sync::Arc, time::Duration};
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

/// Feishu waits three seconds.
const ACKNOWLEDGE_WITHIN: Duration = Duration::from_millis(2500);
const USUAL_PING: Duration = Duration::from_secs(120);
const PONG_WITHIN: Duration = Duration::from_secs(20);

pub struct Session<'a> {
    feishu: &'a Feishu,
    intake: Intake<'a>,
    ledger: Arc<Ledger<'a>>,
    catch_up: Option<Arc<CatchUp<'a>>>,
    /// Ends the latest connection's catching up.
    keeping_up: Option<DropGuard>,
    fragments: Fragments,
    /// Named by the socket's address, and repeated in each ping.
    service: i32,
}

impl<'a> Session<'a> {
    pub fn new(feishu: &'a Feishu, intake: Intake<'a>) -> Self {
        let ledger = Ledger::new(feishu, intake.clone(), TIME_FORMAT);
        Self { feishu, intake, ledger, catch_up: None, keeping_up: None, fragments: Fragments::default(), service: 0 }
    }

    async fn begin_catching_up(&mut self, catch_up: Arc<CatchUp<'a>>) {
        let stop = CancellationToken::new();
        (self.catch_up, self.keeping_up) = (Some(catch_up.clone()), Some(stop.clone().drop_guard()));
        let job = async move { stop.run_until_cancelled(catch_up.keep_up()).await };
        drop(self.intake.queue(ChatId::new("catching up"), job).await);
    }

    async fn take_event(&mut self, mut frame: Frame, link: &mut Link) -> Result<(), Ended> {
        let arrived = Instant::now();
        let (Some(payload), Some(catch_up)) = (self.fragments.join(&mut frame), self.catch_up.clone()) else {
            return Ok(());
        };
        let Some(event) = Event::read(&self.feishu.id, &payload) else {
            return link.send(frame.acknowledge(Outcome::Done(None), arrived.elapsed())).await;
        };
        let (chat, in_hand) = (event.address.chat.clone(), self.ledger.in_hand.token());
        let job = async move {
            let receipt = catch_up.take(event).await;
            drop(in_hand);
            receipt
        };
        let stored = self.intake.queue(chat, job).await;
        link.confirm(stored, ACKNOWLEDGE_WITHIN, move |receipt| {
            let outcome = receipt.map_or(Outcome::NotStored, |receipt| Outcome::Done(receipt.notice));
            Some(frame.acknowledge(outcome, arrived.elapsed()))
        });
        Ok(())
    }
}

#[async_trait]
impl Protocol for Session<'_> {
    async fn open(&mut self) -> Result<Link, Ended> {
        let feishu = self.feishu;
        feishu.introduce().await.map_err(|error| feishu.api.fault(error))?;
        let catch_up = CatchUp::load(feishu, self.intake.clone(), self.ledger.clone()).await;
        let endpoint = feishu.api.endpoint().await.map_err(|error| feishu.api.fault(error))?;
        let url = Url::parse(&endpoint.url).map_err(Ended::broken)?;
        self.service = service_of(&url).ok_or_else(|| Ended::broken("the socket's address names no service"))?;
        let socket = Socket::open(feishu.api.client.get(url)).await?;
        let interval = endpoint.config.and_then(ping_interval).unwrap_or(USUAL_PING);
        // A socket that is pinged more often is given up sooner.
        let mut link = Link::new(socket, interval, PONG_WITHIN.min(interval * 2));
        link.send(Frame::ping(self.service)).await?;
        self.begin_catching_up(Arc::new(catch_up)).await;
        link.go_live();
        Ok(link)
    }

    async fn take(&mut self, frame: socket::Frame, link: &mut Link) -> Result<(), Ended> {
        let socket::Frame::Binary(bytes) = frame else { return Ok(()) };
        let Ok(mut frame) = Frame::decode(bytes) else {
            tracing::warn!(channel = %self.feishu.id, "skipped a frame that cannot be read");
            return Ok(());
        };
        if frame.header("type") == "event" {
            return self.take_event(frame, link).await;
        }
        if frame.header("type") == "pong" {
            link.answered();
            if let Some(interval) = serde_json::from_slice(&frame.take_payload()).ok().and_then(ping_interval) {
                link.set_interval(interval);
            }
        }
        Ok(())
    }

    fn ping(&mut self) -> socket::Frame {
        Frame::ping(self.service)
    }

    fn fault(&mut self, ended: Ended) -> ChannelFault {
        let lang = self.feishu.lang;
        if let Ended::Refused(_, headers) = &ended {
            let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
            if header("handshake-autherrcode").parse::<i64>() == Ok(TOO_MANY_CONNECTIONS) {
                return ChannelFault::Unreachable(t!(lang, "feishu-too-many-connections"));
            }
            if header("handshake-status") == "403" {
                return ChannelFault::SetUp(t!(lang, "feishu-socket-refused", cause = header("handshake-msg")));
            }
        }
        ChannelFault::Unreachable(self.feishu.api.unreachable(ended.to_string()))
    }
}

fn service_of(url: &Url) -> Option<i32> {
    url.query_pairs().find(|(name, _)| name == "service_id")?.1.parse().ok()
}

fn ping_interval(config: ClientConfig) -> Option<Duration> {
    config.ping_seconds.filter(|seconds| (1..=3600).contains(seconds)).map(Duration::from_secs)
}
