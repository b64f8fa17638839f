//! Socket Mode. An event comes again until it is acknowledged; a command or a press comes once.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    Slack, blocks,
    state::{State, number},
};
use crate::support::{
    log::in_time,
    screen::{Place, Sent},
    sockets::{Frame, Peer},
};

const DEADLINE: Duration = Duration::from_secs(3);

pub struct Unconfirmed {
    envelope: Value,
    attempts: u32,
    sent_at: Instant,
}

impl Unconfirmed {
    fn is_retried(&self) -> bool {
        self.envelope["type"] == "events_api"
    }

    /// Each attempt has an envelope id of its own.
    fn send(&mut self, id: i64, peer: &Peer) {
        self.envelope["envelope_id"] = json!(format!("{id}-{}", self.attempts));
        if self.is_retried() {
            self.envelope["retry_attempt"] = json!(self.attempts);
        }
        (self.attempts, self.sent_at) = (self.attempts + 1, Instant::now());
        peer.send(Frame::text(self.envelope.to_string()));
    }
}

pub fn envelope(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload, "accepts_response_payload": kind == "slash_commands"})
}

impl State {
    pub fn deliver(&mut self, envelope: Value) {
        let (id, mut owed) = (self.new_id(), Unconfirmed { envelope, attempts: 0, sent_at: Instant::now() });
        if let Some(peer) = &self.peer {
            owed.send(id, peer);
        }
        self.unconfirmed.insert(id, owed);
    }

    /// Gives the envelope.
    pub fn publish(&mut self, event: Value) -> Value {
        let id = format!("Ev{}", self.new_id());
        let payload = json!({"type": "event_callback", "team_id": "T1", "event_id": id, "event": event});
        let envelope = envelope("events_api", payload);
        self.deliver(envelope.clone());
        envelope
    }

    fn retry(&mut self, older_than: Duration) {
        let Some(peer) = &self.peer else { return };
        for (id, owed) in &mut self.unconfirmed {
            if owed.is_retried() && owed.sent_at.elapsed() >= older_than {
                owed.send(*id, peer);
            }
        }
    }
}

impl Slack {
    /// Announces the end of the connection, and sends nothing more on it.
    pub fn disconnect(&self, reason: &str) {
        let peer = self.state.update(|state| state.peer.take()).expect("the bot is connected");
        peer.send(Frame::text(json!({"type": "disconnect", "reason": reason}).to_string()));
    }

    pub async fn all_confirmed(&self) {
        let confirmed = self.state.until(|state| state.unconfirmed.is_empty().then_some(()));
        in_time(confirmed, || "every envelope to be acknowledged".to_owned()).await;
    }

    pub(super) fn greet(&self, peer: &Peer) {
        self.state.update(|state| {
            if !state.tickets.remove(&peer.query) {
                return peer.close(1008);
            }
            peer.send(Frame::text(json!({"type": "hello", "num_connections": 1}).to_string()));
            state.peer = Some(peer.clone());
            let is_too_late = std::mem::take(&mut state.is_dropping_events);
            state.unconfirmed.retain(|_, owed| owed.is_retried() && !is_too_late);
            state.retry(Duration::ZERO);
        });
    }

    pub(super) async fn keep_retrying(self) {
        loop {
            sleep(DEADLINE).await;
            self.state.update(|state| state.retry(DEADLINE));
        }
    }

    pub(super) fn take_frame(&self, frame: &Frame) {
        let Frame::Text(text) = frame else { return };
        let answer: Value = serde_json::from_str(text.as_str()).expect("an acknowledgement is JSON");
        let (id, _) = answer["envelope_id"].as_str().and_then(|id| id.split_once('-')).expect("it names its envelope");
        self.state.update(|state| {
            let owed = state.unconfirmed.remove(&id.parse::<i64>().unwrap());
            let Some((owed, notice)) = owed.zip(answer.get("payload")) else { return };
            assert_eq!(owed.envelope["accepts_response_payload"], true);
            let chat = owed.envelope["payload"]["channel_id"].as_str().and_then(number).unwrap();
            let shown = blocks::read(notice["text"].as_str().unwrap_or_default(), &notice["blocks"]).unwrap();
            self.screen.show(Place::chat(chat), Sent { id: state.new_id(), ephemeral: true, ..shown });
        });
    }
}
