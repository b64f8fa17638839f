//! What a message says and what it quotes, as the model is to read them.

use super::{
    common::utf16_length,
    media,
    mention::{Meant, meant_for},
    people, rich,
    wire::{Entity, EntityKind, Me, Message},
};
use crate::{
    channel::formatting::{Span, Style, to_markdown},
    chat::{ChannelId, MessageId, Parsed, Quote, parse},
};

pub struct Words {
    /// Without the mention of the bot.
    pub text: String,
    pub mentions_bot: bool,
}

/// `None` for a command that is meant for another bot.
pub fn words(message: &Message, me: &Me) -> Option<Words> {
    if message.forward_origin.is_some() {
        return Some(Words { text: markdown(message), mentions_bot: false });
    }
    let (typed, entities) = typed(message);
    let (parsed, is_named) = match meant_for(&typed, &me.username) {
        Meant::Us(rest) => (parse(&rest), true),
        Meant::Anyone => (parse(&typed), false),
        Meant::AnotherBot => return None,
    };
    let mut spans = spans(entities);
    if let Parsed::Command(command) = parsed {
        // An argument may be a name or a line for the shell, which backticks would change. It keeps only what would
        // otherwise be lost, or read as its opposite.
        let start = utf16_length(&typed[..typed.rfind(command.argument.as_str()).unwrap_or(typed.len())]);
        spans.retain(|span| span.units.start >= start && matches!(span.style, Style::Link(_) | Style::Struck));
    }
    let marked = to_markdown(&typed, &spans);
    let text = match meant_for(&marked, &me.username) {
        Meant::Us(rest) if is_named => rest,
        _ => marked,
    };
    let is_linked = entities.iter().any(|entity| entity.user.as_ref().is_some_and(|user| user.id == me.id));
    Some(Words { text, mentions_bot: is_named || is_linked })
}

pub fn quote(message: &Message, me: &Me, channel: &ChannelId) -> Option<Quote> {
    let chosen = message.quote.as_ref().map(|quote| to_markdown(&quote.text, &spans(&quote.entities)));
    let external = message.external_reply.as_ref();
    // Every message in a topic that answers nobody there comes as a reply to the topic's creation. Under a post, a
    // reply to another chat comes as one to the post too.
    let here = message.reply_to_message.as_deref().filter(|quoted| quoted.forum_topic_created.is_none());
    if let Some(quoted) = here.filter(|_| external.is_none()) {
        let is_ours = quoted.from.as_ref().is_some_and(|user| user.id == me.id);
        let author = people::author(channel, quoted).unwrap_or_else(|| people::outsider(channel, None));
        return Some(Quote {
            message_id: MessageId::new(quoted.message_id.to_string()),
            author: (!is_ours).then_some(author),
            text: chosen.unwrap_or_else(|| markdown(quoted)),
            attachments: media::attachments(quoted),
        });
    }
    (external.is_some() || chosen.is_some()).then(|| Quote {
        // Its number would name another message here.
        message_id: MessageId::new("0"),
        author: Some(people::outsider(channel, external.and_then(|reply| reply.origin.as_ref()))),
        text: chosen.unwrap_or_default(),
        attachments: Vec::from_iter(
            external.and_then(|reply| media::attachment(&reply.media, &format!("{}-quoted", message.message_id))),
        ),
    })
}

fn markdown(message: &Message) -> String {
    let (typed, entities) = typed(message);
    to_markdown(&typed, &spans(entities))
}

fn typed(message: &Message) -> (String, &[Entity]) {
    match (&message.text, &message.rich_message) {
        (Some(text), _) => (text.clone(), message.entities.as_slice()),
        (None, Some(tree)) => (rich::markdown(tree), &[]),
        (None, None) => (message.caption.clone().unwrap_or_default(), message.caption_entities.as_slice()),
    }
}

fn spans(entities: &[Entity]) -> Vec<Span<'_>> {
    entities.iter().filter_map(span).collect()
}

fn span(entity: &Entity) -> Option<Span<'_>> {
    let style = match entity.kind {
        EntityKind::Blockquote | EntityKind::ExpandableBlockquote => Style::Quote,
        EntityKind::Pre => Style::CodeBlock(entity.language.as_deref().unwrap_or_default()),
        EntityKind::TextLink => Style::Link(entity.url.as_deref()?),
        EntityKind::Strikethrough => Style::Struck,
        EntityKind::Spoiler => Style::Spoiler,
        EntityKind::Code => Style::Code,
        EntityKind::Other => return None,
    };
    Some(Span { units: entity.offset..entity.offset.saturating_add(entity.length), style })
}
