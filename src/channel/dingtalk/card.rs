//! The only messages that can be edited: cards of the AI template that DingTalk shares with every app.
//!
//! A card's message id is the id that we gave it, a space, and the key that recalls it.

use super::{
    DingTalk,
    api::Route,
    decode,
    send::{addressed_text, escape, mentioned_member, title},
};
use crate::{
    channel::{Post, SendError, Stage},
    chat::{Address, MessageId, fresh_id},
};
use serde_json::{Value, json};

const TEMPLATE: &str = "382e4302-551d-4880-bf29-a30acfab2e71.schema";
/// The template's variable for the text.
const TEXT_KEY: &str = "msgContent";
const WRITING: &str = "2";
const FINISHED: &str = "3";
/// DingTalk advises against more.
const MOST_BYTES: usize = 3000;

pub fn recall_key(message: &str) -> &str {
    message.split_once(' ').map_or(message, |(_, key)| key)
}

impl DingTalk {
    /// `None` if the post is to be an ordinary message.
    pub(super) async fn send_card(&self, address: &Address, post: &Post) -> Result<Option<MessageId>, SendError> {
        if post.stage == Stage::Final || !self.capabilities.can_edit {
            return Ok(None);
        }
        match self.deliver_card(address, post).await {
            Err(SendError::Refused(cause) | SendError::Suspended(cause)) => {
                tracing::warn!(channel = %self.id, "a card was refused: {cause}");
            }
            Err(SendError::TooLong | SendError::Unsupported) => {}
            outcome => return outcome.map(Some),
        }
        if post.stage == Stage::Preview { Err(SendError::Unsupported) } else { Ok(None) }
    }

    pub(super) async fn edit_card(&self, message: &MessageId, post: &Post) -> Result<(), SendError> {
        let (card, _) = message.split_once(' ').ok_or(SendError::MessageGone)?;
        let edited = match (markdown(post), post.stage) {
            // It stops growing, and the answer will be a message.
            (None, Stage::Preview) => return Ok(()),
            (None, _) => return Err(SendError::TooLong),
            (Some(text), Stage::Preview) => self.stream(card, &text).await,
            (Some(text), _) => self.update(card, &text).await,
        };
        edited.map_err(|error| match error {
            // A card must not hold up the replies behind it, which have another way.
            SendError::Suspended(problem) => SendError::Refused(problem),
            other => other,
        })
    }

    /// What keeps the settings' cards from working. It is found by editing one that does not exist.
    pub(super) async fn card_obstacles(&self) -> Vec<String> {
        let (card, mut outcomes) = (fresh_id(), Vec::new());
        if self.capabilities.can_edit {
            outcomes.push(self.update(&card, ".").await);
        }
        if self.capabilities.preview_every.is_some() {
            outcomes.push(self.stream(&card, ".").await);
        }
        let obstacles = outcomes.into_iter().filter_map(|outcome| match outcome {
            Err(SendError::Suspended(problem)) => Some(problem),
            _ => None,
        });
        obstacles.collect()
    }

    async fn deliver_card(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        if decode::is_outsiders_chat(address) {
            return Err(SendError::Unsupported);
        }
        // Not the nonce: an earlier attempt may have made its card and never delivered it.
        let (card, text) = (fresh_id(), markdown(post).ok_or(SendError::TooLong)?);
        let (title, robot) = (title(post), &self.api.client_id);
        let space = json!({
            "supportForward": true,
            "lastMessageI18n": {"ZH_CN": title, "EN_US": title},
            "notification": {"alertContent": title, "notificationOff": post.is_silent},
        });
        let mut body = json!({
            "cardTemplateId": TEMPLATE,
            "outTrackId": card,
            "cardData": data(&text, if post.stage == Stage::Preview { WRITING } else { FINISHED }),
            "callbackType": "STREAM",
        });
        if address.is_group {
            body["openSpaceId"] = json!(format!("dtv1.card//IM_GROUP.{}", address.chat));
            body["imGroupOpenSpaceModel"] = space;
            body["imGroupOpenDeliverModel"] = json!({"robotCode": robot});
            if let Some(member) = mentioned_member(post) {
                body["imGroupOpenDeliverModel"]["atUserIds"][member.id.local()] = json!(member.name);
            }
        } else {
            body["openSpaceId"] = json!(format!("dtv1.card//IM_ROBOT.{}", address.chat));
            body["imRobotOpenSpaceModel"] = space;
            body["imRobotOpenDeliverModel"] = json!({"spaceType": "IM_ROBOT", "robotCode": robot});
        }
        let answer = self.api.call(Route::SEND_CARD, &body).await?;
        let result = &answer.body["result"]["deliverResults"][0];
        if result["success"] == false {
            return Err(SendError::Refused(result["errorMsg"].to_string()));
        }
        let key: String = answer.read("/result/deliverResults/0/carrierId")?;
        Ok(MessageId::new(format!("{card} {key}")))
    }

    async fn update(&self, card: &str, text: &str) -> Result<(), SendError> {
        self.change(Route::UPDATE_CARD, json!({"outTrackId": card, "cardData": data(text, FINISHED)})).await
    }

    async fn stream(&self, card: &str, text: &str) -> Result<(), SendError> {
        let body = json!({
            "outTrackId": card,
            "guid": fresh_id(),
            "key": TEXT_KEY,
            "content": text,
            "isFull": true,
            "isFinalize": false,
            "isError": false,
        });
        self.change(Route::STREAM_CARD, body).await
    }

    async fn change(&self, route: Route, body: Value) -> Result<(), SendError> {
        let answer = self.api.call(route, &body).await?;
        if answer.body["success"] == false || answer.body["result"] == false {
            return Err(SendError::Refused("the card was not changed".to_owned()));
        }
        Ok(())
    }
}

/// A card has no plain mode, and breaks a line only at `<br>`. `None` if the post is too long for one.
fn markdown(post: &Post) -> Option<String> {
    let mut text = addressed_text(post, None);
    if !post.is_marked_up {
        let paragraph = |lines: &str| lines.lines().map(escape).collect::<Vec<_>>().join("  \n");
        text = text.split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n\n");
    }
    Some(text.replace("  \n", "<br>\n")).filter(|text| text.len() <= MOST_BYTES)
}

fn data(text: &str, status: &str) -> Value {
    let layout = json!({"order": [TEXT_KEY]}).to_string();
    json!({"cardParamMap": {TEXT_KEY: text, "staticMsgContent": "", "flowStatus": status, "sys_full_json_obj": layout}})
}
