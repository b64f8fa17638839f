//! Letting strangers in.

use super::People;
use crate::{
    access,
    audit::Record,
    chat::*,
    config::Settings,
    i18n::t,
    manager::{exchange::Exchange, worker::Worker},
    store::{Applicant, Fact, Origin, Pairing, Result},
};
use std::time::Duration;

const CODE_LASTS: Duration = Duration::from_secs(3600);
const ADMIN_CODE_LASTS: Duration = Duration::from_secs(86_400);
/// Beyond this, a channel's strangers get no code, so that a flood of them cannot flood its admins.
const MAX_PENDING: usize = 20;

impl People<'_> {
    async fn find_code(self, typed: &str) -> Result<Option<Pairing>> {
        let typed = fold(typed.trim()).replace(['-', ' '], "");
        Ok(self.store.pairings().await?.into_iter().find(|pairing| fold(&pairing.code) == typed))
    }

    /// The code that makes its sender an admin, while some channel has none.
    pub async fn admin_code(self, settings: &Settings) -> Result<Option<String>> {
        let mut without_admins = settings.channels.iter().filter(|(_, channel)| channel.admins.is_empty()).peekable();
        if without_admins.peek().is_none() {
            return Ok(None);
        }
        let people = self.store.paired_people().await?;
        let has_admin = |channel: &ChannelId| {
            people.iter().any(|(id, person)| person.standing.is_admin && id.channel() == *channel)
        };
        if without_admins.all(|(channel, _)| has_admin(&channel)) {
            return Ok(None);
        }
        if let Some(kept) = self.store.pairings().await?.into_iter().find(|pairing| pairing.applicant.is_none()) {
            return Ok(Some(kept.code));
        }
        let pairing =
            Pairing { code: short_id().to_uppercase(), expires_at: Time::now() + ADMIN_CODE_LASTS, applicant: None };
        self.store.save_pairing(&pairing).await?;
        Ok(Some(pairing.code))
    }

    /// Makes the sender an admin if `typed` is the one-time code.
    pub(in crate::manager) async fn claim_admin(
        self,
        id: &ConversationId,
        origin: &Origin,
        typed: &str,
    ) -> Result<bool> {
        let Some(Pairing { code, applicant: None, .. }) = self.find_code(typed).await? else { return Ok(false) };
        let Origin { sender, address, request, lang, .. } = origin;
        let mut step = self.store.step_at(id, address).await?;
        if !step.spend_pairing(&code).await? || !step.is_first(request).await? {
            return Ok(false);
        }
        step.note(&sender.id, Fact::Admin(sender)).await?;
        if !address.is_group {
            step.note(&sender.id, Fact::AdminChat(address, sender)).await?;
        }
        let record = Record::Access { decision: "admin", subject: sender.id.clone() };
        self.audit.record(&mut step, None, origin, None, record).await?;
        step.send(request, Outbound::plain(address.clone(), *lang, t!(*lang, "pair-admin")));
        step.commit().await.map(|()| true)
    }

    /// Gives a stranger a code, unless they have one.
    pub(in crate::manager) async fn offer_code(self, id: &ConversationId, origin: &Origin) -> Result<Option<String>> {
        let Origin { sender, address, request, lang, .. } = origin;
        let mut step = self.store.step_at(id, address).await?;
        let applicants = self.store.pairings().await?.into_iter().filter_map(|pairing| pairing.applicant);
        let pending: Vec<_> = applicants.filter(|other| other.address.channel == address.channel).collect();
        let has_code = pending.iter().any(|other| other.sender.id == sender.id);
        // Someone who was turned down cannot ask again within the hour.
        let this_hour = format!("pairing:{}:{}", sender.id, Time::now().0 / 3_600_000);
        if has_code || pending.len() >= MAX_PENDING || !step.is_first(&this_hour).await? {
            return Ok(None);
        }
        let code = short_id()[..8].to_uppercase();
        let applicant = Some(Applicant { sender: sender.clone(), address: address.clone(), lang: *lang });
        step.save_pairing(&Pairing { code: code.clone(), expires_at: Time::now() + CODE_LASTS, applicant }).await?;
        step.send(request, Outbound::plain(address.clone(), *lang, t!(*lang, "pair-code", code = &*code)));
        step.commit().await.map(|()| Some(code))
    }

    /// Approves or denies a code, as the operator unless an `admin` is given. `None` if there is no such code.
    pub async fn decide(self, typed: &str, approve: bool, admin: Option<&Origin>) -> Result<Option<Applicant>> {
        let Some(Pairing { code, applicant: Some(applicant), .. }) = self.find_code(typed).await? else {
            return Ok(None);
        };
        let Applicant { sender, address, lang } = &applicant;
        let mut step = self.store.step_at(&address.conversation(), address).await?;
        if !step.spend_pairing(&code).await? {
            return Ok(None);
        }
        let actor = admin.cloned().unwrap_or_else(|| Origin::operator(address, *lang));
        if approve {
            step.note(&sender.id, Fact::Paired(sender)).await?;
            step.send(&actor.request, Outbound::plain(address.clone(), *lang, t!(*lang, "pair-welcome")));
        }
        let record = Record::Access { decision: if approve { "paired" } else { "denied" }, subject: sender.id.clone() };
        self.audit.record(&mut step, None, &actor, None, record).await?;
        step.commit().await?;
        Ok(Some(applicant))
    }
}

/// An admin's decision from a chat. It is a turn of its own, since it writes to the applicant's conversation.
pub(in crate::manager) async fn pair(
    worker: Worker<'_>,
    mut exchange: Exchange,
    code: String,
    approve: bool,
) -> Result<()> {
    let (journal, services) = (worker.journal, exchange.services());
    let people = People::new(&journal.store, &services.audit);
    let applicant = people.find_code(&code).await?.and_then(|pairing| pairing.applicant);
    let actor = exchange.identify(&journal.origin.sender).await?;
    let is_theirs =
        applicant.is_some_and(|asking| exchange.allows(&actor, access::Action::ManagePeople(&asking.address.channel)));
    exchange.commit().await?;
    let decided = if is_theirs { people.decide(&code, approve, Some(&journal.origin)).await? } else { None };
    let mut exchange = worker.exchange().await?;
    let lang = exchange.lang();
    exchange.say(match decided {
        Some(applicant) if approve => t!(lang, "pair-approved", name = applicant.sender.name),
        Some(applicant) => t!(lang, "pair-denied", name = applicant.sender.name),
        None => t!(lang, "pair-unknown"),
    });
    exchange.end(journal, Finish::Stop).await
}
