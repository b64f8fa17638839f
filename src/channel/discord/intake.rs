//! Hands messages to the manager, opening a thread first where a mention asks for one.

use super::{
    Discord,
    catch_up::Gap,
    cursor::Source,
    decode::{self, Me},
    directory::Place,
    interaction::Acknowledged,
    joining::Joining,
    ledger::Ledger,
    wire::Message,
};
use crate::{
    channel::{Inlet, intake::ADMISSIONS_AT_ONCE, retry::until_stored},
    chat::{ChatId, Content, Inbound, Parsed, Receipt, parse},
    store::StoreError,
};
use parking_lot::Mutex;
use serenity::all::{ChannelId, UserId};
use std::{collections::HashSet, sync::OnceLock};
use tokio::sync::Semaphore;

pub enum Job {
    Message(Box<Message>),
    Interaction(Box<Acknowledged>),
    Joining(Box<Joining>),
    CatchUp(Gap),
}

impl Job {
    /// The jobs of one lane are done in order.
    pub fn lane(&self) -> ChatId {
        let chat = match self {
            Self::Message(message) => message.channel_id,
            Self::Interaction(interaction) => interaction.chat,
            Self::Joining(joining) => joining.lobby.id,
            Self::CatchUp(gap) => match gap.source {
                Source::Chat(chat) => chat,
                Source::DirectChatOf(_) => return ChatId::new("finding direct chats"),
                Source::ArchivedThreadsOf(_) => return ChatId::new("finding archived threads"),
            },
        };
        ChatId::new(chat.to_string())
    }
}

pub struct Intake<'a> {
    pub discord: &'a Discord,
    pub inlet: &'a dyn Inlet,
    /// Known from the first session on, and so before any job.
    pub me: OnceLock<UserId>,
    /// The chats that had a cursor when the session began.
    pub conversations: Mutex<HashSet<ChannelId>>,
    /// Held between the starts of two catch-ups.
    pub catch_up_gate: tokio::sync::Mutex<()>,
    pub ledger: Ledger,
    admissions: Semaphore,
}

impl<'a> Intake<'a> {
    pub fn new(discord: &'a Discord, inlet: &'a dyn Inlet) -> Self {
        Self {
            discord,
            inlet,
            me: OnceLock::new(),
            conversations: Mutex::default(),
            catch_up_gate: Default::default(),
            ledger: Ledger::default(),
            admissions: Semaphore::new(ADMISSIONS_AT_ONCE),
        }
    }

    pub async fn take_message(&self, message: &Message, was_waiting: bool) {
        let Discord { id: channel, rest, directory, lang, .. } = self.discord;
        let Some(&user) = self.me.get().filter(|_| decode::is_from_a_person(message)) else {
            tracing::debug!(%channel, id = %message.id, reason = "no person wrote it", "ignored a message");
            return;
        };
        let place = directory.place(rest, message.channel_id, message.guild_id).await;
        let role = match place.guild_id.filter(|_| !message.mention_roles.is_empty()) {
            Some(guild) => directory.own_role(rest, guild, user).await,
            None => None,
        };
        let (mut inbound, mentions_bot) = decode::read(channel, message, &place, Me { user, role }, *lang);
        if let Some(unfolded) = self.unfold_paste(&inbound).await {
            inbound.content = Content::Message(unfolded);
        }
        if mentions_bot && let Some(thread) = self.thread_for(&inbound, message, &place).await {
            inbound = decode::into_thread(inbound, &thread);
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
    async fn thread_for(&self, inbound: &Inbound, message: &Message, place: &Place) -> Option<Place> {
        let Content::Message(said) = &inbound.content else { return None };
        let wants_one = self.discord.opens_threads && place.can_hold_threads() && parse(&said.text) == Parsed::Message;
        if !wants_one || !self.until_stored(|| self.inlet.welcomes(inbound)).await {
            return None;
        }
        self.discord.open_thread(message, &said.text).await
    }
}
