//! A post's text as it is sent, with its mention.

use super::common::{clip_units, utf16_length};
use crate::{
    channel::{Post, ROOM_FOR_MENTION},
    chat::Sender,
};
use teloxide::{
    types::{MessageEntity, MessageEntityKind, User, UserId},
    utils::html::user_mention,
};

/// The text, and the entity that makes a mention in plain text, which has no tags.
pub fn compose(post: &Post) -> (String, Option<Vec<MessageEntity>>) {
    let Some(user) = post.mention.as_ref().and_then(user) else { return (post.text.clone(), None) };
    if post.is_marked_up {
        return (format!("{}\n{}", user_mention(user.id, &user.first_name), post.text), None);
    }
    let (text, length) = (format!("{}\n{}", user.first_name, post.text), utf16_length(&user.first_name));
    (text, Some(vec![MessageEntity { kind: MessageEntityKind::TextMention { user }, offset: 0, length }]))
}

/// `None` for an anonymous admin or a channel, which write under a chat's negative id.
fn user(person: &Sender) -> Option<User> {
    let id = UserId(person.id.local().parse().ok()?);
    let name = person.name.replace(char::is_control, " ");
    // Telegram drops a mention that has no text.
    let name = if name.trim().is_empty() { person.id.local() } else { name.trim() };
    Some(User {
        id,
        is_bot: false,
        first_name: clip_units(name, ROOM_FOR_MENTION - 1),
        last_name: None,
        username: None,
        language_code: None,
        is_premium: false,
        added_to_attachment_menu: false,
    })
}
