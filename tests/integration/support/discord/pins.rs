//! Pinned messages.

use serde_json::{Value, json};

use super::{
    Discord,
    rest::{Outcome, refusal},
    shapes::{self, id_of},
    state::State,
};
use crate::support::screen::Place;

const MOST_PINS: usize = 250;
const PIN_NOTICE: i64 = 6;

impl Discord {
    pub(super) fn change_pin(&self, state: &mut State, channel: &Value, id: i64, pinned: bool) -> Outcome {
        let stated = ["id", "parent_id"].into_iter().find_map(|field| state.may_pin.get(&id_of(&channel[field])));
        if stated == Some(&false) {
            return Err(refusal(403, 50013, "Missing Permissions"));
        }
        let pins = state.messages_in(id_of(&channel["id"])).filter(|(_, other)| other["pinned"] == true).count();
        if pinned && pins >= MOST_PINS {
            return Err(refusal(400, 30003, "Maximum number of pins reached (250)"));
        }
        self.pin_as(state, shapes::bot(), id, pinned);
        Ok(Value::Null)
    }

    /// A new pin posts a notice in the pinner's name.
    pub(super) fn pin_as(&self, state: &mut State, pinner: Value, id: i64, pinned: bool) {
        let message = state.messages.get_mut(&id).expect("the message to pin exists");
        let channel = id_of(&message["channel_id"]);
        let was_pinned = std::mem::replace(&mut message["pinned"], json!(pinned)) == true;
        self.screen.change(Place::chat(channel), id, |sent| sent.pinned = pinned);
        if pinned && !was_pinned {
            let mut notice = shapes::message(state.new_id(), channel, pinner, "");
            notice["type"] = json!(PIN_NOTICE);
            notice["message_reference"] =
                json!({"type": 0, "message_id": id.to_string(), "channel_id": channel.to_string()});
            state.publish(&notice);
        }
    }
}
