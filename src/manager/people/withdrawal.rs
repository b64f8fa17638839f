//! Someone who has lost access, in any way, has their goal paused and their work ended.

use super::People;
use crate::{
    access::{self, Actor, Standing},
    audit::Record,
    chat::*,
    goal::Event,
    i18n::{Lang, t},
    manager::{exchange::Exchange, goals::Goals, pauses::Pauses, queue::Queue, worker::Worker},
    store::{Conversation, Fact, Job, Lane, Origin, Result, Store},
};

impl People<'_> {
    /// Takes back what pairing gave, as the operator unless an `admin` is given.
    pub async fn revoke(self, user: &UserId, admin: Option<&Origin>) -> Result<()> {
        self.set_standing(user, Standing::default(), admin).await
    }

    /// Gives someone whom the bot knows what pairing can give, or takes it back. The settings' lists stay as they are.
    pub async fn set_standing(self, user: &UserId, standing: Standing, admin: Option<&Origin>) -> Result<()> {
        let person = self.store.person(user).await?;
        let private_chat = match person.private_chat.as_ref().filter(|_| standing.is_admin) {
            Some(id) => self.store.conversation(id).await?.map(|conversation| conversation.address),
            None => None,
        };
        let terminal = Origin::operator(&Address::session("main:cli:default"), Lang::default());
        let actor = admin.unwrap_or(&terminal);
        let mut step = self.store.step_at(&terminal.address.conversation(), &terminal.address).await?;
        step.note(user, Fact::Standing(standing)).await?;
        if let Some(address) = &private_chat {
            step.note(user, Fact::AdminChat(address, &person.as_sender(user))).await?;
        }
        let decision = match standing {
            Standing { is_admin: true, .. } => "admin",
            Standing { is_paired: true, .. } if person.standing.is_admin => "admin_removed",
            Standing { is_paired: true, .. } => "paired",
            _ => "revoked",
        };
        let record = Record::Access { decision, subject: user.clone() };
        self.audit.record(&mut step, None, actor, None, record).await?;
        step.commit().await?;
        queue_access_checks(self.store, Some(user)).await
    }
}

/// Each turn is checked before it runs anyway. This reaches the runs that are under way, and the goals that wait.
pub(in crate::manager) async fn queue_access_checks(store: &Store, person: Option<&UserId>) -> Result<()> {
    for id in store.conversations_at_work(person).await? {
        if Address::of(&id).is_session() {
            continue;
        }
        let Some(mut step) = store.step(&id).await? else { continue };
        let origin = Origin::operator(&step.conversation.address, step.conversation.lang);
        step.enqueue(Lane::Background, &origin, Job::CheckAccess);
        step.commit().await?;
    }
    Ok(())
}

/// `/revoke`, as a turn of its own, since it writes to other conversations.
pub(in crate::manager) async fn revoke(worker: Worker<'_>, mut exchange: Exchange, user: UserId) -> Result<()> {
    let (journal, services, lang) = (worker.journal, exchange.services(), exchange.lang());
    let actor = exchange.identify(&journal.origin.sender).await?;
    if !exchange.allows(&actor, access::Action::ManagePeople(&user.channel())) {
        exchange.say(t!(lang, "admins-only"));
        return exchange.end(journal, Finish::Refused).await;
    }
    exchange.commit().await?;
    People::new(&journal.store, &services.audit).revoke(&user, Some(&journal.origin)).await?;
    let person = journal.store.person(&user).await?;
    let sender = Sender { id: user, name: person.name, handle: person.handle, roles: Vec::new(), lang: None };
    let (channel, name) = (sender.id.channel(), if sender.name.is_empty() { sender.id.local() } else { &*sender.name });
    let place = access::Place { channel: channel.clone(), is_group: false, scopes: None };
    let policy = access::Policy { settings: &services.settings, place: &place };
    let revoked = journal.store.identify_with(policy, &sender, person.standing).await?;
    let is_listed = policy.allows(&revoked, access::Action::Talk);
    let has_open_groups = services.settings.channels.get(&channel).is_some_and(|open| !open.groups.is_empty());
    let mut exchange = worker.exchange().await?;
    exchange.say(match (is_listed, has_open_groups) {
        (true, _) => t!(lang, "revoked-but-listed", name = name, channel = &*channel),
        (false, true) => t!(lang, "revoked-outside-groups", name = name),
        (false, false) => t!(lang, "revoked", name = name),
    });
    exchange.end(journal, Finish::Stop).await
}

pub(in crate::manager) async fn check_access(worker: Worker<'_>, mut exchange: Exchange) -> Result<()> {
    let queued = exchange.step.queued_messages().await?;
    let mut people = Vec::new();
    let all = people_at_work(&exchange.step.conversation).chain(queued.iter().map(|queued| &queued.origin.sender));
    add_others(&mut people, &exchange.origin.sender, all);
    for person in &people {
        end_work_if_shut_out(&mut exchange, person).await?;
    }
    exchange.end(worker.journal, Finish::Stop).await
}

fn people_at_work(conversation: &Conversation) -> impl Iterator<Item = &Sender> {
    let turns = conversation.lane(Lane::Work).filter(|turn| !turn.job.is_housekeeping() && !turn.is_stopped);
    let pauses = conversation.pauses().iter().map(|pause| &pause.authority.requester);
    let goal = conversation.goal().filter(|goal| goal.state.is_active());
    turns.map(|turn| turn.requester()).chain(pauses).chain(goal.map(|goal| &goal.owner))
}

pub(in crate::manager) fn has_work(conversation: &Conversation, person: &UserId) -> bool {
    people_at_work(conversation).any(|other| other.id == *person)
}

/// Gives what `person` is here now, if they may still use the bot.
pub(in crate::manager) async fn end_work_if_shut_out(
    exchange: &mut Exchange,
    person: &Sender,
) -> Result<Option<Actor>> {
    let actor = exchange.identify(person).await?;
    if exchange.allows(&actor, access::Action::Talk) {
        return Ok(Some(actor));
    }
    Box::pin(end_work_of(exchange, person)).await.map(|()| None)
}

/// Their turn that is under way is stopped, and ends as any stopped turn does.
pub(in crate::manager) async fn end_work_of(exchange: &mut Exchange, person: &Sender) -> Result<()> {
    let conversation = &exchange.step.conversation;
    let had_work = has_work(conversation, &person.id);
    let owns_goal = conversation.goal().is_some_and(|goal| goal.owner.id == person.id);
    if conversation.running().is_some_and(|turn| turn.requester().id == person.id && !turn.job.is_housekeeping()) {
        Queue::of(exchange).stop_work();
    }
    let preferences = &mut exchange.step.conversation.preferences;
    if preferences.instructed_by.take_if(|author| author.id == person.id).is_some() {
        preferences.instructions = None;
    }
    if owns_goal {
        Goals::of(exchange).apply_here(Event::HaltedQuietly(Halt::Requested)).await?;
    }
    Pauses::of(exchange).withdraw(|pause| pause.authority.requester.id == person.id).await?;
    let dropped = Queue::of(exchange).discard(i64::MAX, |sender| sender.id == person.id).await?;
    if had_work || !dropped.is_empty() {
        exchange.say(t!(exchange.step.conversation.lang, "access-ended", name = &*person.name));
    }
    Ok(())
}
