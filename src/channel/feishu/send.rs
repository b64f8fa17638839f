//! New messages and files.

use super::{api::Api, card};
use crate::{
    channel::{Post, SendError, Upload, common::form_part, http::CallError},
    chat::{Address, MessageId},
};
use reqwest::{Method, multipart::Form};
use serde_json::{Value, json};

const PICTURE_BYTES: u64 = 10 << 20;

pub async fn post(api: &Api, address: &Address, post: &Post) -> Result<MessageId, SendError> {
    // An empty card would be shown, and no content is refused.
    let content = if post.text.is_empty() { String::new() } else { card::of(address, post) };
    let body = json!({"msg_type": "interactive", "content": content, "uuid": post.nonce});
    message(api, address, post.reply_to.as_deref(), body).await
}

pub async fn file(api: &Api, address: &Address, file: &Upload) -> Result<(), SendError> {
    let (kind, content) = upload(api, file).await.map_err(|error| match SendError::from(error) {
        // An upload shows nothing in the chat.
        SendError::Unknown(cause) => SendError::NotSent(cause),
        other => other,
    })?;
    let body = json!({"msg_type": kind, "content": content.to_string(), "uuid": file.nonce});
    message(api, address, None, body).await.map(drop)
}

/// Gives the type and the content of the message that shows it.
async fn upload(api: &Api, file: &Upload) -> Result<(&'static str, Value), CallError> {
    let is_picture = matches!(file.mime.as_str(), "image/png" | "image/jpeg" | "image/gif" | "image/webp");
    if is_picture && file.content.size() <= PICTURE_BYTES {
        let form = || Form::new().text("image_type", "message").part("image", form_part(file));
        match api.upload("im/v1/images", form).await {
            Ok(answer) => return Ok(("image", json!({"image_key": answer.read::<String>("/data/image_key")?}))),
            // One that Feishu cannot read, or that has too many pixels, still goes as a file.
            Err(CallError::Send(SendError::Refused(_) | SendError::TooLong)) => {}
            Err(error) => return Err(error),
        }
    }
    let form =
        || Form::new().text("file_type", "stream").text("file_name", file.name.clone()).part("file", form_part(file));
    let key: String = api.upload("im/v1/files", form).await?.read("/data/file_key")?;
    Ok(("file", json!({"file_key": key})))
}

/// Only a reply reaches a topic. Every route gets the same `uuid`, so at most one of them posts.
async fn message(api: &Api, address: &Address, reply_to: Option<&str>, body: Value) -> Result<MessageId, SendError> {
    let topic = address.topic.as_deref();
    let targets = [reply_to, topic.filter(|root| Some(*root) != reply_to)];
    for target in targets {
        let Some(target) = target else { continue };
        let route = format!("im/v1/messages/{target}/reply");
        match create(api, &route, body.clone(), ("reply_in_thread", json!(topic.is_some()))).await {
            Err(SendError::MessageGone) => {}
            outcome => return outcome,
        }
    }
    if topic.is_some() {
        return Err(SendError::TopicGone(Address { topic: None, ..address.clone() }));
    }
    create(api, "im/v1/messages?receive_id_type=chat_id", body, ("receive_id", json!(address.chat))).await
}

async fn create(api: &Api, route: &str, mut body: Value, (key, value): (&str, Value)) -> Result<MessageId, SendError> {
    body[key] = value;
    Ok(api.send(Method::POST, route, &body).await?.read("/data/message_id")?)
}
