//! Approvals and questions. A pause holds no task: its answer queues a new turn, which goes first.

mod approvals;
mod decisions;
mod questions;
mod reference;
mod relay;
mod values;
mod wording;

pub use reference::Reference;
pub(super) use relay::{relay_approval, relay_decision};
pub use wording::{call_text, request_text};

use super::exchange::{Exchange, Then};
use crate::{
    agent::dropped_delegation,
    audit::Record,
    chat::*,
    i18n::{Lang, t},
    store::*,
};
use std::time::Duration;

pub(super) struct Pauses<'a> {
    exchange: &'a mut Exchange,
}

impl<'a> Pauses<'a> {
    pub fn of(exchange: &'a mut Exchange) -> Self {
        Self { exchange }
    }

    /// Ends `run` with what it asks of a person.
    pub async fn open(&mut self, run: &Run, interrupt: Interrupt) -> Result<Finish> {
        let first = if let Input::Resume { span, .. } = &run.input { span.after } else { run.after };
        self.ask(interrupt, run.authority.clone(), first).await
    }

    /// The turn's entries come after `first`.
    pub async fn ask(&mut self, interrupt: Interrupt, authority: Authority, first: i64) -> Result<Finish> {
        let can_step_aside = self.exchange.origin.address.is_group && self.exchange.gateway().is_local();
        let (position, lang) = (self.exchange.step.conversation.last_position(), Some(self.exchange.lang()));
        let view = &self.exchange.step.conversation.bind().view;
        let pause = Pause {
            id: PauseId::new(short_id()),
            interrupt,
            authority,
            span: EntrySpan { after: first.max(view.floor).min(view.head), head: view.head },
            workspace: view.manifest.clone(),
            can_step_aside,
            is_relayed: false,
            created_at: Time::now(),
            expires_at: None,
            lasts: Duration::ZERO,
            replies: Vec::new(),
            position,
            lang,
            is_overtaken: false,
        };
        let id = pause.id.clone();
        let finish = match pause.interrupt.ask.clone() {
            Ask::Question { text, options } => self.ask_question(pause, text, &options),
            Ask::Approval { call, admin_only } => self.ask_approval(pause, call, admin_only).await?,
        };
        let conversation = &self.exchange.step.conversation;
        if conversation.is_stateless() && self.find(&id).is_some() {
            let reference = Reference { session: conversation.address.chat.to_string(), pause: id };
            self.exchange.say(t!(self.exchange.lang(), "pause-reference", reference = reference.to_string()));
        }
        Ok(finish)
    }

    fn find(&self, id: &PauseId) -> Option<&Pause> {
        self.exchange.step.conversation.pauses().iter().find(|pause| pause.id == *id)
    }

    /// The site that can be allowed with this call. A remote gateway follows redirects where we cannot see them.
    fn site_of(&self, pause: &Pause) -> Option<Site> {
        let Ask::Approval { call, .. } = &pause.interrupt.ask else { return None };
        Site::of_call(call).filter(|_| self.exchange.gateway().is_local())
    }

    /// A change to the memory is approved by a person each time.
    fn changes_memory(&self, call: &ToolCall) -> bool {
        call.name == REMEMBER_TOOL && self.exchange.gateway().is_local()
    }

    fn take(&mut self, is_wanted: impl Fn(&Pause) -> bool) -> Vec<Pause> {
        let threads = self.exchange.step.conversation.thread.iter_mut();
        threads.flat_map(|thread| thread.pauses.extract_if(.., |pause| is_wanted(pause))).collect()
    }

    fn lang_of(&self, pause: &Pause) -> Lang {
        pause.lang.unwrap_or(self.exchange.lang())
    }

    /// The run goes on as its requester's and in its own language, whoever decided.
    fn resume(&mut self, pause: &Pause, response: Response) -> RunKey {
        let (sender, decider) = (pause.authority.requester.clone(), self.exchange.origin.clone());
        let origin = Origin {
            zone: decider.zone.clone().filter(|_| decider.sender.id == sender.id),
            sender,
            lang: self.lang_of(pause),
            ..decider
        };
        let job = Job::Ask { input: resumption(pause.clone(), response), mode: RunMode::Chat };
        self.exchange.step.enqueue(Lane::Work, &origin, job).key.clone()
    }

    /// Goes on after a person's response, which is `recorded` in those words.
    async fn respond(&mut self, pause: Pause, response: Response, recorded: String) -> Result<Then> {
        self.exchange.step.conversation.bind().standing_decisions = 0;
        let (run, thread) = (self.resume(&pause, response), self.exchange.thread_id());
        self.exchange
            .audit(thread.as_ref(), Some(&run), Record::Response { pause: pause.into(), response: recorded })
            .await?;
        Ok(Then::Later)
    }

    /// Ends the pauses that `unwanted` picks, without an answer. False if there were none.
    pub async fn withdraw(&mut self, unwanted: impl Fn(&Pause) -> bool) -> Result<bool> {
        self.end_unanswered(unwanted, ApprovalStatus::Rejected).await
    }

    /// The gateway tidies up the open call with the thread's next run.
    async fn end_unanswered(&mut self, unwanted: impl Fn(&Pause) -> bool, status: ApprovalStatus) -> Result<bool> {
        let (pauses, thread) = (self.take(unwanted), self.exchange.thread_id());
        for pause in &pauses {
            self.close_approval(pause, status, None).await?;
            if self.exchange.gateway().is_local()
                && let Some(delegation) = dropped_delegation(&pause.interrupt)
            {
                self.exchange.audit(thread.as_ref(), None, Record::Delegation(delegation)).await?;
            }
        }
        Ok(!pauses.is_empty())
    }
}

fn resumption(Pause { interrupt, authority, span, workspace, is_overtaken, .. }: Pause, response: Response) -> Input {
    if is_overtaken
        && let (Ask::Question { text: question, .. }, Response::Answered { text, .. }) = (&interrupt.ask, &response)
    {
        let mut prompt = Prompt { authors: authority.people().cloned().collect(), ..Prompt::text(text) };
        prompt.add_background(&format!("[This answers your earlier question: {}]", quoted(question)));
        return Input::Prompt(prompt);
    }
    Input::Resume { interrupt: interrupt.into(), response, authority: authority.into(), span, workspace }
}
