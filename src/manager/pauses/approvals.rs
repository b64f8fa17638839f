//! Asking for an approval, and closing it.

use super::{
    Pauses,
    wording::{closed_text, request_text, tools},
};
use crate::{
    access::{self, Approver, Policy, Ruling, Tool},
    chat::*,
    config::ApprovalMode,
    goal::Event,
    i18n::{Lang, t},
    manager::{exchange::button, goals::Goals, people::Admins},
    store::*,
};
use std::time::Duration;

/// How long an approval may keep other members waiting, where their turns cannot go on beside it.
const HOLD_OTHERS_FOR: Duration = Duration::from_secs(120);

impl Pauses<'_> {
    pub(super) async fn ask_approval(&mut self, mut pause: Pause, call: ToolCall, admin_only: bool) -> Result<Finish> {
        let lang = self.exchange.lang();
        // A remote gateway knows nothing of our grants, and asks every time. It may ask for several tools at once.
        if !self.exchange.gateway().works_here()
            && let Some(response) = self.granted_response(&pause, &call, admin_only).await?
        {
            // Each decision starts a run. After as many as a turn has steps, a person is asked, unless none may agree.
            let most = self.exchange.settings().agent.max_steps;
            let decisions = &mut self.exchange.step.conversation.bind().standing_decisions;
            *decisions += 1;
            if *decisions <= most {
                self.resume(&pause, response);
                return Ok(Finish::Stop);
            }
            if response != Response::Approved {
                let finish = self.exchange.fail(Failure::MaxIterationsExceeded);
                return Goals::of(self.exchange).apply_here(Event::Halted(Halt::Blocked)).await.map(|_| finish);
            }
        }
        let requester = self.exchange.identify(&pause.authority.requester).await?;
        if !self.may_approve(&requester, &pause) {
            let (store, address) = (self.exchange.step.store().clone(), self.exchange.origin.address.clone());
            let admins = Admins::new(&store, self.exchange.services());
            pause.is_relayed = !admins.chats(Some(&address.channel)).await?.is_empty();
            // In a group, an admin may be reading along.
            let is_reachable = pause.is_relayed || address.is_group && admins.exist(&address.channel).await?;
            if !is_reachable {
                return self.reject_for_want_of_admins(&pause, &call).await;
            }
        }
        pause.lasts = self.exchange.settings().agent.approval_timeout.0;
        let expires_at = Time::now() + pause.lasts;
        pause.expires_at = Some(expires_at);
        // The card is edited later, so the preview becomes a message of its own.
        if self.exchange.preview.is_some() {
            self.exchange.send(Outbound { is_silent: true, ..self.exchange.compose(t!(lang, "approval-waiting")) });
        }
        let steerers: Vec<_> = pause.authority.steered_by.iter().map(|person| &*person.name).collect();
        let site = self.site_of(&pause).map(|site| site.to_string());
        let lines = [
            Some(request_text(&call, self.exchange.gateway().works_here(), lang)),
            site.as_deref().map(|site| t!(lang, "approval-site", site = site)),
            self.changes_memory(&call).then(|| t!(lang, "memory-approval-why")),
            (!steerers.is_empty()).then(|| t!(lang, "approval-steered", names = steerers.join(", "))),
            pause.is_relayed.then(|| t!(lang, "approval-relayed")),
        ];
        let text = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        let mut buttons = buttons(&pause.id, lang, !self.changes_memory(&call));
        if let Some(site) = site {
            let action = Action::Decide(pause.id.clone(), Decision::AllowSite);
            buttons.insert(2, button(t!(lang, "button-allow-site", site = site), action));
        }
        let card = Outbound { buttons, card: Some(CardId::new(&*pause.id)), ..self.exchange.compose(text) };
        self.exchange.call_on(&pause.authority.requester, card);
        pause.replies.extend(self.exchange.step.last_sent());
        self.exchange.emit(EventKind::ApprovalRequired { approval: pause.id.clone(), call: call.clone() });
        self.exchange.step.save_approval(&Approval::pending(&pause, &call)).await?;
        self.exchange.enqueue(Lane::Background, Job::Expire { pause: pause.id.clone() }).due = expires_at;
        if pause.is_relayed {
            self.exchange.enqueue(Lane::Background, relay(&pause));
        }
        self.exchange.step.conversation.bind().pauses.push(pause.clone());
        self.announce_held(&pause).await?;
        Ok(Finish::ApprovalRequired)
    }

    /// The agent hears why, and goes on. If it asks again, its run ends there.
    async fn reject_for_want_of_admins(&mut self, pause: &Pause, call: &ToolCall) -> Result<Finish> {
        self.exchange.say(t!(self.exchange.lang(), "approval-no-admin", tool = &*call.name));
        let decisions = &mut self.exchange.step.conversation.bind().standing_decisions;
        if std::mem::replace(decisions, 1) == 0 {
            let reason = Some("Only an admin can approve it, and none can be reached.".to_owned());
            self.resume(pause, Response::Rejected { reason });
        } else if pause.authority.serves_goal {
            Goals::of(self.exchange).apply_here(Event::Halted(Halt::Blocked)).await?;
        }
        Ok(Finish::Refused)
    }

    /// A chat is told once. In a session, each waiting request has a caller of its own, who must not hang.
    async fn announce_held(&mut self, pause: &Pause) -> Result<()> {
        let mut held = self.exchange.step.queued_messages().await?;
        held.retain(|queued| pause.holds(&queued.origin.sender.id));
        let notice = t!(self.exchange.lang(), "held-for-approval");
        if self.exchange.origin.address.is_session() {
            for QueuedMessage { origin, .. } in &held {
                self.exchange.step.send(&origin.request, self.exchange.compose(notice.clone()));
                self.exchange.end_request(origin, Finish::Held, Usage::default());
            }
        } else if !held.is_empty() {
            self.exchange.say(notice);
        }
        if held.iter().any(|queued| queued.origin.sender.id != pause.authority.requester.id) {
            self.hurry().await?;
        }
        Ok(())
    }

    /// Other members are waiting behind the approval, so it expires soon.
    pub async fn hurry(&mut self) -> Result<()> {
        let mut pauses = self.exchange.step.conversation.thread.iter_mut().flat_map(|thread| &mut thread.pauses);
        let Some(pause) = pauses.find(|pause| pause.is_approval()) else { return Ok(()) };
        // Whatever is left of it now: a card that is shown late starts this time anew.
        pause.lasts = HOLD_OTHERS_FOR.min(pause.lasts);
        if pause.expires_at <= Some(Time::now() + HOLD_OTHERS_FOR) {
            return Ok(());
        }
        pause.lasts = HOLD_OTHERS_FOR;
        let id = pause.id.clone();
        self.exchange.step.restart_approval(&id).await?;
        self.exchange.say(t!(self.exchange.lang(), "approval-hurried", minutes = HOLD_OTHERS_FOR.as_secs() / 60));
        Ok(())
    }

    /// What the policy says of the call without a person, if it says anything.
    pub(super) async fn granted_response(
        &mut self,
        pause: &Pause,
        call: &ToolCall,
        admin_only: bool,
    ) -> Result<Option<Response>> {
        let services = self.exchange.services();
        let (settings, step) = (&*services.settings, &mut self.exchange.step);
        let (place, thread) = (step.conversation.place(), step.conversation.bind().clone());
        let policy = Policy { settings, place: &place };
        let (requester, rights) = step.store().run_rights(policy, &pause.authority, &thread).await?;
        let mode = step.conversation.preferences.approval_mode.unwrap_or(settings.agent.approval_mode);
        let rule = |name: &str| {
            let is_reserved = settings.access.admin_tools.iter().any(|kept| kept == "*" || kept == name);
            let is_gated = mode != ApprovalMode::Auto;
            let tool = Tool { name, alias: None, site: None, is_gated, needs_admin: admin_only, is_reserved };
            policy.rule(&requester, access::Action::Call(tool, &rights))
        };
        Ok(if tools(call).any(|tool| matches!(rule(tool), Ruling::Refused(_))) {
            Some(Response::Rejected { reason: None })
        } else {
            tools(call).all(|tool| rule(tool) == Ruling::Allowed).then_some(Response::Approved)
        })
    }

    /// Closes the cards and the record of a pause that has been taken away, if it was an approval.
    pub(super) async fn close_approval(
        &mut self,
        pause: &Pause,
        status: ApprovalStatus,
        comment: Option<String>,
    ) -> Result<()> {
        let Ask::Approval { call, .. } = &pause.interrupt.ask else { return Ok(()) };
        let lang = self.lang_of(pause);
        let exchange = &mut *self.exchange;
        let decided_by = (status != ApprovalStatus::Expired).then(|| exchange.origin.sender.name.clone());
        let approval =
            Approval { status, decided_by, decided_at: Some(Time::now()), comment, ..Approval::pending(pause, call) };
        if !exchange.origin.address.is_session() {
            let text = closed_text(&approval, exchange.gateway().works_here(), lang);
            exchange.send(Outbound { card: Some(CardId::new(&*pause.id)), ..exchange.compose(text) });
        }
        exchange.emit(EventKind::ApprovalResponse { approval: pause.id.clone(), status });
        exchange.step.save_approval(&approval).await?;
        exchange.step.conversation.turns.retain(|turn| turn.has_started || !turn.job.is_expiry_of(&pause.id));
        if pause.is_relayed {
            exchange.enqueue(Lane::Background, relay(pause));
        }
        exchange.step.wake_lane(Lane::Work);
        Ok(())
    }

    pub async fn expire(&mut self, id: &PauseId) -> Result<()> {
        let Some(pause) = self.find(id) else { return Ok(()) };
        let (serves_goal, replies) = (pause.authority.serves_goal, pause.replies.clone());
        // Its time has not begun. Delivery starts that when the card arrives.
        if self.exchange.step.store().showing(&replies).await? != Showing::Shown
            && let Some(due) = self.exchange.step.restart_approval(id).await?
        {
            self.exchange.enqueue(Lane::Background, Job::Expire { pause: id.clone() }).due = due;
            return Ok(());
        }
        self.end_unanswered(|pause| pause.id == *id, ApprovalStatus::Expired).await?;
        let halt = Event::Halted(Halt::ApprovalExpired);
        if !serves_goal || Goals::of(self.exchange).apply_here(halt).await?.is_empty() {
            self.exchange.say(t!(self.exchange.lang(), "approval-expired"));
        }
        Ok(())
    }

    /// The jobs that close the admins' cards of the open approvals, once those are gone.
    pub fn relayed(&self) -> Vec<Job> {
        self.exchange.step.conversation.pauses().iter().filter(|pause| pause.is_relayed).map(relay).collect()
    }
}

pub(super) fn approver(pause: &Pause) -> Approver {
    let admin_only = matches!(pause.interrupt.ask, Ask::Approval { admin_only: true, .. });
    if admin_only { Approver::Admin } else { Approver::Requester }
}

pub(super) fn buttons(id: &PauseId, lang: Lang, with_always: bool) -> Vec<Button> {
    let choices = [
        (t!(lang, "button-approve"), Decision::Approve),
        (t!(lang, "button-reject"), Decision::Reject),
        (t!(lang, "button-always-approve"), Decision::AlwaysApprove),
        (t!(lang, "button-always-reject"), Decision::AlwaysReject),
    ];
    let offered = choices.into_iter().filter(|(_, decision)| with_always || !decision.is_lasting());
    offered.map(|(label, decision)| button(label, Action::Decide(id.clone(), decision))).collect()
}

fn relay(pause: &Pause) -> Job {
    Job::RelayApproval { pause: pause.id.clone(), requester: pause.authority.requester.clone() }
}
