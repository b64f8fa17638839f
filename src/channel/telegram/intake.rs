//! Hands a batch of updates to the manager: in order within a chat, and chats side by side.

use super::{
    NAME, Telegram,
    common::{clip_units, utf16_length},
    decode::{Event, decode},
};
use crate::{
    channel::Inlet,
    chat::{ChatId, Inbound},
    i18n::t,
    store::StoreError,
};
use futures_util::{StreamExt, stream::FuturesUnordered};
use serde_json::Value;
use std::collections::HashMap;
use teloxide::{payloads::AnswerCallbackQuery, types::CallbackQueryId};

const NOTICE_LIMIT: usize = 200;
/// A longer notice cannot be read before it fades, so it is shown until dismissed.
const GLANCE: usize = 50;

impl Telegram {
    /// On an error, which is worded for the operator, the batch must come again.
    pub(super) async fn admit_batch(&self, inlet: &dyn Inlet, batch: Vec<Value>) -> Result<(), String> {
        if batch.is_empty() {
            return Ok(());
        }
        let me = self.me().await.map_err(|failure| self.fault(&failure).to_string())?;
        let mut events: Vec<Event> = batch.into_iter().filter_map(|raw| decode(raw, &me.user)).collect();
        self.parts.spread_mentions(&mut events);
        self.admit_events(inlet, events)
            .await
            .map_err(|error| t!(self.lang, "channel-store-failed", cause = error.to_string()))
    }

    async fn admit_events(&self, inlet: &dyn Inlet, events: Vec<Event>) -> Result<(), StoreError> {
        let mut chats: HashMap<ChatId, Vec<(Inbound, Option<CallbackQueryId>)>> = HashMap::new();
        for event in events {
            let (inbound, press) = match event {
                Event::Message(inbound, _) => (inbound, None),
                Event::Press(query, Some(inbound)) => (inbound, Some(query)),
                Event::Press(query, None) => {
                    self.answer_press(query, None);
                    continue;
                }
                Event::Moved { former, chat } => {
                    self.moves.record(inlet, former, chat).await?;
                    continue;
                }
            };
            chats.entry(inbound.address.chat.clone()).or_default().push((inbound, press));
        }
        // A batch holds 100 updates at most, which bounds these.
        let mut admissions = FuturesUnordered::new();
        for events in chats.into_values() {
            admissions.push(async move {
                for (inbound, press) in events {
                    let receipt = inlet.admit(inbound).await?;
                    if let Some(query) = press {
                        self.answer_press(query, receipt.notice);
                    }
                }
                Ok(())
            });
        }
        // One chat's failure does not cut the others short.
        let mut outcome = Ok(());
        while let Some(admitted) = admissions.next().await {
            outcome = outcome.and(admitted);
        }
        outcome
    }

    /// Stops the button's spinner. The next poll does not wait for it.
    fn answer_press(&self, query: CallbackQueryId, notice: Option<String>) {
        let mut answer = AnswerCallbackQuery::new(query);
        answer.show_alert = notice.as_deref().map(|notice| utf16_length(notice) > GLANCE);
        answer.text = notice.map(|notice| clip_units(&notice, NOTICE_LIMIT));
        let api = self.api.clone();
        tokio::spawn(async move {
            if let Err(failure) = api.call::<bool>(answer).await {
                tracing::debug!(channel = NAME, %failure, "a button's press was not answered");
            }
        });
    }
}
