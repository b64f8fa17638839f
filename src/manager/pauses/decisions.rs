//! A person's decision on an approval, and the grant that "always" or "site" leaves.

use super::{Pauses, approvals::approver, wording::tools};
use crate::{
    access::{self, Actor, Approver},
    audit::Record,
    chat::*,
    i18n::t,
    manager::{
        exchange::{DONE, Then},
        queue::Queue,
    },
    store::*,
};

impl Pauses<'_> {
    fn may_decide(&self, actor: &Actor, pause: &Pause) -> bool {
        let requester = &pause.authority.requester.id;
        self.exchange.allows(actor, access::Action::Decide { requester, approver: approver(pause) })
    }

    pub(super) fn may_approve(&self, actor: &Actor, pause: &Pause) -> bool {
        self.exchange.allows(actor, access::Action::Command(Verb::Approve)) && self.may_decide(actor, pause)
    }

    /// The approvals that can be decided from this conversation: its own, and those whose cards were sent here.
    pub fn decidable(&self) -> Vec<PauseId> {
        let conversation = &self.exchange.step.conversation;
        let own = conversation.pauses().iter().filter(|pause| pause.is_approval()).map(|pause| &pause.id);
        own.chain(conversation.relayed_approvals.iter().map(|(_, id)| id)).cloned().collect()
    }

    /// A typed command that names none means the sender's own, or else the only one.
    pub async fn decide_unnamed(&mut self, actor: &Actor, decision: Decision, comment: Option<String>) -> Result<Then> {
        let (lang, all) = (self.exchange.lang(), self.decidable());
        let is_own = |id: &&PauseId| self.find(id).is_some_and(|open| open.authority.requester.id == actor.sender.id);
        match (all.iter().find(is_own), &all[..]) {
            (Some(id), _) | (None, [id]) => self.decide(actor, id, decision, comment).await,
            (None, []) => Ok(self.exchange.refuse(t!(lang, "approval-none"))),
            (None, _) => {
                let describe = |id: &PauseId| match self.find(id) {
                    Some(pause) => format!("{id} ({})", pause.authority.requester.name),
                    None => id.to_string(),
                };
                let ids = all.iter().map(describe).collect::<Vec<_>>().join(", ");
                Ok(self.exchange.refuse(t!(lang, "approval-which", ids = ids)))
            }
        }
    }

    pub async fn decide(
        &mut self,
        actor: &Actor,
        id: &PauseId,
        decision: Decision,
        comment: Option<String>,
    ) -> Result<Then> {
        let lang = self.exchange.lang();
        let relayed = &self.exchange.step.conversation.relayed_approvals;
        if let Some((conversation, pause)) = relayed.iter().find(|(_, relayed)| relayed == id).cloned() {
            let job = Job::RelayDecision(RelayedDecision { conversation, pause, decision, comment });
            return Ok(Queue::of(self.exchange).add_background(job));
        }
        let pending = self.find(id).filter(|pause| pause.expires_at.is_some_and(|at| at > Time::now())).cloned();
        let Some(pause) = pending else { return Ok(self.exchange.refuse(t!(lang, "approval-closed"))) };
        if !self.may_decide(actor, &pause) {
            let record = Record::Access { decision: "approval_refused", subject: actor.sender.id.clone() };
            self.exchange.audit(self.exchange.thread_id().as_ref(), None, record).await?;
            return Ok(self.exchange.refuse(match approver(&pause) {
                Approver::Admin => t!(lang, "approval-admins-only"),
                Approver::Requester => t!(lang, "approval-not-yours", name = &*pause.authority.requester.name),
            }));
        }
        let site = self.site_of(&pause).filter(|_| decision == Decision::AllowSite);
        if decision == Decision::AllowSite && site.is_none() {
            return Ok(self.exchange.refuse(t!(lang, "approval-no-site")));
        }
        if decision.is_lasting() {
            self.remember(actor, &pause, decision.approves(), site).await?;
        }
        let (status, response) = match decision.approves() {
            true => (ApprovalStatus::Approved, Response::Approved),
            false => (ApprovalStatus::Rejected, Response::Rejected { reason: comment.clone() }),
        };
        self.take(|open| open.id == *id);
        self.close_approval(&pause, status, comment).await?;
        self.respond(pause, response, <&str>::from(decision).to_owned()).await
    }

    /// Approves the goal's open request, if the grant that `actor` has just given covers it.
    pub async fn approve_granted(&mut self, actor: &Actor) -> Result<Then> {
        let pauses = self.exchange.step.conversation.pauses();
        let open = pauses.iter().find(|pause| pause.is_approval() && pause.authority.serves_goal).cloned();
        let Some(pause @ Pause { interrupt: Interrupt { ask: Ask::Approval { call, admin_only }, .. }, .. }) = &open
        else {
            return Ok(DONE);
        };
        if self.changes_memory(call)
            || self.granted_response(pause, call, *admin_only).await? != Some(Response::Approved)
        {
            return Ok(DONE);
        }
        self.decide(actor, &pause.id, Decision::Approve, None).await
    }

    /// An approval is for the requester's runs. So is a rejection, unless it is an admin's, which binds everyone.
    async fn remember(&mut self, actor: &Actor, pause: &Pause, approves: bool, site: Option<Site>) -> Result<()> {
        let Ask::Approval { call, .. } = &pause.interrupt.ask else { return Ok(()) };
        if approves && self.changes_memory(call) {
            self.exchange.say(t!(self.exchange.lang(), "memory-approval-once"));
            return Ok(());
        }
        let requester = self.exchange.identify(&pause.authority.requester).await?;
        if approves && !self.may_approve(&requester, pause) {
            self.exchange.say(t!(self.exchange.lang(), "approval-once-only", name = &*requester.sender.name));
            return Ok(());
        }
        let holder =
            (approves || !self.exchange.allows(actor, access::Action::SpeakForAll)).then_some(requester.sender.id);
        for tool in tools(call).map(str::to_owned) {
            let scope = match site.clone() {
                Some(site) => GrantScope::Site { tool, site },
                None => GrantScope::Tool(tool),
            };
            let grant = Grant::new(&actor.sender, holder.clone(), scope, approves);
            self.exchange.step.conversation.bind().grant(grant);
        }
        Ok(())
    }
}
