//! A run's question, and its answer by button or by message.

use super::{Pauses, resumption};
use crate::{
    access::{self, Actor},
    audit::Record,
    chat::*,
    i18n::t,
    manager::{
        exchange::{Then, button},
        people,
    },
    store::*,
};

const MAX_OPTIONS: usize = 10;
const REQUEST_CHARS: usize = 2000;

impl Pauses<'_> {
    pub(super) fn ask_question(&mut self, mut pause: Pause, text: String, options: &[String]) -> Finish {
        let choices = options.iter().take(MAX_OPTIONS).enumerate();
        let buttons =
            choices.map(|(index, option)| button(clip(option, 60), Action::Choose(pause.id.clone(), index))).collect();
        // Not everyone can be mentioned, so it points at their message too.
        let (asked, origin) = (&pause.authority.requester, &self.exchange.origin);
        let reply_to = origin.reply_to().filter(|_| origin.sender.id == asked.id && !pause.authority.serves_goal);
        self.exchange.call_on(asked, Outbound { buttons, reply_to, is_markdown: true, ..self.exchange.compose(text) });
        pause.replies.extend(self.exchange.step.last_sent());
        self.exchange.step.conversation.bind().pauses.push(pause);
        Finish::Question
    }

    /// The message just queued answers no question that is still to be shown. It may be what sets one free.
    pub async fn pass_unseen_questions(&mut self) -> Result<()> {
        let (store, conversation) = (self.exchange.step.store().clone(), &mut self.exchange.step.conversation);
        let position = conversation.last_position();
        let Some(thread) = &mut conversation.thread else { return Ok(()) };
        for pause in &mut thread.pauses {
            if !pause.is_approval() && store.showing(&pause.replies).await? == Showing::NotYet {
                pause.position = position;
            }
        }
        Ok(())
    }

    fn may_answer(&self, actor: &Actor, question: &Pause) -> bool {
        let is_unattended = self.exchange.step.conversation.thread.as_ref().is_some_and(Thread::is_unattended);
        let requester = &question.authority.requester.id;
        // The answer would steer the run, which would then be refused, and the question lost.
        let entered = self.exchange.step.conversation.project();
        let project = entered.and_then(|entered| self.exchange.settings().projects.get(&entered.name));
        project.is_none_or(|project| self.exchange.allows(actor, access::Action::Use(project.audience())))
            && self.exchange.allows(actor, access::Action::Answer { requester, is_unattended })
    }

    pub async fn choose(&mut self, actor: &Actor, id: &PauseId, index: usize) -> Result<Then> {
        let lang = self.exchange.lang();
        let chosen = self.find(id).and_then(|pause| match &pause.interrupt.ask {
            Ask::Question { options, .. } => Some((options.get(index)?.clone(), pause.clone())),
            Ask::Approval { .. } => None,
        });
        let Some((text, mut pause)) = chosen else { return Ok(self.exchange.refuse(t!(lang, "question-closed"))) };
        if !self.may_answer(actor, &pause) {
            return Ok(self.exchange.refuse(t!(lang, "not-yours")));
        }
        self.take(|open| open.id == *id);
        pause.authority.add_steerers([&actor.sender]);
        self.exchange.say(t!(self.lang_of(&pause), "question-chosen", name = &*actor.sender.name, option = &*text));
        self.respond(pause, Response::Answered { text: text.clone(), option: Some(index) }, text).await
    }

    /// A message answers a question that was asked before it was sent: its sender's own, or else the latest. The turn
    /// then takes the language of the run that asked.
    pub async fn answer_with(&mut self, actor: &Actor, journal: &Journal, prompt: Prompt) -> Result<Input> {
        let askers = self.exchange.step.conversation.pauses().iter().map(|pause| pause.authority.requester.clone());
        for asker in askers.filter(|asker| asker.id != actor.sender.id).collect::<Vec<_>>() {
            people::end_work_if_shut_out(self.exchange, &asker).await?;
        }
        let (position, waited_since) = match prompt.hidden {
            true => (i64::MAX, None),
            false => (journal.turn(&mut self.exchange.step)?.position, journal.origin.waited_since),
        };
        let is_seen = |pause: &Pause| pause.is_asked_before(position, waited_since);
        let thread = self.exchange.step.conversation.bind();
        thread.standing_decisions = 0;
        let questions = thread.pauses.iter().filter(|pause| is_seen(pause));
        let question = questions.max_by_key(|pause| pause.authority.requester.id == actor.sender.id).cloned();
        let thread = thread.id.clone();
        // Files and skills travel only with a prompt, which the agent reads as the answer just as well.
        let is_answer = |question: &Pause| {
            prompt.files.is_empty() && prompt.skill.is_none() && !prompt.hidden && self.may_answer(actor, question)
        };
        let Some(mut pause) = question.filter(is_answer) else {
            self.withdraw(is_seen).await?;
            return self.place_beside_questions(actor, &thread, prompt).await.map(Input::Prompt);
        };
        self.take(|open| open.id == pause.id);
        let (lang, asker) = (self.lang_of(&pause), &pause.authority.requester);
        if asker.id != actor.sender.id {
            let text = t!(lang, "question-answered", name = &*actor.sender.name, asker = &*asker.name);
            self.exchange.send(Outbound { is_silent: true, ..self.exchange.compose(text) });
        }
        journal.turn(&mut self.exchange.step)?.origin.lang = lang;
        pause.authority.add_steerers([&actor.sender]);
        let record = Record::Response { pause: pause.clone().into(), response: prompt.text.clone() };
        self.exchange.audit(Some(&thread), Some(&journal.key), record).await?;
        self.exchange.step.conversation.bind().view.has_outside_text |= prompt.has_outside_text;
        Ok(resumption(pause, Response::Answered { text: prompt.text, option: None }))
    }

    /// Tells the agent how a message stands to the questions that were asked after it, and so stay open.
    async fn place_beside_questions(&mut self, actor: &Actor, id: &ThreadId, mut prompt: Prompt) -> Result<Prompt> {
        let pauses = self.exchange.step.conversation.pauses();
        let is_own = |pause: &&Pause| !pause.is_approval() && pause.authority.requester.id == actor.sender.id;
        let own = pauses.iter().rfind(is_own).map(|pause| pause.span);
        if pauses.iter().any(|pause| !pause.is_approval()) && !self.exchange.gateway().is_local() {
            prompt.add_background("[This was written before you asked your question, and does not answer it]");
        } else if let Some(span) = own
            && let Some(Recorded { entry: Entry::User(request), .. }) =
                self.exchange.step.history(id, span.head, span.after).await?.first()
        {
            // Our own agent does not see the turn that waits, which this message may be about.
            let request = quoted(&clip(&request.text, REQUEST_CHARS));
            prompt
                .add_background(&format!("[This was written while you worked on a request that now waits: {request}]"));
        }
        Ok(prompt)
    }

    /// Lets a new turn follow one that waits for a person.
    pub async fn make_way(&mut self, id: &ThreadId) -> Result<()> {
        if self.exchange.gateway().is_local() {
            return self.exchange.step.set_open_turn_aside(id).await;
        }
        self.exchange.step.conversation.bind().pauses.iter_mut().for_each(|pause| pause.is_overtaken = true);
        Ok(())
    }
}
