//! The way in: access, language and limits, then one step that stores the event with all that it changes.

use super::{
    Manager,
    access::Rank,
    desk::{Desk, Then},
};
use crate::{
    audit::Record,
    channel::Inlet,
    chat::*,
    i18n::{Lang, t},
    store::{Origin, Overheard, Person, Result},
};
use async_trait::async_trait;

/// Conversations that a channel catches up on after an outage.
const CATCH_UP: i64 = 500;

#[async_trait]
impl Inlet for Manager {
    async fn admit(&self, mut inbound: Inbound) -> Result<Receipt> {
        let request = request_id(&inbound.address, &inbound.event_id);
        let receipt = |admission, notice| Receipt { request: request.clone(), admission, notice };
        let id = self.locate(&mut inbound).await?;
        if !inbound.addressed {
            return Ok(receipt(self.overhear(&id, &request, &inbound).await?, None));
        }
        let Inbound { address, scopes, sender, message_id, can_whisper, content, .. } = inbound;
        let known = self.store.person(&sender.id).await?;
        let rank = self.rank(&address, &scopes, &sender, &known);
        let (parsed, writes_in) = read(&content, &known);
        let lang = known.lang.or(writes_in).or(sender.lang).unwrap_or(self.settings.locale);
        let is_admin = rank == Rank::Admin;
        let origin =
            Origin { request: request.clone(), sender, is_admin, address, message_id, lang, admitted_at: Time::now() };

        let is_stop = matches!(parsed, Parsed::Command(Command { verb: Verb::Stop, .. }));
        let limit = self.settings.limits.messages_per_minute;
        let excess = if origin.address.is_session() || is_stop && rank != Rank::Stranger {
            0
        } else {
            self.rates.excess(&origin.sender.id, limit)
        };
        if excess > 1 {
            tracing::info!(sender = %origin.sender.id, "ignored a message: over [limits] messages_per_minute");
            return Ok(receipt(Admission::Ignored, can_whisper.then(|| t!(lang, "too-fast", limit = limit))));
        }
        if let Parsed::Command(Command { verb: Verb::Pair | Verb::Start, argument }) = &parsed
            && self.claim_admin(&id, &origin, &known, argument).await?
        {
            return Ok(receipt(Admission::Taken, None));
        }
        // Anyone may ask not to be overheard.
        let opts_out =
            matches!(&parsed, Parsed::Command(Command { verb: Verb::Forget, argument }) if means_me(argument));
        if rank == Rank::Stranger && !(opts_out && origin.address.is_group) {
            self.turn_away(&id, &origin).await?;
            return Ok(receipt(Admission::Ignored, can_whisper.then(|| t!(lang, "not-allowed"))));
        }

        let mut desk = self.desk(self.store.step_at(&id, &origin.address).await?, origin);
        let admission = if desk.origin.address.is_session() {
            desk.step.admit_keyed(&request, &content).await?
        } else if desk.step.is_first(&request).await? {
            Admission::Taken
        } else {
            Admission::Duplicate
        };
        if admission != Admission::Taken {
            return desk.step.abandon().await.map(|()| receipt(admission, None));
        }
        desk.can_whisper = can_whisper;
        desk.remember(known, writes_in, matches!(content, Content::Message(_))).await?;
        if excess > 0 {
            let then = desk.refuse(t!(lang, "too-fast", limit = limit));
            return desk.hand_in(then).await;
        }
        if opts_out {
            let then = desk.forget_me().await?;
            return desk.hand_in(then).await;
        }
        desk.take(content).await
    }

    async fn welcomes(&self, inbound: &Inbound) -> Result<bool> {
        let person = self.store.person(&inbound.sender.id).await?;
        Ok(self.rank(&inbound.address, &inbound.scopes, &inbound.sender, &person) != Rank::Stranger)
    }

    async fn moved(&self, channel: &ChannelId, former: &ChatId, chat: &ChatId) -> Result<()> {
        if self.store.record_move(channel, former, chat).await? {
            tracing::warn!(%channel, %former, %chat, "a group has a new id; its thread, access and settings have moved with it");
        }
        Ok(())
    }

    async fn cursors(&self, channel: &ChannelId) -> Result<Vec<(Address, MessageId)>> {
        let conversations = self.store.recent_conversations(channel, CATCH_UP).await?;
        Ok(conversations
            .into_iter()
            .filter_map(|conversation| Some((conversation.address, conversation.last_message?)))
            .collect())
    }

    async fn heard_until(&self, channel: &ChannelId) -> Result<Option<MessageId>> {
        self.store.heard_until(channel).await
    }

    async fn note_heard(&self, channel: &ChannelId, until: &MessageId) -> Result<()> {
        self.store.note_heard(channel, until).await
    }

    fn commands(&self) -> Vec<&'static CommandSpec> {
        COMMANDS.iter().filter(|spec| !spec.backend_only || self.gateway.capabilities().has_catalog).collect()
    }
}

fn request_id(address: &Address, event_id: &str) -> RequestId {
    RequestId::new(format!("{}:{event_id}", address.channel))
}

fn means_me(argument: &str) -> bool {
    matches!(&*fold(argument), "me" | "我")
}

