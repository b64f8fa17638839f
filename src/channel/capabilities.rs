//! What a platform can do. Delivery and the manager make up for what it cannot.

use super::markup::{Markdown, Markup};
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub markup: Markup,
    /// In the unit of `markup`.
    pub text_limit: usize,
    /// Of one answer. A longer one is cut there, and a notice and a file with all of it follow.
    pub most_parts: usize,
    pub upload_limit: u64,
    /// Without them, what a file's caption would say is a message before it.
    pub has_captions: bool,
    /// Without edits, the silent states of a card are not sent.
    pub can_edit: bool,
    /// The least time between two states of a preview. `None` for no previews, which need both edits and deletion.
    pub preview_every: Option<Duration>,
    /// Without that, no message is sent only to show progress.
    pub can_be_silent: bool,
    /// On one message. Further choices, or any where this is 0, are listed and answered by number.
    pub most_buttons: usize,
    /// Choices with longer labels are listed too, and their buttons are numbered.
    pub label_chars: usize,
    /// The bot can be let see what members of a group say to each other.
    pub can_overhear: bool,
    /// An album or a long paste comes as several messages, whose parts are kept for a while.
    pub splits_messages: bool,
    /// What a command begins with, in our texts and in people's. `/` is read everywhere.
    pub command_prefix: char,
    /// Events bring tickets, and each final message and file is given a use of the newest.
    pub uses_tickets: bool,
    /// For this long, sending again with the same nonce posts nothing new, by any route.
    pub nonce_lasts: Duration,
    pub typing_lasts: Duration,
    /// Calls a second, with the settings applied.
    pub bot_rate: f64,
    pub private_rate: f64,
    pub group_rate: f64,
    /// Previews, typing signs and reactions a second, in all chats together.
    pub preview_rate: f64,
}

impl Capabilities {
    /// A platform that sends text and files, and nothing else.
    pub const BASIC: Self = Self {
        markup: &Markdown::COMMON,
        text_limit: 2000,
        most_parts: 20,
        upload_limit: 10 << 20,
        has_captions: false,
        can_edit: false,
        preview_every: None,
        can_be_silent: false,
        most_buttons: 0,
        label_chars: usize::MAX,
        can_overhear: false,
        splits_messages: false,
        command_prefix: '/',
        uses_tickets: false,
        nonce_lasts: Duration::ZERO,
        typing_lasts: Duration::from_secs(5),
        bot_rate: 10.0,
        private_rate: 1.0,
        group_rate: 1.0,
        // However high the budgets are set, these must not crowd out real work.
        preview_rate: 200.0,
    };

    /// One that needs no fallback.
    pub const FULL: Self = Self {
        has_captions: true,
        can_edit: true,
        preview_every: Some(Duration::from_millis(750)),
        can_be_silent: true,
        most_buttons: usize::MAX,
        can_overhear: true,
        ..Self::BASIC
    };
}

/// Where a channel may tell people what its platform cannot promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// Under `/help`.
    General,
    /// Under the message that announces work whose result comes much later.
    LongWork,
}
