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

impl Pauses<'_> {
    pub(super) fn ask_question(&mut self, pause: Pause, text: String, options: &[String]) -> Finish {
        let choices = options.iter().take(MAX_OPTIONS).enumerate();
        let buttons =
            choices.map(|(index, option)| button(clip(option, 60), Action::Choose(pause.id.clone(), index))).collect();
        self.exchange.call_on(
            &pause.authority.requester,
            Outbound { buttons, is_markdown: true, ..self.exchange.compose(text) },
        );
        self.exchange.step.conversation.bind().pauses.push(pause);
        Finish::Question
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
        self.exchange.say(t!(lang, "question-chosen", name = &*actor.sender.name, option = &*text));
        self.respond(pause, Response::Answered { text: text.clone(), option: Some(index) }, text).await
    }

    /// While a question is open, the next message answers it: its sender's own, or else the latest.
    pub async fn answer_with(&mut self, actor: &Actor, key: &RunKey, prompt: Prompt) -> Result<Input> {
        let askers = self.exchange.step.conversation.pauses().iter().map(|pause| pause.authority.requester.clone());
        for asker in askers.filter(|asker| asker.id != actor.sender.id).collect::<Vec<_>>() {
            people::end_work_if_shut_out(self.exchange, &asker).await?;
        }
        let thread = self.exchange.step.conversation.bind();
        thread.standing_decisions = 0;
        let questions = thread.pauses.iter().filter(|pause| !pause.is_approval());
        let question = questions.max_by_key(|pause| pause.authority.requester.id == actor.sender.id).cloned();
        let thread = thread.id.clone();
        // Files travel only with a prompt, which the agent reads as the answer just as well.
        let is_answer =
            |question: &Pause| prompt.files.is_empty() && !prompt.hidden && self.may_answer(actor, question);
        let Some(mut pause) = question.filter(is_answer) else {
            self.withdraw(|pause| !pause.is_approval()).await?;
            return Ok(Input::Prompt(prompt));
        };
        self.take(|open| open.id == pause.id);
        pause.authority.add_steerers([&actor.sender]);
        let record = Record::Response { pause: pause.clone().into(), response: prompt.text.clone() };
        self.exchange.audit(Some(&thread), Some(key), record).await?;
        Ok(resumption(pause, Response::Answered { text: prompt.text, option: None }))
    }
}
