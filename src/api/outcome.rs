//! All that came of one request, for the routes that answer once.

use super::{
    error::{ApiError, Result},
    feed::{Feed, Item},
};
use crate::chat::{Event, EventKind, Finish, Usage};

pub struct Outcome {
    /// Of a card that was edited, only the last form is here.
    pub events: Vec<Event>,
    pub finish: Finish,
    pub usage: Usage,
}

impl Outcome {
    /// Waits for the request's `Done`. A turn that failed is an error.
    pub async fn of(mut feed: Feed) -> Result<Self> {
        let mut outcome = Self { events: Vec::new(), finish: Finish::Unknown, usage: Usage::default() };
        let mut failure = None;
        while let Some(item) = feed.next().await {
            let Item::Stored(event) = item? else { continue };
            match &event.kind {
                EventKind::Done { finish, usage, .. } => (outcome.finish, outcome.usage) = (*finish, *usage),
                EventKind::Error { failure: cause, text } => failure = Some(ApiError::of_turn(*cause, text)),
                EventKind::Message { card: edited @ Some(_), .. } => {
                    outcome
                        .events
                        .retain(|old| !matches!(&old.kind, EventKind::Message { card, .. } if card == edited));
                }
                _ => {}
            }
            outcome.events.push(event);
        }
        failure.map_or(Ok(outcome), Err)
    }

    /// The final messages, a paragraph each.
    pub fn text(&self) -> String {
        let texts = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Message { text, .. } if !text.is_empty() => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }
}
