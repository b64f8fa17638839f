//! The bot's answers to slash commands and buttons.

use serde_json::{Value, json};

use super::{
    Discord,
    messages::payload,
    rest::{Outcome, number, refusal, require},
    shapes::id_of,
    state::State,
};
use crate::support::call::Call;

const MESSAGE: i64 = 4;
const DEFERRED_MESSAGE: i64 = 5;
const DEFERRED_UPDATE: i64 = 6;
const UPDATE: i64 = 7;

impl Discord {
    pub(super) fn acknowledge(&self, state: &mut State, token: &str, call: &Call) -> Outcome {
        let mut interaction =
            *state.interactions.get(token).ok_or_else(|| refusal(404, 10062, "Unknown interaction"))?;
        if interaction.acknowledged {
            return Err(refusal(400, 40060, "Interaction has already been acknowledged."));
        }
        let body = payload(call);
        match (body["type"].as_i64(), interaction.original) {
            (Some(MESSAGE), _) => {
                let message = self.create(state, interaction.channel, &body["data"], &call.files)?;
                interaction.original = Some(id_of(&message["id"]));
            }
            (Some(DEFERRED_MESSAGE), _) => {
                interaction.deferred_flags = Some(body["data"]["flags"].as_i64().unwrap_or_default());
                interaction.original = None;
            }
            (Some(DEFERRED_UPDATE), Some(_)) => {}
            (Some(UPDATE), Some(pressed)) => {
                self.revise(state, pressed, &body["data"])?;
            }
            _ => require(false, "this type of response does not fit the interaction")?,
        }
        interaction.acknowledged = true;
        state.interactions.insert(token.to_owned(), interaction);
        Ok(Value::Null)
    }

    pub(super) fn webhook(&self, state: &mut State, token: &str, route: &[&str], call: &Call) -> Outcome {
        let mut interaction =
            *state.interactions.get(token).ok_or_else(|| refusal(401, 50027, "Invalid Webhook Token"))?;
        if !interaction.acknowledged {
            return Err(refusal(404, 10015, "Unknown Webhook"));
        }
        let mut body = payload(call);
        let named = match route {
            ["messages", "@original"] => interaction.original.unwrap_or_default(),
            ["messages", id] => number(id),
            _ => 0,
        };
        let outcome = match (call.method.as_str(), route, interaction.deferred_flags.take()) {
            // The first message after a deferral takes the place of "thinking…", and is as private as that was.
            ("POST", [], Some(flags)) | ("PATCH", ["messages", "@original"], Some(flags)) => {
                body["flags"] = json!(flags);
                let message = self.create(state, interaction.channel, &body, &call.files)?;
                interaction.original = Some(id_of(&message["id"]));
                message
            }
            ("DELETE", ["messages", "@original"], Some(_)) => Value::Null,
            ("POST", [], None) => self.create(state, interaction.channel, &body, &call.files)?,
            ("PATCH", ["messages", _], _) => self.revise(state, named, &body)?,
            ("DELETE", ["messages", _], _) => self.remove(state, named)?,
            _ => return Err(refusal(404, 0, "404: Not Found")),
        };
        state.interactions.insert(token.to_owned(), interaction);
        Ok(outcome)
    }
}
