//! Letting strangers in.

use super::{
    Manager,
    desk::{Desk, Then, button},
    operator::operator,
};
use crate::{
    audit::{Audit, Record},
    chat::*,
    i18n::{Lang, t},
    store::{Applicant, Job, Origin, Pairing, Person, Result, Store},
};
use std::time::Duration;

const CODE_LASTS: Duration = Duration::from_secs(3600);
const ADMIN_CODE_LASTS: Duration = Duration::from_secs(86_400);
/// Beyond this, strangers get no code, so that a flood of them cannot flood the admins.
const MAX_PENDING: usize = 20;

fn same_code(code: &str, typed: &str) -> bool {
    fold(code) == fold(typed.trim()).replace(['-', ' '], "")
}

impl Manager {
    /// The code that makes its sender an admin, while some channel has none.
    pub async fn admin_code(&self) -> Result<Option<String>> {
        let mut without_admins =
            self.settings.channels.iter().filter(|(_, channel)| channel.admins.is_empty()).peekable();
        if without_admins.peek().is_none() {
            return Ok(None);
        }
        let people = self.store.people().await?;
        let has_admin = |channel: &ChannelId| {
            people.iter().any(|(id, person)| person.is_admin && *id == UserId::of(channel, id.local()))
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

    /// Gives a stranger a code, unless they have one, and asks the admins.
    pub(super) async fn offer_pairing(&self, id: &ConversationId, origin: &Origin) -> Result<()> {
        let mut desk = self.desk(self.store.step_at(id, &origin.address).await?, origin.clone());
        let pending = self.store.pairings().await?;
        let has_code = pending
            .iter()
            .filter_map(|pairing| pairing.applicant.as_ref())
            .any(|other| other.sender.id == origin.sender.id);
        // Someone who was turned down cannot ask again within the hour.
        let this_hour = format!("pairing:{}:{}", origin.sender.id, Time::now().0 / 3_600_000);
        if has_code || pending.len() >= MAX_PENDING || !desk.step.is_first(&this_hour).await? {
            return Ok(());
        }
        let code = short_id()[..8].to_uppercase();
        let applicant = Applicant { sender: origin.sender.clone(), address: origin.address.clone(), lang: origin.lang };
        desk.step
            .save_pairing(&Pairing {
                code: code.clone(),
                expires_at: Time::now() + CODE_LASTS,
                applicant: Some(applicant),
            })
            .await?;
        desk.say(t!(origin.lang, "pair-code", code = &*code));
        desk.step.commit().await?;

        let ask = |desk: &mut Desk| {
            let (lang, sender) = (desk.lang(), &origin.sender);
            let buttons = vec![
                button(t!(lang, "button-let-in"), Action::Pair(code.clone(), true)),
                button(t!(lang, "button-turn-away"), Action::Pair(code.clone(), false)),
            ];
            desk.offer(t!(lang, "pair-request", name = &*sender.name, id = &*sender.id, code = &*code), buttons)
        };
        self.tell_admins(&format!("pair:{code}"), ask).await
    }

    /// Makes the sender an admin if `typed` is the one-time code.
    pub(super) async fn claim_admin(
        &self,
        id: &ConversationId,
        origin: &Origin,
        person: &Person,
        typed: &str,
    ) -> Result<bool> {
        let pairings = self.store.pairings().await?;
        let Some(pairing) =
            pairings.iter().find(|pairing| pairing.applicant.is_none() && same_code(&pairing.code, typed))
        else {
            return Ok(false);
        };
        let mut desk = self.desk(self.store.step_at(id, &origin.address).await?, origin.clone());
        if !desk.step.spend_pairing(&pairing.code).await? || !desk.step.is_first(&origin.request).await? {
            return Ok(false);
        }
        let admin_chat = (!origin.address.is_group).then(|| (origin.address.clone(), origin.sender.clone()));
        let admin = Person { name: origin.sender.name.clone(), is_admin: true, admin_chat, ..person.clone() };
        desk.step.save_person(&origin.sender.id, &admin).await?;
        desk.audit(None, None, Record::Access { decision: "admin", subject: origin.sender.id.clone() }).await?;
        desk.say(t!(origin.lang, "pair-admin"));
        desk.step.commit().await.map(|()| true)
    }
}

impl Desk<'_> {
    /// An admin's decision from a chat. It is carried out as an errand, since it writes to the applicant's conversation.
    pub fn pair(&mut self, code: &str, approve: bool) -> Then {
        if !self.origin.is_admin {
            return self.refuse(t!(self.lang(), "admins-only"));
        }
        self.errand(Job::Pair { code: clip(code, 32), approve })
    }
}

/// Approves or denies a code as the operator. `None` if there is no such code.
pub async fn decide_pairing(store: &Store, audit: &Audit, code: &str, approve: bool) -> Result<Option<Applicant>> {
    decide(store, audit, code, approve, None).await
}

pub(super) async fn decide(
    store: &Store,
    audit: &Audit,
    typed: &str,
    approve: bool,
    admin: Option<&Origin>,
) -> Result<Option<Applicant>> {
    let found = store.pairings().await?.into_iter().find(|pairing| same_code(&pairing.code, typed));
    let Some(Pairing { code, applicant: Some(applicant), .. }) = found else { return Ok(None) };
    let Applicant { sender, address, lang } = &applicant;
    let person = store.person(&sender.id).await?;
    let mut step = store.step_at(&address.conversation(), address).await?;
    if !step.spend_pairing(&code).await? {
        return Ok(None);
    }
    let actor = admin.cloned().unwrap_or_else(|| operator(address, *lang));
    if approve {
        step.save_person(&sender.id, &Person { name: sender.name.clone(), is_paired: true, ..person }).await?;
        step.send(&actor.request, Outbound::plain(address.clone(), *lang, t!(*lang, "pair-welcome")));
    }
    let record = Record::Access { decision: if approve { "paired" } else { "denied" }, subject: sender.id.clone() };
    audit.record(&mut step, None, &actor, None, record).await?;
    step.commit().await?;
    Ok(Some(applicant))
}

/// Takes back what pairing gave. False if it gave this user nothing.
pub async fn revoke(store: &Store, audit: &Audit, user: &UserId) -> Result<bool> {
    let person = store.person(user).await?;
    if !person.is_paired && !person.is_admin {
        return Ok(false);
    }
    let address = Address::session("main:cli:default");
    let mut step = store.step_at(&address.conversation(), &address).await?;
    step.save_person(user, &Person { is_paired: false, is_admin: false, admin_chat: None, ..person }).await?;
    let record = Record::Access { decision: "revoked", subject: user.clone() };
    audit.record(&mut step, None, &operator(&address, Lang::default()), None, record).await?;
    step.commit().await.map(|()| true)
}
