//! Everything that the bot shows in a chat.

use super::{
    Telegram,
    api::Failure,
    common::{form_part, utf16_length},
    text::compose,
};
use crate::{
    channel::{Inlet, Post, SendError, Upload},
    chat::{self, Address, Button},
    store::StoreError,
};
use lru::LruCache;
use parking_lot::Mutex;
use reqwest::multipart::Form;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use std::{
    num::NonZeroUsize,
    sync::{Arc, Weak},
};
use teloxide::{
    payloads::{
        DeleteMessage, EditMessageText, PinChatMessage, SendChatAction, SendMessage, SetMessageReaction,
        UnpinChatMessage,
    },
    requests::Payload,
    types::*,
};

const MOVES_KEPT: NonZeroUsize = NonZeroUsize::new(1024).expect("it is not zero");
const MAX_PHOTO_BYTES: u64 = 10_000_000;
/// Two buttons share a row if a phone can show both labels whole.
const HALF_ROW: usize = 16;
/// A preview would have Telegram fetch any address that a model was talked into writing.
const NO_LINK_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

/// Not teloxide's `Message`: one field that it cannot read would make a sent reply seem lost.
#[derive(Deserialize)]
struct Sent {
    message_id: i32,
}

/// Newer than teloxide.
#[derive(Serialize)]
struct SendMessageDraft {
    chat_id: ChatId,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_thread_id: Option<ThreadId>,
    draft_id: u32,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parse_mode: Option<ParseMode>,
}

impl Payload for SendMessageDraft {
    type Output = True;
    const NAME: &'static str = "sendMessageDraft";
}

impl Telegram {
    pub(super) async fn send_text(&self, address: &Address, post: &Post) -> Result<chat::MessageId, SendError> {
        let reply_to = post.reply_to.as_ref().and_then(|message| number(message).ok());
        let send = |chat: ChatId| {
            let (text, entities) = compose(post);
            self.api.call::<Sent>(SendMessage {
                entities,
                message_thread_id: topic(address),
                parse_mode: parse_mode(post),
                link_preview_options: Some(NO_LINK_PREVIEW),
                disable_notification: post.is_silent.then_some(true),
                reply_parameters: reply_to.map(|message| ReplyParameters::new(message).allow_sending_without_reply()),
                reply_markup: keyboard(&post.buttons).map(ReplyMarkup::InlineKeyboard),
                ..SendMessage::new(chat, text)
            })
        };
        Ok(chat::MessageId::new(self.in_chat(address, send).await?.message_id.to_string()))
    }

    pub(super) async fn edit_text(
        &self,
        address: &Address,
        message: &chat::MessageId,
        post: &Post,
    ) -> Result<(), SendError> {
        let (text, entities) = compose(post);
        let edit = EditMessageText {
            entities,
            parse_mode: parse_mode(post),
            link_preview_options: Some(NO_LINK_PREVIEW),
            reply_markup: keyboard(&post.buttons),
            ..EditMessageText::new(chat_id(address)?, number(message)?, text)
        };
        match self.api.call::<IgnoredAny>(edit).await {
            Err(failure) if failure.says("message is not modified") => Ok(()),
            // Messages stay behind, and the same number in the supergroup is another message.
            Err(Failure::Moved(_)) => Err(SendError::MessageGone),
            other => done(other),
        }
    }

    pub(super) async fn delete_message(&self, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
        match self.api.call::<bool>(DeleteMessage::new(chat_id(address)?, number(message)?)).await {
            Err(Failure::Moved(_)) => Err(SendError::MessageGone),
            other => done(other),
        }
    }

    pub(super) async fn pin_message(&self, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
        let pin = PinChatMessage::new(chat_id(address)?, number(message)?);
        done(self.api.call::<bool>(PinChatMessage { disable_notification: Some(true), ..pin }).await)
    }

    pub(super) async fn unpin_message(&self, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
        // Without an id, Telegram would unpin the chat's latest pin, whoever made it.
        let unpin = UnpinChatMessage { message_id: Some(number(message)?), ..UnpinChatMessage::new(chat_id(address)?) };
        done(self.api.call::<bool>(unpin).await)
    }

    /// A photo is recompressed, so a picture goes as a document too. Its photo follows, for the chat to show.
    pub(super) async fn send_document(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        let document = |chat: ChatId| {
            let mut form = upload_form(chat, address, file.is_silent).part("document", form_part(file));
            if let Some(caption) = &file.caption {
                form = form.text("caption", caption.clone());
            }
            self.api.upload::<IgnoredAny>("sendDocument", form)
        };
        self.in_chat(address, document).await?;
        if matches!(file.mime.as_str(), "image/png" | "image/jpeg") && file.content.size() <= MAX_PHOTO_BYTES {
            let photo = |chat: ChatId| {
                let form = upload_form(chat, address, true).part("photo", form_part(file));
                self.api.upload::<IgnoredAny>("sendPhoto", form)
            };
            // The file has arrived, so an error here must not have it sent again.
            if let Err(error) = self.in_chat(address, photo).await {
                tracing::debug!(%error, "a picture was sent as a file only");
            }
        }
        Ok(())
    }

