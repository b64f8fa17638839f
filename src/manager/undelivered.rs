//! A reply that cannot be delivered is never silent. Its chat hears of it, or else the asker in private, or else the
//! admins. No notice repeats the reply, and one that fails only ever moves on down that list.

use super::{
    exchange::{DONE, Exchange},
    goals::Goals,
    people::Admins,
    queue::Queue,
    schedules::Schedules,
    worker::Worker,
};
use crate::{
    chat::{Address, ConversationId, FailureNotice, Finish, Halt, Outbound, Time, UserId},
    goal::Event,
    i18n::t,
    store::{Job, Result, Undelivered},
};

pub(super) async fn report(worker: Worker<'_>, mut exchange: Exchange, undelivered: Undelivered) -> Result<()> {
    let journal = worker.journal;
    Schedules::of(&mut exchange).note_undelivered(&undelivered).await?;
    match undelivered {
        Undelivered::Reply { is_filtered, asker, card, is_silent } => {
            // A card is refused again with each of its updates.
            let is_news = match card {
                Some(card) => exchange.step.is_first(&format!("undelivered:{}:{card}", journal.conversation)).await?,
                None => true,
            };
            if is_news {
                let lang = exchange.lang();
                let text = if is_filtered { t!(lang, "undelivered-filtered") } else { t!(lang, "undelivered-here") };
                let (reply_to, failure_notice) = (exchange.origin.reply_to(), Some(FailureNotice::InChat));
                exchange.send(Outbound { asker, reply_to, is_silent, failure_notice, ..exchange.compose(text) });
            }
        }
        Undelivered::Topic { instead } => pause_goal(&mut exchange, instead).await?,
        Undelivered::Chat { asker } => {
            exchange.commit().await?;
            if !tell_asker(worker, asker.filter(|_| journal.origin.address.is_group)).await? {
                tell_admins(worker, &journal.conversation).await?;
            }
            exchange = worker.exchange().await?;
        }
        Undelivered::Asker { about } => {
            exchange.commit().await?;
            tell_admins(worker, &about).await?;
            exchange = worker.exchange().await?;
        }
    }
    exchange.end(journal, Finish::Stop).await
}

/// Nobody could steer or stop it any more. A run that is no goal's goes on, and its answer is moved too.
async fn pause_goal(exchange: &mut Exchange, instead: Address) -> Result<()> {
    if Goals::of(exchange).apply_here(Event::HaltedQuietly(Halt::Requested)).await?.is_empty() {
        return Ok(());
    }
    let conversation = &exchange.step.conversation;
    let owner = conversation.goal().map(|goal| goal.owner.clone());
    if conversation.running().is_some_and(|turn| matches!(&turn.job, Job::Run(run) if run.authority.serves_goal)) {
        Queue::of(exchange).stop_work();
    }
    let (text, asker) = (exchange.advise("undelivered-goal-paused", &[]), owner.as_ref().map(|owner| owner.id.clone()));
    exchange.send(Outbound { address: instead, mention: owner, asker, ..exchange.compose(text) });
    Ok(())
}

/// False if we have no private chat with them. They hear of one conversation once a day.
async fn tell_asker(worker: Worker<'_>, asker: Option<UserId>) -> Result<bool> {
    let (store, about) = (&worker.journal.store, &worker.journal.conversation);
    let Some(asker) = asker else { return Ok(false) };
    let Some(chat) = store.person(&asker).await?.private_chat else { return Ok(false) };
    let Some(step) = store.step(&chat).await? else { return Ok(false) };
    let mut exchange = Exchange::of_operator(step, worker.services.now());
    if exchange.step.is_first(&format!("undelivered-asker:{}:{about}:{chat}", Time::now().day())).await? {
        let text = t!(exchange.lang(), "undelivered-in-group");
        let failure_notice = Some(FailureNotice::ToAsker(about.clone()));
        exchange.send(Outbound { failure_notice, ..exchange.compose(text) });
    }
    exchange.commit().await.map(|_| true)
}

/// They too hear of one conversation once a day.
async fn tell_admins(worker: Worker<'_>, about: &ConversationId) -> Result<()> {
    let warn = |exchange: &mut Exchange| {
        // An admin's own chat has just refused a notice.
        if exchange.step.conversation.id != *about {
            let text = t!(exchange.lang(), "undelivered-warning", conversation = &**about);
            exchange.send(Outbound { failure_notice: Some(FailureNotice::ToAdmin), ..exchange.compose(text) });
        }
        DONE
    };
    let once = format!("undelivered-admin:{}:{about}", Time::now().day());
    let admins = Admins::new(&worker.journal.store, worker.services.now());
    admins.tell(Some(&worker.journal.origin.address.channel), &once, warn).await
}
