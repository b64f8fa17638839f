//! Reads updates, and hands their events to the manager.

use super::{
    Telegram,
    api::Failure,
    common::{clip_units, utf16_length},
    decode::{Event, decode},
};
use crate::{channel::Inlet, store::StoreError};
use serde_json::Value;
use teloxide::{payloads::AnswerCallbackQuery, types::CallbackQueryId};

const NOTICE_LIMIT: usize = 200;
/// A longer notice cannot be read before it fades, so it is shown until dismissed.
const GLANCE: usize = 50;

impl Telegram {
    /// The update's event, if it has one, after those of the earlier parts that it shows to be meant for the bot.
    pub(super) async fn read(&self, update: Value, was_waiting: bool) -> Result<Vec<Event>, Failure> {
        let me = self.me().await?;
        let mut events = Vec::from_iter(decode(update, &me.user, &self.id));
        if let Some(Event::Message(inbound, _)) = events.first_mut() {
            inbound.was_waiting = was_waiting;
        }
        self.parts.spread_mentions(&mut events);
        Ok(events)
    }

    /// One attempt.
    pub(super) async fn admit(&self, inlet: &dyn Inlet, event: &Event) -> Result<(), StoreError> {
        let (inbound, press) = match event {
            Event::Message(inbound, _) => (inbound, None),
            Event::Press(query, Some(inbound)) => (inbound, Some(query)),
            Event::Press(query, None) => {
                self.answer_press(query.clone(), None);
                return Ok(());
            }
            Event::Moved { former, chat } => return self.moves.record(inlet, *former, *chat).await,
        };
        let receipt = inlet.admit(inbound.clone()).await?;
        if let Some(query) = press {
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
