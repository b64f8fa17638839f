//! Hands messages to the manager, opening a thread first where a mention asks for one.

use super::{
    Discord,
    common::clip_units,
    decode::{self, Me},
    directory::{Directory, Place},
    interaction::Acknowledged,
    rest::{Failure, with_json},
};
use crate::{
    channel::{Inlet, retry::until_stored},
    chat::{Content, Inbound, Parsed, Receipt, parse},
    i18n::t,
    store::StoreError,
};
use serde::de::IgnoredAny;
use serenity::{
    all::{ChannelId, CreateThread, Message, MessageId, UserId},
    http::{LightMethod, Route},
};
use std::sync::OnceLock;
use tokio::sync::Semaphore;

const THREAD_EXISTS: u32 = 160_004;
const THREAD_NAME_LIMIT: usize = 80;
/// More would only queue for the database's connections, and time out there.
const ADMISSIONS_AT_ONCE: usize = 100;

pub enum Job {
    Message(Box<Message>),
    Interaction(Box<Acknowledged>),
    CatchUp { chat: ChannelId, after: MessageId },
}

impl Job {
    pub fn chat(&self) -> ChannelId {
        match self {
            Self::Message(message) => message.channel_id,
            Self::Interaction(interaction) => interaction.chat,
            Self::CatchUp { chat, .. } => *chat,
        }
    }
}

pub struct Intake<'a> {
    pub discord: &'a Discord,
    pub inlet: &'a dyn Inlet,
    /// Known from the first session on, and so before any job.
    pub me: OnceLock<UserId>,
    pub directory: Directory,
    /// Held between the starts of two catch-ups.
    pub catch_up_gate: tokio::sync::Mutex<()>,
    admissions: Semaphore,
}

impl<'a> Intake<'a> {
    pub fn new(discord: &'a Discord, inlet: &'a dyn Inlet) -> Self {
        Self {
            discord,
            inlet,
            me: OnceLock::new(),
            directory: Directory::default(),
            catch_up_gate: Default::default(),
            admissions: Semaphore::new(ADMISSIONS_AT_ONCE),
        }
    }

    pub async fn take_message(&self, message: &Message, was_waiting: bool) {
        let (channel, rest) = (&self.discord.id, &self.discord.rest);
        let Some(&user) = self.me.get().filter(|_| decode::is_from_a_person(message)) else {
            tracing::debug!(%channel, id = %message.id, reason = "no person wrote it", "ignored a message");
            return;
        };
        let place = self.directory.place(rest, message.channel_id, message.guild_id).await;
        let role = match place.guild_id.filter(|_| !message.mention_roles.is_empty()) {
            Some(guild) => self.directory.own_role(rest, guild, user).await,
            None => None,
        };
        let (mut inbound, mentions_bot) = decode::read(channel, message, &place, Me { user, role }, self.discord.lang);
        if mentions_bot && let Some(thread) = self.open_thread(&inbound, message, &place, user).await {
            (inbound.address, inbound.scopes) = (decode::address(channel, &thread), thread.scopes());
        }
        self.admit(Inbound { was_waiting, ..inbound }).await;
    }

    pub async fn admit(&self, inbound: Inbound) -> Receipt {
        let attempt = || async {
            let _permit = self.admissions.acquire().await;
            self.inlet.admit(inbound.clone()).await
        };
        self.until_stored(attempt).await
    }

    /// Discord delivers nothing twice, so a failing store is waited out for as long as the channel listens.
    pub async fn until_stored<T, F: Future<Output = Result<T, StoreError>>>(&self, attempt: impl Fn() -> F) -> T {
        until_stored(&self.discord.id, self.discord.lang, &self.discord.health, attempt).await
    }

    /// `None` means that the answer belongs in the channel. So does a command's, which is about the channel.
    async fn open_thread(&self, inbound: &Inbound, message: &Message, place: &Place, me: UserId) -> Option<Place> {
        let Content::Message(said) = &inbound.content else { return None };
        let wants_one = self.discord.opens_threads && place.can_hold_threads() && parse(&said.text) == Parsed::Message;
        if !wants_one || !self.until_stored(|| self.inlet.welcomes(inbound)).await {
            return None;
        }
        let name = match said.text.lines().next() {
            Some(line) => clip_units(line, THREAD_NAME_LIMIT),
            None => t!(self.discord.lang, "discord-thread-name"),
        };
        let route = Route::ChannelMessageThreads { channel_id: place.id, message_id: message.id };
        match self
            .discord
            .rest
            .insist::<IgnoredAny>(with_json(route, LightMethod::Post, &CreateThread::new(name)))
            .await
        {
            Ok(_) | Err(Failure::Refused { code: THREAD_EXISTS, .. }) => {
                Some(self.directory.opened(place.thread(ChannelId::new(message.id.get()), me)))
            }
            Err(failure) => {
                let advice = "give the bot the Create Public Threads permission, or set open_threads = false";
                tracing::warn!(channel = %self.discord.id, chat = %place.id, %failure, advice, "cannot open a thread");
                None
            }
        }
    }
}
