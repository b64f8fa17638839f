//! Amending, starting and cancelling a draft.

use crate::{
    chat::*,
    i18n::t,
    manager::desk::{Desk, Then},
    store::{Draft, GoalOrder},
};

impl Desk<'_> {
    /// Whether `message` is a reply to the message that showed the draft.
    pub fn amends_draft(&self, message: &Message) -> bool {
        let (Some(draft), Some(Quote { author: None, text, .. })) =
            (&self.step.conversation.draft, message.quoted.as_deref())
        else {
            return false;
        };
        // Platforms give a quote back with or without its escapes.
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        !message.text.is_empty() && letters(text).contains(&letters(&clip(&draft.plan.objective, 80)))
    }

    pub fn amend_draft(&mut self, amendment: &str) -> Then {
        let id = self.step.conversation.draft.as_ref().map(|draft| draft.id.clone());
        if let Some(id) = id.filter(|_| matches!(&*fold(amendment), "cancel" | "取消")) {
            return self.press_draft(&id, false);
        }
        if !self.may_use(Verb::GoalDraft) {
            return self.refuse(t!(self.lang(), "admins-only"));
        }
        self.goal_from_chat(amendment, None, true, true)
    }

    pub(super) fn press_draft(&mut self, id: &str, start: bool) -> Then {
        let (lang, heard) = (self.lang(), self.step.conversation.messages_heard);
        let Some(Draft { plan, author, brief, messages_heard, .. }) =
            self.step.conversation.draft.clone().filter(|draft| draft.id == id)
        else {
            return self.refuse(t!(lang, "draft-gone"));
        };
        if !start {
            if !self.may_direct(&author) {
                return self.refuse(t!(lang, "not-yours"));
            }
            self.step.conversation.draft = None;
            return self.say(t!(lang, "draft-cancelled"));
        }
        if messages_heard.is_some_and(|then| then != heard) {
            self.step.conversation.draft = Some(Draft { id: short_id(), plan, author, brief, messages_heard: None });
            return self.offer_draft(t!(lang, "draft-overtaken"));
        }
        let then = self.set_goal(GoalOrder::new(plan, brief.files, true));
        self.step.conversation.draft.take_if(|_| then == Then::Later);
        then
    }
}
