//! Everything that the bot shows in a channel.

use super::{
    TEXT_LIMIT,
    common::{clip_units, form_part, transport_error, utf16_length},
    plain,
    rest::{Failure, Rest, with_json},
};
use crate::{
    channel::{Post, SendError, Upload},
    chat::{self, Address, mime_of},
};
use reqwest::multipart::Form;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use serenity::{
    all::{
        ButtonStyle, ChannelId, CreateActionRow, CreateAllowedMentions, CreateButton, CreateMessage, EditMessage,
        MessageFlags, MessageId, Nonce, UserId,
    },
    http::{LightMethod, Request, Route},
};

/// ⏳, as a URL writes it.
const HOURGLASS: &str = "%E2%8F%B3";
const TOO_MANY_EDITS: u32 = 30046;
/// A reply to a message needs that permission, and a message alone does not.
const CANNOT_READ_HISTORY: u32 = 160_002;

/// Not serenity's `Message`: one field that it cannot read would make a sent reply seem lost.
#[derive(Deserialize)]
struct Sent {
    id: MessageId,
}

/// Whatever a text holds, with this it pings nobody.
pub fn no_pings() -> CreateAllowedMentions {
    CreateAllowedMentions::new().replied_user(false)
}

pub async fn text(rest: &Rest, address: &Address, post: &Post) -> Result<chat::MessageId, Failure> {
    let channel_id = channel(address)?;
    // An embed would have Discord fetch any address that a model was talked into writing.
    let mut flags = MessageFlags::SUPPRESS_EMBEDS;
    flags.set(MessageFlags::SUPPRESS_NOTIFICATIONS, post.is_silent);
    let message = new_message(&post.nonce).content(content(post)).allowed_mentions(pings(post));
    let message = json!(message.components(rows(&post.buttons)).flags(flags));
    // A thread has the id of the message that it was opened on, which lies outside it.
    let reply_to = post.reply_to.as_ref().filter(|message| ***message != *address.chat);
    let create = |message: &Value| {
        rest.call::<Sent>(with_json(Route::ChannelMessages { channel_id }, LightMethod::Post, message))
    };
    let sent = match reply_to.and_then(|message| number(message).ok()) {
        Some(quoted) => {
            // serenity's would add a null `guild_id`, which not every server takes.
            let mut reply = message.clone();
            reply["message_reference"] =
                json!({"message_id": quoted, "channel_id": channel_id, "fail_if_not_exists": false});
            match create(&reply).await {
                Err(Failure::Refused { code: CANNOT_READ_HISTORY, .. }) => create(&message).await?,
                sent => sent?,
            }
        }
        None => create(&message).await?,
    };
    Ok(chat::MessageId::new(sent.id.to_string()))
}

pub async fn edit(rest: &Rest, address: &Address, message: &chat::MessageId, post: &Post) -> Result<(), SendError> {
    let route = Route::ChannelMessage { channel_id: channel(address)?, message_id: number(message)? };
    let edit = EditMessage::new().content(content(post)).components(rows(&post.buttons)).allowed_mentions(pings(post));
    match rest.call::<IgnoredAny>(with_json(route, LightMethod::Patch, &edit)).await {
        Ok(_) => Ok(()),
        // A new message works where these edits do not, or tells where to turn.
        Err(Failure::Refused { code: TOO_MANY_EDITS, .. }) => Err(SendError::MessageGone),
        Err(failure) if failure.is_closed_chat() => Err(SendError::MessageGone),
        Err(failure) => Err(failure.into()),
    }
}

pub async fn delete(rest: &Rest, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
    let route = Route::ChannelMessage { channel_id: channel(address)?, message_id: number(message)? };
    perform(rest, Request::new(route, LightMethod::Delete)).await
}

/// `Put` pins the message, and `Delete` unpins it.
pub async fn pin(
    rest: &Rest,
    address: &Address,
    message: &chat::MessageId,
    method: LightMethod,
) -> Result<(), SendError> {
    let route = Route::ChannelPin { channel_id: channel(address)?, message_id: number(message)? };
    Ok(rest.call_pin(Request::new(route, method)).await?)
}

pub async fn file(rest: &Rest, address: &Address, file: &Upload) -> Result<(), Failure> {
    let flags = if file.is_silent { MessageFlags::SUPPRESS_NOTIFICATIONS } else { MessageFlags::empty() };
    let mut message = json!(new_message(&file.nonce).flags(flags));
    if let Some(caption) = &file.caption {
        message["content"] = json!(plain::escape(caption));
    }
    message["attachments"] = json!([{"id": "0", "filename": file.name}]);
    let part = form_part(file).mime_str(&mime_of(&file.name, None)).map_err(|error| transport_error(&error))?;
    let form = Form::new().part("files[0]", part).text("payload_json", message.to_string());
    rest.upload::<IgnoredAny>(Route::ChannelMessages { channel_id: channel(address)? }, form).await?;
    Ok(())
}

pub async fn typing(rest: &Rest, address: &Address) -> Result<(), SendError> {
    perform(rest, Request::new(Route::ChannelTyping { channel_id: channel(address)? }, LightMethod::Post)).await
}

pub async fn reaction(rest: &Rest, address: &Address, message: &chat::MessageId) -> Result<(), SendError> {
    let (channel_id, message_id) = (channel(address)?, number(message)?);
    let route = Route::ChannelMessageReactionMe { channel_id, message_id, reaction: HOURGLASS };
    perform(rest, Request::new(route, LightMethod::Put)).await
}

async fn perform(rest: &Rest, request: Request<'_>) -> Result<(), SendError> {
    rest.call::<IgnoredAny>(request).await?;
    Ok(())
}

fn new_message(nonce: &str) -> CreateMessage {
    let message = CreateMessage::new().allowed_mentions(no_pings());
    if nonce.is_empty() { message } else { message.nonce(Nonce::String(nonce.to_owned())).enforce_nonce(true) }
}

/// Discord has no plain mode. Where escaping would overfill the message, stray formatting is the lesser harm.
fn content(post: &Post) -> String {
    let mention = mentioned(post).map(|user| format!("<@{user}>\n")).unwrap_or_default();
    let escaped = (!post.is_marked_up).then(|| format!("{mention}{}", plain::escape(&post.text)));
    escaped.filter(|escaped| utf16_length(escaped) <= TEXT_LIMIT).unwrap_or_else(|| mention + &post.text)
}

fn mentioned(post: &Post) -> Option<UserId> {
    post.mention.as_ref()?.id.local().parse().ok()
}

fn pings(post: &Post) -> CreateAllowedMentions {
    no_pings().users(mentioned(post))
}

fn rows(buttons: &[chat::Button]) -> Vec<CreateActionRow> {
    let key = |button: &chat::Button| {
        CreateButton::new(button.action.encode()).label(clip_units(&button.label, 80)).style(ButtonStyle::Secondary)
    };
    buttons.chunks(5).take(5).map(|row| CreateActionRow::Buttons(row.iter().map(key).collect())).collect()
}

fn channel(address: &Address) -> Result<ChannelId, SendError> {
    address.chat.parse().map_err(|_| SendError::Refused(format!("{} is no Discord channel", address.chat)))
}

fn number(message: &chat::MessageId) -> Result<MessageId, SendError> {
    message.parse().map_err(|_| SendError::MessageGone)
}
