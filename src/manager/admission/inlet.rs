//! The manager, as channels see it.

use super::{Admitter, request_id};
use crate::{
    access::Rank,
    channel::{ChatCursor, Inlet, RawUpdate},
    chat::*,
    manager::Manager,
    store::{DeferOutcome, Deferral, DeferredUpdate, MessagePart, Result, Ticket},
};
use async_trait::async_trait;
use std::collections::HashSet;

/// Conversations that a channel catches up on after an outage.
const CATCH_UP: i64 = 5000;

#[async_trait]
impl Inlet for Manager {
    async fn admit(&self, inbound: Inbound) -> Result<Receipt> {
        self.admitter().admit_with_fallbacks(inbound).await
    }

    async fn admit_with_ticket(&self, inbound: Inbound, ticket: &Ticket) -> Result<Receipt> {
        Admitter { ticket: Some(ticket), ..self.admitter() }.admit_with_fallbacks(inbound).await
    }

    async fn welcomes(&self, inbound: &Inbound) -> Result<bool> {
        let person = self.store.person(&inbound.sender.id).await?;
        Ok(self.admitter().identify(inbound, &person).await?.rank != Rank::Stranger)
    }

    async fn text_limit(&self, inbound: &Inbound) -> Result<Option<usize>> {
        let is_read = if inbound.addressed {
            self.welcomes(inbound).await?
        } else {
            self.store.is_listening(&inbound.address.conversation(), inbound.parent.as_ref()).await?
        };
        Ok(is_read.then(|| self.services().settings.limits.message_chars))
    }

    async fn known_people(&self, channel: &ChannelId) -> Result<Vec<UserId>> {
        let paired = self.store.paired_people().await?;
        let services = self.services();
        let named = self.store.bound_names(&services.settings, channel).await?;
        let settings = services.settings.channels.get(channel);
        let entries = settings.into_iter().flat_map(|settings| settings.admins.iter().chain(&settings.allow));
        let ids = entries.filter_map(|entry| entry.on(channel)).filter(|id| *id != "*" && !id.starts_with('@'));
        let listed: Vec<_> = ids.map(|id| UserId::of(channel, id)).collect();
        let mut seen = HashSet::new();
        let people =
            listed.into_iter().chain(named.into_iter().map(|(_, id)| id)).chain(paired.into_iter().map(|(id, _)| id));
        Ok(people.filter(|id| id.channel() == *channel && seen.insert(id.clone())).collect())
    }

    async fn moved(&self, channel: &ChannelId, former: &ChatId, chat: &ChatId) -> Result<()> {
        if self.store.record_move(channel, former, chat).await? {
            tracing::warn!(%channel, %former, %chat, "a group has a new id; its thread, access and settings have moved with it");
        }
        Ok(())
    }

    async fn cursors(&self, channel: &ChannelId) -> Result<Vec<ChatCursor>> {
        let conversations = self.store.recent_conversations(channel, CATCH_UP).await?;
        if conversations.len() as i64 == CATCH_UP {
            tracing::warn!(%channel, "only the {CATCH_UP} most recently active conversations are known for catching up");
        }
        let cursors = conversations.into_iter().filter_map(|conversation| {
            let scopes = conversation.scopes.unwrap_or_default();
            Some(ChatCursor { address: conversation.address, last: conversation.last_message?, scopes })
        });
        Ok(cursors.collect())
    }

    async fn heard_until(&self, channel: &ChannelId) -> Result<Option<MessageId>> {
        self.store.heard_until(channel).await
    }

    async fn note_heard(&self, channel: &ChannelId, until: &MessageId) -> Result<()> {
        self.store.note_heard(channel, until).await
    }

    async fn defer(&self, channel: &ChannelId, chat: &ChatId, updates: Vec<RawUpdate>) -> Result<DeferOutcome> {
        let deferrals = updates.into_iter().map(as_deferral).collect();
        self.store.defer(channel, chat, deferrals).await
    }

    async fn deferred_chats(&self, channel: &ChannelId) -> Result<Vec<ChatId>> {
        self.store.deferred_chats(channel).await
    }

    async fn deferred(&self, channel: &ChannelId, chat: &ChatId) -> Result<Vec<DeferredUpdate>> {
        self.store.deferred(channel, chat).await
    }

    async fn remove_deferred(&self, channel: &ChannelId, chat: &ChatId, update: &DeferredUpdate) -> Result<()> {
        self.store.remove_deferred(channel, chat, update).await
    }

    async fn note_topic(&self, address: &Address) -> Result<()> {
        self.store.note_topic(address).await
    }

    async fn knows_topic(&self, address: &Address) -> Result<bool> {
        self.store.knows_topic(address).await
    }

    async fn keep_part(&self, inbound: &Inbound, part: MessagePart) -> Result<()> {
        let mut located = inbound.clone();
        self.admitter().locate(&mut located).await?;
        // Whoever has sent `/forget me` was promised that nothing they say to others is kept.
        let is_private = part.held.is_some() && self.store.person(&inbound.sender.id).await?.is_unheard;
        if is_private || !self.welcomes(&located).await? {
            return Ok(());
        }
        self.store.keep_part(&inbound.address, &inbound.sender.id, &part).await
    }

    async fn parts(&self, inbound: &Inbound) -> Result<Vec<MessagePart>> {
        self.store.parts(&inbound.address, &inbound.sender.id).await
    }

    fn commands(&self) -> Vec<&'static CommandSpec> {
        let has_catalog = self.services().gateways.all().any(|gateway| gateway.capabilities().has_catalog);
        COMMANDS.iter().filter(|spec| !spec.needs_catalog || has_catalog).collect()
    }
}

impl Manager {
    fn admitter(&self) -> Admitter<'_> {
        let Self { store, channels, delivery, rates, scheduler, .. } = self;
        Admitter { store, channels, delivery, rates, scheduler, services: self.services(), ticket: None }
    }

    pub async fn has_admitted(&self, address: &Address, event_id: &str) -> Result<bool> {
        self.store.has_handled(&request_id(address, event_id)).await
    }
}

fn as_deferral(RawUpdate { body, inbound, is_talk }: RawUpdate) -> Deferral {
    let speaker = inbound.as_ref().filter(|_| is_talk).map(|inbound| inbound.sender.id.clone());
    let conversation = inbound.as_ref().map(|inbound| inbound.address.conversation());
    Deferral {
        conversation,
        request: inbound.map(|inbound| request_id(&inbound.address, &inbound.event_id)),
        speaker,
        body,
    }
}
