//! The platform messages that a reply needs. The plan is the same each time, so that an index can resume it.

use super::render::{Part, append, render, render_first};
use crate::{
    channel::{Capabilities, ROOM_FOR_MENTION},
    chat::{File, Outbound, Sender},
    i18n::t,
};

/// Kept free in each part, in UTF-16 units, for the line that marks a possible repeat.
const ROOM_FOR_MARK: usize = 48;
/// An answer with more parts than this also arrives as a file.
const MANY_PARTS: usize = 4;

pub enum Piece {
    /// A part of the reply's text.
    Text(Part),
    /// Something that delivery has to say itself.
    Notice(Part),
    /// The reply's text, as a file.
    WholeText,
    File(File),
}

/// The text's parts come first. `list` ends the last of them.
pub fn plan(message: &Outbound, capabilities: &Capabilities, list: Option<&str>) -> Vec<Piece> {
    if message.is_card_in_passing() && !capabilities.can_edit {
        return Vec::new();
    }
    let has_mention = mention(message).is_some();
    let kept_free = ROOM_FOR_MARK + if has_mention { ROOM_FOR_MENTION } else { 0 };
    let limit = capabilities.text_limit - capabilities.markup.syntax().unit.room_for(kept_free);
    // Buttons and a mention need a text to go with.
    let needs_text = !message.buttons.is_empty() || has_mention && !message.files.is_empty();
    let text = if needs_text && message.text.trim().is_empty() { "…" } else { &message.text };
    let may_be_a_file = message.is_markdown && text.len() as u64 <= capabilities.upload_limit;
    let wanted = if message.is_markdown { capabilities.most_parts + 1 } else { usize::MAX };
    let mut parts = render_first(wanted, text, message.is_markdown, capabilities.markup, limit);
    let notice = |text: String| render(&text, false, capabilities.markup, limit).into_iter().map(Piece::Notice);

    // The rest is in the file alone, or is left out if no file can be that large.
    let is_cut = message.is_markdown && parts.len() > capabilities.most_parts;
    if is_cut {
        parts.truncate(capabilities.most_parts);
    }
    if let Some(list) = list {
        append(&mut parts, list, capabilities.markup, limit);
    }
    let mut pieces: Vec<_> = parts.into_iter().map(Piece::Text).collect();
    if is_cut {
        let lang = message.lang;
        pieces.extend(notice(if may_be_a_file {
            t!(lang, "delivery-rest-in-file")
        } else {
            t!(lang, "delivery-rest-cut")
        }));
    }
    if may_be_a_file && (is_cut || pieces.len() > MANY_PARTS) {
        pieces.push(Piece::WholeText);
    }
    for file in &message.files {
        if file.size <= capabilities.upload_limit {
            pieces.push(Piece::File(file.clone()));
        } else {
            let (name, size, most) = (file.name.as_str(), megabytes(file.size), megabytes(capabilities.upload_limit));
            pieces.extend(notice(t!(message.lang, "delivery-file-too-large", name = name, size = size, limit = most)));
        }
    }
    pieces
}

/// Whom the first part mentions. A private chat needs no mention, and another channel's id would name a stranger.
pub fn mention(message: &Outbound) -> Option<&Sender> {
    let address = &message.address;
    message.mention.as_ref().filter(|person| address.is_group && person.id.channel() == address.channel)
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / f64::from(1 << 20))
}
