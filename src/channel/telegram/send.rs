//! Everything that the bot shows in a chat.

use super::{
    Telegram,
    api::Failure,
    common::{form_part, utf16_length},
    place::{Target, is_gone, send_error},
    text::compose,
};
use crate::{
    channel::{Post, SendError, Upload},
    chat::{self, Address, Button},
};
use reqwest::multipart::Form;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use teloxide::{
    payloads::{
        DeleteMessage, EditMessageText, PinChatMessage, SendChatAction, SendMessage, SetMessageReaction,
        UnpinChatMessage,
    },
    types::*,
};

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

impl Telegram {
    pub(super) async fn send_text(&self, address: &Address, post: &Post) -> Result<chat::MessageId, SendError> {
        let reply_to = post.reply_to.as_ref().and_then(|message| number(message).ok());
        let send = |target: Target| {
            let (text, entities) = compose(post);
            self.api.call::<Sent>(SendMessage {
                entities,
                message_thread_id: target.topic,
                parse_mode: parse_mode(post),
                link_preview_options: Some(NO_LINK_PREVIEW),
                disable_notification: post.is_silent.then_some(true),
                reply_parameters: target.reply(),
                reply_markup: keyboard(&post.buttons).map(ReplyMarkup::InlineKeyboard),
                ..SendMessage::new(target.chat, text)
            })
        };
        Ok(chat::MessageId::new(self.in_chat(address, reply_to, send).await?.message_id.to_string()))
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
            other => other.map(drop).map_err(|failure| send_error(address, failure)),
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
        let document = |target: Target| {
            let mut form = upload_form(target, file.is_silent).part("document", form_part(file));
            if let Some(caption) = &file.caption {
                form = form.text("caption", caption.clone());
            }
            self.api.upload::<IgnoredAny>("sendDocument", form)
        };
        self.in_chat(address, None, document).await?;
        if matches!(file.mime.as_str(), "image/png" | "image/jpeg") && file.content.size() <= MAX_PHOTO_BYTES {
            let photo = |target: Target| {
                let form = upload_form(target, true).part("photo", form_part(file));
                self.api.upload::<IgnoredAny>("sendPhoto", form)
            };
            // The file has arrived, so an error here must not have it sent again.
            if let Err(error) = self.in_chat(address, None, photo).await {
                tracing::debug!(%error, "a picture was sent as a file only");
            }
        }
        Ok(())
    }

    pub(super) async fn send_typing(&self, address: &Address) -> Result<(), SendError> {
        let send = |target: Target| {
            let action = SendChatAction::new(target.chat, ChatAction::Typing);
            self.api.call::<bool>(SendChatAction { message_thread_id: target.topic, ..action })
        };
        self.in_chat(address, None, send).await.map(drop)
    }

    pub(super) async fn react(&self, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
        let mut request = SetMessageReaction::new(self.moves.follow(chat_id(address)?), number(message)?);
        // Bots may use only a few emoji, and the hourglass is not one.
        request.reaction = Some(vec![ReactionType::Emoji { emoji: "👀".to_owned() }]);
        done(self.api.call::<bool>(request).await)
    }

    /// Makes the call, and again where a refusal shows a way. A refused call posted nothing.
    async fn in_chat<T, F>(
        &self,
        address: &Address,
        reply_to: Option<MessageId>,
        call: impl Fn(Target) -> F,
    ) -> Result<T, SendError>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let mut target = Target::new(self.moves.follow(chat_id(address)?), address, reply_to);
        let mut outcome = call(target).await;
        if let Err(Failure::Moved(chat)) = outcome {
            if let Some(inlet) = self.moves.inlet() {
                let recorded = self.moves.record(&*inlet, target.chat, chat).await;
                recorded.map_err(|error| SendError::NotSent(error.to_string()))?;
            }
            target.chat = chat;
            outcome = call(target).await;
        }
        // A reply goes where its message is, which may be a deleted comment or in a closed topic.
        if outcome.as_ref().is_err_and(is_gone) && target.reply_to.take().is_some() {
            outcome = call(target).await;
        }
        outcome.map_err(|failure| send_error(address, failure))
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

fn upload_form(target: Target, is_silent: bool) -> Form {
    let mut form =
        Form::new().text("chat_id", target.chat.to_string()).text("disable_notification", is_silent.to_string());
    if let Some(ThreadId(MessageId(topic))) = target.topic {
        form = form.text("message_thread_id", topic.to_string());
    }
    if let Some(reply) = target.reply() {
        form = form.text("reply_parameters", json!(reply).to_string());
    }
    form
}

fn parse_mode(post: &Post) -> Option<ParseMode> {
    post.is_marked_up.then_some(ParseMode::Html)
}

fn keyboard(buttons: &[Button]) -> Option<InlineKeyboardMarkup> {
    let per_row = if buttons.iter().all(|button| utf16_length(&button.label) <= HALF_ROW) { 2 } else { 1 };
    let key = |button: &Button| InlineKeyboardButton::callback(button.label.clone(), button.action.encode());
    (!buttons.is_empty()).then(|| InlineKeyboardMarkup::new(buttons.chunks(per_row).map(|row| row.iter().map(key))))
}
