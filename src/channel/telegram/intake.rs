//! Reads updates, and hands their events to the manager.

use super::{
    Telegram,
    api::Failure,
    common::{clip_units, utf16_length},
    decode::{Decoder, Event, Heard},
    place,
};
use crate::{
    channel::{Inlet, parts},
    chat::Inbound,
    store::StoreError,
};
use serde_json::Value;
use teloxide::{payloads::AnswerCallbackQuery, types::CallbackQueryId};

const NOTICE_LIMIT: usize = 200;
/// A longer notice cannot be read before it fades, so it is shown until dismissed.
const GLANCE: usize = 50;

impl Telegram {
    pub(super) async fn read(&self, update: &Value, was_waiting: bool) -> Result<Option<Event>, Failure> {
        let me = self.me().await?;
        Ok(Decoder { channel: &self.id, me, was_waiting }.decode(update))
    }

    /// One attempt.
    pub(super) async fn admit(&self, inlet: &dyn Inlet, event: &Event) -> Result<(), StoreError> {
        match event {
            Event::Heard(heard) => self.hand_over(inlet, heard).await,
            Event::StalePress(query) => {
                self.answer_press(query.clone(), None);
                Ok(())
            }
            Event::Post(comments) => inlet.note_topic(comments).await,
            Event::Moved { former, chat } => self.moves.record(inlet, *former, *chat).await,
        }
    }

    async fn hand_over(&self, inlet: &dyn Inlet, heard: &Heard) -> Result<(), StoreError> {
        let inbound = locate(inlet, heard).await?;
        if let Some(part) = &heard.part {
            return parts::admit(inlet, inbound, part).await;
        }
        let receipt = inlet.admit(inbound).await?;
        if let Some(query) = &heard.press {
            self.answer_press(query.clone(), receipt.notice);
        }
        Ok(())
    }

    /// Stops the button's spinner. The next poll does not wait for it.
    fn answer_press(&self, query: CallbackQueryId, notice: Option<String>) {
        let mut answer = AnswerCallbackQuery::new(query);
        answer.show_alert = notice.as_deref().map(|notice| utf16_length(notice) > GLANCE);
        answer.text = notice.map(|notice| clip_units(&notice, NOTICE_LIMIT));
        let (api, channel) = (self.api.clone(), self.id.clone());
        tokio::spawn(async move {
            if let Err(failure) = api.call::<bool>(answer).await {
                tracing::debug!(%channel, %failure, "a button's press was not answered");
            }
        });
    }
}

/// The event at the address of its conversation, which a reply to a comment does not show. It is safe to repeat.
pub async fn locate(inlet: &dyn Inlet, heard: &Heard) -> Result<Inbound, StoreError> {
    let mut inbound = heard.inbound.clone();
    if let Some(comments) = &heard.if_comment {
        // The post itself is not seen in privacy mode, or if it is older than the bot's membership.
        if inbound.address == *comments {
            inlet.note_topic(comments).await?;
        } else if inlet.knows_topic(comments).await? {
            inbound.address = comments.clone();
        }
    }
    inbound.parent = place::parent(&inbound.address);
    Ok(inbound)
}
