//! A real adapter in this process, before an inlet of the test's own, which fails on request.

use crate::support::{ADA, Channel, Chat, Discord, Log, Telegram, User, Wire};
use async_trait::async_trait;
use goalpost::internals::{
    adapting::Ticket,
    hearing::{
        Admission, ChatCursor, CommandSpec, DeferOutcome, DeferredUpdate, MessagePart, RawUpdate, Receipt, StoreError,
        open_channel,
    },
    managing::{Content, Inbound, Sender, Settings, UserId},
    sending::{self, Address, ChannelId, ChatId, Inlet, Lang, MessageId, RequestId},
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub enum Broken {
    #[default]
    Nothing,
    Chat(i64),
    Everything,
}

#[derive(Default)]
pub struct Recorder {
    pub admitted: Log<Inbound>,
    /// The method of each call that failed.
    pub failed: Log<&'static str>,
    pub broken: Mutex<Broken>,
    pub cursors: Mutex<Vec<(Address, MessageId)>>,
    deferred: Mutex<HashMap<ChatId, VecDeque<DeferredUpdate>>>,
}

impl Recorder {
    fn attempt(&self, method: &'static str, chat: Option<&ChatId>) -> Result<(), StoreError> {
        let fails = match *self.broken.lock() {
            Broken::Nothing => false,
            Broken::Chat(id) => chat == Some(&ChatId::new(id.to_string())),
            Broken::Everything => true,
        };
        if fails {
            self.failed.push(method);
            return Err(sqlx::Error::PoolTimedOut.into());
        }
        Ok(())
    }
}

#[async_trait]
impl Inlet for Recorder {
    async fn admit(&self, inbound: Inbound) -> Result<Receipt, StoreError> {
        self.attempt("admit", Some(&inbound.address.chat))?;
        let request = RequestId::new(inbound.event_id.clone());
        self.admitted.push(inbound);
        Ok(Receipt { request, admission: Admission::Taken, notice: None })
    }

    async fn admit_with_ticket(&self, inbound: Inbound, _: &Ticket) -> Result<Receipt, StoreError> {
        self.admit(inbound).await
    }

    async fn welcomes(&self, _: &Inbound) -> Result<bool, StoreError> {
        Ok(true)
    }

    async fn text_limit(&self, _: &Inbound) -> Result<Option<usize>, StoreError> {
        Ok(None)
    }

    async fn known_people(&self, _: &ChannelId) -> Result<Vec<UserId>, StoreError> {
        Ok(Vec::new())
    }

    async fn moved(&self, _: &ChannelId, _: &ChatId, _: &ChatId) -> Result<(), StoreError> {
        Ok(())
    }

    async fn cursors(&self, _: &ChannelId) -> Result<Vec<ChatCursor>, StoreError> {
        let cursors = self.cursors.lock().clone();
        Ok(cursors.into_iter().map(|(address, last)| ChatCursor { address, last, scopes: Vec::new() }).collect())
    }

    async fn heard_until(&self, _: &ChannelId) -> Result<Option<MessageId>, StoreError> {
        Ok(None)
    }

    async fn note_heard(&self, _: &ChannelId, _: &MessageId) -> Result<(), StoreError> {
        self.attempt("note_heard", None)
    }

    async fn defer(&self, _: &ChannelId, chat: &ChatId, updates: Vec<RawUpdate>) -> Result<DeferOutcome, StoreError> {
        self.attempt("defer", None)?;
        let updates = updates.into_iter().map(|update| DeferredUpdate { position: 0, body: update.body });
        self.deferred.lock().entry(chat.clone()).or_default().extend(updates);
        Ok(DeferOutcome::Stored)
    }

    async fn deferred_chats(&self, _: &ChannelId) -> Result<Vec<ChatId>, StoreError> {
        Ok(self.deferred.lock().iter().filter(|(_, kept)| !kept.is_empty()).map(|(chat, _)| chat.clone()).collect())
    }

    async fn deferred(&self, _: &ChannelId, chat: &ChatId) -> Result<Vec<DeferredUpdate>, StoreError> {
        Ok(self.deferred.lock()[chat].iter().take(32).cloned().collect())
    }

    async fn remove_deferred(&self, _: &ChannelId, chat: &ChatId, update: &DeferredUpdate) -> Result<(), StoreError> {
        assert_eq!(self.deferred.lock().get_mut(chat).unwrap().pop_front().as_ref(), Some(update));
        Ok(())
    }

    async fn note_topic(&self, _: &Address) -> Result<(), StoreError> {
        Ok(())
    }

    async fn knows_topic(&self, _: &Address) -> Result<bool, StoreError> {
        Ok(false)
    }

    async fn keep_part(&self, _: &Inbound, _: MessagePart) -> Result<(), StoreError> {
        Ok(())
    }

    async fn parts(&self, _: &Inbound) -> Result<Vec<MessagePart>, StoreError> {
        Ok(Vec::new())
    }

    fn commands(&self) -> Vec<&'static CommandSpec> {
        Vec::new()
    }
}

