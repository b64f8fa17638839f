//! What becomes of a reply that cannot be delivered as it is. The manager sees to it that someone hears.

use super::Delivery;
use crate::{
    channel::SendError,
    chat::{Address, FailureNotice, Outbound},
    config::scrub,
    i18n::t,
    store::{Fate, OwedReply, Result, Undelivered},
};

pub enum Cause {
    /// `is_card_update`: the chat has had an earlier state of this card.
    Send { error: SendError, is_card_update: bool },
    /// It cannot even be tried.
    Unsendable(String),
}

impl Delivery {
    pub(super) async fn give_up(&self, reply: &OwedReply, cause: Cause) -> Result<()> {
        let (conversation, message) = (&reply.conversation, reply.message.as_deref().ok());
        let reason = match &cause {
            Cause::Send { error, .. } => scrub(&error.to_string()).into_owned(),
            Cause::Unsendable(reason) => scrub(reason).into_owned(),
        };
        let (fate, report) = decide(message, cause, &reason);
        self.store.give_up_reply(reply, &fate, report).await?;
        match fate {
            Fate::Parked(_) => {
                tracing::warn!(
                    %conversation, %reason,
                    "a reply cannot be delivered and is parked; see `goalpost outbox`"
                );
            }
            Fate::Moved(_) => tracing::info!(%conversation, %reason, "a reply goes to its topic's chat instead"),
            Fate::Dropped => tracing::info!(%conversation, %reason, "a notice or a card's update was not delivered"),
        }
        Ok(())
    }
}

/// A notice that fails is not kept: the reply that it tells of is, and the next in line is told instead.
fn decide(message: Option<&Outbound>, cause: Cause, reason: &str) -> (Fate, Option<Undelivered>) {
    let parked = Fate::Parked(reason.to_owned());
    let Some(message) = message else {
        return (parked, Some(Undelivered::Reply { is_filtered: false, asker: None, card: None, is_silent: false }));
    };
    let is_filtered = match cause {
        Cause::Send { error: SendError::TopicGone(instead), is_card_update } if instead != message.address => {
            let fate = if is_card_update { Fate::Dropped } else { Fate::Moved(moved(message, &instead).into()) };
            return (fate, Some(Undelivered::Topic { instead }));
        }
        cause => matches!(cause, Cause::Send { error: SendError::Filtered(_), .. }),
    };
    let (asker, card, is_silent) = (message.asker.clone(), message.card.clone(), message.is_silent);
    match &message.failure_notice {
        None => (parked, Some(Undelivered::Reply { is_filtered, asker, card, is_silent })),
        Some(FailureNotice::InChat) => (Fate::Dropped, Some(Undelivered::Chat { asker })),
        Some(FailureNotice::ToAsker(about)) => (Fate::Dropped, Some(Undelivered::Asker { about: about.clone() })),
        Some(FailureNotice::ToAdmin) => (Fate::Dropped, None),
    }
}

/// A press there would reach another conversation, so its buttons stay behind.
fn moved(message: &Outbound, instead: &Address) -> Outbound {
    Outbound {
        address: instead.clone(),
        text: format!("{}\n\n{}", t!(message.lang, "delivery-topic-gone"), message.text),
        buttons: Vec::new(),
        reply_to: None,
        replaces: None,
        card: None,
        pin: None,
        ..message.clone()
    }
}
