//! The protobuf message in each of the socket's binary frames.

use crate::channel::socket;
use base64::{Engine, prelude::BASE64_STANDARD};
use prost::Message;
use serde_json::json;
use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};
use tokio::time::Instant;

/// A set that is still incomplete after this long is dropped. Unconfirmed, its event comes again.
const FRAGMENTS_LAST: Duration = Duration::from_secs(30);

/// It is proto2: the first four fields are written even when they are zero.
#[derive(Clone, PartialEq, Message)]
pub struct Frame {
    #[prost(uint64, required, tag = "1")]
    seq_id: u64,
    #[prost(uint64, required, tag = "2")]
    log_id: u64,
    #[prost(int32, required, tag = "3")]
    service: i32,
    #[prost(int32, required, tag = "4")]
    method: i32,
    #[prost(message, repeated, tag = "5")]
    headers: Vec<Header>,
    #[prost(string, optional, tag = "6")]
    payload_encoding: Option<String>,
    #[prost(string, optional, tag = "7")]
    payload_type: Option<String>,
    #[prost(bytes = "vec", optional, tag = "8")]
    payload: Option<Vec<u8>>,
    #[prost(string, optional, tag = "9")]
    log_id_new: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
struct Header {
    #[prost(string, required, tag = "1")]
    key: String,
    #[prost(string, required, tag = "2")]
    value: String,
}

/// What an acknowledgement says of its event.
pub enum Outcome {
    /// With what the person who pressed a button is shown.
    Done(Option<String>),
    /// Feishu is to send it again.
    NotStored,
}

impl Frame {
    pub fn ping(service: i32) -> socket::Frame {
        Self { service, ..Self::default() }.with_header("type", "ping".to_owned())
    }

    pub fn header(&self, key: &str) -> &str {
        self.headers.iter().find(|header| header.key == key).map_or("", |header| header.value.as_str())
    }

    pub fn take_payload(&mut self) -> Vec<u8> {
        self.payload.take().unwrap_or_default()
    }

    /// The same frame goes back, with the outcome as its payload.
    pub fn acknowledge(self, outcome: Outcome, took: Duration) -> socket::Frame {
        let payload = match outcome {
            Outcome::Done(None) => json!({"code": 200}),
            Outcome::Done(Some(notice)) => {
                let toast = json!({"toast": {"type": "info", "content": notice}});
                json!({"code": 200, "data": BASE64_STANDARD.encode(toast.to_string())})
            }
            Outcome::NotStored => json!({"code": 500}),
        };
        let payload = Some(payload.to_string().into_bytes());
        Self { payload, ..self }.with_header("biz_rt", took.as_millis().to_string())
    }

    fn with_header(mut self, key: &str, value: String) -> socket::Frame {
        self.headers.push(Header { key: key.to_owned(), value });
        socket::Frame::Binary(self.encode_to_vec().into())
    }
}

/// The events that have come in part, by their frames' `message_id`.
#[derive(Default)]
pub struct Fragments(HashMap<String, Partial>);

struct Partial {
    began: Instant,
    pieces: BTreeMap<usize, Vec<u8>>,
}

impl Fragments {
    /// Takes the frame's payload, and gives the event's once it is whole.
    pub fn join(&mut self, frame: &mut Frame) -> Option<Vec<u8>> {
        let (piece, count) = (frame.take_payload(), frame.header("sum").parse().unwrap_or(1_usize));
        if count <= 1 {
            return Some(piece);
        }
        self.0.retain(|_, partial| partial.began.elapsed() < FRAGMENTS_LAST);
        let (id, place) = (frame.header("message_id"), frame.header("seq").parse::<usize>().ok()?);
        let partial = self.0.entry(id.to_owned());
        let partial = partial.or_insert_with(|| Partial { began: Instant::now(), pieces: BTreeMap::new() });
        partial.pieces.insert(place, piece);
        if partial.pieces.len() < count {
            return None;
        }
        Some(self.0.remove(id)?.pieces.into_values().flatten().collect())
    }
}