/// The command, if it is one, and the language that its sender writes in. A bare command shows no language.
fn read(content: &Content, person: &Person) -> (Parsed, Option<Lang>) {
    let Content::Message(Message { text, forwarded_from: None, .. }) = content else {
        return (Parsed::Message, person.writes_in);
    };
    let parsed = parse(text);
    let writes_in = match &parsed {
        Parsed::Message if text.chars().any(char::is_alphabetic) => Lang::written_in(text),
        Parsed::Command(command) if command.verb != Verb::Lang => {
            Lang::written_in(&command.argument).or(person.writes_in)
        }
        _ => person.writes_in,
    };
    (parsed, writes_in)
}

impl Manager {
    pub async fn has_admitted(&self, address: &Address, event_id: &str) -> Result<bool> {
        self.store.has_handled(&request_id(address, event_id)).await
    }

    /// A group that has a new id keeps its conversation and its place in the settings.
    async fn locate(&self, inbound: &mut Inbound) -> Result<ConversationId> {
        let former = if inbound.address.is_group { self.store.former_chat(&inbound.address).await? } else { None };
        let Some(chat) = former else { return Ok(inbound.address.conversation()) };
        inbound.scopes.push(chat.to_string());
        Ok(Address { chat, ..inbound.address.clone() }.conversation())
    }

    async fn turn_away(&self, id: &ConversationId, origin: &Origin) -> Result<()> {
        let (sender, address) = (&origin.sender, &origin.address);
        let (user, channel, chat) = (sender.id.local(), &address.channel, &address.chat);
        tracing::info!(user, %chat, "ignored a message: its sender is not allowed; add them to [channels.{channel}] allow");
        if self.audit.is_enabled() {
            let mut desk = self.desk(self.store.step_at(id, address).await?, origin.clone());
            if desk.step.is_first(&origin.request).await? {
                desk.audit(None, None, Record::Access { decision: "refused", subject: sender.id.clone() }).await?;
                desk.step.commit().await?;
            }
        }
        if self.settings.access.pairing && !address.is_group {
            self.offer_pairing(id, origin).await?;
        }
        Ok(())
    }

    async fn overhear(&self, id: &ConversationId, request: &RequestId, inbound: &Inbound) -> Result<Admission> {
        let Content::Message(message) = &inbound.content else { return Ok(Admission::Ignored) };
        if !self.store.conversation(id).await?.is_some_and(|conversation| conversation.is_listening) {
            tracing::debug!(conversation = %id, "ignored a message: it was not addressed to the bot");
            return Ok(Admission::Ignored);
        }
        let person = self.store.person(&inbound.sender.id).await?;
        let step = self.store.step(id).await?.filter(|step| step.conversation.is_listening && !person.is_unheard);
        let Some(mut step) = step else { return Ok(Admission::Ignored) };
        let is_trusted = self.rank(&inbound.address, &inbound.scopes, &inbound.sender, &person) != Rank::Stranger;
        let heard = Overheard::of(message, inbound.message_id.clone(), &inbound.sender, is_trusted);
        if !step.overhear(request, &inbound.sender.id, &heard, self.settings.goals.listen_messages).await? {
            return step.abandon().await.map(|()| Admission::Duplicate);
        }
        step.conversation.last_message = inbound.message_id.clone();
        step.commit().await.map(|()| Admission::Taken)
    }
}

impl Desk<'_> {
    /// Notes where and in what language this conversation and this person are reached.
    async fn remember(&mut self, known: Person, writes_in: Option<Lang>, is_message: bool) -> Result<()> {
        let Origin { sender, address, is_admin, message_id, lang, .. } = &self.origin;
        let conversation = &mut self.step.conversation;
        (conversation.address, conversation.lang) = (address.clone(), *lang);
        conversation.note_sender(&sender.id);
        if is_message && message_id.is_some() {
            conversation.last_message.clone_from(message_id);
        }
        let mut person = Person { writes_in, ..known.clone() };
        if *is_admin && !address.is_group && !address.is_session() {
            person.admin_chat = Some((address.clone(), sender.clone()));
        }
        if person != known {
            self.step.save_person(&sender.id, &person).await?;
        }
        Ok(())
    }

    /// Deals with what someone who is allowed has sent, and commits.
    pub async fn take(mut self, content: Content) -> Result<Receipt> {
        let then = match content {
            Content::Message(message) => self.message(message).await?,
            Content::Press(action) => self.press(action).await?,
            Content::Decide(pause, decision, comment) => self.decide(Some(&pause), decision, comment).await?,
            Content::Goal(write) => self.write_goal(write).await?,
            Content::Unsupported => self.refuse(t!(self.lang(), "unsupported-message")),
        };
        self.hand_in(then).await
    }

    async fn hand_in(mut self, then: Then) -> Result<Receipt> {
        self.settle(then);
        let Origin { request, address, message_id, .. } = &self.origin;
        let is_queued = then == Then::Later && self.running().is_some() && self.step.conversation.work.turns.len() > 1;
        self.step.commit().await?;
        if let Some(message) = message_id.as_ref().filter(|_| is_queued) {
            self.manager.delivery.acknowledge(address, message);
        }
        let admission = if is_queued { Admission::Queued } else { Admission::Taken };
        Ok(Receipt { request: request.clone(), admission, notice: self.notice })
    }
}
