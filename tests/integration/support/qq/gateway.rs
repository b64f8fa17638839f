//! The gateway: one session, whose events are kept until a heartbeat or a resume confirms them.

use serde_json::{Value, json};

use super::{Qq, State};
use crate::support::sockets::{Frame, Peer};

const MESSAGES: u64 = 1 << 25;
const PRESSES: u64 = 1 << 26;
/// Far shorter than QQ's, since only a heartbeat shows what the bot has stored.
const HEARTBEAT_MS: u64 = 200;

#[derive(Default)]
pub(super) struct Gateway {
    /// IDENTIFYs and RESUMEs that were accepted.
    pub sign_ins: usize,
    /// Ends connections at random.
    pub upsets: Option<fastrand::Rng>,
    session: Option<Session>,
    live: Option<Peer>,
    identify_refusal: Option<u16>,
    resume_refusal: Option<u16>,
}

struct Session {
    id: String,
    intents: u64,
    last_seq: u64,
    unconfirmed: Vec<Value>,
}

pub(super) fn greet(peer: &Peer) {
    tell(peer, &json!({"op": 10, "d": {"heartbeat_interval": HEARTBEAT_MS}}));
}

fn tell(peer: &Peer, frame: &Value) {
    peer.send(Frame::text(frame.to_string()));
}

impl Qq {
    /// Closes the socket with `code`; 1006 drops it with no closing frame. Events wait for a RESUME.
    pub fn close(&self, code: u16) {
        self.state.update(|state| state.gateway.close(code));
    }

    /// Sends a frame that is about the connection, such as `op` 7.
    pub fn signal(&self, op: u8) {
        self.state.read(|state| tell(state.gateway.live.as_ref().unwrap(), &json!({"op": op})));
    }

    /// Sends any event.
    pub fn dispatch(&self, name: &str, data: Value) {
        self.state.update(|state| state.publish(name, data));
    }

    /// Closes the socket with this code at each IDENTIFY.
    pub fn refuse_identify(&self, code: u16) {
        self.state.update(|state| state.gateway.identify_refusal = Some(code));
    }

    /// Closes the socket with this code at each RESUME.
    pub fn refuse_resume(&self, code: u16) {
        self.state.update(|state| state.gateway.resume_refusal = Some(code));
    }

    pub(super) fn hear(&self, peer: &Peer, frame: &Frame) {
        let Frame::Text(text) = frame else { return };
        let Ok(frame) = serde_json::from_str::<Value>(text.as_str()) else { return peer.close(4002) };
        let data = &frame["d"];
        self.state.update(|state| match frame["op"].as_u64() {
            Some(1) => state.gateway.heartbeat(peer, data),
            Some(2 | 6) if !state.accepts(data["token"].as_str()) => peer.close(4004),
            Some(2) => state.gateway.identify(peer, data),
            Some(6) => state.gateway.resume(peer, data),
            _ => peer.close(4001),
        });
        self.frames.push(frame);
    }
}

impl State {
    /// Gives the event, without its sequence number.
    pub(super) fn publish(&mut self, name: &str, data: Value) -> Value {
        let event = json!({"op": 0, "t": name, "id": format!("{name}:{}", self.new_id()), "d": data});
        self.gateway.deliver(event.clone());
        event
    }
}

impl Session {
    fn confirm(&mut self, seq: u64) {
        self.unconfirmed.retain(|event| event["s"].as_u64() > Some(seq));
    }
}

impl Gateway {
    pub fn unconfirmed(&self) -> usize {
        self.session.as_ref().map_or(0, |session| session.unconfirmed.len())
    }

    pub fn forget_session(&mut self) {
        self.session = None;
    }

    /// With no session, the event is lost.
    pub fn deliver(&mut self, mut event: Value) {
        if self.upsets.as_mut().is_some_and(|random| random.u8(..40) == 0) {
            self.close(4009);
        }
        let intent = if event["t"] == "INTERACTION_CREATE" { PRESSES } else { MESSAGES };
        let Some(session) = self.session.as_mut().filter(|session| session.intents & intent != 0) else { return };
        session.last_seq += 1;
        event["s"] = json!(session.last_seq);
        if let Some(peer) = &self.live {
            if !session.unconfirmed.is_empty() {
                // Asking for a heartbeat brings the count of unconfirmed events up to date.
                tell(peer, &json!({"op": 1, "s": 0}));
            }
            tell(peer, &event);
        }
        session.unconfirmed.push(event);
    }

    fn close(&mut self, code: u16) {
        if let Some(peer) = self.live.take() {
            peer.close(code);
        }
    }

    fn heartbeat(&mut self, peer: &Peer, seq: &Value) {
        if let (Some(session), Some(seq)) = (&mut self.session, seq.as_u64()) {
            session.confirm(seq);
        }
        tell(peer, &json!({"op": 11}));
    }

    fn identify(&mut self, peer: &Peer, data: &Value) {
        let intents = data["intents"].as_u64().unwrap_or_default();
        let wrong_intents = (intents & MESSAGES == 0 || intents & !(MESSAGES | PRESSES) != 0).then_some(4013);
        let wrong_shard = (data["shard"] != json!([0, 1])).then_some(4010);
        if let Some(code) = self.identify_refusal.or(wrong_intents).or(wrong_shard) {
            tell(peer, &json!({"op": 9, "d": false}));
            return peer.close(code);
        }
        let id = format!("session-{}", self.sign_ins);
        let user = json!({"id": "6158788878435714165", "username": Qq::USERNAME, "bot": true});
        let ready = json!({"version": 1, "session_id": id, "user": user, "shard": [0, 1]});
        tell(peer, &json!({"op": 0, "s": 1, "t": "READY", "d": ready}));
        self.session = Some(Session { id, intents, last_seq: 1, unconfirmed: Vec::new() });
        (self.live, self.sign_ins) = (Some(peer.clone()), self.sign_ins + 1);
    }

    fn resume(&mut self, peer: &Peer, data: &Value) {
        if let Some(code) = self.resume_refusal {
            return peer.close(code);
        }
        let Some(session) = self.session.as_mut().filter(|session| data["session_id"] == session.id) else {
            return tell(peer, &json!({"op": 9, "d": false}));
        };
        let Some(seq) = data["seq"].as_u64().filter(|seq| *seq <= session.last_seq) else { return peer.close(4007) };
        session.confirm(seq);
        session.unconfirmed.iter().for_each(|event| tell(peer, event));
        tell(peer, &json!({"op": 0, "s": session.last_seq, "t": "RESUMED", "d": ""}));
        (self.live, self.sign_ins) = (Some(peer.clone()), self.sign_ins + 1);
    }
}
