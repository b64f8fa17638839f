//! The long connection. A frame that breaks a rule ends it with a panic.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost::Message;
use serde_json::{Value, json};

use super::{Feishu, state::State};
use crate::support::{
    screen::{Place, Sent},
    sockets::{Frame, Peer},
};

pub const SERVICE: i32 = 7;

/// The required fields are optional here, so that a missing one shows.
#[derive(Clone, PartialEq, Message)]
struct Packet {
    #[prost(uint64, optional, tag = "1")]
    seq_id: Option<u64>,
    #[prost(uint64, optional, tag = "2")]
    log_id: Option<u64>,
    #[prost(int32, optional, tag = "3")]
    service: Option<i32>,
    #[prost(int32, optional, tag = "4")]
    method: Option<i32>,
    #[prost(message, repeated, tag = "5")]
    headers: Vec<Header>,
    #[prost(bytes = "vec", optional, tag = "8")]
    payload: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
struct Header {
    #[prost(string, required, tag = "1")]
    key: String,
    #[prost(string, required, tag = "2")]
    value: String,
}

#[derive(Clone)]
pub struct Delivery {
    number: i64,
    event: Value,
    /// Where a press was made. A press is sent only once.
    pressed_in: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Ack {
    pub event: Value,
    pub code: i64,
}

impl State {
    pub fn deliver(&mut self, mut event: Value, pressed_in: Option<Place>) {
        if self.has_given_up {
            return;
        }
        let number = self.next_id();
        event["header"]["event_id"] = json!(format!("event{number}"));
        let delivery = Delivery { number, event, pressed_in };
        self.transmit(&delivery);
        self.unconfirmed.push(delivery);
    }

    fn transmit(&self, Delivery { number, event, .. }: &Delivery) {
        let (Some(peer), payload) = (&self.peer, event.to_string()) else { return };
        let pieces: Vec<&[u8]> = payload.as_bytes().chunks(self.piece_bytes).collect();
        let (id, sum) = (number.to_string(), pieces.len().to_string());
        for (seq, piece) in pieces.iter().enumerate().rev() {
            let seq = seq.to_string();
            let headers = [("type", "event"), ("message_id", &id), ("trace_id", "trace"), ("sum", &sum), ("seq", &seq)];
            peer.send(packet(1, number.unsigned_abs(), &headers, piece));
        }
    }
}

impl Feishu {
    /// What is unconfirmed comes again at once, not after Feishu's waits.
    pub(super) fn greet(&self, peer: &Peer) {
        self.state.update(|state| {
            assert!(state.addresses.remove(&peer.query), "a socket's address serves once");
            (state.peer, state.has_given_up) = (Some(peer.clone()), false);
            state.unconfirmed.retain(|delivery| delivery.pressed_in.is_none());
            state.unconfirmed.iter().for_each(|delivery| state.transmit(delivery));
        });
    }

    pub(super) fn hear(&self, peer: &Peer, frame: &Frame) {
        assert!(!matches!(frame, Frame::Text(_)), "frames are binary");
        let Frame::Binary(bytes) = frame else { return };
        let heard = Packet::decode(bytes.clone()).unwrap();
        let header = |key: &str| heard.headers.iter().find(|it| it.key == key).map(|it| it.value.as_str());
        assert!(heard.seq_id.is_some() && heard.log_id.is_some() && heard.service == Some(SERVICE), "{heard:?}");
        match (heard.method, header("type")) {
            (Some(0), Some("ping")) => {
                let (answers, config) = self.state.read(|state| (state.answers_pings, client_config(state)));
                if answers {
                    peer.send(packet(0, 0, &[("type", "pong")], config.to_string().as_bytes()));
                }
            }
            (Some(1), Some("event")) => {
                let number: i64 = header("message_id").unwrap().parse().unwrap();
                let answer: Value = serde_json::from_slice(heard.payload.as_deref().unwrap()).unwrap();
                assert_eq!(heard.seq_id, Some(number.unsigned_abs()));
                assert!(answer["code"] == 500 || answer["code"] == 200 && header("biz_rt").is_some(), "{heard:?}");
                self.confirm(number, &answer);
            }
            _ => panic!("neither a ping nor an acknowledgement: {heard:?}"),
        }
    }

    fn confirm(&self, number: i64, answer: &Value) {
        let code = answer["code"].as_i64().unwrap();
        let confirmed = self.state.update(|state| {
            let position = state.unconfirmed.iter().position(|delivery| delivery.number == number)?;
            let delivery = state.unconfirmed[position].clone();
            if code == 200 || delivery.pressed_in.is_some() {
                state.unconfirmed.remove(position);
            } else {
                state.transmit(&delivery);
            }
            Some(delivery)
        });
        let Some(Delivery { event, pressed_in, .. }) = confirmed else { return };
        if let (Some(place), Some(data)) = (pressed_in, answer["data"].as_str()) {
            let data: Value = serde_json::from_slice(&BASE64_STANDARD.decode(data).unwrap()).unwrap();
            let text = data["toast"]["content"].as_str().unwrap().to_owned();
            self.screen.show(place, Sent { id: number, text, ephemeral: true, ..Sent::default() });
        }
        self.acks.push(Ack { event, code });
    }
}

pub fn client_config(state: &State) -> Value {
    json!({"PingInterval": state.ping_seconds, "ReconnectInterval": 120, "ReconnectNonce": 30, "ReconnectCount": -1})
}

fn packet(method: i32, number: u64, headers: &[(&str, &str)], payload: &[u8]) -> Frame {
    let headers = headers.iter().map(|&(key, value)| Header { key: key.to_owned(), value: value.to_owned() }).collect();
    let (seq_id, log_id, payload) = (Some(number), Some(0), Some(payload.to_vec()));
    let packet = Packet { seq_id, log_id, service: Some(SERVICE), method: Some(method), headers, payload };
    Frame::Binary(packet.encode_to_vec().into())
}
