//! Reaching the admins, in the private chats where they have written to the bot.

use crate::{
    access::{self, Place, Policy},
    chat::*,
    i18n::t,
    manager::{
        Services,
        exchange::{Exchange, Then, button},
        worker::Worker,
    },
    store::{Allowance, Journal, Result, Store},
};
use std::sync::Arc;

pub(in crate::manager) struct Admins<'a> {
    store: &'a Store,
    services: Arc<Services>,
}

impl<'a> Admins<'a> {
    pub fn new(store: &'a Store, services: Arc<Services>) -> Self {
        Self { store, services }
    }

    /// The chats of those who are admins now: of one channel, or of any.
    pub async fn chats(&self, channel: Option<&ChannelId>) -> Result<Vec<ConversationId>> {
        let mut chats = Vec::new();
        for (address, sender, standing) in self.store.admin_chats().await? {
            let place = Place { channel: address.channel.clone(), is_group: false, scopes: None };
            let policy = Policy { settings: &self.services.settings, place: &place };
            let actor = self.store.identify_with(policy, &sender, standing).await?;
            if policy.allows(&actor, access::Action::ManagePeople(channel.unwrap_or(&address.channel))) {
                chats.push(address.conversation());
            }
        }
        Ok(chats)
    }

    /// Whether the channel has any, with a private chat or without.
    pub async fn exist(&self, channel: &ChannelId) -> Result<bool> {
        if self.services.settings.channels.get(channel).is_some_and(|settings| !settings.admins.is_empty()) {
            return Ok(true);
        }
        let people = self.store.paired_people().await?;
        Ok(people.iter().any(|(id, person)| person.standing.is_admin && id.channel() == *channel))
    }

    pub async fn exchange(&self, chat: &ConversationId) -> Result<Option<Exchange>> {
        Ok(self.store.step(chat).await?.map(|step| Exchange::of_operator(step, self.services.clone())))
    }

    /// Tells each of them once for each value of `once`.
    pub async fn tell(
        &self,
        channel: Option<&ChannelId>,
        once: &str,
        tell: impl Fn(&mut Exchange) -> Then,
    ) -> Result<()> {
        for chat in self.chats(channel).await? {
            let Some(mut exchange) = self.exchange(&chat).await? else { continue };
            if exchange.step.is_first(&format!("{once}:{chat}")).await? {
                tell(&mut exchange);
                exchange.commit().await?;
            }
        }
        Ok(())
    }

    pub async fn ask_to_pair(&self, applicant: &Sender, code: &str) -> Result<()> {
        let ask = |exchange: &mut Exchange| {
            let lang = exchange.lang();
            let buttons = vec![
                button(t!(lang, "button-let-in"), Action::Pair(code.to_owned(), true)),
                button(t!(lang, "button-turn-away"), Action::Pair(code.to_owned(), false)),
            ];
            exchange.offer(t!(lang, "pair-request", name = &*applicant.name, id = &*applicant.id, code = code), buttons)
        };
        self.tell(Some(&applicant.id.channel()), &format!("pair:{code}"), ask).await
    }

    /// Tells them, once a day, of each limit that is 80% used.
    pub async fn warn_of_spending(&self, journal: &Journal) -> Result<()> {
        let (limits, origin) = (&self.services.settings.limits, &journal.origin);
        let allowances = self.store.allowances(limits, &origin.sender.id, &journal.conversation).await?;
        for Allowance { scope, used, limit } in allowances {
            if used >= limit - limit / 5 {
                tracing::warn!(scope, used, limit, "a daily token limit is nearly used up");
                let warn = |exchange: &mut Exchange| {
                    exchange.say(t!(exchange.lang(), "spending-warning", scope = &*scope, used = used, limit = limit))
                };
                self.tell(None, &format!("spending:{}:{scope}", Time::now().day()), warn).await?;
            }
        }
        Ok(())
    }
}

/// The admins hear of one conversation once a day.
pub(in crate::manager) async fn report_unreadable(worker: Worker<'_>, exchange: Exchange) -> Result<()> {
    let journal = worker.journal;
    exchange.commit().await?;
    let warn = |exchange: &mut Exchange| {
        exchange.say(t!(exchange.lang(), "unreadable-warning", conversation = &*journal.conversation))
    };
    let once = format!("unreadable:{}:{}", Time::now().day(), journal.conversation);
    let admins = Admins::new(&journal.store, worker.services.now());
    admins.tell(Some(&journal.origin.address.channel), &once, warn).await?;
    let mut exchange = worker.exchange().await?;
    exchange.say(t!(exchange.lang(), "unreadable"));
    exchange.end(journal, Finish::Stop).await
}
