//! Approvals and questions. A pause holds no task: its answer queues a new turn, which goes first.

use super::{
    Reference,
    desk::{DONE, Desk, Then, button},
};
use crate::{agent::dropped_delegation, audit::Record, chat::*, config::ApprovalMode, i18n::t, store::*};

const MAX_OPTIONS: usize = 10;

impl Desk<'_> {
    pub async fn pause(&mut self, id: &ThreadId, interrupt: Interrupt) -> Result<Finish> {
        let (lang, now) = (self.lang(), Time::now());
        let mut pause = Pause {
            id: PauseId::new(short_id()),
            interrupt,
            requester: self.origin.sender.clone(),
            requester_is_admin: self.origin.is_admin,
            created_at: now,
            expires_at: None,
        };
        let finish = match &pause.interrupt.ask {
            Ask::Question { text, options } => {
                let choices = options.iter().take(MAX_OPTIONS).enumerate();
                let buttons = choices
                    .map(|(index, option)| button(clip(option, 60), Action::Choose(pause.id.clone(), index)))
                    .collect();
                self.send(Outbound { buttons, is_markdown: true, ..self.compose(text.clone()) });
                // The answer's own verdict queues the next one.
                self.discard(|turn| turn.job.is_continuation());
                Finish::Question
            }
            Ask::Approval { call, admin_only } => {
                if let Some(approved) = self.standing_decision(call, *admin_only) {
                    self.resume(
                        &pause,
                        if approved { Response::Approved } else { Response::Rejected { reason: None } },
                    );
                    return Ok(Finish::Stop);
                }
                let expires_at = now + self.manager.settings.agent.approval_timeout.0;
                pause.expires_at = Some(expires_at);
                let choices = [
                    (t!(lang, "button-approve"), Decision::Approve),
                    (t!(lang, "button-reject"), Decision::Reject),
                    (t!(lang, "button-always-approve"), Decision::AlwaysApprove),
                    (t!(lang, "button-always-reject"), Decision::AlwaysReject),
                ];
                let buttons =
                    choices.map(|(label, decision)| button(label, Action::Decide(pause.id.clone(), decision))).into();
                // The card is edited later, so the preview becomes a message of its own.
                if self.preview.is_some() {
                    self.say(t!(lang, "approval-waiting"));
                }
                let text =
                    t!(lang, "approval-request", tool = &*call.name, arguments = format!("{:#}", call.arguments));
                self.send(Outbound { buttons, card: Some(CardId::new(&*pause.id)), ..self.compose(text) });
                self.emit(EventKind::ApprovalRequired { approval: pause.id.clone(), call: call.clone() });
                self.step.save_approval(&approval(&pause, call)).await?;
                self.enqueue(Lane::Errand, Job::Expire { pause: pause.id.clone() }).due = expires_at;
                self.announce_held();
                Finish::ApprovalRequired
            }
        };
        if self.step.conversation.session.as_ref().is_some_and(|session| session.stateless_caller.is_some()) {
            let reference = Reference { session: self.origin.address.chat.to_string(), pause: pause.id.clone() };
            self.say(t!(lang, "pause-reference", reference = reference.to_string()));
        }
        self.step.thread(id).await?.pause = Some(pause);
        Ok(finish)
    }

    /// A chat is told once. In a session, each waiting request has a caller of its own, who must not hang.
    fn announce_held(&mut self) {
        let waiting = self.step.conversation.work.turns.iter().filter(|turn| matches!(turn.job, Job::Chat { .. }));
        let waiting: Vec<_> = waiting.map(|turn| turn.origin.clone()).collect();
        let notice = t!(self.lang(), "held-for-approval");
        if self.origin.address.is_session() {
            for Origin { request, admitted_at, .. } in waiting {
                self.step.send(&request, self.compose(notice.clone()));
                let took = Time::now().since(admitted_at);
                self.step.emit(&request, EventKind::Done { finish: Finish::Held, usage: Usage::default(), took });
            }
        } else if !waiting.is_empty() {
            self.say(notice);
        }
    }

    /// A backend knows nothing of our rules and grants, and asks every time. It may ask for several tools at once.
    fn standing_decision(&mut self, call: &ToolCall, admin_only: bool) -> Option<bool> {
        let (settings, origin) = (&self.manager.settings, &self.origin);
        let conversation = &mut *self.step.conversation;
        let mode = conversation.preferences.approval_mode.unwrap_or(settings.agent.approval_mode);
        let thread = conversation.thread.as_mut().filter(|_| !self.manager.is_local())?;
        let is_kept =
            |tool: &str| !origin.is_admin && settings.access.admin_tools.iter().any(|kept| kept == "*" || kept == tool);
        let goal =
            thread.goal.as_ref().filter(|goal| goal.state == GoalState::Running && goal.owner.id == origin.sender.id);
        let is_granted = goal.and_then(|goal| goal.unattended).is_some_and(|grant| grant == Grant::All || !admin_only);
        let decision = if tools(call).any(|tool| is_kept(tool) || thread.rules.get(tool) == Some(&false)) {
            false
        } else if is_granted || mode == ApprovalMode::Auto || tools(call).all(|tool| thread.rules.contains_key(tool)) {
            true
        } else {
            return None;
        };
        // Each decision starts a run, so after as many as a turn has steps, a person is asked.
        thread.standing_decisions += 1;
        (thread.standing_decisions <= settings.agent.max_steps).then_some(decision)
    }

    /// The run goes on as its requester's, whoever decided.
    fn resume(&mut self, pause: &Pause, response: Response) -> RunKey {
        let first_free = usize::from(self.running().is_some());
        let origin =
            Origin { sender: pause.requester.clone(), is_admin: pause.requester_is_admin, ..self.origin.clone() };
        let job = Job::Ask {
            input: Input::Resume { interrupt: pause.interrupt.clone().into(), response },
            mode: RunMode::Chat,
        };
        self.step.enqueue_at(Lane::Work, first_free, &origin, job).key.clone()
    }

    /// Ends the pause without an answer. The gateway tidies up the open call with the thread's next run.
    pub async fn drop_pause(&mut self, status: ApprovalStatus) -> Result<bool> {
        let Some(pause) = self.close_pause(status, None).await? else { return Ok(false) };
        if self.manager.is_local()
            && let Some(delegation) = dropped_delegation(&pause.interrupt)
        {
            self.audit(self.thread_id().as_ref(), None, Record::Delegation(delegation)).await?;
        }
        Ok(true)
    }

    pub async fn drop_question(&mut self) -> Result<()> {
        if self.step.conversation.pause().is_some_and(|pause| !pause.is_approval()) {
            self.drop_pause(ApprovalStatus::Rejected).await?;
        }
        Ok(())
    }

    /// Takes the pause away, and closes its card and its record if it was an approval.
    async fn close_pause(&mut self, status: ApprovalStatus, comment: Option<String>) -> Result<Option<Pause>> {
        let Some(pause) = self.step.conversation.thread.as_mut().and_then(|thread| thread.pause.take()) else {
            return Ok(None);
        };
        let Ask::Approval { call, .. } = &pause.interrupt.ask else { return Ok(Some(pause)) };
        let (lang, name) = (self.lang(), self.origin.sender.name.clone());
        let (tool, arguments) = (&*call.name, clip(&format!("{:#}", call.arguments), 1500));
        let text = match status {
            ApprovalStatus::Approved => {
                t!(lang, "approval-approved", tool = tool, name = &*name, arguments = arguments)
            }
            ApprovalStatus::Rejected => {
                t!(lang, "approval-rejected", tool = tool, name = &*name, arguments = arguments)
            }
            _ => t!(lang, "approval-lapsed", tool = tool, arguments = arguments),
        };
        if !self.origin.address.is_session() {
            self.send(Outbound { card: Some(CardId::new(&*pause.id)), ..self.compose(text) });
        }
        self.emit(EventKind::ApprovalResponse { approval: pause.id.clone(), status });
        let decided_by = (status != ApprovalStatus::Expired).then_some(name);
        self.step
            .save_approval(&Approval {
                status,
                decided_by,
                decided_at: Some(Time::now()),
                comment,
                ..approval(&pause, call)
            })
            .await?;
        let errands = &mut self.step.conversation.errands;
        let claimed = errands.claimed().map(|turn| turn.key.clone());
        errands.turns.retain(|turn| !matches!(turn.job, Job::Expire { .. }) || Some(&turn.key) == claimed.as_ref());
        self.wake(Lane::Work);
        Ok(Some(pause))
    }

    /// `named` is the approval that a button or the API means; a typed command means the pending one.
    pub async fn decide(
        &mut self,
        named: Option<&PauseId>,
        decision: Decision,
        comment: Option<String>,
    ) -> Result<Then> {
        let lang = self.lang();
        let pending = self.step.conversation.pause().filter(|pause| named.is_none_or(|id| *id == pause.id)).cloned();
        let pending = pending.filter(|pause| pause.expires_at.is_some_and(|at| at > Time::now()));
        let Some(Pause { interrupt: Interrupt { ask: Ask::Approval { call, admin_only }, .. }, requester, .. }) =
            &pending
        else {
            return Ok(self.refuse(if named.is_some() {
                t!(lang, "approval-closed")
            } else {
                t!(lang, "approval-none")
            }));
        };
        if !self.origin.is_admin && (*admin_only || requester.id != self.origin.sender.id) {
            let record = Record::Access { decision: "approval_refused", subject: self.origin.sender.id.clone() };
            self.audit(self.thread_id().as_ref(), None, record).await?;
            let text = if *admin_only {
                t!(lang, "approval-admins-only")
            } else {
                t!(lang, "approval-not-yours", name = &*requester.name)
            };
            return Ok(self.refuse(text));
        }
        if matches!(decision, Decision::AlwaysApprove | Decision::AlwaysReject) {
            self.step.conversation.bind().rules.extend(tools(call).map(|tool| (tool.to_owned(), decision.approves())));
        }
        let (status, response) = match decision.approves() {
            true => (ApprovalStatus::Approved, Response::Approved),
            false => (ApprovalStatus::Rejected, Response::Rejected { reason: comment.clone() }),
        };
        let Some(pause) = self.close_pause(status, comment).await? else { return Ok(DONE) };
        let word = serde_json::to_string(&decision)?.trim_matches('"').to_owned();
        self.respond(pause, response, word).await
    }

    pub async fn choose(&mut self, id: &PauseId, index: usize) -> Result<Then> {
        let option = self.step.conversation.pause().filter(|pause| pause.id == *id).and_then(|pause| {
            match &pause.interrupt.ask {
                Ask::Question { options, .. } => options.get(index).cloned(),
                Ask::Approval { .. } => None,
            }
        });
        let Some((text, mut pause)) = option.zip(self.step.conversation.pause().cloned()) else {
            return Ok(self.refuse(t!(self.lang(), "question-closed")));
        };
        if !self.may_answer(&pause) {
            return Ok(self.refuse(t!(self.lang(), "not-yours")));
        }
        self.step.conversation.bind().pause = None;
        // A member's answer steers the run, which is then no longer an admin's alone.
        pause.requester_is_admin &= self.origin.is_admin;
        self.say(t!(self.lang(), "question-chosen", name = &*self.origin.sender.name, option = &*text));
        self.respond(pause, Response::Answered { text: text.clone(), option: Some(index) }, text).await
    }

    /// Other members must not steer a run that has someone's grant.
    fn may_answer(&self, question: &Pause) -> bool {
        let goal = self.step.conversation.thread.as_ref().and_then(|thread| thread.goal.as_ref());
        goal.is_none_or(|goal| goal.unattended.is_none()) || self.may_direct(&question.requester)
    }

    async fn respond(&mut self, pause: Pause, response: Response, recorded: String) -> Result<Then> {
        self.step.conversation.bind().standing_decisions = 0;
        let run = self.resume(&pause, response);
        self.audit(self.thread_id().as_ref(), Some(&run), Record::Response { pause, response: recorded }).await?;
        Ok(Then::Later)
    }

    /// While a question is open, the next message answers it.
    pub async fn answer_question(&mut self, journal: &Journal, input: Input) -> Result<Input> {
        let Input::Prompt(prompt) = &input else { return Ok(input) };
        let thread = self.step.conversation.bind();
        let (id, pause) = (thread.id.clone(), thread.pause.clone());
        thread.standing_decisions = 0;
        let pause = pause.filter(|pause| !pause.is_approval() && self.may_answer(pause));
        // Files travel only with a prompt, which the agent reads as the answer just as well.
        let Some(pause) = pause.filter(|_| prompt.files.is_empty() && !prompt.hidden) else {
            return self.drop_question().await.map(|()| input);
        };
        self.step.conversation.bind().pause = None;
        let (text, interrupt) = (prompt.text.clone(), pause.interrupt.clone());
        self.audit(Some(&id), Some(&journal.key), Record::Response { pause, response: text.clone() }).await?;
        Ok(Input::Resume { interrupt: interrupt.into(), response: Response::Answered { text, option: None } })
    }

    pub async fn expire(mut self, journal: &Journal, id: PauseId) -> Result<()> {
        if let Some(thread) =
            self.thread_id().filter(|_| self.step.conversation.pause().is_some_and(|pause| pause.id == id))
        {
            self.drop_pause(ApprovalStatus::Expired).await?;
            if !self.end_goal(&thread, GoalState::Halted(Halt::ApprovalExpired)).await? {
                self.say(t!(self.lang(), "approval-expired"));
            }
        }
        self.end(journal, Finish::Stop).await
    }
}

fn approval(pause: &Pause, call: &ToolCall) -> Approval {
    let Pause { id, created_at, expires_at, .. } = pause.clone();
    let (call, status) = (call.clone(), ApprovalStatus::Pending);
    Approval { id, call, status, created_at, expires_at, decided_by: None, decided_at: None, comment: None }
}

fn tools(call: &ToolCall) -> impl Iterator<Item = &str> {
    call.name.split(", ")
}
