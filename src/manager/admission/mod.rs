//! The way in: access, language and limits, then one step that stores the event with all that it changes.

mod fallbacks;
mod inlet;
mod outsiders;
mod rates;

pub use rates::Rates;

use super::{
    Services,
    commands::Commands,
    exchange::{Exchange, Then},
    people::People,
    queue::Queue,
    scheduler::Scheduler,
    schedules::Schedules,
    skills,
};
use crate::{
    access::{Actor, Place, Policy, Rank},
    channel::Channels,
    chat::*,
    delivery::Delivery,
    i18n::{Lang, t},
    store::{Fact, Origin, Person, Result, Sighting, Store, StoreError, Ticket},
};
use std::{sync::Arc, time::Duration};

/// A message that took longer than this to reach us was waiting for us.
const LATE: Duration = Duration::from_secs(60);

struct Admitter<'a> {
    store: &'a Store,
    channels: &'a Channels,
    delivery: &'a Arc<Delivery>,
    rates: &'a Rates,
    scheduler: &'a Scheduler,
    services: Arc<Services>,
    /// The event's.
    ticket: Option<&'a Ticket>,
}

/// An event that is addressed to the bot, with what is known of its sender.
#[derive(Clone)]
struct Arrival {
    id: ConversationId,
    inbound: Inbound,
    origin: Origin,
    actor: Actor,
    person: Person,
    parsed: Parsed,
    writes_in: Option<Lang>,
    /// The sender's, if anything shows it.
    own_lang: Option<Lang>,
}

