//! From Feishu's events to our own, with what they leave out fetched before they are stored.

use super::{
    Feishu, content,
    wire::{self, BotAdded, Envelope, Press, Received},
};
use crate::{
    channel::{
        common::{content_of, is_our_command},
        intake::Intake,
    },
    chat::*,
    i18n::t,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub struct Event {
    /// A message goes by its own id, since its redelivery may be a new event.
    id: String,
    pub address: Address,
    open_id: String,
    was_waiting: bool,
    what: What,
}

enum What {
    Message(Box<wire::Message>),
    Press(Action),
    Joined,
}

impl Event {
    /// `None` for what does not concern us.
    pub fn read(channel: &ChannelId, payload: &[u8]) -> Option<Self> {
        let Envelope { header, event } = parse(channel, serde_json::from_slice(payload).unwrap_or_default())?;
        let (chat, topic, is_group, person, what) = match header.event_type.as_str() {
            "im.message.receive_v1" => {
                let Received { sender, mut message } = parse(channel, event)?;
                message.sender = Some(sender);
                let is_group = message.chat_type != "p2p";
                return Self::of_message(channel, message, is_group, false);
            }
            "card.action.trigger" => {
                let Press { operator, action, context } = parse(channel, event)?;
                // The buttons of a card that was forwarded are not this chat's.
                let button = Some(action.value).filter(|button| button.chat == context.open_chat_id)?;
                (button.chat, button.topic, !button.is_private, operator, What::Press(Action::decode(&button.action)?))
            }
            "im.chat.member.bot.added_v1" => {
                let BotAdded { chat_id, operator_id } = parse(channel, event)?;
                (chat_id, None, true, operator_id, What::Joined)
            }
            _ => return None,
        };
        let address = Address { channel: channel.clone(), chat: ChatId::new(chat), topic, is_group };
        Some(Self { id: header.event_id, address, open_id: person.as_str().to_owned(), was_waiting: false, what })
    }

    /// `None` unless a person wrote it, and has not taken it back.
    pub fn of_message(channel: &ChannelId, message: wire::Message, is_group: bool, was_waiting: bool) -> Option<Self> {
        let is_whole = !message.deleted && !message.message_id.is_empty() && !message.chat_id.is_empty();
        let open_id = message.sender.as_ref().filter(|author| is_whole && author.is_person())?.id.as_str().to_owned();
        let (id, address) = (message.message_id.clone(), message.address(channel, is_group));
        Some(Self { id, address, open_id, was_waiting, what: What::Message(Box::new(message)) })
    }

    /// Whether it is a message, and not the first of a topic.
    pub fn may_follow_others(&self) -> bool {
        matches!(self.what, What::Message(_)) && self.address.topic.as_ref() != Some(&self.id)
    }
}

fn parse<T: DeserializeOwned>(channel: &ChannelId, value: Value) -> Option<T> {
    // The error could quote what someone wrote.
    serde_json::from_value(value).inspect_err(|_| tracing::warn!(%channel, "skipped an event that cannot be read")).ok()
}

impl Feishu {
    /// A job for the chat's lane.
    pub(super) async fn admit(&self, intake: &Intake<'_>, event: Event) -> Receipt {
        let Event { id, address, open_id, was_waiting, what } = event;
        let (scopes, sender) = (vec![address.chat.to_string()], self.person(&open_id, None));
        let mut inbound = Inbound { scopes, was_waiting, ..Inbound::new(id, address, sender, Content::Joined) };
        let mut is_read = true;
        match what {
            What::Message(message) => is_read = self.fill_in(intake, &mut inbound, &message).await,
            What::Press(action) => (inbound.content, inbound.can_whisper) = (Content::Press(action), true),
            What::Joined => {}
        }
        if is_read {
            inbound.sender = self.person(&open_id, self.name_of(&open_id).await);
        }
        intake.store(inbound, None).await
    }

    /// Tells whether anyone will read the message. If not, nothing is fetched for it: calls count against a quota.
    async fn fill_in(&self, intake: &Intake<'_>, inbound: &mut Inbound, message: &wire::Message) -> bool {
        let (mut said, mentions_bot) = content::read(message, &|id| self.is_me(id));
        inbound.message_id = Some(MessageId::new(&*message.message_id));
        inbound.sent_at = message.sent_at();
        inbound.addressed = !inbound.address.is_group || mentions_bot || is_our_command(&said.text);
        inbound.parent = inbound.address.topic.is_some().then(|| Parent {
            address: Address { topic: None, ..inbound.address.clone() },
            branched_at: message.sent_at().unwrap_or_else(Time::now),
        });
        let (inlet, known) = (intake.inlet, &*inbound);
        let is_overheard = !known.addressed && intake.until_stored(|| inlet.text_limit(known)).await.is_some();
        let is_forward = message.message_type == "merge_forward";
        let is_partial = is_forward || message.quoted_id().is_some();
        if is_partial && (is_overheard || intake.until_stored(|| inlet.welcomes(known)).await) {
            if let Some(quoted) = message.quoted_id() {
                said.quoted = self.quote(quoted).await.map(Box::new);
            }
            if is_forward && (known.addressed || is_overheard) {
                said.text = self.quote(&message.message_id).await.map(|whole| whole.text).unwrap_or_default();
                said.forwarded_from = Some(t!(self.lang, "feishu-chat-history"));
            }
        }
        inbound.addressed |= said.quoted.as_ref().is_some_and(|quoted| quoted.author.is_none());
        inbound.content = content_of(said, mentions_bot);
        inbound.addressed || is_overheard
    }
}
