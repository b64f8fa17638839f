//! Albums and cut pastes in groups. Only one part holds the mention, and the others are addressed through it.
//!
//! A part is stored before it looks for the others, so of two that reach two replicas at once, one finds the other.

use super::Inlet;
use crate::{
    chat::{Content, Inbound, Message},
    store::{MessagePart, StoreError},
};
use std::time::Duration;

/// A client sends the parts of a paste within this time.
const PASTE: Duration = Duration::from_secs(2);

/// Admits a message of a group, after any earlier parts that it shows to be meant for the bot. It is safe to repeat.
pub async fn admit(inlet: &dyn Inlet, mut inbound: Inbound, part: &MessagePart) -> Result<(), StoreError> {
    match &inbound.content {
        Content::Message(message) if inbound.addressed && message.may_continue => {
            inlet.keep_part(&inbound, part.clone()).await?;
            for other in inlet.parts(&inbound).await? {
                let is_ours = belongs_to(&other, part);
                let MessagePart { event_id, message_id, sent_at, held, .. } = other;
                let Some(held) = held.filter(|_| is_ours) else { continue };
                let (sent_at, content) =
                    (Some(sent_at), Content::Message(Message { quoted: message.quoted.clone(), ..held }));
                inlet.admit(Inbound { event_id, message_id, sent_at, content, ..inbound.clone() }).await?;
            }
        }
        Content::Message(message) if !inbound.addressed => {
            let mut is_addressed = follows_mention(inlet, &inbound, part).await?;
            if !is_addressed && part.album.is_some() {
                // The mention may be on a later part, or in a slower webhook call.
                // That part has the quote too, so someone else's words need not be kept.
                let held = Some(Message { quoted: None, ..message.clone() });
                inlet.keep_part(&inbound, MessagePart { held, ..part.clone() }).await?;
                is_addressed = follows_mention(inlet, &inbound, part).await?;
            }
            inbound.addressed = is_addressed;
        }
        _ => {}
    }
    inlet.admit(inbound).await.map(drop)
}

/// As far as the parts so far show it, for one that cannot be admitted yet. A mention is noted for those after it.
pub async fn is_addressed(inlet: &dyn Inlet, inbound: &Inbound, part: &MessagePart) -> Result<bool, StoreError> {
    match &inbound.content {
        _ if !inbound.addressed => follows_mention(inlet, inbound, part).await,
        Content::Message(message) if message.may_continue => {
            inlet.keep_part(inbound, part.clone()).await.map(|()| true)
        }
        _ => Ok(true),
    }
}

async fn follows_mention(inlet: &dyn Inlet, inbound: &Inbound, part: &MessagePart) -> Result<bool, StoreError> {
    Ok(inlet.parts(inbound).await?.iter().any(|other| other.held.is_none() && belongs_to(part, other)))
}

fn belongs_to(part: &MessagePart, addressed: &MessagePart) -> bool {
    match addressed.album {
        Some(_) => part.album == addressed.album,
        None => part.number > addressed.number && part.sent_at.since(addressed.sent_at) <= PASTE,
    }
}
