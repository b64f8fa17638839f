//! Whether a final may take its preview's place. An edit notifies nobody, so the preview must have done that for it.

use crate::{
    chat::{MessageId, Outbound, Time},
    store::PreviewRing,
};
use sha2::{Digest, Sha256};
use std::time::Duration;

/// Whoever has waited this long has looked away, and an edit would not call them back.
const ATTENTION: Duration = Duration::from_secs(30);
/// How many characters of a preview's start are compared with its final's.
const COMPARED: usize = 24;

/// The record of a preview that has just notified with `text`. `None` if that says nothing.
pub fn record(message: &MessageId, text: &str) -> Option<PreviewRing> {
    let length = characters(text).take(COMPARED).count();
    (length > 0).then(|| PreviewRing {
        message: message.clone(),
        at: Time::now(),
        length,
        digest: digest(text, length),
    })
}

/// `text` is what the first part of `message` shows.
pub fn may_replace(message: &Outbound, text: &str, ring: Option<&PreviewRing>) -> bool {
    let has_rung = ring.is_some_and(|ring| {
        message.replaces.as_ref() == Some(&ring.message)
            && Time::now().since(ring.at) <= ATTENTION
            && digest(text, ring.length) == ring.digest
    });
    message.mention.is_none() && (message.is_silent || message.buttons.is_empty() && has_rung)
}

/// Without punctuation, since a preview shows the marks of what is still unfinished.
fn characters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace() && !c.is_ascii_punctuation())
}

fn digest(text: &str, length: usize) -> String {
    format!("{:.8x}", Sha256::digest(characters(text).take(length).collect::<String>()))
}
