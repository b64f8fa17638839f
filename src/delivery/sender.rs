//! One attempt at one piece of a reply: a send, an edit or an upload, with what stands in for each.

use super::{
    Part,
    choices::Choices,
    client::ChannelClient,
    plan::{Piece, mention, plan},
    render, ring,
    submit::{Submission, not_sent},
};
use crate::{
    channel::{Post, SendError, Stage, Upload, UploadContent},
    chat::{ConversationId, File, MessageId, Outbound, Time, clip},
    i18n::t,
    store::{self, Offer, OwedReply, Store, persist, reply_slot},
};
use sha2::{Digest, Sha256};
use std::sync::Arc;
use tokio::sync::SemaphorePermit;

pub struct SendFailure {
    pub error: SendError,
    /// Trying again may post a second copy. An edit never does.
    pub may_have_posted: bool,
}

impl From<SendError> for SendFailure {
    fn from(error: SendError) -> Self {
        Self { may_have_posted: matches!(error, SendError::Unknown(_)), error }
    }
}

pub struct ReplySender<'a> {
    store: &'a Store,
    client: &'a Arc<ChannelClient>,
    conversation: ConversationId,
    position: i64,
    message: &'a Outbound,
    choices: Choices,
    pieces: Vec<Piece>,
    text_parts: usize,
    /// What every nonce of this reply begins with.
    stem: String,
    /// The card's messages, as they stand and as they are stored.
    card: Vec<MessageId>,
    stored_card: Vec<MessageId>,
    /// The preview, if the first part is to take its place.
    preview: Option<&'a MessageId>,
    /// The preview, if it is to be deleted once the first part is there.
    unused_preview: Option<&'a MessageId>,
    /// The message that the last part was meant for, and could not go into.
    superseded: Option<MessageId>,
}

impl<'a> ReplySender<'a> {
    pub async fn prepare(
        store: &'a Store,
        client: &'a Arc<ChannelClient>,
        reply: &OwedReply,
        message: &'a Outbound,
    ) -> store::Result<Self> {
        let conversation = reply.conversation.clone();
        let card = match &message.card {
            Some(card) if client.capabilities.can_edit => store.card_messages(&conversation, card).await?,
            _ => Vec::new(),
        };
        let choices = Choices::of(message, &client.present_capabilities());
        let pieces = plan(message, &client.capabilities, choices.list.as_deref());
        let text_parts = pieces.iter().take_while(|piece| matches!(piece, Piece::Text(_))).count();
        let digest = Sha256::digest(format!("{conversation} {} {}", reply.position, reply.created_at.0));
        let stem = format!("{digest:.18x}");
        // Past the first part, the preview has become that part or is gone.
        let shown = message.replaces.as_ref().filter(|_| reply.parts_sent == 0);
        let may_replace = match (shown, card.first(), pieces.first()) {
            (Some(preview), Some(card_start), _) => preview == card_start,
            (Some(_), None, Some(Piece::Text(part))) => {
                ring::may_replace(message, &part.plain, store.preview_ring(&conversation).await?.as_ref())
            }
            _ => false,
        };
        let (preview, unused_preview) = if may_replace { (shown, None) } else { (None, shown) };
        Ok(Self {
            store,
            client,
            conversation,
            position: reply.position,
            message,
            choices,
            pieces,
            text_parts,
            stem,
            stored_card: card.clone(),
            card,
            preview,
            unused_preview,
            superseded: None,
        })
    }

    pub fn pieces(&self) -> i64 {
        self.pieces.len() as i64
    }

    /// The message that the card begins in, once it has one.
    pub fn card_start(&self) -> Option<&MessageId> {
        self.card.first().filter(|message| message.is_known())
    }

    pub fn has_buttons(&self) -> bool {
        !self.choices.buttons.is_empty()
    }

