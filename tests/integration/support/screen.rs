//! What the bot has put in front of its users, in the same shape on every platform.

use std::collections::HashMap;

use super::{call::File, log::Watched};

/// A Telegram chat and its forum topic, or a Discord channel or thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub chat: i64,
    pub topic: Option<i64>,
}

impl Place {
    pub fn chat(chat: i64) -> Self {
        Self { chat, topic: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    pub data: String,
}

/// A message of the bot's, as it was when the test took this copy.
#[derive(Clone, Debug, Default)]
pub struct Sent {
    pub id: i64,
    /// What the user reads: on Telegram without its tags, on Discord the Markdown as sent.
    pub text: String,
    /// The text as sent: HTML on Telegram.
    pub markup: String,
    /// The buttons that can be pressed.
    pub buttons: Vec<Button>,
    pub files: Vec<File>,
    pub reply_to: Option<i64>,
    /// What the message read before each edit of its text, oldest first.
    pub edits: Vec<String>,
    /// For one user's eyes: an ephemeral Discord message, or the notice that answers a Telegram button.
    pub ephemeral: bool,
    pub deleted: bool,
    pub pinned: bool,
    /// It was sent without a notification.
    pub silent: bool,
    /// The users that it notified by a mention of their id. Neither a silent message nor an edit notifies anyone.
    pub mentions: Vec<i64>,
}

impl Sent {
    pub(super) fn delete(&mut self) {
        (self.deleted, self.pinned) = (true, false);
    }

    pub(super) fn rewrite(&mut self, text: String, markup: String) {
        if markup != self.markup {
            self.edits.push(std::mem::replace(&mut self.text, text));
            self.markup = markup;
        }
    }
}

#[derive(Default)]
pub(super) struct View {
    pub sent: Vec<Sent>,
    /// The positions in `sent` of the messages that a wait has returned.
    pub taken: Vec<usize>,
    pub reactions: Vec<(i64, String)>,
    pub typing: usize,
}

/// Each place is watched apart, so that a message wakes only those who wait in its chat.
#[derive(Clone, Default)]
pub(super) struct Screen(Watched<HashMap<Place, Watched<View>>>);

impl Screen {
    pub fn view(&self, place: Place) -> Watched<View> {
        self.0.update(|views| views.entry(place).or_default().clone())
    }

    pub fn show(&self, place: Place, sent: Sent) {
        self.view(place).update(|view| view.sent.push(sent));
    }

    /// Changes a message of the bot's; `None` if there is no such message.
    pub fn change<R>(&self, place: Place, id: i64, change: impl FnOnce(&mut Sent) -> R) -> Option<R> {
        self.view(place).update(|view| view.sent.iter_mut().rfind(|sent| sent.id == id && !sent.deleted).map(change))
    }
}
