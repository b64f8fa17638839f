//! DingTalk's Stream protocol: JSON frames, each acknowledged by its id.

use super::{
    DingTalk,
    api::{Endpoint, MESSAGES_TOPIC},
    decode,
    wire::{Envelope, Event},
};
use crate::{
    channel::{
        ChannelFault,
        intake::{Intake, Pending},
        socket::{Ended, Frame, Link, Protocol, Socket},
    },
    chat::Receipt,
    i18n::t,
};
use async_trait::async_trait;
use serde_json::json;
use std::time::Duration;

const PING_EVERY: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(20);
/// DingTalk states no deadline. A repeat, if it sends one, has come by then.
const ACK_WITHIN: Duration = Duration::from_secs(60);
const NO_RESPONSE: &str = r#"{"response":null}"#;

pub struct Session<'a> {
    pub channel: &'a DingTalk,
    pub intake: Intake<'a>,
}

#[async_trait]
impl Protocol for Session<'_> {
    async fn open(&mut self) -> Result<Link, Ended> {
        let api = &self.channel.api;
        let Endpoint { url, ticket } = api.endpoint().await?;
        let socket = Socket::open(api.client.get(url).query(&[("ticket", ticket)])).await?;
        let mut link = Link::new(socket, PING_EVERY, PATIENCE);
        link.go_live();
        Ok(link)
    }

    async fn take(&mut self, frame: Frame, link: &mut Link) -> Result<(), Ended> {
        let Frame::Text(text) = frame else { return Ok(()) };
        let Ok(Envelope { headers, data }) = serde_json::from_str(&text) else {
            tracing::warn!(channel = %self.channel.id, "a frame cannot be read");
            return Ok(());
        };
        match headers.topic.as_str() {
            "ping" => {
                link.answered();
                link.send(ack(&headers.message_id, &data)).await?;
            }
            "disconnect" => return Err(Ended::Renew),
            MESSAGES_TOPIC => {
                let ack = ack(&headers.message_id, NO_RESPONSE);
                match self.admit(&data).await {
                    Some(stored) => link.confirm(stored, ACK_WITHIN, move |receipt| receipt.map(|_| ack)),
                    None => link.send(ack).await?,
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn fault(&mut self, ended: Ended) -> ChannelFault {
        ChannelFault::Unreachable(self.channel.api.unreachable(ended.to_string()))
    }
}

impl Session<'_> {
    /// `None` if there is nothing to store.
    async fn admit(&self, data: &str) -> Option<Pending<Receipt>> {
        let DingTalk { id, lang, health, .. } = self.channel;
        let event = serde_json::from_str::<Event>(data).ok();
        if event.as_ref().is_some_and(Event::is_withheld) {
            let problem = t!(*lang, "dingtalk-messages-spent");
            tracing::warn!(channel = %id, "{problem}");
            health.report_obstacle(problem);
            return None;
        }
        let read = event.and_then(|event| Some((decode::inbound(id, &event, *lang)?, decode::ticket(&event))));
        let Some((inbound, ticket)) = read else {
            tracing::warn!(channel = %id, "a message lacks its id, its sender or its chat, and is passed over");
            return None;
        };
        Some(self.intake.admit(inbound, ticket).await)
    }
}

fn ack(message_id: &str, data: &str) -> Frame {
    let headers = json!({"messageId": message_id, "contentType": "application/json"});
    Frame::Text(json!({"code": 200, "headers": headers, "message": "OK", "data": data}).to_string())
}