pub struct Adapter {
    pub channel: Arc<dyn sending::Channel>,
    pub inlet: Arc<Recorder>,
    pub telegram: Telegram,
    pub discord: Discord,
    kind: Channel,
}

impl Adapter {
    pub async fn open(kind: Channel) -> Self {
        let (telegram, discord) = (Telegram::start().await, Discord::start().await);
        let table = if kind == Channel::Telegram { telegram.settings() } else { discord.settings() };
        let settings = Settings::parse(&table).unwrap();
        let (id, settings) = settings.channels.iter().next().unwrap();
        let channel = open_channel(&id, settings, Lang::En).unwrap();
        Self { channel, inlet: Arc::default(), telegram, discord, kind }
    }

    /// Listens until the test ends.
    pub async fn listen(&self) {
        let (channel, inlet) = (self.channel.clone(), self.inlet.clone());
        tokio::spawn(async move { channel.listen(inlet, CancellationToken::new()).await.unwrap() });
        if self.kind == Channel::Discord {
            self.discord.connected().await;
        }
    }

    pub fn private(&self, user: User) -> Chat {
        if self.kind == Channel::Telegram { self.telegram.private(user) } else { self.discord.private(user) }
    }

    pub fn group(&self) -> Chat {
        match self.kind {
            Channel::Telegram => self.telegram.group(Telegram::GROUP),
            Channel::Discord => self.discord.channel(Discord::CHANNEL),
        }
    }

    pub fn wire(&self) -> &Wire {
        match self.kind {
            Channel::Telegram => &self.telegram,
            Channel::Discord => &self.discord,
        }
    }

    pub fn address_of_ada(&self) -> Address {
        self.address(&self.private(ADA), false)
    }

    pub fn address_of_group(&self) -> Address {
        self.address(&self.group(), true)
    }

    pub fn address(&self, chat: &Chat, is_group: bool) -> Address {
        Address { channel: self.channel.id(), chat: ChatId::new(chat.place.chat.to_string()), topic: None, is_group }
    }

    pub fn sender(&self, user: User) -> Sender {
        let id = UserId::of(&self.channel.id(), &user.id.to_string());
        Sender { id, name: user.name.to_owned(), handle: None, roles: Vec::new(), lang: None }
    }

    /// Waits until `count` events of the chat are admitted, and gives their texts.
    pub async fn heard(&self, chat: &Chat, count: usize) -> Vec<String> {
        let chat = ChatId::new(chat.place.chat.to_string());
        let admitted = self.inlet.admitted.wait_for_count(count, |inbound| inbound.address.chat == chat).await;
        let text = |inbound: Inbound| match inbound.content {
            Content::Message(message) => message.text,
            other => format!("{other:?}"),
        };
        admitted.into_iter().map(text).collect()
    }
}
