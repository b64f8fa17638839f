//! Opening a thread, reading what one is about, and where to turn when one takes no more messages.

use super::{
    Discord,
    common::clip_units,
    decode,
    directory::Place,
    rest::{Failure, with_json},
    wire::{Message, User},
};
use crate::{
    channel::{SendError, Subject, lenient::lenient},
    chat::Address,
    i18n::t,
};
use serenity::{
    all::{ChannelId, ChannelType, CreateThread, MessageId},
    http::{LightMethod, Request, Route},
};
use std::time::Duration;
use tokio::time::timeout;

const THREAD_EXISTS: u32 = 160_004;
const NAME_LIMIT: usize = 80;
/// The mention is not stored meanwhile, and the rest of its channel waits behind it.
const OPEN_WITHIN: Duration = Duration::from_secs(2);

lenient! {
    struct NamedPlace {
        name: String,
        #[serde(flatten)]
        place: Place,
    }
}

impl Discord {
    /// The thread on a message, named for its `text`. `None` means that the answer belongs in the channel.
    pub(super) async fn open_thread(&self, message: &Message, text: &str) -> Option<Place> {
        let name = match text.trim().lines().next() {
            Some(line) => clip_units(line, NAME_LIMIT),
            None => t!(self.lang, "discord-thread-name"),
        };
        let route = Route::ChannelMessageThreads { channel_id: message.channel_id, message_id: message.id };
        let request = with_json(route, LightMethod::Post, &CreateThread::new(name));
        let opening = async {
            match self.rest.insist_unless_held(OPEN_WITHIN, request).await {
                Err(Failure::Refused { code: THREAD_EXISTS, .. }) => {
                    self.directory.look_up(&self.rest, ChannelId::new(message.id.get())).await
                }
                opened => opened,
            }
        };
        let (channel, chat) = (&self.id, message.channel_id);
        match timeout(OPEN_WITHIN, opening).await {
            Ok(Ok(thread)) => return Some(self.directory.note(thread)),
            Ok(Err(failure @ Failure::Refused { status: 403, .. })) => {
                let advice = "give the bot the Create Public Threads permission, or set open_threads = false";
                tracing::warn!(%channel, %chat, %failure, advice, "cannot open a thread");
            }
            Ok(Err(failure)) => tracing::warn!(%channel, %chat, %failure, "no thread was opened"),
            Err(_) => tracing::warn!(%channel, %chat, "no thread was opened in time"),
        }
        None
    }

    /// It may run on a replica that does not listen, so it asks Discord for whatever it does not know.
    pub(super) async fn read_subject(&self, thread: ChannelId) -> Result<Option<Subject>, Failure> {
        let ask_who = || async { self.rest.call::<User>(get(Route::UserMe)).await.map(|me| me.id) };
        let me = *self.me.get_or_try_init(ask_who).await?;
        if self.directory.look_up_once(&self.rest, thread).await?.is_thread_of(me) {
            return Ok(None);
        }
        let NamedPlace { name, place } = self.rest.call(get(Route::Channel { channel_id: thread })).await?;
        let Some(parent) = self.directory.note(place).parent() else { return Ok(None) };
        // The message has the thread's id. A forum's post lies inside its thread, and any other in the channel.
        let is_post = !self.directory.look_up_once(&self.rest, parent).await?.holds_messages();
        let (channel_id, message_id) = (if is_post { thread } else { parent }, MessageId::new(thread.get()));
        // It may have been deleted, and a private thread begins with none.
        let opening = self.rest.call::<Message>(get(Route::ChannelMessage { channel_id, message_id })).await.ok();
        Ok(Some(Subject { title: name, opening: opening.map(|message| decode::quote(&self.id, &message, me)) }))
    }

    /// Why a new message was not sent, with the channel to turn to if its thread is deleted or locked.
    pub(super) async fn send_error(&self, address: &Address, failure: Failure) -> SendError {
        let Some(chat) = address.chat.parse().ok().filter(|_| address.is_group && failure.is_closed_chat()) else {
            return failure.into();
        };
        match self.open_parent(chat).await {
            Ok(Some(parent)) => SendError::TopicGone(decode::address(&self.id, parent, true)),
            Err(passing) if passing.may_pass() => SendError::NotSent(passing.to_string()),
            Ok(None) | Err(_) => failure.into(),
        }
    }

    /// What was meant for a private thread is not for everyone in its channel, and a forum takes no messages.
    async fn open_parent(&self, thread: ChannelId) -> Result<Option<ChannelId>, Failure> {
        let thread = self.directory.look_up_once(&self.rest, thread).await?;
        let Some(parent) = thread.parent().filter(|_| thread.kind != Some(ChannelType::PrivateThread)) else {
            return Ok(None);
        };
        Ok(self.directory.look_up_once(&self.rest, parent).await?.holds_messages().then_some(parent))
    }
}

fn get(route: Route<'_>) -> Request<'_> {
    Request::new(route, LightMethod::Get)
}
