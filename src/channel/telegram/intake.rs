//! Hands a batch of updates to the manager: in order within a chat, and chats side by side.

use super::{
    NAME, Telegram,
    common::{clip_units, utf16_length},
    decode::{Event, Origin, decode},
};
use crate::{
    channel::Inlet,
    chat::{Address, ChatId, Content, Inbound, UserId},
    i18n::t,
    store::StoreError,
};
use futures_util::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use teloxide::{payloads::AnswerCallbackQuery, types::CallbackQueryId};

const OPENERS_KEPT: usize = 256;
const PASTE_SECONDS: i64 = 2;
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
        self.openers.spread(&mut events);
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

/// Recent group messages that were meant for the bot and may have more parts. Only one part of an album or of a cut
/// paste holds the mention, and the others are addressed through it.
#[derive(Default)]
pub struct Openers(Mutex<VecDeque<(Address, UserId, Origin)>>);

impl Openers {
    fn spread(&self, events: &mut [Event]) {
        let in_groups = events.iter_mut().filter_map(|event| match event {
            Event::Message(inbound, origin) if inbound.address.is_group => Some((inbound, &*origin)),
            _ => None,
        });
        let (addressed, others): (Vec<_>, Vec<_>) = in_groups.partition(|(inbound, _)| inbound.addressed);
        let mut openers = self.0.lock();
        for (inbound, origin) in addressed {
            if matches!(&inbound.content, Content::Message(message) if message.may_continue) {
                openers.push_front((inbound.address.clone(), inbound.sender.id.clone(), origin.clone()));
                openers.truncate(OPENERS_KEPT);
            }
        }
        for (inbound, origin) in others {
            inbound.addressed = openers.iter().any(|(address, sender, opener)| {
                *address == inbound.address && *sender == inbound.sender.id && continues(origin, opener)
            });
        }
    }
}

fn continues(part: &Origin, opener: &Origin) -> bool {
    match opener.album {
        Some(_) => part.album == opener.album,
        None => part.number > opener.number && part.second - opener.second <= PASTE_SECONDS,
    }
}
