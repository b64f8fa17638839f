//! Pinned messages.

use serde_json::{Value, json};

use super::{
    Telegram,
    messages::target,
    methods::{Outcome, require},
    state::State,
    users::bot_json,
};
use crate::support::call::Call;

impl Telegram {
    pub(super) fn pin_message(&self, state: &mut State, call: &Call) -> Outcome {
        // Telegram would pin it and ring the whole group. Refusing it makes every test a test of that.
        require(call.json("disable_notification") == true, "a pin must be silent")?;
        let message = permitted(state, call, "message to pin not found")?;
        self.pin_as(state, bot_json(), message);
        Ok(json!(true))
    }

    /// Without an id Telegram would unpin the latest pin, whoever made it. Here that is refused.
    pub(super) fn unpin_message(&self, state: &mut State, call: &Call) -> Outcome {
        self.show_pinned(state, &permitted(state, call, "message to unpin not found")?, false);
        Ok(json!(true))
    }

    /// The bot gets the service message for its own pins too.
    pub(super) fn pin_as(&self, state: &mut State, pinner: Value, mut message: Value) {
        self.show_pinned(state, &message, true);
        let mut notice = state.new_message(state.place_of(&message), pinner);
        message.as_object_mut().unwrap().remove("reply_to_message");
        notice["pinned_message"] = message;
        state.queue(json!({"message": notice}));
    }

    fn show_pinned(&self, state: &State, message: &Value, pinned: bool) {
        self.screen
            .change(state.place_of(message), message["message_id"].as_i64().unwrap(), |sent| sent.pinned = pinned);
    }
}

/// The message that the call names, if the bot may manage its chat's pins.
fn permitted(state: &State, call: &Call, missing: &str) -> Outcome {
    let (_, message) = target(state, call, missing)?;
    let may_pin = !state.rooms[&state.place_of(&message).chat].denies_pins;
    require(may_pin, "not enough rights to manage pinned messages in the chat")?;
    Ok(message)
}