impl Admitter<'_> {
    async fn admit(&self, mut inbound: Inbound) -> Result<Receipt> {
        let request = request_id(&inbound.address, &inbound.event_id);
        let id = self.locate(&mut inbound).await?;
        if !inbound.addressed {
            self.keep_ticket_at_once(&inbound.address).await?;
            let admission = self.overhear(&id, &request, &inbound).await?;
            return Ok(Receipt { request, admission, notice: None });
        }
        let person = self.store.person(&inbound.sender.id).await?;
        let (parsed, writes_in) = match read(&inbound.content) {
            (parsed, Writing::In(lang)) => (parsed, lang),
            (parsed, Writing::Unclear) if inbound.address.is_session() => {
                let session = self.store.conversation(&id).await?;
                (parsed, session.filter(|session| session.is_lang_settled).map(|session| session.lang))
            }
            (parsed, Writing::Unclear) => (parsed, person.writes_in),
        };
        let (own_lang, admitted_at) = (person.lang.or(writes_in).or(inbound.sender.lang), Time::now());
        let origin = Origin {
            request: request.clone(),
            sender: inbound.sender.clone(),
            address: inbound.address.clone(),
            message_id: inbound.message_id.clone(),
            lang: own_lang.unwrap_or(self.services.settings.locale),
            zone: person.zone.clone(),
            admitted_at,
            waited_since: inbound.sent_at.filter(|sent_at| inbound.was_waiting || admitted_at.since(*sent_at) > LATE),
        };
        self.store.bind_name(&self.services.settings, &inbound.sender).await?;
        let actor = self.identify(&inbound, &person).await?;
        let arrival =
            Arrival { id: id.clone(), inbound, origin: origin.clone(), actor, person, parsed, writes_in, own_lang };
        // What has waited is stored first, so that it shares a run with what waits behind it.
        let starts_at_once = !arrival.inbound.was_waiting && origin.waited_since.is_none();
        let outcome = match self.deal_with(arrival.clone(), starts_at_once).await {
            Err(StoreError::ClaimLost) => Box::pin(self.deal_with(arrival, false)).await,
            outcome => outcome,
        };
        let (admission, notice) = match outcome {
            // A channel would offer the event again for ever.
            Err(error) if error.is_lasting() => {
                tracing::error!(conversation = %id, %error, "an event was set aside");
                let mut exchange = self.exchange(&id, origin).await?;
                if exchange.step.is_first(&request).await? {
                    let finish = exchange.fail(Failure::Internal);
                    exchange.settle(Then::Done(finish));
                    self.keep_ticket_with(&mut exchange);
                    exchange.step.report_unreadable();
                }
                (Admission::Taken, exchange.commit().await?)
            }
            outcome => outcome?,
        };
        Ok(Receipt { request, admission, notice })
    }

    async fn deal_with(&self, arrival: Arrival, starts_at_once: bool) -> Result<(Admission, Option<String>)> {
        let Arrival { id, inbound, origin, actor, parsed, .. } = &arrival;
        let is_stranger = actor.rank == Rank::Stranger;
        let sent_at = inbound.sent_at.unwrap_or(origin.admitted_at);
        let limit = self.services.settings.limits.messages_per_minute;
        if is_stranger && self.rates.count(origin, sent_at, limit) {
            tracing::info!(sender = %origin.sender.id, "ignored a message: over [limits] messages_per_minute");
            return Ok((Admission::Ignored, inbound.can_whisper.then(|| t!(origin.lang, "not-allowed"))));
        }
        if let Parsed::Command(Command { verb: Verb::Pair | Verb::Start, argument }) = parsed {
            self.keep_ticket_at_once(&origin.address).await?;
            if People::new(self.store, &self.services.audit).claim_admin(id, origin, argument).await? {
                return Ok((Admission::Taken, None));
            }
        }
        // Anyone may ask not to be overheard.
        let opts_out =
            matches!(parsed, Parsed::Command(Command { verb: Verb::Forget, argument }) if means_me(argument));
        let is_joining = matches!(inbound.content, Content::Joined);
        if is_stranger && !is_joining && !(opts_out && origin.address.is_group) {
            self.keep_ticket_at_once(&origin.address).await?;
            self.turn_away(id, origin).await?;
            return Ok((Admission::Ignored, inbound.can_whisper.then(|| t!(origin.lang, "not-allowed"))));
        }

        let choice = self.typed_choice(id, inbound).await?;
        let names_skill = match parsed {
            Parsed::Unknown { name, .. } => Box::pin(skills::exists(self.store, &self.services, id, name)).await?,
            _ => false,
        };
        let (step, admission) = self.store.step_to_admit(id, origin, &inbound.content).await?;
        if admission != Admission::Taken {
            return step.abandon().await.map(|()| (admission, None));
        }
        let mut exchange = Exchange::new(step, origin.clone(), self.services.clone());
        exchange.can_whisper = inbound.can_whisper;
        self.keep_ticket_with(&mut exchange);
        remember(&mut exchange, &arrival).await?;
        let is_free = is_stranger
            || is_joining
            || origin.address.is_session()
            || matches!(parsed, Parsed::Command(Command { verb: Verb::Stop, .. }))
            || matches!(&inbound.content, Content::Message(part) if Queue::of(&mut exchange).continues_batch(part));
        let was_waiting = inbound.was_waiting || origin.waited_since.is_some();
        let then = if !is_free && self.rates.count(origin, sent_at, limit) {
            let refusal = t!(exchange.lang(), "too-fast", limit = limit);
            Queue::of(&mut exchange).skip(refusal)
        } else if let Some(choice) = choice.filter(|choice| choice.is_open(&exchange.step.conversation)) {
            choice.press(&mut exchange, arrival.actor, self.channels).await?
        } else {
            let mut commands = Commands::new(&mut exchange, arrival.actor, self.channels);
            commands.names_skill = names_skill;
            if opts_out {
                commands.forget_me().await?
            } else {
                commands.take(arrival.inbound.content, was_waiting).await?
            }
        };
        self.hand_in(exchange, then, starts_at_once).await
    }

    async fn hand_in(
        &self,
        mut exchange: Exchange,
        then: Then,
        starts_at_once: bool,
    ) -> Result<(Admission, Option<String>)> {
        exchange.settle(then);
        let (conversation, origin) = (&exchange.step.conversation, exchange.origin.clone());
        let is_queued = then == Then::Later && conversation.running().is_some() && conversation.queue.messages > 0;
        let notice = if starts_at_once && then == Then::Later {
            exchange.commit_with_claim(self.scheduler).await?
        } else {
            exchange.commit().await?
        };
        if let Some(message) = origin.message_id.as_ref().filter(|_| is_queued) {
            self.delivery.acknowledge(&origin.address, message);
        }
        Ok((if is_queued { Admission::Queued } else { Admission::Taken }, notice))
    }

    async fn exchange(&self, id: &ConversationId, origin: Origin) -> Result<Exchange> {
        Ok(Exchange::new(self.store.step_at(id, &origin.address).await?, origin, self.services.clone()))
    }

    async fn identify(&self, Inbound { address, scopes, sender, .. }: &Inbound, person: &Person) -> Result<Actor> {
        let place =
            Place { channel: address.channel.clone(), is_group: address.is_group, scopes: Some(scopes.clone()) };
        let policy = Policy { settings: &self.services.settings, place: &place };
        self.store.identify_with(policy, sender, person.standing).await
    }

    /// A group that has a new id keeps its conversation and its place in the settings.
    async fn locate(&self, inbound: &mut Inbound) -> Result<ConversationId> {
        let former = if inbound.address.is_group { self.store.former_chat(&inbound.address).await? } else { None };
        let Some(chat) = former else { return Ok(inbound.address.conversation()) };
        inbound.scopes.push(chat.to_string());
        if let Some(parent) = inbound.parent.as_mut().filter(|parent| parent.address.chat == inbound.address.chat) {
            parent.address.chat = chat.clone();
        }
        Ok(Address { chat, ..inbound.address.clone() }.conversation())
    }
}

