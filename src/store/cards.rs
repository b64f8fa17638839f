//! The messages that are edited in place: those that cards live in, and previews. Other small records about a
//! chat's messages share their table, and so are erased with them.

use super::{Result, Store, decode, encode};
use crate::chat::{Action, CardId, ConversationId, MessageId, Time};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// A preview waits for all earlier replies, so a conversation needs only one such row.
const RING_ROW_ID: &str = "preview/ring";
const OFFER_ROW_ID: &str = "choices/offer";

/// The message of a card that the platform was last asked to pin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinRecord {
    pub message: MessageId,
    pub was_refused: bool,
}

/// A conversation's latest preview that notified. It is stored, since its final may be sent by another process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreviewRing {
    pub message: MessageId,
    pub at: Time,
    /// How many of its first characters `digest` stands for.
    pub length: usize,
    pub digest: String,
}

/// A conversation's latest choices that were listed by number.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// That of its reply.
    pub position: i64,
    pub choices: Vec<(usize, Action)>,
    /// When its sending began.
    pub at: Time,
    /// The platform has confirmed it.
    pub is_shown: bool,
}

impl Store {
    pub async fn offer(&self, conversation: &ConversationId) -> Result<Option<Offer>> {
        Ok(self.card_row(conversation, OFFER_ROW_ID).await?.and_then(|json| decode(&json).ok()))
    }

    /// The latest of those that the chat's scheduled runs have made, with its conversation.
    pub async fn offer_of_runs(&self, home: &ConversationId) -> Result<Option<(ConversationId, Offer)>> {
        let query = sqlx::query_as(
            "SELECT conversation, message FROM cards
             WHERE id = $2 AND conversation IN (SELECT id FROM run_conversations WHERE home = $1)",
        );
        let rows: Vec<(String, String)> = query.bind(&**home).bind(OFFER_ROW_ID).fetch_all(self.reader()).await?;
        let offers =
            rows.into_iter().filter_map(|(id, json)| Some((ConversationId::new(id), decode::<Offer>(&json).ok()?)));
        Ok(offers.max_by_key(|(_, offer)| offer.at))
    }

    pub async fn save_offer(&self, conversation: &ConversationId, offer: &Offer) -> Result<()> {
        self.save_card_row(conversation, OFFER_ROW_ID, encode(offer)?).await
    }

    pub async fn chat_note<T: DeserializeOwned>(&self, conversation: &ConversationId, key: &str) -> Result<Option<T>> {
        Ok(self.card_row(conversation, &format!("note/{key}")).await?.and_then(|json| decode(&json).ok()))
    }

    pub async fn save_chat_note(&self, conversation: &ConversationId, key: &str, note: &impl Serialize) -> Result<()> {
        self.save_card_row(conversation, &format!("note/{key}"), encode(note)?).await
    }

    /// One message for each part of the card; none if it has not been sent.
    pub async fn card_messages(&self, conversation: &ConversationId, card: &CardId) -> Result<Vec<MessageId>> {
        self.card_row(conversation, card).await?.as_deref().map_or(Ok(Vec::new()), decode)
    }

    pub async fn save_card(&self, conversation: &ConversationId, card: &CardId, messages: &[MessageId]) -> Result<()> {
        self.save_card_row(conversation, card, encode(&messages)?).await
    }

    /// A record that cannot be read counts as none, since a pin must not hold up its card.
    pub async fn card_pin(&self, conversation: &ConversationId, card: &CardId) -> Result<Option<PinRecord>> {
        let row = self.card_row(conversation, &pin_row_id(card)).await?;
        Ok(row.and_then(|json| decode::<Option<PinRecord>>(&json).ok().flatten()))
    }

    pub async fn save_card_pin(
        &self,
        conversation: &ConversationId,
        card: &CardId,
        pin: Option<&PinRecord>,
    ) -> Result<()> {
        self.save_card_row(conversation, &pin_row_id(card), encode(&pin)?).await
    }

    /// One that cannot be read counts as none, and the answer is then a new message.
    pub async fn preview_ring(&self, conversation: &ConversationId) -> Result<Option<PreviewRing>> {
        Ok(self.card_row(conversation, RING_ROW_ID).await?.and_then(|json| decode(&json).ok()))
    }

    pub async fn save_preview_ring(&self, conversation: &ConversationId, ring: &PreviewRing) -> Result<()> {
        self.save_card_row(conversation, RING_ROW_ID, encode(ring)?).await
    }

    async fn card_row(&self, conversation: &ConversationId, id: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar::<_, String>("SELECT message FROM cards WHERE conversation = $1 AND id = $2");
        Ok(query.bind(&**conversation).bind(id).fetch_optional(self.reader()).await?)
    }

    async fn save_card_row(&self, conversation: &ConversationId, id: &str, json: String) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO cards (conversation, id, message) VALUES ($1, $2, $3)
             ON CONFLICT (conversation, id) DO UPDATE SET message = excluded.message",
        );
        self.write(query.bind(&**conversation).bind(id).bind(json)).await.map(drop)
    }
}

/// A card's pin has a row beside the card's, so that whatever removes a conversation's cards removes their pins.
fn pin_row_id(card: &CardId) -> String {
    format!("{card}/pin")
}
