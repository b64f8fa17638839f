//! Socket Mode: envelopes, and their acknowledgements.

use super::{
    Slack,
    catch_up::{TIME_FORMAT, rules},
    connection::Connection,
    send,
    wire::{Envelope, Event},
};
use crate::{
    channel::{
        ChannelFault, SendError,
        downtime::{Downtime, Ledger},
        http::CallError,
        intake::Intake,
        socket::{Ended, Frame, Link, Protocol, Socket},
    },
    chat::ChatId,
    i18n::t,
};
use async_trait::async_trait;
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tokio::{sync::oneshot, time::sleep};
use tokio_util::sync::{CancellationToken, DropGuard};

const PING_EVERY: Duration = Duration::from_secs(20);
const PATIENCE: Duration = Duration::from_secs(20);
/// Slack waits three seconds. What is not stored by then gets no acknowledgement, so that Slack keeps it too.
const ACKNOWLEDGE_WITHIN: Duration = Duration::from_millis(2500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Session<'a> {
    slack: &'a Slack,
    intake: Intake<'a>,
    connection: Option<Arc<Connection<'a>>>,
    /// Ends the latest connection's catching up.
    keeping_up: Option<DropGuard>,
    ledger: Arc<Ledger<'a>>,
}

impl<'a> Session<'a> {
    pub(super) fn new(slack: &'a Slack, intake: Intake<'a>) -> Self {
        let ledger = Ledger::new(slack, intake.clone(), TIME_FORMAT);
        Self { slack, intake, connection: None, keeping_up: None, ledger }
    }

    async fn greeted(&mut self, connection: Arc<Connection<'a>>, hello: &Envelope) {
        let stop = CancellationToken::new();
        // Slack may still count the connection that this one replaces.
        let ours = 1 + u32::from(self.keeping_up.replace(stop.clone().drop_guard()).is_some());
        if hello.num_connections > Some(ours) {
            tracing::warn!(channel = %self.slack.id, "{}", t!(self.slack.lang, "slack-conflict"));
        }
        let job = async move { stop.run_until_cancelled(connection.downtime.keep_up(&*connection)).await };
        drop(self.intake.queue(ChatId::new("catching up"), job).await);
    }

    async fn receive(&self, connection: Arc<Connection<'a>>, envelope: Envelope, link: &mut Link) -> Result<(), Ended> {
        let Some(event) = Event::read(&envelope, &connection.me.user) else {
            return link.send(acknowledgement(&envelope.envelope_id, None)).await;
        };
        let (tell, stored) = oneshot::channel();
        let (lane, in_hand, id) = (ChatId::new(event.chat()), self.ledger.in_hand.token(), envelope.envelope_id);
        let job = async move {
            connection.take(event, tell).await;
            drop(in_hand);
        };
        drop(self.intake.queue(lane, job).await);
        link.confirm(stored, ACKNOWLEDGE_WITHIN, move |stored| stored.map(|notice| acknowledgement(&id, notice)));
        Ok(())
    }
}

#[async_trait]
impl Protocol for Session<'_> {
    async fn open(&mut self) -> Result<Link, Ended> {
        let slack = self.slack;
        let me = slack.me().await.map_err(|error| slack.fault(error))?;
        let downtime = Downtime::load(self.ledger.clone(), rules(slack)).await;
        let url = slack.socket_url().await;
        if let Err(CallError::Send(SendError::RateLimited(wait))) = url {
            sleep(wait.min(LONGEST_WAIT)).await;
        }
        let socket = Socket::open(slack.client.get(url.map_err(|error| slack.fault(error))?)).await?;
        self.connection = Some(Arc::new(Connection { slack, me, intake: self.intake.clone(), downtime }));
        Ok(Link::new(socket, PING_EVERY, PATIENCE))
    }

    async fn take(&mut self, frame: Frame, link: &mut Link) -> Result<(), Ended> {
        let (Frame::Text(text), Some(connection)) = (frame, self.connection.clone()) else { return Ok(()) };
        let Ok(envelope) = serde_json::from_str::<Envelope>(&text) else {
            tracing::warn!(channel = %self.slack.id, "skipped a frame that cannot be read");
            return Ok(());
        };
        match envelope.r#type.as_str() {
            "hello" => {
                self.greeted(connection, &envelope).await;
                link.go_live();
                Ok(())
            }
            "disconnect" if envelope.reason == "link_disabled" => {
                Err(ChannelFault::SetUp(t!(self.slack.lang, "slack-socket-mode-off")).into())
            }
            "disconnect" => Err(Ended::Renew),
            _ if envelope.envelope_id.is_empty() => Ok(()),
            _ => self.receive(connection, envelope, link).await,
        }
    }

    fn fault(&mut self, ended: Ended) -> ChannelFault {
        ChannelFault::Unreachable(self.slack.unreachable(ended.to_string()))
    }
}

fn acknowledgement(envelope: &str, notice: Option<String>) -> Frame {
    let mut frame = json!({"envelope_id": envelope});
    if let Some(notice) = notice {
        frame["payload"] = send::notice(notice);
    }
    Frame::Text(frame.to_string())
}