fn request_id(address: &Address, event_id: &str) -> RequestId {
    RequestId::new(format!("{}:{event_id}", address.channel))
}

fn means_me(argument: &str) -> bool {
    matches!(&*fold(argument), "me" | "我")
}

/// What an event shows of its sender's language.
enum Writing {
    /// `None` for words that leave the choice to the sender's app.
    In(Option<Lang>),
    /// As in a press or a bare command, so the earlier one holds.
    Unclear,
}

fn read(content: &Content) -> (Parsed, Writing) {
    let Content::Message(Message { text, forwarded_from: None, .. }) = content else {
        return (Parsed::Message, Writing::Unclear);
    };
    let parsed = parse(text);
    let writing = match &parsed {
        Parsed::Message if text.chars().any(char::is_alphabetic) => Writing::In(Lang::written_in(text)),
        Parsed::Command(command) if command.verb != Verb::Lang => {
            Lang::written_in(&command.argument).map_or(Writing::Unclear, |lang| Writing::In(Some(lang)))
        }
        _ => Writing::Unclear,
    };
    (parsed, writing)
}

/// Notes where and in what language this conversation and this person are reached.
async fn remember(exchange: &mut Exchange, arrival: &Arrival) -> Result<()> {
    let Arrival { inbound, origin: Origin { sender, address, message_id, lang, .. }, person, .. } = arrival;
    exchange.step.branch_from(inbound.parent.as_ref()).await?;
    let conversation = &mut exchange.step.conversation;
    conversation.address = address.clone();
    if !address.is_group || !conversation.is_lang_settled {
        // All sessions speak as one person, who may stand for many. So each keeps what it was written in.
        let is_settled = address.is_group || address.is_session() && arrival.writes_in.is_some();
        (conversation.lang, conversation.is_lang_settled) = (*lang, is_settled);
    }
    exchange.origin.lang = arrival.own_lang.unwrap_or(conversation.lang);
    conversation.scopes = Some(inbound.scopes.clone());
    conversation.note_sender(&sender.id);
    conversation.refresh_sender(sender);
    if matches!(inbound.content, Content::Message(_)) && message_id.is_some() {
        conversation.last_message.clone_from(message_id);
    }
    Box::pin(Schedules::of(exchange).refresh_sender(sender)).await?;
    if !address.is_session() && arrival.writes_in != person.writes_in {
        exchange.step.note(&sender.id, Fact::WritesIn(arrival.writes_in)).await?;
    }
    if !address.is_group && !address.is_session() && person.private_chat.as_ref() != Some(&arrival.id) {
        exchange.step.note(&sender.id, Fact::PrivateChat(&arrival.id)).await?;
    }
    let is_known = person.admin_chat.as_ref().is_some_and(|(chat, admin)| chat == address && admin == sender);
    if arrival.actor.rank == Rank::Admin && !address.is_group && !is_known {
        exchange.step.note(&sender.id, Fact::AdminChat(address, sender)).await?;
    }
    if arrival.actor.rank == Rank::Stranger { Ok(()) } else { Box::pin(remember_names(exchange, arrival)).await }
}

/// Notes what the console calls this conversation and this person.
async fn remember_names(exchange: &mut Exchange, Arrival { inbound, person, .. }: &Arrival) -> Result<()> {
    let Inbound { sender, address, scopes, content, .. } = inbound;
    // A press may come with less of its sender than a message does.
    if !matches!(content, Content::Message(_)) {
        return Ok(());
    }
    let sighting = Sighting { roles: sender.roles.clone(), group: address.is_group.then(|| scopes.clone()) };
    if (&person.name, &person.handle, person.sighting.as_ref()) != (&sender.name, &sender.handle, Some(&sighting)) {
        exchange.step.note(&sender.id, Fact::Seen(sender, &sighting)).await?;
    }
    let mut names = exchange.step.conversation.names.clone();
    if !address.is_session() {
        names.learn(inbound);
    }
    exchange.step.set_names(names);
    Ok(())
}