    /// Waits for the slot that a piece has to be sent in, if it needs one.
    pub async fn slot_for(&self, index: usize) -> Option<SemaphorePermit<'static>> {
        if matches!(self.pieces[index], Piece::File(_)) { Some(reply_slot().await) } else { None }
    }

    /// The caller has waited for the first call's turn. `is_repeat`: an earlier attempt may show beside this one.
    pub async fn send(&mut self, index: usize, is_repeat: bool) -> Result<(), SendFailure> {
        match &self.pieces[index] {
            Piece::Text(part) => {
                let offer = self.begin_offer(index).await.map_err(not_sent)?;
                let (id, superseded) = self.place(index, part, is_repeat).await?;
                self.superseded = superseded;
                self.confirm_offer(offer).await;
                if self.message.card.is_some() && self.client.capabilities.can_edit {
                    match self.card.get_mut(index) {
                        Some(slot) => *slot = id,
                        None => self.card.push(id),
                    }
                }
            }
            Piece::Notice(part) => drop(self.post(index, part, is_repeat, None).await?),
            Piece::WholeText => {
                let content = UploadContent::Memory(self.message.text.clone().into());
                self.upload(index, "answer.md", "text/markdown", content, is_repeat).await?;
            }
            Piece::File(File { blob, name, mime, .. }) => match self.store.open_file(&self.conversation, blob).await {
                Ok(Some(file)) => self.upload(index, name, mime, UploadContent::Stored(file), is_repeat).await?,
                Ok(None) => self.excuse(index, name).await?,
                Err(error) => return Err(not_sent(error).into()),
            },
        }
        Ok(())
    }

    pub async fn save_card(&self) -> store::Result<()> {
        match &self.message.card {
            Some(card) if self.card != self.stored_card => {
                self.store.save_card(&self.conversation, card, &self.card).await
            }
            _ => Ok(()),
        }
    }

    /// Has what the reply leaves behind deleted. It comes before the progress is stored, which forgets those messages.
    pub async fn discard_unused(&mut self) -> store::Result<()> {
        let mut unused = self.card.split_off(self.text_parts.min(self.card.len()));
        unused.extend(self.unused_preview.take().cloned().into_iter().chain(self.superseded.take()));
        unused.retain(MessageId::is_known);
        let (store, conversation, address) = (self.store, &self.conversation, &self.message.address);
        for message in &unused {
            persist(|| store.discard_message(conversation, address, message)).await?;
        }
        Ok(())
    }

    /// Stored before its part is sent, so that no number can be taken for an answer to earlier choices.
    async fn begin_offer(&self, index: usize) -> store::Result<Option<Offer>> {
        if index + 1 != self.text_parts || self.choices.numbered.is_empty() {
            return Ok(None);
        }
        let choices = self.choices.numbered.clone();
        let offer = Offer { position: self.position, choices, at: Time::now(), is_shown: false };
        self.store.save_offer(&self.conversation, &offer).await?;
        Ok(Some(offer))
    }

    /// The part has arrived, so an error here must not have it sent again.
    async fn confirm_offer(&self, offer: Option<Offer>) {
        if let Some(offer) = offer
            && let Err(error) = self.store.save_offer(&self.conversation, &Offer { is_shown: true, ..offer }).await
        {
            tracing::warn!(conversation = %self.conversation, %error, "cannot note a reply's numbered choices");
        }
    }

    /// Edits the message that the part belongs in, if there is one, and otherwise sends it.
    /// Gives the message that it is in, and the one that is to be deleted for it.
    async fn place(
        &self,
        index: usize,
        part: &Part,
        is_repeat: bool,
    ) -> Result<(MessageId, Option<MessageId>), SendFailure> {
        let mut superseded = None;
        // Where a new message would ring, a card that takes no more edits stays as it is.
        let may_move = self.client.capabilities.can_be_silent || !self.message.is_card_in_passing();
        if let Some(target) = self.card.get(index).or(self.preview.filter(|_| index == 0)) {
            let edited = if target.is_known() {
                self.post(index, part, false, Some(target)).await
            } else {
                Err(SendError::MessageGone)
            };
            match edited {
                Ok(id) => return Ok((id, None)),
                Err(SendError::MessageGone | SendError::Refused(_) | SendError::Unsupported | SendError::TooLong)
                    if !may_move =>
                {
                    return Ok((target.clone(), None));
                }
                // Some platforms say that of a message that only takes no more edits.
                Err(SendError::MessageGone) => superseded = self.preview.filter(|preview| *preview == target).cloned(),
                Err(SendError::Refused(_) | SendError::Unsupported | SendError::TopicGone(_) | SendError::TooLong) => {
                    superseded = Some(target.clone());
                }
                Err(error) => return Err(SendFailure { error, may_have_posted: false }),
            }
            self.client.wait_turn(&self.message.address).await;
        }
        Ok((self.post(index, part, is_repeat, None).await?, superseded))
    }

    /// Sends the part, or writes it over `target`.
    async fn post(
        &self,
        index: usize,
        part: &Part,
        is_repeat: bool,
        target: Option<&MessageId>,
    ) -> Result<MessageId, SendError> {
        let Outbound { lang, card, reply_to, .. } = self.message;
        let mark = if is_repeat { t!(*lang, "delivery-possible-repeat") + "\n" } else { String::new() };
        let post = Post {
            text: mark.clone() + &part.text,
            is_marked_up: part.is_marked_up,
            buttons: if index + 1 == self.text_parts { self.choices.buttons.clone() } else { Vec::new() },
            reply_to: reply_to.clone().filter(|_| index == 0),
            nonce: self.nonce(index),
            is_silent: self.is_silent(index),
            mention: mention(self.message).filter(|_| index == 0).cloned(),
            stage: if card.is_some() { Stage::Card } else { Stage::Final },
            ticket: None,
        };
        self.submission().post(&post, &(mark + &part.plain), target).await
    }

    async fn upload(
        &self,
        index: usize,
        name: &str,
        mime: &str,
        content: UploadContent,
        is_repeat: bool,
    ) -> Result<(), SendError> {
        let address = &self.message.address;
        let mut caption = is_repeat.then(|| t!(self.message.lang, "delivery-possible-repeat"));
        let (nonce, is_silent) = (self.nonce(index), self.is_silent(index));
        if let Some(text) = caption.take_if(|_| !self.client.capabilities.has_captions) {
            let post = Post { text, nonce: format!("{nonce}c"), is_silent: true, ..Post::default() };
            self.submission().post(&post, &post.text, None).await?;
            self.client.wait_turn(address).await;
        }
        let upload =
            Upload { name: name.to_owned(), mime: mime.to_owned(), content, caption, nonce, is_silent, ticket: None };
        match self.submission().upload(upload).await {
            // If it is the chat that refuses, and not just this file, the excuse is refused too and the reply is parked.
            Err(
                error @ (SendError::Refused(_) | SendError::Filtered(_) | SendError::Unsupported | SendError::TooLong),
            ) => {
                tracing::warn!(conversation = %self.conversation, %error, "a file was refused");
                self.client.wait_turn(address).await;
                self.excuse(index, name).await
            }
            outcome => outcome,
        }
    }

    async fn excuse(&self, index: usize, name: &str) -> Result<(), SendError> {
        let text = t!(self.message.lang, "delivery-file-refused", name = clip(name, 100));
        let capabilities = &self.client.capabilities;
        match render(&text, false, capabilities.markup, capabilities.text_limit).first() {
            Some(part) => self.post(index, part, false, None).await.map(drop),
            None => Ok(()),
        }
    }

    fn submission(&self) -> Submission<'a> {
        let message = self.message;
        Submission { store: self.store, client: self.client, address: &message.address, lang: message.lang }
    }

    /// A reply rings once at most.
    fn is_silent(&self, index: usize) -> bool {
        self.message.is_silent || index > 0
    }

    fn nonce(&self, index: usize) -> String {
        format!("{}-{index}", self.stem)
    }
}
