//! Who wrote a message.

use super::wire::{Chat, Message, Origin, User};
use crate::{
    chat::{ChannelId, Sender, UserId},
    i18n::Lang,
};

/// For the model, where Telegram names nobody.
const SOMEONE: &str = "someone";

/// Anonymous admins and channels arrive as a placeholder bot, with a chat as the real sender.
pub fn author(channel: &ChannelId, message: &Message) -> Option<Sender> {
    match &message.sender_chat {
        Some(chat) => Some(sender(channel, &chat.id.to_string(), chat_name(chat))),
        None => message.from.as_ref().map(|user| person(channel, user)),
    }
}

pub fn person(channel: &ChannelId, user: &User) -> Sender {
    let lang = user.language_code.as_deref().and_then(Lang::from_tag);
    Sender { handle: user.username.clone(), lang, ..sender(channel, &user.id.to_string(), full_name(user)) }
}

/// The author of what was said elsewhere, under an id that is nobody's: their rights do not travel with their words.
pub fn outsider(channel: &ChannelId, origin: Option<&Origin>) -> Sender {
    sender(channel, "0", origin.map_or_else(|| SOMEONE.to_owned(), first_author))
}

pub fn first_author(origin: &Origin) -> String {
    let chat = origin.sender_chat.as_ref().or(origin.chat.as_ref());
    let name = origin.sender_user.as_ref().map(full_name).or_else(|| chat.map(chat_name));
    name.or_else(|| origin.sender_user_name.clone()).unwrap_or_else(|| SOMEONE.to_owned())
}

fn sender(channel: &ChannelId, id: &str, name: String) -> Sender {
    Sender { id: UserId::of(channel, id), name, handle: None, roles: Vec::new(), lang: None }
}

fn full_name(user: &User) -> String {
    match &user.last_name {
        Some(last_name) => format!("{} {last_name}", user.first_name),
        None => user.first_name.clone(),
    }
}

fn chat_name(chat: &Chat) -> String {
    chat.title.as_deref().or(chat.username.as_deref()).unwrap_or(SOMEONE).to_owned()
}