    pub(super) async fn send_typing(&self, address: &Address) -> Result<(), SendError> {
        let send = |chat: ChatId| {
            let action = SendChatAction::new(chat, ChatAction::Typing);
            self.api.call::<bool>(SendChatAction { message_thread_id: topic(address), ..action })
        };
        self.in_chat(address, send).await.map(drop)
    }

    pub(super) async fn react(&self, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
        let mut request = SetMessageReaction::new(self.moves.follow(chat_id(address)?), number(message)?);
        // Bots may use only a few emoji, and the hourglass is not one.
        request.reaction = Some(vec![ReactionType::Emoji { emoji: "👀".to_owned() }]);
        done(self.api.call::<bool>(request).await)
    }

    pub(super) async fn send_draft(&self, address: &Address, draft: u32, post: &Post) -> Result<(), SendError> {
        let request = SendMessageDraft {
            chat_id: chat_id(address)?,
            message_thread_id: topic(address),
            draft_id: draft.max(1),
            text: post.text.clone(),
            parse_mode: parse_mode(post),
        };
        match self.api.call::<bool>(request).await {
            Err(Failure::NotFound) => Err(SendError::Unsupported),
            Err(failure) if failure.says("method not found") || failure.says("textdraft_peer_invalid") => {
                Err(SendError::Unsupported)
            }
            other => done(other),
        }
    }

    /// Makes the call, and follows a group that has become a supergroup. The refused call posted nothing.
    async fn in_chat<T, F>(&self, address: &Address, call: impl Fn(ChatId) -> F) -> Result<T, SendError>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let former = self.moves.follow(chat_id(address)?);
        let chat = match call(former).await {
            Err(Failure::Moved(chat)) => chat,
            other => return Ok(other?),
        };
        if let Some(inlet) = self.moves.inlet() {
            self.moves.record(&*inlet, former, chat).await.map_err(|error| SendError::NotSent(error.to_string()))?;
        }
        Ok(call(chat).await?)
    }
}

/// The groups that have become supergroups.
pub struct Moves {
    channel: chat::ChannelId,
    known: Mutex<LruCache<ChatId, ChatId>>,
    /// Weak, since the manager holds the channels.
    inlet: Mutex<Option<Weak<dyn Inlet>>>,
}

impl Moves {
    pub fn new(channel: chat::ChannelId) -> Self {
        Self { channel, known: Mutex::new(LruCache::new(MOVES_KEPT)), inlet: Mutex::default() }
    }

    pub fn report_to(&self, inlet: &Arc<dyn Inlet>) {
        *self.inlet.lock() = Some(Arc::downgrade(inlet));
    }

    pub async fn record(&self, inlet: &dyn Inlet, former: ChatId, chat: ChatId) -> Result<(), StoreError> {
        let ours = |id: ChatId| chat::ChatId::new(id.to_string());
        inlet.moved(&self.channel, &ours(former), &ours(chat)).await?;
        self.known.lock().put(former, chat);
        Ok(())
    }

    fn inlet(&self) -> Option<Arc<dyn Inlet>> {
        self.inlet.lock().as_ref()?.upgrade()
    }

    fn follow(&self, chat: ChatId) -> ChatId {
        self.known.lock().get(&chat).copied().unwrap_or(chat)
    }
}

fn done<T>(outcome: Result<T, Failure>) -> Result<(), SendError> {
    outcome.map(drop).map_err(SendError::from)
}

fn chat_id(address: &Address) -> Result<ChatId, SendError> {
    address.chat.parse().map(ChatId).map_err(|_| SendError::Refused(format!("{} is no Telegram chat", address.chat)))
}

fn number(message: &chat::MessageId) -> Result<MessageId, SendError> {
    message.parse().map(MessageId).map_err(|_| SendError::MessageGone)
}

fn topic(address: &Address) -> Option<ThreadId> {
    address.topic.as_ref()?.parse().ok().map(MessageId).map(ThreadId)
}

fn upload_form(chat: ChatId, address: &Address, is_silent: bool) -> Form {
    let form = Form::new().text("chat_id", chat.to_string()).text("disable_notification", is_silent.to_string());
    match topic(address) {
        Some(ThreadId(MessageId(thread))) => form.text("message_thread_id", thread.to_string()),
        None => form,
    }
}

fn parse_mode(post: &Post) -> Option<ParseMode> {
    post.is_marked_up.then_some(ParseMode::Html)
}

fn keyboard(buttons: &[Button]) -> Option<InlineKeyboardMarkup> {
    let per_row = if buttons.iter().all(|button| utf16_length(&button.label) <= HALF_ROW) { 2 } else { 1 };
    let key = |button: &Button| InlineKeyboardButton::callback(button.label.clone(), button.action.encode());
    (!buttons.is_empty()).then(|| InlineKeyboardMarkup::new(buttons.chunks(per_row).map(|row| row.iter().map(key))))
}
