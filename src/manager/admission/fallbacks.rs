//! What people type where a platform lacks buttons or keeps the slash, and the replies that waited for them to write.

use super::Admitter;
use crate::{
    access::Actor,
    channel::{Capabilities, Channels, prefix},
    chat::*,
    manager::{
        commands::Commands,
        exchange::{Exchange, Then},
        still_applies,
    },
    store::{Conversation, Offer, Result},
};
use std::time::Duration;
use tokio::time::sleep;

/// An answer can overtake the platform's confirmation of what it answers. It waits a second for that.
const CONFIRMATION_POLL: Duration = Duration::from_millis(25);
const CONFIRMATION_POLLS: usize = 40;

/// A number that was typed after choices were listed.
pub(super) struct TypedChoice {
    action: Action,
    /// That of the reply that listed it.
    position: i64,
    /// When it was listed, if that was by a scheduled run.
    listed_by_run: Option<Time>,
}

impl Admitter<'_> {
    pub(super) async fn admit_with_fallbacks(&self, mut inbound: Inbound) -> Result<Receipt> {
        let channel = self.channels.get(&inbound.address.channel);
        let Capabilities { command_prefix, uses_tickets, .. } =
            channel.map_or(Capabilities::FULL, |channel| channel.capabilities());
        if let Content::Message(Message { text, forwarded_from: None, .. }) = &mut inbound.content
            && let Some(command) = prefix::read(text, command_prefix)
        {
            *text = command;
            inbound.addressed = true;
        }
        let prompted = uses_tickets.then(|| inbound.address.conversation());
        let mut receipt = self.admit(inbound).await?;
        receipt.notice = receipt.notice.map(|notice| prefix::in_phrases(&notice, command_prefix));
        // Only now, so that this message cannot be taken for the answer to a reply that it sets free.
        if let Some(chat) = prompted {
            self.store.release_held_replies(&chat).await?;
            for run in self.store.runs_with_replies(&chat).await? {
                self.store.release_held_replies(&run).await?;
            }
        }
        Ok(receipt)
    }

    /// Any sooner, a held question could go out on the ticket, and the ticket's own message be taken for the answer.
    pub(super) fn keep_ticket_with(&self, exchange: &mut Exchange) {
        if let Some(ticket) = self.ticket {
            exchange.step.keep_ticket(&exchange.origin.address.conversation(), ticket);
        }
    }

    /// For an event that can answer no question.
    pub(super) async fn keep_ticket_at_once(&self, address: &Address) -> Result<()> {
        let Some(ticket) = self.ticket else { return Ok(()) };
        self.store.keep_ticket(&address.conversation(), ticket).await
    }

    /// It may wait for delivery, so no step is held meanwhile.
    pub(super) async fn typed_choice(&self, id: &ConversationId, inbound: &Inbound) -> Result<Option<TypedChoice>> {
        let Some(number) = bare_number(&inbound.content) else { return Ok(None) };
        let written_by = inbound.sent_at.map_or(Time::now(), |sent_at| latest_meant(sent_at).min(Time::now()));
        for _ in 0..CONFIRMATION_POLLS {
            let own = self.store.offer(id).await?.map(|offer| (id.clone(), offer));
            let latest = own.into_iter().chain(self.store.offer_of_runs(id).await?).max_by_key(|(_, offer)| offer.at);
            let Some((lister, offer)) = latest.filter(|(_, offer)| offer.at <= written_by) else { break };
            let Offer { position, choices, is_shown, at } = offer;
            let Some((_, action)) = choices.into_iter().find(|(listed, _)| *listed == number) else { break };
            if is_shown {
                let choice = TypedChoice { action, position, listed_by_run: None };
                if lister == *id {
                    return Ok(Some(choice));
                }
                let is_open = self.store.conversation(&lister).await?.is_some_and(|run| choice.is_open(&run));
                return Ok(is_open.then_some(TypedChoice { listed_by_run: Some(at), ..choice }));
            }
            sleep(CONFIRMATION_POLL).await;
        }
        Ok(None)
    }
}

impl TypedChoice {
    /// Otherwise the number is an ordinary message.
    pub fn is_open(&self, conversation: &Conversation) -> bool {
        if let Some(at) = self.listed_by_run {
            return at > conversation.offers_closed_at;
        }
        let is_relayed = match &self.action {
            Action::Decide(id, _) | Action::Choose(id, _) => {
                conversation.relayed_approvals.iter().any(|(_, relayed)| relayed == id)
            }
            _ => false,
        };
        (is_relayed || still_applies(conversation, &self.action)) && self.position >= conversation.first_open_offer
    }

    /// As its button would. A choice that its sender may not make stays open for those who may.
    pub async fn press(self, exchange: &mut Exchange, actor: Actor, channels: &Channels) -> Result<Then> {
        let then = Commands::new(exchange, actor, channels).press(self.action).await?;
        if then != Then::Done(Finish::Refused) {
            match self.listed_by_run {
                Some(at) => exchange.step.conversation.offers_closed_at = at,
                None => exchange.step.conversation.first_open_offer = self.position + 1,
            }
        }
        Ok(then)
    }
}

/// A number that replies to someone else's message is meant for them, or is about that.
fn bare_number(content: &Content) -> Option<usize> {
    let Content::Message(Message { text, attachments, quoted, forwarded_from: None, .. }) = content else {
        return None;
    };
    let is_bare = text.len() <= 16 && attachments.is_empty() && quoted.as_ref().is_none_or(|it| it.author.is_none());
    let digits = is_bare.then(|| fold(text.trim()))?;
    digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Some platforms give whole seconds only.
fn latest_meant(sent_at: Time) -> Time {
    if sent_at.0 % 1000 == 0 { sent_at + Duration::from_millis(999) } else { sent_at }
}
