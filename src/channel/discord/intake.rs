//! Hands messages to the manager, opening a thread first where a mention asks for one.

use super::{
    Discord, NAME,
    common::clip_units,
    decode::{self, Me},
    directory::{Directory, Place},
    interaction::Acknowledged,
    rest::{Failure, with_json},
};
use crate::{
    channel::Inlet,
    chat::{Content, Inbound, Parsed, Receipt, backoff, parse},
    i18n::t,
    store::StoreError,
};
use serde::de::IgnoredAny;
use serenity::{
    all::{ChannelId, CreateThread, Message, MessageId, UserId},
    http::{LightMethod, Route},
};
use std::{sync::OnceLock, time::Duration};

const THREAD_EXISTS: u32 = 160_004;
const THREAD_NAME_LIMIT: usize = 80;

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
}

impl<'a> Intake<'a> {
    pub fn new(discord: &'a Discord, inlet: &'a dyn Inlet) -> Self {
        Self { discord, inlet, me: OnceLock::new(), directory: Directory::default(), catch_up_gate: Default::default() }
    }

    pub async fn take_message(&self, message: &Message) {
        let Some(&user) = self.me.get().filter(|_| decode::is_from_a_person(message)) else {
            tracing::debug!(channel = NAME, id = %message.id, reason = "no person wrote it", "ignored a message");
            return;
        };
        let rest = &self.discord.rest;
        let place = self.directory.place(rest, message.channel_id, message.guild_id).await;
        let role = match place.guild_id.filter(|_| !message.mention_roles.is_empty()) {
            Some(guild) => self.directory.own_role(rest, guild, user).await,
            None => None,
        };
        let (mut inbound, mentions_bot) = decode::read(message, &place, Me { user, role }, self.discord.lang);
        if mentions_bot && let Some(thread) = self.open_thread(&inbound, message, &place, user).await {
            (inbound.address, inbound.scopes) = (decode::address(&thread), thread.scopes());
        }
        self.admit(inbound).await;
    }

    pub async fn admit(&self, inbound: Inbound) -> Receipt {
        self.until_stored(|| self.inlet.admit(inbound.clone())).await
    }

    /// Discord delivers nothing twice, so a failing store is waited out for as long as the channel listens.
    pub async fn until_stored<T, F: Future<Output = Result<T, StoreError>>>(&self, attempt: impl Fn() -> F) -> T {
        let mut failures = 0;
        loop {
            let problem = match attempt().await {
                Ok(outcome) => return outcome,
                Err(error) => t!(self.discord.lang, "channel-store-failed", cause = error.to_string()),
            };
            failures += 1;
            tracing::warn!(channel = NAME, failures, "{problem}");
            if failures > 2 {
                self.discord.health.report(problem);
            }
            tokio::time::sleep(backoff(Duration::from_millis(250), failures, Duration::from_secs(15))).await;
        }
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
                tracing::warn!(channel = NAME, chat = %place.id, %failure, advice, "cannot open a thread");
                None
            }
        }
    }
}
