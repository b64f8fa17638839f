//! Cards of the shared AI template.

use serde_json::{Value, json};

use super::{
    DingTalk,
    messages::query_key,
    rest::{Outcome, require, text},
};
use crate::support::{Canned, Sent, screen::Place};

const TEMPLATE: &str = "382e4302-551d-4880-bf29-a30acfab2e71.schema";

pub(super) struct Card {
    place: Place,
    id: i64,
    is_finished: bool,
}

impl DingTalk {
    /// Whether the message is a card that no longer shows that it is being written.
    pub fn is_finished_card(&self, message: &Sent) -> bool {
        self.state.lock().cards.values().any(|card| card.id == message.id && card.is_finished)
    }

    pub(super) fn deliver_card(&self, body: &Value) -> Outcome {
        require(body["cardTemplateId"] == TEMPLATE, "param.templateNotExist")?;
        let track = text(&body["outTrackId"], "param.outTrackIdEmpty")?;
        require(!self.state.lock().cards.contains_key(track), "param.cardAlreadyExist")?;
        let (content, is_finished) = read_data(body)?;
        let space = text(&body["openSpaceId"], "param.openSpaceIdEmpty")?;
        let to_group = &body["imGroupOpenDeliverModel"];
        let (place, model) = match space.strip_prefix("dtv1.card//").and_then(|space| space.split_once('.')) {
            Some(("IM_GROUP", id)) if id == Self::conversation_id(Self::GROUP) => {
                require(to_group["robotCode"] == Self::CLIENT_ID, "param.openDeliverModelError")?;
                (Place::chat(Self::GROUP), &body["imGroupOpenSpaceModel"])
            }
            Some(("IM_ROBOT", id)) => {
                require(body["imRobotOpenDeliverModel"]["spaceType"] == "IM_ROBOT", "param.openDeliverModelError")?;
                let user = id.parse().map_err(|_| Self::error(400, "param.userIdNotExist"))?;
                (Place::chat(user), &body["imRobotOpenSpaceModel"])
            }
            _ => return Err(Self::error(400, "param.openSpaceIdInvalid")),
        };
        require(model["supportForward"].is_boolean(), "param.openSpaceModelInvalid")?;
        let mentioned = to_group["atUserIds"].as_object().into_iter().flatten();
        let sent = Sent {
            text: content.to_owned(),
            markup: content.to_owned(),
            silent: model["notification"]["notificationOff"] == true,
            mentions: mentioned.filter_map(|(id, _)| id.parse().ok()).collect(),
            ..Sent::default()
        };
        let id = self.show(place, sent);
        self.state.lock().cards.insert(track.to_owned(), Card { place, id, is_finished });
        let results = json!([{"success": true, "carrierId": query_key(place, id)}]);
        Ok(json!({"success": true, "result": {"outTrackId": track, "deliverResults": results}}))
    }

    pub(super) fn update_card(&self, body: &Value) -> Outcome {
        let (content, is_finished) = read_data(body)?;
        self.rewrite_card(body, content, is_finished, "param.cardNotExist")
    }

    pub(super) fn stream_card(&self, body: &Value) -> Outcome {
        text(&body["guid"], "param.stream.guidEmpty")?;
        require(body["key"] == "msgContent", "param.stream.keyEmpty")?;
        require(body["isFull"] == true, "param.stream.isFull")?;
        let content = text(&body["content"], "param.stream.contentEmpty")?;
        self.rewrite_card(body, content, body["isFinalize"] == true, "param.stream.outTrackId")
    }

    fn rewrite_card(&self, body: &Value, content: &str, is_finished: bool, unknown: &str) -> Outcome {
        let mut state = self.state.lock();
        let card = state.cards.get_mut(text(&body["outTrackId"], "param.outTrackIdEmpty")?);
        let card = card.ok_or_else(|| Self::error(400, unknown))?;
        card.is_finished = is_finished;
        self.screen.change(card.place, card.id, |sent| sent.rewrite(content.to_owned(), content.to_owned()));
        Ok(json!({"success": true, "result": true}))
    }
}

/// The text, and whether the card is finished. Every value must be a string.
fn read_data(body: &Value) -> Result<(&str, bool), Canned> {
    let values = &body["cardData"]["cardParamMap"];
    require(values.as_object().is_some_and(|values| values.values().all(Value::is_string)), "param.invalid")?;
    Ok((values["msgContent"].as_str().unwrap_or_default(), values["flowStatus"] == "3"))
}
